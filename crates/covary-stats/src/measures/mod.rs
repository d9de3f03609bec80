//! The measures, one to a file. Maximal correlation has a module of its own.

mod dcor;
mod dcor_null;
mod dcor_walk;
mod kendall;
mod pearson;
mod prefix_tree;
mod spearman;
#[cfg(test)]
mod tests;

pub(crate) use dcor::{Dcor, Estimator};
pub(crate) use kendall::Kendall;
pub(crate) use pearson::Pearson;
pub(crate) use spearman::Spearman;
