//! The scan: every pair tested, and the best returned in order.

mod fdr;
mod select;
mod shortlist;
mod tester;

use select::{BOUNDS_KEPT, Selector};
use tester::Tester;

use crate::engine::Pairs;
use crate::prepare::Prepared;
use crate::simd::Isa;
use crate::{Column, Control, Error, Measure};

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
}

impl Default for ScanOptions {
    fn default() -> Self {
        let measures = vec![Measure::Pearson, Measure::Spearman, Measure::Dcor];
        Self { target: None, measures, top: Some(1000), fdr: 0.05 }
    }
}

/// The result of a [`scan`].
#[derive(Clone, Debug, PartialEq)]
pub struct Scan {
    /// The best pairs: the discoveries by strength, then the others by p-value.
    pub findings: Vec<Finding>,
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
    scan_keeping(columns, options, control, BOUNDS_KEPT)
}

fn scan_keeping(
    columns: &[Column],
    options: &ScanOptions,
    control: &Control,
    bounds_kept: usize,
) -> Result<Scan, Error> {
    options.check(columns.len())?;
    let columns: Vec<&Column> = columns.iter().collect();
    let rows = Column::common_len(&columns)?;
    let prepared = Prepared::all(&columns, control)?;
    let pairs = Pairs { columns: columns.len(), target: options.target };
    let (tester, top) = (Tester::new(&prepared, rows, control)?, options.top.unwrap_or(usize::MAX));
    let (chosen, q_values) =
        Selector { tester, pairs, fdr: options.fdr, top, bounds_kept }.select()?;

    let listed: Vec<_> = chosen.iter().map(|pair| (pair.place.x, pair.place.y)).collect();
    let measured = options.measures.iter().map(|measure| {
        measure.with_method(Isa::best(), control, |method| {
            method.listed(&columns, &prepared, &listed, control)
        })
    });
    let measured = measured.collect::<Result<Vec<_>, _>>()?;
    let findings = chosen.iter().enumerate().map(|(index, pair)| Finding {
        x: pair.place.x,
        y: pair.place.y,
        n: pair.assessment.n,
        strength: pair.assessment.strength,
        p_value: pair.assessment.ln_p.exp(),
        q_value: pair.q_value,
        measures: measured.iter().map(|values| values[index]).collect(),
    });
    Ok(Scan {
        findings: findings.collect(),
        tested: q_values.tests,
        untestable: pairs.count() - q_values.tests,
        discoveries: q_values.discoveries,
    })
}

impl ScanOptions {
    fn check(&self, columns: usize) -> Result<(), Error> {
        let invalid = |option, value: String, expected: String| {
            Err(Error::InvalidOption { option, value, expected })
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
