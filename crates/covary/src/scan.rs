//! Testing every pair of a table's columns.

use covary_table::{count_of, with_commas};

use crate::select::{Selection, reason_against_target};
use crate::shape::{self, label_findings};
use crate::{
    Categories, Control, DependenceModel, Entries, Error, Finding, Measure, Notes, ShapeLabel,
    Sheet, Skipped, Table,
};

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
}

impl Default for ScanOptions {
    fn default() -> Self {
        let covary_stats::ScanOptions { measures, top, fdr, .. } = Default::default();
        Self { target: None, measures, top, fdr, model: DependenceModel::default() }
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
    /// The names of the columns that took part.
    pub names: Vec<String>,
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
}

/// Tests every pair of columns for any kind of dependence, and ranks them.
///
/// Empty, constant and unreadable columns are skipped, and so are identifiers other than a numeric
/// target.
///
/// # Errors
/// [`Error::TooFewColumns`]; for the target, [`Error::Unusable`] or an unknown name; cancellation.
pub fn scan(table: &Table<'_>, options: &ScanOptions, control: &Control) -> Result<Scan, Error> {
    options.model.require_head(shape::HEAD)?;
    let target = options.target.as_deref().map(|name| table.field(name)).transpose()?;
    if let Some(field) = target
        && let Some(reason) = reason_against_target(field)
    {
        return Err(Error::Unusable(Skipped { name: field.column.name.clone(), reason }));
    }
    let target = target.map(|field| &field.column.name);
    let Selection { columns, skipped } =
        Selection::of(table, |field, _| Some(&field.column.name) == target).with_a_pair()?;

    let mut measures = Vec::new();
    for &measure in &options.measures {
        if !measures.contains(&measure) {
            measures.push(measure);
        }
    }
    let engine_options = covary_stats::ScanOptions {
        target: columns.iter().position(|column| Some(&column.name) == target),
        measures,
        top: options.top,
        fdr: options.fdr,
    };
    let found = covary_stats::scan(&columns, &engine_options, control)?;
    Ok(Scan {
        shapes: label_findings(&columns, &found.findings, options.fdr, &options.model, control)?,
        findings: found.findings,
        names: columns.into_iter().map(|column| column.name).collect(),
        measures: engine_options.measures,
        rows: table.rows(),
        tested: found.tested,
        untestable: found.untestable,
        discoveries: found.discoveries,
        fdr: options.fdr,
        notes: Notes::new(table, skipped),
    })
}

impl Scan {
    /// Returns one row a finding: `x, y, n, strength, p_value, q_value, shape_label,
    /// shape_confidence, note`, then each measure.
    pub fn sheet(&self) -> Sheet {
        let findings = || self.findings.iter();
        let names = |side: fn(&Finding) -> usize| {
            let codes = findings().map(|finding| side(finding) as u32).collect();
            Entries::Text(Categories { codes, levels: self.names.clone() })
        };
        let numbers =
            |value: &dyn Fn(&Finding) -> f64| Entries::Numbers(findings().map(value).collect());
        let no_text = || Entries::text(findings().map(|_| None::<&str>));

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
        sheet.push("note", no_text());
        for (at, measure) in self.measures.iter().enumerate() {
            sheet
                .push(measure.name(), numbers(&|finding| finding.measures[at].unwrap_or(f64::NAN)));
        }
        sheet
    }

    /// Returns printable lines that count the pairs, then give the [`Notes::lines`].
    pub fn summary(&self, limit: usize) -> Vec<String> {
        let mut lines = vec![format!(
            "{}, {}: {} tested, {} found (q ≤ {}), {} left out",
            count_of(self.rows as u64, "row"),
            count_of(self.names.len() as u64, "column"),
            count_of(self.tested, "pair"),
            with_commas(self.discoveries),
            self.fdr,
            with_commas(self.tested.saturating_sub(self.findings.len() as u64)),
        )];
        if self.untestable > 0 {
            let pairs = count_of(self.untestable, "pair");
            lines.push(format!("{pairs} not tested: too few complete rows, or constant on them"));
        }
        lines.extend(self.notes.lines(limit));
        lines
    }
}
