//! Generating features from a table's columns, and choosing among columns. This crate does no I/O.
//!
//! Read a [`Target`], then [`generate`] a [`Plan`], [`evaluate`] a way of generating one, or
//! [`select`] columns.

mod auto;
mod evaluate;
mod generate;
mod leak;
mod pairs;
mod plan;
mod rows;
mod select;
mod target;
#[cfg(test)]
mod testing;

pub use evaluate::{Comparison, Evaluation, Folds, evaluate};
pub use generate::{Generator, generate};
pub use leak::leaks;
pub use pairs::{Gate, LabelledPair, LabelledPairs, Regression, Shuffled, label_pairs};
pub use plan::{Feature, Fitted, Plan};
pub use select::{Selection, select};
pub use target::{Labelled, Names, Target, Task};
