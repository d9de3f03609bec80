//! Dependence measures, their tests, and the all-pairs engine. This crate does no I/O.

mod column;
mod control;

pub use column::{Categories, Column, Numbers, Unit, Values};
pub use control::{Control, Progress};
