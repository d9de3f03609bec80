//! The measures, one to a file or folder. Maximal correlation has a module of its own.

mod dcor;
mod dcor_binned;
mod dcor_null;
mod dcor_walk;
mod kendall;
mod mi;
mod mic;
mod pearson;
mod prefix_tree;
mod rdc;
#[cfg(test)]
mod reference_tests;
mod spearman;
#[cfg(test)]
mod tests;
mod xi;
mod xi_null;

pub(crate) use dcor::{Dcor, Estimator};
pub(crate) use dcor_binned::DcorBinned;
pub(crate) use kendall::Kendall;
pub(crate) use mi::Mi;
pub(crate) use mic::{Grids, Mic};
pub(crate) use pearson::Pearson;
pub(crate) use rdc::Rdc;
pub(crate) use spearman::Spearman;
pub(crate) use xi::Xi;
