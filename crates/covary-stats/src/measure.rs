//! The dependence measures by name.

use std::fmt;
use std::str::FromStr;

use crate::Error;
use crate::engine::Method;
use crate::hgr::Hgr;
use crate::measures::{Dcor, Estimator, Kendall, Pearson, Spearman};
use crate::simd::Isa;

/// A measure of dependence between two columns.
///
/// Each is computed on the rows that both columns hold, and is undefined when either is constant
/// there. The three correlations need an order: they take a categorical column with two levels as
/// 0 and 1, in the order of the labels, and are undefined for one with more.
///
/// # Examples
/// ```
/// use covary_stats::Measure;
///
/// assert_eq!("dcor".parse(), Ok(Measure::Dcor));
/// assert_eq!(Measure::DcorSqUnbiased.to_string(), "dcor_sq_unbiased");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Measure {
    /// Pearson's linear correlation, in `[-1, 1]`. `O(n)`.
    Pearson,
    /// Spearman's correlation of mid-ranks, in `[-1, 1]`. `O(n)` after sorting.
    Spearman,
    /// Kendall's tau-b, in `[-1, 1]`. `O(n log n)`.
    Kendall,
    /// Distance correlation, the usual V-statistic, in `[0, 1]`. `O(n log n)`.
    Dcor,
    /// Squared distance correlation from the U-statistics, in `[-1, 1]`. It needs four rows.
    DcorSqUnbiased,
    /// Bias-corrected maximal correlation, in `[0, 1]`: the scan's own test. `O(n)` after sorting.
    Hgr,
}

impl Measure {
    /// Every measure.
    pub const ALL: [Self; 6] =
        [Self::Pearson, Self::Spearman, Self::Kendall, Self::Dcor, Self::DcorSqUnbiased, Self::Hgr];

    /// Returns the name that the command line and Python use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pearson => "pearson",
            Self::Spearman => "spearman",
            Self::Kendall => "kendall",
            Self::Dcor => "dcor",
            Self::DcorSqUnbiased => "dcor_sq_unbiased",
            Self::Hgr => "hgr",
        }
    }

    /// Hands this measure's implementation to `task`.
    pub(crate) fn with_method<T>(
        self,
        isa: Isa,
        _seed: u64,
        task: impl FnOnce(&dyn Method) -> T,
    ) -> T {
        match self {
            Self::Pearson => task(&Pearson { isa }),
            Self::Spearman => task(&Spearman { isa }),
            Self::Kendall => task(&Kendall { isa }),
            Self::Dcor => task(&Dcor { isa, estimator: Estimator::Biased }),
            Self::DcorSqUnbiased => task(&Dcor { isa, estimator: Estimator::Unbiased }),
            Self::Hgr => task(&Hgr::new(isa)),
        }
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Measure {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let known = Self::ALL.into_iter().find(|m| m.name().eq_ignore_ascii_case(name.trim()));
        known.ok_or_else(|| Error::UnknownMeasure(name.to_owned()))
    }
}
