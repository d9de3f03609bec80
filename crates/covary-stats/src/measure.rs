//! The dependence measures by name.

use std::fmt;
use std::str::FromStr;

use crate::engine::Method;
use crate::hgr::Hgr;
use crate::measures::{
    Dcor, DcorBinned, Estimator, Grids, Kendall, Mi, Mic, Pearson, Rdc, Spearman, Xi,
};
use crate::simd::Isa;
use crate::{Control, Error};

/// A measure of dependence between two columns.
///
/// Each is computed on the rows that both columns hold, and is undefined when either is constant
/// there. The three correlations, both MICs and the y of `xi` need an order: they take a
/// categorical column with two levels as 0 and 1, in the order of the labels, and are undefined
/// for one with more.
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
    /// A close estimate of [`Measure::Dcor`] that needs no sort, for very long columns. `O(n)`.
    DcorBinned,
    /// Chatterjee's xi: how nearly y is a function of x, at most 1. `O(n)` after sorting.
    Xi,
    /// Mutual information in nats, from three nearest neighbours or from counts. `O(n log n)`.
    Mi,
    /// The maximal information coefficient of 2011, in `[0, 1]`. `O(n^1.8)`.
    Mic,
    /// The consistent estimator of the maximal information coefficient, in `[0, 1]`. `O(n^1.6)`.
    MicE,
    /// The randomised dependence coefficient, in `[0, 1]`. It is seeded. `O(n)` after sorting.
    Rdc,
    /// Bias-corrected maximal correlation, in `[0, 1]`: the scan's own test. `O(n)` after sorting.
    Hgr,
}

/// How long a measure keeps its caller waiting on one pair of columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// The value and the test take about a second at most, or not much longer than a sort.
    Quick,
    /// The value is quick, but the test may repeat it too often to be.
    SlowTest,
    /// The value alone is slow.
    Slow,
}

impl Measure {
    /// Every measure.
    pub const ALL: [Self; 12] = [
        Self::Pearson,
        Self::Spearman,
        Self::Kendall,
        Self::Dcor,
        Self::DcorSqUnbiased,
        Self::DcorBinned,
        Self::Xi,
        Self::Mi,
        Self::Mic,
        Self::MicE,
        Self::Rdc,
        Self::Hgr,
    ];

    /// Returns the name that the command line and Python use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pearson => "pearson",
            Self::Spearman => "spearman",
            Self::Kendall => "kendall",
            Self::Dcor => "dcor",
            Self::DcorSqUnbiased => "dcor_sq_unbiased",
            Self::DcorBinned => "dcor_binned",
            Self::Xi => "xi",
            Self::Mi => "mi",
            Self::Mic => "mic",
            Self::MicE => "mic_e",
            Self::Rdc => "rdc",
            Self::Hgr => "hgr",
        }
    }

    /// Returns how long one pair with this many complete rows takes, so that a front end can leave
    /// slow work out. The answer is the same on every machine.
    ///
    /// # Examples
    /// ```
    /// use covary_stats::{Effort, Measure};
    ///
    /// assert_eq!(Measure::Mic.effort(300), Effort::Quick);
    /// assert_eq!(Measure::Mi.effort(50_000), Effort::SlowTest);
    /// ```
    pub fn effort(self, rows: usize) -> Effort {
        let (tested, measured) = match self {
            Self::Mi => (10_000, usize::MAX),
            Self::Mic | Self::MicE => (500, 20_000),
            _ => return Effort::Quick,
        };
        match (rows <= tested, rows <= measured) {
            (true, _) => Effort::Quick,
            (false, true) => Effort::SlowTest,
            (false, false) => Effort::Slow,
        }
    }

    /// Returns a warning if the time for a pair of this many rows grows faster than they do, and is
    /// long already.
    pub fn warning(self, rows: usize) -> Option<String> {
        (self.effort(rows) == Effort::Slow).then(|| {
            format!("{self} is slow on {rows} rows: ten times the rows take 40 to 60 times as long. A sample of 20,000 rows takes about a second a pair")
        })
    }

    /// Hands this measure's implementation to `task`.
    pub(crate) fn with_method<T>(
        self,
        isa: Isa,
        control: &Control,
        task: impl FnOnce(&dyn Method) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let outcome = match self {
            Self::Pearson => task(&Pearson { isa }),
            Self::Spearman => task(&Spearman { isa }),
            Self::Kendall => task(&Kendall { isa }),
            Self::Dcor => task(&Dcor { isa, estimator: Estimator::Biased }),
            Self::DcorSqUnbiased => task(&Dcor { isa, estimator: Estimator::Unbiased }),
            Self::DcorBinned => task(&DcorBinned { isa }),
            Self::Xi => task(&Xi { isa }),
            Self::Mi => task(&Mi { isa, control }),
            Self::Mic => task(&Mic { isa, control, grids: Grids::All }),
            Self::MicE => task(&Mic { isa, control, grids: Grids::FewerColumns }),
            Self::Rdc => task(&Rdc::new(isa, control.seed)),
            Self::Hgr => task(&Hgr::new(isa)),
        };
        // A kernel that is cancelled midway reports its pair as undefined, which must not get out.
        control.check().and(outcome)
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
