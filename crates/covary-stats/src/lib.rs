//! Dependence measures, their tests, and the all-pairs engine. This crate does no I/O.
//!
//! Build [`Column`]s, then call [`measure()`], [`independence_test`], [`matrix`] or [`scan()`].
//! Rows are observations, and a row with a gap is left out of only the pairs that it is a gap in.

mod adjust;
mod column;
mod control;
mod engine;
mod error;
mod explain;
mod hgr;
mod levels;
mod maximal;
pub mod mcr;
mod measure;
mod measures;
mod null;
mod pairwise;
mod prepare;
mod scan;
mod simd;
#[cfg(test)]
mod testing;

pub use adjust::Adjustment;
pub use column::{Categories, Column, Numbers, Unit, Values};
pub use control::{Control, Progress};
pub use error::Error;
pub use explain::Explanation;
pub use hgr::strength;
pub use levels::{Difference, Level, compare_levels};
pub use maximal::MaximalCorrelation;
pub use measure::{Effort, Measure};
#[doc(hidden)]
pub use null::ln_chi_squared_tail;
pub use pairwise::{Test, independence_test, matrix, measure};
pub use scan::{
    Finding, Scan, ScanOptions, Screen, Share, gap_mark, gap_marks, scan, scan_adjusted,
    scan_screened, screen, stream,
};
#[doc(hidden)]
pub use simd::{Isa, sum_terms};
