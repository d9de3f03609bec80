//! The scan: every pair tested, and the best returned in order.

mod fdr;
mod gaps;
mod order;
mod select;
mod shortlist;
pub mod stream;
mod tester;

use std::borrow::Cow;

pub use gaps::{gap_mark, gap_marks};
use select::{BOUNDS_KEPT, Selector};
pub use select::{Screen, Share};
use tester::Tester;

use crate::adjust::{Adjuster, Frame};
use crate::engine::Pairs;
use crate::explain::{Allowed, Explainer};
use crate::prepare::Prepared;
use crate::simd::Isa;
use crate::{Adjustment, Column, Control, Error, Explanation, Measure};

/// What a [`scan`] tests and returns.
#[derive(Clone, Debug, PartialEq)]
pub struct ScanOptions {
    /// Test only the pairs with the column at this index, which is then their y.
    pub target: Option<usize>,
    /// The measures to compute for each pair returned. Default: Pearson, Spearman and dCor.
    pub measures: Vec<Measure>,
    /// How many pairs to return; `None` for all. Default: 1,000.
    pub top: Option<usize>,
    /// The q-value up to which a pair is a discovery. Default: 0.05.
    pub fdr: f64,
    /// Whether to find what lies behind the discoveries returned. Default: false.
    pub explain: bool,
    /// How many of the last columns mark the gaps of others. They are not tested against each
    /// other, and explain nothing. Default: 0.
    pub gap_marks: usize,
    /// Computes the measures only for the first so many of [`Scan::facts`].
    pub measured_facts: Option<usize>,
}

impl Default for ScanOptions {
    fn default() -> Self {
        let measures = vec![Measure::Pearson, Measure::Spearman, Measure::Dcor];
        Self {
            target: None,
            measures,
            top: Some(1000),
            fdr: 0.05,
            explain: false,
            gap_marks: 0,
            measured_facts: None,
        }
    }
}

/// The result of a [`scan`].
#[derive(Clone, Debug, PartialEq)]
pub struct Scan {
    /// The best pairs: the discoveries by strength, then the others by p-value.
    pub findings: Vec<Finding>,
    /// The positions of the findings that repeat no other, best first. Discoveries that are true
    /// by construction, beyond the first few, and those about a count of the rows follow the others.
    pub facts: Vec<usize>,
    /// The groups of columns that say the same thing, as far as the findings show.
    pub groups: Vec<Vec<usize>>,
    /// The pairs tested, returned or not.
    pub tested: u64,
    /// The pairs with a column that is constant over their complete rows.
    pub untestable: u64,
    /// The tested pairs that are discoveries, returned or not.
    pub discoveries: u64,
}

/// One pair of columns in a [`Scan`].
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    /// The index of one column.
    pub x: usize,
    /// The index of the other: a later one, or the target.
    pub y: usize,
    /// The rows that both hold.
    pub n: usize,
    /// How strongly they are related: see [`strength`](crate::strength).
    pub strength: f64,
    /// The p-value of the `hgr` test.
    pub p_value: f64,
    /// The Benjamini-Hochberg q-value among all pairs tested, rounded up by less than 1%.
    pub q_value: f64,
    /// The values of [`ScanOptions::measures`].
    pub measures: Vec<Option<f64>>,
    /// What lies behind it, if it is a discovery; the most telling first.
    pub explanations: Vec<Explanation>,
    /// The position of an earlier finding that states the same fact.
    pub repeats: Option<usize>,
}

