//! The networks that turn a row or an image into the features `f` of a classifier.

use serde::{Deserialize, Serialize};

use super::{Convolution, Layers, Size, Slot, within};
use crate::Error;

/// A network that gives features.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub enum Architecture {
    /// Fully connected layers, each with ReLU and dropout, then a linear one.
    Mlp {
        /// The widths of the layers.
        hidden: Vec<usize>,
        /// The width of the last, linear layer.
        features: usize,
    },
    /// The MNIST network of Xu and Huang (2020): unpadded 3 × 3 convolutions to 32 and 64
    /// channels with ReLU, max-pooling, dropout and a linear layer.
    Cnn {
        /// The width of the linear layer; the paper's is 10.
        features: usize,
    },
    /// ResNet-18 (He et al., 2016) for small images: a 3 × 3 stem, no max-pooling, and four stages
    /// of two blocks.
    Resnet18 {
        /// The channels of the first stage, usually 64. The last has eight times as many.
        width: usize,
        /// The width of a linear layer after the pooling, if there is to be one.
        features: Option<usize>,
    },
}

impl Architecture {
    /// Returns the number of features.
    pub fn features(&self) -> usize {
        match *self {
            Self::Mlp { features, .. } | Self::Cnn { features } => features,
            Self::Resnet18 { width, features } => features.unwrap_or(width.saturating_mul(8)),
        }
    }

    pub(crate) fn check(&self, input: Size) -> Result<(), Error> {
        within("input channels", input.channels, 1, 1 << 22)?;
        within("input side", input.side, if let Self::Cnn { .. } = self { 6 } else { 1 }, 1024)?;
        match self {
            Self::Mlp { hidden, .. } => {
                within("number of hidden layers", hidden.len(), 0, 16)?;
                hidden.iter().try_for_each(|&width| within("hidden width", width, 1, 8192))?;
            }
            Self::Cnn { .. } => {}
            Self::Resnet18 { width, .. } => within("width", *width, 1, 256)?,
        }
        within("features", self.features(), 1, 4096)
    }

    /// Returns what scales the first weights: He's rule where norms follow, and else Glorot's.
    pub(crate) fn fan(&self) -> fn(&Slot) -> usize {
        if let Self::Resnet18 { .. } = self { Slot::fan_in } else { Slot::fan_in_and_out }
    }

    /// Returns how many samples to predict at once. ResNet has many weights to read each time.
    pub(crate) fn batch(&self) -> usize {
        if let Self::Cnn { .. } = self { 32 } else { 128 }
    }

    pub(crate) fn forward<L: Layers>(&self, layers: &mut L, x: L::Images) -> L::Images {
        match self {
            Self::Mlp { hidden, features } => {
                let mut x = layers.flatten(x);
                for &width in hidden {
                    let sums = layers.convolve(&x, Convolution::same(1, width));
                    let active = layers.rectify(&sums);
                    x = layers.dropout(active);
                }
                layers.linear(&x, *features)
            }
            Self::Cnn { features } => {
                let x = layers.convolve(&x, Convolution::tiled(1, 0, 32));
                let x = layers.rectify(&x);
                let x = layers.convolve(&x, Convolution::tiled(1, 0, 64));
                // The maximum commutes with a bias and ReLU, and taking it first quarters their work.
                let x = layers.max_pool(&x);
                let x = layers.rectify(&x);
                let x = layers.dropout(x);
                let x = layers.flatten(x);
                layers.linear(&x, *features)
            }
            Self::Resnet18 { width, features } => {
                let stem = layers.convolve(&x, Convolution::tiled(1, 1, *width));
                let mut x = layers.normalize(&stem);
                for stage in 0..4 {
                    x = block(layers, &x, if stage == 0 { 1 } else { 2 }, width << stage);
                    x = block(layers, &x, 1, width << stage);
                }
                let pooled = layers.pool(&x, L::size(&x).side);
                let x = layers.dropout(pooled);
                match features {
                    Some(features) => layers.linear(&x, *features),
                    None => x,
                }
            }
        }
    }
}

fn block<L: Layers>(layers: &mut L, x: &L::Images, stride: usize, outputs: usize) -> L::Images {
    let branch = layers.convolve(x, Convolution::tiled(stride, 1, outputs));
    let branch = layers.normalize(&branch);
    let branch = layers.convolve(&branch, Convolution::tiled(1, 1, outputs));
    let branch = layers.batch_norm(&branch, false);
    if stride == 1 {
        return layers.merge(&branch, x);
    }
    let shortcut = layers.convolve(x, Convolution { stride, ..Convolution::same(1, outputs) });
    let shortcut = layers.batch_norm(&shortcut, false);
    layers.merge(&branch, &shortcut)
}
