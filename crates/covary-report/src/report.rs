//! All that a report needs, kept apart from the table so that the table may change or go.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::plot::MOST_ROWS;
use crate::series::{LONGEST_NAME, Series, complete_rows, shorten, spread, together};
use crate::{Finding, Outline, Printable, Subject};

/// The most findings that are drawn.
pub(crate) const MOST_DRAWN: usize = 1000;
/// Beyond this many findings, those between near-duplicates give way to the other facts.
const FIRST_TWINS: usize = 24;
/// The cells that are copied from the table, unless that would leave under `FEWEST_ROWS` rows.
const CELLS: usize = 2_000_000;
const FEWEST_ROWS: usize = 2000;
/// A pair with fewer complete rows than this in the sample gets a sample of its own.
const SPARSE: usize = 500;
/// The matrix has every column of a table up to this width, and `SOME_COLUMNS` of a wider one.
const ALL_COLUMNS: usize = 84;
const SOME_COLUMNS: usize = 50;
const LONGEST_LINE: usize = 600;

/// A scan's findings, with an even sample of the rows of their columns.
///
/// Making one is cheap, and its size is bounded. The work is in [`Report::page`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    format: Format,
    pub(crate) outline: Outline,
    /// The findings to draw, in the order of their claim to room.
    pub(crate) drawn: Vec<usize>,
    /// The columns of the matrix.
    pub(crate) matrix: Vec<usize>,
    /// The same rows of each column that is needed.
    pub(crate) sample: BTreeMap<usize, Series>,
    /// For findings that those rows would miss: rows of its x, its y and any third column.
    sparse: BTreeMap<usize, Vec<Series>>,
}

/// The version of the serialised form.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum Format {
    #[serde(rename = "1")]
    First,
}

impl Report {
    /// Copies what the report will draw. `column` returns the column at a position in the
    /// outline's names, which must have `held` rows: all the outline's, or a sample of them.
    ///
    /// # Errors
    /// Those of `column`.
    pub fn new<'t, E>(
        mut outline: Outline,
        held: usize,
        column: impl Fn(usize) -> Result<Subject<'t>, E>,
        printable: Printable,
    ) -> Result<Self, E> {
        outline.findings.truncate(Outline::MOST_FINDINGS);
        outline.tidy(printable);
        let findings = &outline.findings;
        let mut drawn: Vec<usize> = (0..findings.len()).collect();
        let twins = outline.shared_groups();
        drawn.sort_by_key(|&at| {
            let Finding { q_value, lead, .. } = findings[at];
            (q_value > outline.fdr, lead.is_none(), twins[at].is_some() && at >= FIRST_TWINS, lead)
        });
        drawn.truncate(MOST_DRAWN);
        let matrix = matrix_columns(&outline, &drawn);

        let needed = drawn.iter().flat_map(|&at| columns_of(&findings[at]));
        let needed: BTreeSet<usize> = needed.chain(matrix.iter().copied()).collect();
        let rows = spread(held, (CELLS / needed.len().max(1)).clamp(FEWEST_ROWS, MOST_ROWS));
        let copy = |at: usize| Ok((at, Series::of(&column(at)?, &rows, printable)));
        let sample = needed.into_iter().map(copy).collect::<Result<_, E>>()?;

        let is_sparse = |&at: &usize| {
            rows.len() < held
                && (findings[at].n as u64 * rows.len() as u64) < SPARSE as u64 * outline.rows as u64
        };
        let copy_own = |at: usize| {
            let own = columns_of(&findings[at]).map(&column).collect::<Result<Vec<_>, E>>()?;
            let complete = |row: usize| own[0].column.has(row) && own[1].column.has(row);
            let rows = complete_rows(held, 2 * SPARSE, complete);
            Ok((at, own.iter().map(|subject| Series::of(subject, &rows, printable)).collect()))
        };
        let sparse = drawn.iter().copied().filter(is_sparse).map(copy_own);
        let sparse = sparse.collect::<Result<_, E>>()?;
        Ok(Self { format: Format::First, outline, drawn, matrix, sample, sparse })
    }

    /// Returns the complete rows of a drawn finding's x and y, and of its third column if `N` is 3.
    pub(crate) fn rows_of<const N: usize>(&self, finding: usize) -> Option<[Series; N]> {
        let series: Vec<&Series> = match self.sparse.get(&finding) {
            Some(own) => own.iter().collect(),
            None => {
                let columns = columns_of(&self.outline.findings[finding]);
                columns.map(|at| self.sample.get(&at)).collect::<Option<_>>()?
            }
        };
        Some(together(*series.first_chunk()?, MOST_ROWS))
    }
}

impl Outline {
    /// Makes all of the users' text printable, and bounds its length.
    fn tidy(&mut self, printable: Printable) {
        let tidy = |text: &mut String, most: usize| *text = shorten(&printable(text), most);
        self.names.iter_mut().chain(&mut self.given).for_each(|name| tidy(name, LONGEST_NAME));
        self.remarks.iter_mut().for_each(|line| tidy(line, LONGEST_LINE));
        for (name, reason) in &mut self.skipped {
            tidy(name, LONGEST_NAME);
            tidy(reason, LONGEST_LINE);
        }
        for finding in &mut self.findings {
            tidy(&mut finding.shape, LONGEST_NAME);
            finding.notes.iter_mut().for_each(|note| tidy(&mut note.text, LONGEST_LINE));
        }
    }
}

fn columns_of(finding: &Finding) -> impl Iterator<Item = usize> {
    [finding.x, finding.y].into_iter().chain(finding.third())
}

/// Returns every column of the table, or else those of the best findings.
fn matrix_columns(outline: &Outline, drawn: &[usize]) -> Vec<usize> {
    let is_real = |column: &usize| !outline.derived.contains(column);
    if outline.names.len() <= ALL_COLUMNS + outline.derived.len() {
        return (0..outline.names.len()).filter(is_real).collect();
    }
    let mut seen = BTreeSet::new();
    let columns = drawn.iter().map(|&at| &outline.findings[at]).flat_map(|pair| [pair.y, pair.x]);
    columns.filter(|&column| seen.insert(column)).filter(is_real).take(SOME_COLUMNS).collect()
}
