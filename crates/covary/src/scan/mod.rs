//! Testing every pair of a table's columns.

mod columns;
mod setup;
mod summary;
mod words;

pub(crate) use setup::Setup;
use summary::Tallies;

use crate::{
    Categories, Control, DependenceModel, Entries, Error, Finding, Measure, Notes, Screen,
    ShapeLabel, Share, Sheet, Table,
};

/// The time that stands for the order of the rows, unless a column has this name.
const ROW_ORDER: &str = "row";

/// What a [`scan`] tests and returns.
#[derive(Clone, Debug)]
pub struct ScanOptions {
    /// Tests only the pairs that hold this column, which is then their `y`.
    pub target: Option<String>,
    /// The measures to compute for the pairs returned. By default Pearson, Spearman and dCor.
    pub measures: Vec<Measure>,
    /// How many pairs to return; `None` returns all. By default 1,000.
    pub top: Option<usize>,
    /// The false discovery rate: a pair is found if its q-value is at most this. By default 0.05.
    pub fdr: f64,
    /// The model that names the shapes of the pairs returned.
    pub model: DependenceModel,
    /// Strengths and p-values are those of what these columns leave unexplained.
    pub given: Vec<String>,
    /// P-values allow for dependence among rows with the same value in this column.
    pub cluster: Option<String>,
    /// P-values allow for dependence among rows that are near in this column; `row` is their order.
    pub time: Option<String>,
    /// Whether to test where columns have gaps, as `missing(COL)`. By default true.
    pub missing: bool,
    /// Of the `top` pairs, keeps only the first so many of [`Scan::facts`].
    pub facts: Option<usize>,
}

impl Default for ScanOptions {
    fn default() -> Self {
        let covary_stats::ScanOptions { measures, top, fdr, .. } = Default::default();
        Self {
            target: None,
            measures,
            top,
            fdr,
            model: DependenceModel::default(),
            given: Vec::new(),
            cluster: None,
            time: None,
            missing: true,
            facts: None,
        }
    }
}

/// The outcome of a [`scan`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scan {
    /// The best pairs, best first. Their `x` and `y` are positions in `names`.
    pub findings: Vec<Finding>,
    /// Each finding's shape.
    pub shapes: Vec<ShapeLabel>,
    /// The names of the columns that took part, then those of the form `missing(COL)`.
    pub names: Vec<String>,
    /// The groups of columns that say the same thing, as far as the findings show.
    pub groups: Vec<Vec<usize>>,
    /// The position of each `missing(COL)`, and the columns that have just those gaps.
    pub same_gaps: Vec<(usize, Vec<String>)>,
    /// As in [`ScanOptions`].
    pub target: Option<String>,
    /// As in [`ScanOptions`]. These are not in `names`, and nor are the next two.
    pub given: Vec<String>,
    /// As in [`ScanOptions`].
    pub cluster: Option<String>,
    /// As in [`ScanOptions`].
    pub time: Option<String>,
    /// What each finding's `measures` hold.
    pub measures: Vec<Measure>,
    /// The number of rows in the table.
    pub rows: usize,
    /// The number of pairs tested.
    pub tested: u64,
    /// The number of pairs with too few complete rows, or with a column that is constant on them.
    pub untestable: u64,
    /// The number of pairs whose q-value is at most `fdr`, returned or not.
    pub discoveries: u64,
    /// The false discovery rate.
    pub fdr: f64,
    /// The columns skipped, and how the others were read.
    pub notes: Notes,
    /// How the table was streamed, if it was.
    pub streamed: Option<Streamed>,
    facts: Vec<usize>,
    tallies: Tallies,
}

/// How a table was read in parts.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Streamed {
    /// The passes over its rows.
    pub passes: usize,
    /// The rows from which the shapes and the notes come.
    pub sample_rows: usize,
}

/// Tests every pair of columns for any kind of dependence, and ranks them.
///
/// Empty, constant and unreadable columns are skipped, and so are identifiers other than a numeric
/// target.
///
/// # Errors
/// [`Error::TooFewColumns`]; for a column that the options name, [`Error::Unusable`] or an unknown name; cancellation.
pub fn scan(table: &Table<'_>, options: &ScanOptions, control: &Control) -> Result<Scan, Error> {
    scan_screened(table, options, None, control)
}

/// Tests one share of the pairs. That is nearly all the work for a wide table, and each share can be
/// done on another machine.
///
/// # Errors
/// As for [`scan`].
pub fn screen(
    table: &Table<'_>,
    options: &ScanOptions,
    share: Share,
    control: &Control,
) -> Result<Screen, Error> {
    let Setup { selection, adjustment, engine, .. } = Setup::of(table, options, control)?;
    Ok(covary_stats::screen(&selection.columns, &adjustment, &engine, share, control)?)
}

