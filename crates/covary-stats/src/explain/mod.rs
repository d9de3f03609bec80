//! What lies behind each finding of a scan, and which findings state the same fact.

mod carried;
mod facts;
mod runs;
mod sentinel;
mod sketch;
mod structure;
mod tally;
#[cfg(test)]
mod tests;
mod third;

use std::sync::OnceLock;

use facts::{Facts, RowSet};
use runs::Runs;
use sketch::Sketch;
use tally::Tally;

use crate::hgr::Hgr;
use crate::prepare::Prepared;
use crate::simd::Isa;
use crate::{Column, Control, Error, Finding, ScanOptions};

/// A third column is sought for between so many findings, and as many distinct facts.
const SEARCHED: (usize, usize) = (20, 150);
/// The cells that one such search may visit, over all its findings.
const SEARCH_CELLS: usize = 30_000_000;
/// A column this strongly related to a target is likely to be made from it.
const LEAK_STRENGTH: f64 = 0.99;

/// Something that lies behind a [`Finding`]. Columns are named by their position, as its own are.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Explanation {
    /// The finding's x gives the target away, so it may be made from it or known only after it.
    Leak,
    /// The two columns are equal in every row.
    Copy,
    /// Each value of one column goes with just one value of the other.
    Recoding,
    /// One column fixes the other, as a country fixes its continent and an age its age group.
    Nested {
        /// The finer column.
        inner: usize,
        /// The column that it fixes.
        outer: usize,
    },
    /// The two columns are equal in most rows.
    MostlyEqual {
        /// The share of the pair's rows.
        share: f64,
    },
    /// A two-valued column marks the rows, or nearly so, where the other has one value.
    SameRows {
        /// The other column.
        column: usize,
        /// The value.
        value: String,
        /// A row that holds it.
        row: usize,
    },
    /// The trend runs the other way among rows that are alike in a third column: Simpson's paradox.
    ReversedWithin {
        /// The third column.
        column: usize,
        /// The rank correlation over all rows.
        overall: f64,
        /// The correlation of those ranks within the third column's levels or bands.
        within: f64,
    },
    /// Little is left of the finding without the rows that have one value.
    CarriedBy {
        /// The column that holds the value.
        column: usize,
        /// The value.
        value: String,
        /// A row that holds it.
        row: usize,
        /// The share of the pair's rows that hold it.
        share: f64,
        /// The strength on the other rows.
        strength_without: f64,
    },
    /// Little is left of the finding among rows that are alike in a third column.
    ExplainedBy {
        /// The third column.
        column: usize,
        /// The strength given that column.
        strength_within: f64,
    },
    /// A column repeats a value far from all its others, which is likely to be a code.
    Sentinel {
        /// The column.
        column: usize,
        /// The value.
        value: String,
        /// A row that holds it.
        row: usize,
        /// The share of the column's values.
        share: f64,
    },
    /// Both columns run in series down the table, so the p-value is too small.
    Series {
        /// A column that is in order down the table, and so may be the time.
        time: Option<usize>,
    },
    /// Both columns run in blocks down the table, so the p-value is too small.
    Blocks {
        /// The column that names the blocks.
        cluster: usize,
    },
}

/// A scanned table, with what the explanations have worked out about its columns.
pub(crate) struct Explainer<'a> {
    columns: &'a [&'a Column<'a>],
    prepared: &'a [Prepared],
    options: &'a ScanOptions,
    hgr: Hgr,
    /// The rows that stand for a long table, ascending.
    sample: Vec<u32>,
    sketches: Vec<OnceLock<Sketch>>,
}

/// What a scan has allowed for already.
#[derive(Clone, Copy)]
pub(crate) struct Allowed {
    pub given: bool,
    pub dependent_rows: bool,
}

impl Explanation {
    /// Returns whether this says that the rows are not independent.
    pub fn is_dependent_rows(&self) -> bool {
        matches!(self, Self::Series { .. } | Self::Blocks { .. })
    }

    /// Returns the column, the text and a row of the value that this names, if it names one.
    pub fn value_mut(&mut self) -> Option<(usize, &mut String, &mut usize)> {
        match self {
            Self::SameRows { column, value, row }
            | Self::CarriedBy { column, value, row, .. }
            | Self::Sentinel { column, value, row, .. } => Some((*column, value, row)),
            _ => None,
        }
    }
}

impl<'a> Explainer<'a> {
    pub fn new(
        columns: &'a [&'a Column<'a>],
        prepared: &'a [Prepared],
        options: &'a ScanOptions,
    ) -> Self {
        let sample =
            sketch::sample(columns.first().map_or(0, |column| column.len()), sketch::SAMPLE_ROWS);
        let sketches = columns.iter().map(|_| OnceLock::new()).collect();
        Self { columns, prepared, options, hgr: Hgr::new(Isa::best()), sample, sketches }
    }

