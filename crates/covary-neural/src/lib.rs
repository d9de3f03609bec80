//! Dependence representation learning: a pair of columns becomes a picture, a DenseNet turns the
//! picture into a vector, and linear heads on the vector name its shape or score it.
//!
//! The same trainer fits classifiers of rows and images by deep maximal correlation regression.
//!
//! Training runs on burn. Prediction runs the same CPU kernels without burn, so loading a model
//! costs no more than reading its weights. This crate does no I/O.

mod classifier;
mod error;
mod file;
mod map;
mod model;
mod network;
mod picture;
pub mod synthetic;
mod train;

pub use classifier::{
    Augmentation, Cifar, Classification, Classified, Classifier, Loss, NetworkMap, NetworkOptions,
    Samples,
};
pub use error::Error;
pub use map::{cosine_similarity, pca, tsne};
pub use model::{Head, Network, Output, Prediction, Symmetry};
pub use network::{Architecture, DenseNet};
pub use picture::{Picture, PictureKind, inliers};
pub use train::{
    Device, Example, Label, LabelledPairs, Metric, Optimizer, Rng, Schedule, Source, Split,
    TablePairs, Target, Task, Trainer, Training,
};
