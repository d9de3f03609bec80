//! Dependence representation learning: a pair of columns becomes a picture, a DenseNet turns the
//! picture into a vector, and linear heads on the vector name its shape or score it.
//!
//! Training runs on burn. Prediction runs the same CPU kernels without burn, so loading a model
//! costs no more than reading its weights. This crate does no I/O.

mod error;
mod map;
mod model;
mod network;
mod picture;
pub mod synthetic;
mod train;

pub use error::Error;
pub use map::{cosine_similarity, pca, tsne};
pub use model::{Head, Network, Output, Prediction, Symmetry};
pub use network::DenseNet;
pub use picture::{Picture, PictureKind, inliers};
pub use train::{
    Device, Example, Label, LabelledPairs, Metric, Rng, Schedule, Source, Split, TablePairs,
    Target, Task, Trainer, Training,
};
