//! DenseNet (Huang, Liu, van der Maaten and Weinberger, 2017).

use serde::{Deserialize, Serialize};

use super::{Convolution, Layers, within};
use crate::Error;
use crate::error::require;
use crate::picture::SIDE;

/// The size of a DenseNet. The default is the shipped model's.
///
/// A stem convolution leads to blocks of layers, each of which adds `growth` channels to all that
/// came before. Between blocks, the side is halved and the channels are compressed. The mean over
/// the last block's pixels, the picture's scalars and any `hidden` layers give the vector Z.
///
/// # Examples
/// ```
/// assert_eq!(covary_neural::DenseNet::paper().channels(), 1734);
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DenseNet {
    /// The channels after the first convolution.
    pub stem: usize,
    /// 1 for a 3 × 3 first convolution; 2 for a 4 × 4 one that halves the side.
    pub stem_stride: usize,
    /// The number of layers in each block.
    pub blocks: Vec<usize>,
    /// The channels that each layer adds.
    pub growth: usize,
    /// The channels of a 1 × 1 convolution before each 3 × 3 one, as a multiple of `growth`;
    /// 0 for none.
    pub bottleneck: usize,
    /// The share of the channels that is kept between blocks.
    pub compression: f64,
    /// The widths of fully connected layers after the pooling.
    pub hidden: Vec<usize>,
}

impl Default for DenseNet {
    fn default() -> Self {
        Self {
            stem: 48,
            stem_stride: 2,
            blocks: vec![1, 3, 2],
            growth: 16,
            bottleneck: 0,
            compression: 1.0,
            hidden: vec![160, 64],
        }
    }
}

impl DenseNet {
    /// Returns DenseNet-BC of depth 250 and growth 24, whose Z has the paper's 1,734 elements.
    pub fn paper() -> Self {
        Self {
            stem: 48,
            stem_stride: 1,
            blocks: vec![41; 3],
            growth: 24,
            bottleneck: 4,
            compression: 0.5,
            hidden: Vec::new(),
        }
    }

    /// Returns the channels of the last block.
    pub fn channels(&self) -> usize {
        self.blocks.iter().enumerate().fold(self.stem, |channels, (block, layers)| {
            (if block == 0 { channels } else { self.compressed(channels) }) + layers * self.growth
        })
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        within("stem", self.stem, 1, 4096)?;
        within("stem_stride", self.stem_stride, 1, 2)?;
        within("growth", self.growth, 1, 512)?;
        within("bottleneck", self.bottleneck, 0, 16)?;
        let halvings = (SIDE / self.stem_stride).ilog2() as usize;
        within("number of blocks", self.blocks.len(), 1, halvings + 1)?;
        within("number of hidden layers", self.hidden.len(), 0, 16)?;
        self.blocks.iter().try_for_each(|&layers| within("layers per block", layers, 0, 128))?;
        self.hidden.iter().try_for_each(|&width| within("hidden width", width, 1, 8192))?;
        require(self.compression > 0.0 && self.compression <= 1.0, || {
            format!("the network's compression must be in (0, 1], not {}", self.compression)
        })
    }

    /// Returns Z for each picture. `tap` sees the pooled channels, and then each hidden layer.
    pub(crate) fn forward<L: Layers>(
        &self,
        layers: &mut L,
        pixels: &L::Images,
        scalars: Option<&L::Images>,
        mut tap: impl FnMut(&L::Images),
    ) -> L::Images {
        let stride = self.stem_stride;
        let stem = Convolution { window: stride + 2, stride, ..Convolution::same(3, self.stem) };
        let mut x = layers.convolve(pixels, stem);
        for (block, &depth) in self.blocks.iter().enumerate() {
            if block > 0 {
                // Pooling commutes with a 1 × 1 convolution, and doing it first quarters the work.
                let active = layers.normalize(&x);
                let pooled = layers.pool(&active, 2);
                let outputs = self.compressed(L::size(&x).channels);
                x = convolve_and_drop(layers, &pooled, Convolution::same(1, outputs));
            }
            for _ in 0..depth {
                let grown = self.grow(layers, &x);
                x = layers.concatenate(&x, &grown);
            }
        }
        let active = layers.normalize(&x);
        let mut z = layers.pool(&active, L::size(&x).side);
        tap(&z);
        if let Some(scalars) = scalars {
            z = layers.concatenate(&z, scalars);
        }
        for &width in &self.hidden {
            let sums = layers.linear(&z, width);
            z = layers.relu(sums);
            tap(&z);
        }
        z
    }

    fn grow<L: Layers>(&self, layers: &mut L, x: &L::Images) -> L::Images {
        let mut active = layers.normalize(x);
        if self.bottleneck > 0 {
            let narrow = Convolution::same(1, self.bottleneck * self.growth);
            let narrowed = convolve_and_drop(layers, &active, narrow);
            active = layers.normalize(&narrowed);
        }
        convolve_and_drop(layers, &active, Convolution::same(3, self.growth))
    }

    fn compressed(&self, channels: usize) -> usize {
        ((channels as f64 * self.compression) as usize).max(1)
    }
}

fn convolve_and_drop<L: Layers>(layers: &mut L, x: &L::Images, step: Convolution) -> L::Images {
    let out = layers.convolve(x, step);
    layers.dropout(out)
}