/// Does as [`scan`], from the merged [`screen`] of every share if there is one.
///
/// # Errors
/// As for [`scan`].
pub fn scan_screened(
    table: &Table<'_>,
    options: &ScanOptions,
    screened: Option<Screen>,
    control: &Control,
) -> Result<Scan, Error> {
    let setup = Setup::of(table, options, control)?;
    let Setup { selection, adjustment, engine, .. } = &setup;
    let found =
        covary_stats::scan_screened(&selection.columns, adjustment, engine, screened, control)?;
    setup.finish(found, table, options, control)
}

impl ScanOptions {
    /// Returns the columns that these options name, for [`ReadOptions::required`](crate::ReadOptions).
    pub fn required(&self) -> Vec<String> {
        let time = self.time.iter().filter(|name| *name != ROW_ORDER);
        self.target.iter().chain(&self.given).chain(&self.cluster).chain(time).cloned().collect()
    }

    /// Asks for each fact once, and `top` of them. At least as many pairs as by default are sifted.
    #[must_use]
    pub fn distinct(self) -> Self {
        let sifted =
            self.top.zip(Self::default().top).map(|(top, usual)| usual.max(top.saturating_mul(4)));
        Self { facts: Some(self.top.unwrap_or(usize::MAX)), top: sifted, ..self }
    }
}

impl Scan {
    /// Returns the heading of each of the `measures`. One that was computed from bins says so.
    pub fn headings(&self) -> Vec<&'static str> {
        let heading = |measure: &Measure| match (measure, self.streamed) {
            (Measure::Spearman, Some(_)) => "spearman_binned",
            (Measure::Dcor, Some(_)) => Measure::DcorBinned.name(),
            _ => measure.name(),
        };
        self.measures.iter().map(heading).collect()
    }

    /// Returns the positions of the findings that state each fact once, best first. Discoveries that
    /// are true by construction, beyond the first few, and those about a count of the rows follow
    /// the other discoveries.
    pub fn facts(&self) -> Vec<usize> {
        self.facts.iter().copied().filter(|&at| at < self.findings.len()).collect()
    }

    /// Keeps only the findings at these positions, in this order.
    pub fn keep(&mut self, positions: &[usize]) {
        let mut places = vec![None; self.findings.len()];
        let kept = Vec::from_iter(positions.iter().copied().filter(|&at| at < places.len()));
        kept.iter().enumerate().for_each(|(place, &at)| places[at] = Some(place));
        let mut dropped = self.findings.iter().zip(&places).filter(|(_, place)| place.is_none());
        self.tallies.repeats_dropped |= dropped.any(|(finding, _)| finding.repeats.is_some());
        self.facts = self.facts().into_iter().filter_map(|at| places[at]).collect();
        self.shapes = kept.iter().filter_map(|&at| self.shapes.get(at).cloned()).collect();
        self.findings = kept.iter().map(|&at| self.findings[at].clone()).collect();
        self.findings.iter_mut().for_each(|f| f.repeats = f.repeats.and_then(|at| places[at]));
    }

    /// Returns one row a finding: `x, y, n, strength, p_value, q_value, shape_label,
    /// shape_confidence, note`, then each measure. As JSON, it also has `explanations` and `repeats`.
    pub fn sheet(&self) -> Sheet {
        let findings = || self.findings.iter();
        let names = |side: fn(&Finding) -> usize| {
            let codes = findings().map(|finding| side(finding) as u32).collect();
            Entries::Text(Categories { codes, levels: self.names.clone() })
        };
        let numbers =
            |value: &dyn Fn(&Finding) -> f64| Entries::Numbers(findings().map(value).collect());

        let mut sheet = Sheet::default();
        sheet.push("x", names(|finding| finding.x));
        sheet.push("y", names(|finding| finding.y));
        sheet.push("n", Entries::Counts(findings().map(|finding| finding.n as u64).collect()));
        sheet.push("strength", numbers(&|finding| finding.strength));
        sheet.push("p_value", numbers(&|finding| finding.p_value));
        sheet.push("q_value", numbers(&|finding| finding.q_value));
        let shapes = || self.shapes.iter().take(self.findings.len());
        let confidences = shapes().map(|shape| shape.confidence.unwrap_or(f64::NAN));
        sheet.push("shape_label", Entries::text(shapes().map(|shape| Some(&shape.label))));
        sheet.push("shape_confidence", Entries::Numbers(confidences.collect()));
        sheet.push("note", Entries::text(findings().map(|finding| self.note(finding))));
        for (at, heading) in self.headings().into_iter().enumerate() {
            sheet.push(heading, numbers(&|finding| finding.measures[at].unwrap_or(f64::NAN)));
        }
        sheet.push_nested(
            "explanations",
            findings().map(|f| self.explanations_as_json(f)).collect(),
        );
        sheet.push_nested("repeats", findings().map(|finding| finding.repeats.into()).collect());
        sheet
    }
}