    /// Fills in the discoveries' explanations and repeats, and returns the groups of columns.
    pub fn explain(
        &self,
        found: &mut [Finding],
        allowed: Allowed,
        control: &Control,
    ) -> Result<Vec<Vec<usize>>, Error> {
        let rows = self.columns.first().map_or(0, |column| column.len());
        let own = control.stage(found.len(), rows, |(), at| self.of_pair(&found[at], allowed))?;
        let (explanations, row_sets): (Vec<_>, Vec<_>) = own.into_iter().unzip();
        found.iter_mut().zip(explanations).for_each(|(finding, own)| finding.explanations = own);

        let facts = Facts::new(self, found, control)?;
        if !allowed.given {
            facts.mark_repeats(found, &row_sets, false);
            self.add_third_columns(found, control)?;
        }
        facts.mark_repeats(found, &row_sets, true);

        let runs = Runs::new(self);
        let sentinels: Vec<OnceLock<_>> = self.columns.iter().map(|_| OnceLock::new()).collect();
        let last = control.map(found.len(), self.sample.len(), |(), at| {
            let finding = &found[at];
            let sentinel = |column: usize| sentinels[column].get_or_init(|| self.sentinel(column));
            let run = if allowed.dependent_rows { None } else { runs.explain(finding) };
            [sentinel(finding.x).clone(), sentinel(finding.y).clone(), run]
        })?;
        for (finding, last) in found.iter_mut().zip(last) {
            finding.explanations.extend(last.into_iter().flatten());
        }
        Ok(facts.groups())
    }

    /// Returns what the two columns show by themselves, and the rows that they both single out.
    fn of_pair(&self, finding: &Finding, allowed: Allowed) -> (Vec<Explanation>, Option<RowSet>) {
        let pair = [finding.x, finding.y];
        let tally = Tally::new(pair.map(|column| &self.sketch(column).bins[..]), self.sizes(pair));
        let structure = self.structure(pair);
        let is_exact = matches!(structure, Some(Explanation::Copy | Explanation::Recoding));
        let marked = self.same_rows(pair, &tally);
        let first = match &marked {
            Some((same_rows, _)) if !is_exact => same_rows.clone().or(structure),
            _ => structure,
        };
        let carried =
            if first.is_some() || allowed.given { None } else { self.carried(finding, &tally) };

        let is_leak = self.options.target.is_some()
            && match &first {
                Some(Explanation::SameRows { column, .. }) if *column == finding.y => {
                    finding.strength >= LEAK_STRENGTH
                }
                Some(_) => true,
                None => carried.is_none() && self.gives_away(finding, &tally),
            };
        let row_set = marked.map(|(_, rows)| rows).or(carried.as_ref().and_then(|c| c.1.clone()));
        let own = [is_leak.then_some(Explanation::Leak), first, carried.map(|c| c.0)];
        (own.into_iter().flatten().collect(), row_set)
    }

    /// Returns whether x predicts the target all but perfectly.
    fn gives_away(&self, finding: &Finding, tally: &Tally) -> bool {
        let [x, target] = [finding.x, finding.y].map(|column| &self.prepared[column].ranked);
        if !target.categorical && target.distinct() > 2 {
            return finding.strength >= LEAK_STRENGTH;
        }
        // A measurement can part classes well; a label that matches them is more suspect.
        let least = if x.categorical || x.distinct() == 2 { 0.9 } else { 0.95 };
        finding.strength >= 0.85 && tally.errors_avoided() >= least
    }

    fn add_third_columns(&self, found: &mut [Finding], control: &Control) -> Result<(), Error> {
        let cells = self.columns.len() * self.sample.len();
        let most = (SEARCH_CELLS / cells.max(1)).clamp(SEARCHED.0, SEARCHED.1);
        let facts = (0..found.len()).filter(|&at| found[at].repeats.is_none()).take(most);
        let searched = (0..found.len().min(most)).chain(facts.filter(|&at| at >= most));
        let searched: Vec<usize> =
            searched.filter(|&at| found[at].explanations.is_empty()).collect();
        if searched.is_empty() {
            return Ok(());
        }
        control.map(self.columns.len(), self.columns[0].len(), |(), at| _ = self.sketch(at))?;
        let thirds =
            control.stage(searched.len(), cells, |(), at| self.third(&found[searched[at]]))?;
        searched.iter().zip(thirds).for_each(|(&at, third)| found[at].explanations.extend(third));
        Ok(())
    }

    fn sketch(&self, column: usize) -> &Sketch {
        self.sketches[column].get_or_init(|| Sketch::new(&self.prepared[column], &self.sample))
    }

    fn sizes(&self, pair: [usize; 2]) -> [usize; 2] {
        pair.map(|column| self.sketch(column).len())
    }

    /// Returns the number of columns that are not marks of gaps.
    fn plain_columns(&self) -> usize {
        self.columns.len() - self.options.gap_marks
    }

    /// Returns the text of a column's level, and the first row that holds it.
    fn value(&self, column: usize, level: u32) -> (String, usize) {
        let row = self.prepared[column].aligned_levels().iter().position(|&l| l == level);
        let row = row.unwrap_or_default();
        (self.columns[column].text(row), row)
    }
}
