//! Networks: each is written once against [`Layers`], and run by three interpreters.
//!
//! [`Layout`] lists its tensors, [`Direct`] predicts, and [`Graph`] builds burn's graph to train.

mod architecture;
mod convolution;
mod densenet;
mod direct;
mod extension;
mod graph;
mod layout;
mod pointwise;
mod product;
mod rectify;
mod weights;
mod winograd;

pub use architecture::Architecture;
pub(crate) use convolution::Convolution;
pub use densenet::DenseNet;
pub(crate) use direct::{Direct, Images};
pub(crate) use graph::{Graph, Mode, floats};
pub(crate) use layout::{Layout, Role, Slot};
pub(crate) use weights::Weights;

use crate::Error;
use crate::error::require;

/// The size of a batch of square images, indexed by image, row, column and channel.
/// A batch of vectors has a side of 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Size {
    pub batch: usize,
    pub side: usize,
    pub channels: usize,
}

impl Size {
    pub fn pixels(self) -> usize {
        self.batch * self.side * self.side
    }

    pub fn len(self) -> usize {
        self.pixels() * self.channels
    }

    pub fn flat(self) -> Self {
        Self { side: 1, channels: self.side * self.side * self.channels, ..self }
    }

    pub fn shape(self) -> [usize; 4] {
        [self.batch, self.side, self.side, self.channels]
    }
}

/// The steps that networks are made of. A step with parameters takes the next ones in order.
pub(crate) trait Layers {
    /// A batch of images.
    type Images;

    fn size(images: &Self::Images) -> Size;
    fn convolve(&mut self, x: &Self::Images, convolution: Convolution) -> Self::Images;
    /// Batch normalisation, and then ReLU if `rectified`.
    fn batch_norm(&mut self, x: &Self::Images, rectified: bool) -> Self::Images;
    fn add_bias(&mut self, x: Self::Images) -> Self::Images;
    fn relu(&mut self, x: Self::Images) -> Self::Images;
    /// Averages squares of `window × window` pixels.
    fn pool(&mut self, x: &Self::Images, window: usize) -> Self::Images;
    /// Takes the largest of each 2 × 2 pixels. An odd side loses its last line.
    fn max_pool(&mut self, x: &Self::Images) -> Self::Images;
    /// A bias and then ReLU, in one pass.
    fn rectify(&mut self, x: &Self::Images) -> Self::Images;
    /// ReLU of the sum.
    fn merge(&mut self, a: &Self::Images, b: &Self::Images) -> Self::Images;
    /// Makes each image a vector.
    fn flatten(&mut self, x: Self::Images) -> Self::Images;
    /// Joins the channels of `a` and `b`.
    fn concatenate(&mut self, a: &Self::Images, b: &Self::Images) -> Self::Images;

    /// Drops values at random, in training only.
    fn dropout(&mut self, x: Self::Images) -> Self::Images {
        x
    }

    /// Batch normalisation, and then ReLU.
    fn normalize(&mut self, x: &Self::Images) -> Self::Images {
        self.batch_norm(x, true)
    }

    fn linear(&mut self, x: &Self::Images, outputs: usize) -> Self::Images {
        let product = self.convolve(x, Convolution::same(1, outputs));
        self.add_bias(product)
    }
}

fn within(name: &str, value: usize, low: usize, high: usize) -> Result<(), Error> {
    require((low..=high).contains(&value), || {
        format!("the network's {name} must be from {low} to {high}, not {value}")
    })
}
