//! Networks: each is written once against [`Layers`], and run by three interpreters.
//!
//! [`Layout`] lists its tensors, [`Direct`] predicts, and [`Graph`] builds burn's graph to train.

mod convolution;
mod densenet;
mod direct;
mod extension;
mod graph;
mod layout;
mod pointwise;
mod product;

use convolution::Convolution;
pub use densenet::DenseNet;
pub(crate) use direct::{Direct, Images};
pub(crate) use graph::{Graph, Mode, floats};
pub(crate) use layout::{Layout, Role};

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
    /// Batch normalisation, and then ReLU.
    fn normalize(&mut self, x: &Self::Images) -> Self::Images;
    fn add_bias(&mut self, x: Self::Images) -> Self::Images;
    fn relu(&mut self, x: Self::Images) -> Self::Images;
    /// Averages squares of `window × window` pixels.
    fn pool(&mut self, x: &Self::Images, window: usize) -> Self::Images;
    /// Joins the channels of `a` and `b`.
    fn concatenate(&mut self, a: &Self::Images, b: &Self::Images) -> Self::Images;

    /// Drops values at random, in training only.
    fn dropout(&mut self, x: Self::Images) -> Self::Images {
        x
    }

    fn linear(&mut self, x: &Self::Images, outputs: usize) -> Self::Images {
        let product = self.convolve(x, Convolution::same(1, outputs));
        self.add_bias(product)
    }
}
