//! Maximal correlation regression (Xu and Huang, 2020): a classifier in closed form.
//!
//! Columns pass through an [`Encoder`] and a [`Map`] to become features. One pass gives their
//! [`Moments`], which merge, and a [`Head`] is solved from those alone. [`Mcr`] joins the steps.

mod basis;
mod dense;
mod encoder;
mod h_score;
mod head;
mod inputs;
mod kernel;
mod link;
mod map;
mod model;
mod moments;
mod ranks;
mod sample;
mod spectrum;
mod spread;
mod summing;
#[cfg(test)]
mod tests;

pub use basis::Basis;
pub use encoder::{Encoded, Encoder};
pub use h_score::h_score;
pub use head::{Head, Output};
pub use inputs::{Example, Floats, Inputs};
pub use kernel::Kernel;
pub use map::{FeatureMap, Features, Map, NoMap};
pub use model::{LeftOut, Mcr, predict};
pub use moments::Moments;
pub(crate) use sample::mix;
pub use sample::{sample, stratified_folds};
pub use spectrum::{Shrinkage, Spectrum};