/// Tests every pair of columns for dependence of any kind, and returns the best.
///
/// # Complexity
/// `O(n p²)` time for `n` rows and `p` columns. Memory grows with the table and the pairs
/// returned, but not with the pairs tested.
///
/// # Errors
/// [`Error::LengthMismatch`], [`Error::InvalidOption`] or [`Error::Cancelled`].
///
/// # Examples
/// ```
/// use covary_stats::{Column, Control, ScanOptions, scan};
///
/// let column = |name, f: fn(f64) -> f64| {
///     Column::numeric(name, (0..500).map(|row| f(f64::from(row))).collect::<Vec<_>>())
/// };
/// let columns = [column("a", f64::sin), column("b", |t| (t * t).sin()), column("c", f64::cos)];
/// let found = scan(&columns, &ScanOptions::default(), &Control::default())?;
/// let ring = &found.findings[0];
/// assert_eq!((ring.x, ring.y, found.tested), (0, 2, 3));
/// assert!(ring.strength > 0.95);
/// # Ok::<(), covary_stats::Error>(())
/// ```
pub fn scan(columns: &[Column], options: &ScanOptions, control: &Control) -> Result<Scan, Error> {
    scan_adjusted(columns, &Adjustment::default(), options, control)
}

/// Does as [`scan`], given other columns or allowing for rows that depend on each other.
///
/// Given columns change strengths and p-values; clusters and time only raise p-values. The
/// measures are never adjusted.
///
/// # Errors
/// As for [`scan`].
pub fn scan_adjusted(
    columns: &[Column],
    adjustment: &Adjustment,
    options: &ScanOptions,
    control: &Control,
) -> Result<Scan, Error> {
    scan_screened(columns, adjustment, options, None, control)
}

/// Tests one share of the pairs, which is nearly all the work of a wide table's scan.
///
/// # Errors
/// As for [`scan`].
pub fn screen(
    columns: &[Column],
    adjustment: &Adjustment,
    options: &ScanOptions,
    share: Share,
    control: &Control,
) -> Result<Screen, Error> {
    if share.index >= share.count {
        return Err(Error::invalid("the share", share.index, format!("below {}", share.count)));
    }
    let (columns, frame, _) = arranged(columns, adjustment, options, control)?;
    let prepared = Prepared::all(&Vec::from_iter(&*columns), control)?;
    selector(&prepared, frame, options, control, BOUNDS_KEPT)?.screen(None, share)
}

/// Does as [`scan_adjusted`], from the merged [`screen`] of every share if there is one.
///
/// # Errors
/// As for [`scan`].
pub fn scan_screened(
    columns: &[Column],
    adjustment: &Adjustment,
    options: &ScanOptions,
    screened: Option<Screen>,
    control: &Control,
) -> Result<Scan, Error> {
    let (columns, frame, order) = arranged(columns, adjustment, options, control)?;
    let mut found = scan_keeping(&columns, frame, options, control, BOUNDS_KEPT, screened)?;
    let explanations = found.findings.iter_mut().flat_map(|finding| &mut finding.explanations);
    for (_, _, row) in explanations.filter_map(Explanation::value_mut) {
        *row = order.get(*row).map_or(*row, |&row| row as usize);
    }
    Ok(found)
}

/// The columns on the rows that an adjustment uses, its frame, and those rows if there is one.
type Arranged<'c, 'a> = (Cow<'c, [Column<'a>]>, Option<Frame>, Vec<u32>);

fn arranged<'c, 'a>(
    columns: &'c [Column<'a>],
    adjustment: &Adjustment,
    options: &ScanOptions,
    control: &Control,
) -> Result<Arranged<'c, 'a>, Error> {
    options.check(columns.len())?;
    let rows = Column::common_len(&Vec::from_iter(columns.iter().chain(adjustment.columns())))?;
    if adjustment.is_empty() {
        return Ok((columns.into(), None, Vec::new()));
    }
    let (order, frame) = adjustment.arrange(rows)?;
    let columns = match order.iter().copied().eq(0..rows as u32) {
        true => columns.into(),
        false => {
            Cow::Owned(control.map(columns.len(), rows, |(), at| columns[at].take_rows(&order))?)
        }
    };
    Ok((columns, Some(frame), order))
}

