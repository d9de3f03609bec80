//! What a report is told of a scan.

use serde::{Deserialize, Serialize};

/// The outcome of a scan, without the table. A column is given by its position in `names`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outline {
    /// The names of the columns that took part.
    pub names: Vec<String>,
    /// Those of them that are not in the table, but say where another column has gaps.
    pub derived: Vec<usize>,
    /// The column that every pair holds, if there is one.
    pub target: Option<usize>,
    /// The names of the columns that the strengths are adjusted for.
    pub given: Vec<String>,
    /// Sets of columns that say the same thing.
    pub groups: Vec<Vec<usize>>,
    /// The rows in the table.
    pub rows: usize,
    /// The pairs tested.
    pub tested: u64,
    /// The pairs whose q-value is at most `fdr`.
    pub discoveries: u64,
    /// The false discovery rate.
    pub fdr: f64,
    /// The names of each finding's `measures`.
    pub measures: Vec<String>,
    /// The best pairs, best first. A report lists no more than [`Outline::MOST_FINDINGS`].
    pub findings: Vec<Finding>,
    /// Each column left out, and why.
    pub skipped: Vec<(String, String)>,
    /// Lines on how the table was read and tested.
    pub remarks: Vec<String>,
}

impl Outline {
    /// The most findings that a report lists.
    pub const MOST_FINDINGS: usize = 5000;

    /// Returns, for each finding, the group that holds both of its columns.
    pub(crate) fn shared_groups(&self) -> Vec<Option<usize>> {
        let mut groups = vec![None; self.names.len()];
        for (group, columns) in self.groups.iter().enumerate() {
            columns.iter().for_each(|&column| groups[column] = Some(group));
        }
        let shared = |pair: &Finding| groups[pair.x].filter(|_| groups[pair.x] == groups[pair.y]);
        self.findings.iter().map(shared).collect()
    }
}

/// One pair of columns.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Finding {
    /// One column.
    pub x: usize,
    /// The other, or the target.
    pub y: usize,
    /// The rows that both hold.
    pub n: usize,
    /// How closely they are related, from 0 to 1.
    pub strength: f64,
    /// The p-value of the scan's test.
    pub p_value: f64,
    /// That p-value, adjusted for all the pairs tested.
    pub q_value: f64,
    /// The label of its shape.
    pub shape: String,
    /// The probability of that shape.
    pub confidence: Option<f64>,
    /// The values of [`Outline::measures`].
    pub measures: Vec<Option<f64>>,
    /// What lies behind it, the most telling first.
    pub notes: Vec<Note>,
    /// Its place in the gallery, if it is the finding that stands for its fact.
    pub lead: Option<usize>,
    /// The earlier finding that states the same fact.
    pub repeats: Option<usize>,
}

/// Something that lies behind a finding.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Note {
    /// What the report does about it.
    #[serde(flatten)]
    pub kind: NoteKind,
    /// A few plain words.
    pub text: String,
}

/// The notes that a report treats apart.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum NoteKind {
    /// The trend reverses within the groups of a third column.
    Reversal {
        /// That column.
        column: usize,
        /// Whether the trend within the groups is upward.
        rises_within: bool,
    },
    /// Little is left within the groups of a third column.
    Explained {
        /// That column.
        column: usize,
    },
    /// The pair's x is likely a leak of the target.
    Leak,
    /// The rows are not independent, so the p-value cannot be trusted.
    Dependent,
    /// Any other.
    Other,
}

impl Finding {
    /// Returns the third column that its notes are drawn with.
    pub(crate) fn third(&self) -> Option<usize> {
        let explained = |note: &Note| match note.kind {
            NoteKind::Explained { column } => Some(column),
            _ => None,
        };
        self.reversal().map(|(column, _)| column).or_else(|| self.notes.iter().find_map(explained))
    }

    /// Returns the column within which the trend reverses, and whether it rises there.
    pub(crate) fn reversal(&self) -> Option<(usize, bool)> {
        self.notes.iter().find_map(|note| match note.kind {
            NoteKind::Reversal { column, rises_within } => Some((column, rises_within)),
            _ => None,
        })
    }

    pub(crate) fn has(&self, kind: NoteKind) -> bool {
        self.notes.iter().any(|note| note.kind == kind)
    }
}