fn selector<'a>(
    prepared: &'a [Prepared],
    frame: Option<Frame>,
    options: &ScanOptions,
    control: &'a Control,
    bounds_kept: usize,
) -> Result<Selector<'a>, Error> {
    let pairs = Pairs { columns: prepared.len(), target: options.target };
    let adjuster = frame.map(|frame| Adjuster::new(frame, prepared));
    let tester = Tester::new(prepared, adjuster, prepared.len() - options.gap_marks, control)?;
    Ok(Selector {
        tester,
        pairs,
        fdr: options.fdr,
        top: options.top.unwrap_or(usize::MAX),
        bounds_kept,
    })
}

fn scan_keeping(
    columns: &[Column],
    frame: Option<Frame>,
    options: &ScanOptions,
    control: &Control,
    bounds_kept: usize,
    screened: Option<Screen>,
) -> Result<Scan, Error> {
    let columns: Vec<&Column> = columns.iter().collect();
    let prepared = Prepared::all(&columns, control)?;
    let pairs = Pairs { columns: columns.len(), target: options.target };
    let allowed = Allowed {
        given: frame.as_ref().is_some_and(Frame::has_given),
        dependent_rows: frame.as_ref().is_some_and(Frame::has_dependent_rows),
    };
    let (chosen, q_values) =
        selector(&prepared, frame, options, control, bounds_kept)?.select(screened)?;

    let findings = chosen.iter().map(|pair| Finding {
        x: pair.place.x,
        y: pair.place.y,
        n: pair.assessment.n,
        strength: pair.assessment.strength,
        p_value: pair.assessment.ln_p.exp(),
        q_value: pair.q_value,
        measures: Vec::new(),
        explanations: Vec::new(),
        repeats: None,
    });
    let (mut findings, mut groups) = (findings.collect::<Vec<_>>(), Vec::new());
    let found = findings.partition_point(|finding| finding.q_value <= options.fdr);
    if options.explain && found > 0 {
        let explainer = Explainer::new(&columns, &prepared, options);
        groups = explainer.explain(&mut findings[..found], allowed, control)?;
    }

    let facts = order::facts(&findings, found, &groups, &columns);
    let measured: Vec<usize> = match options.measured_facts {
        Some(count) => facts.iter().copied().take(count).collect(),
        None => (0..findings.len()).collect(),
    };
    let listed: Vec<_> = measured.iter().map(|&at| (findings[at].x, findings[at].y)).collect();
    findings.iter_mut().for_each(|finding| finding.measures = vec![None; options.measures.len()]);
    for (place, measure) in options.measures.iter().enumerate() {
        let values = measure.with_method(Isa::best(), control, |method| {
            method.listed(&columns, &prepared, &listed, control)
        })?;
        measured.iter().zip(values).for_each(|(&at, value)| findings[at].measures[place] = value);
    }
    let among_marks = Pairs { columns: options.gap_marks, target: None }.count();
    let wanted = pairs.count() - if options.target.is_some() { 0 } else { among_marks };
    Ok(Scan {
        findings,
        facts,
        groups,
        tested: q_values.tests,
        untestable: wanted - q_values.tests,
        discoveries: q_values.discoveries,
    })
}

impl ScanOptions {
    fn check(&self, columns: usize) -> Result<(), Error> {
        let invalid = |option, value: String, expected: String| {
            Err(Error::InvalidOption { option, value, expected })
        };
        let Some(columns) = columns.checked_sub(self.gap_marks) else {
            return invalid("gap_marks", self.gap_marks.to_string(), format!("at most {columns}"));
        };
        match self.target {
            Some(target) if target >= columns => invalid(
                "target",
                target.to_string(),
                format!("below {columns}, the number of columns"),
            ),
            _ if self.fdr > 0.0 && self.fdr < 1.0 => Ok(()),
            _ => invalid("fdr", self.fdr.to_string(), "between 0 and 1".to_owned()),
        }
    }
}

#[cfg(test)]
mod tests;
