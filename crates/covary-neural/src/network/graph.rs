//! The interpreter that trains: it builds burn's graph, on any of burn's devices.

use std::sync::{Arc, OnceLock};

use burn::tensor::module::{avg_pool2d, conv2d, max_pool2d};
use burn::tensor::ops::{AvgPoolOptions, ConvOptions, MaxPoolOptions};
use burn::tensor::{Tensor, TensorData, activation};
use rand::RngExt;

use super::direct::take;
use super::extension::Kernel;
use super::pointwise::EPSILON;
use super::{Convolution, Images, Layers, Size};
use crate::Rng;

/// How one forward pass runs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mode {
    /// Use burn's own operations, which every device has, and not the faster CPU kernels.
    pub portable: bool,
    /// Normalise by the running moments, as prediction does, and not by the batch's.
    pub frozen: bool,
    pub dropout: f64,
}

/// One forward pass.
pub(crate) struct Graph<'a> {
    mode: Mode,
    rng: Rng,
    parameters: Tensor<1>,
    used: usize,
    running_moments: &'a [f32],
    /// The parameters in use, as the graph's leaves.
    leaves: Vec<Tensor<4>>,
    /// The moments that the norms used, in order.
    pub moments: Vec<f32>,
}

impl<'a> Graph<'a> {
    pub fn new(parameters: Tensor<1>, running_moments: &'a [f32], mode: Mode, rng: Rng) -> Self {
        Self { mode, rng, parameters, used: 0, running_moments, leaves: vec![], moments: vec![] }
    }

    /// Moves images to the device, as a constant.
    pub fn constant(&self, images: Images) -> Tensor<4> {
        let data = TensorData::new(images.values, images.size.shape());
        Tensor::from_data(data, &self.parameters.device()).autodiff()
    }

    /// Returns the gradient of every parameter, in order.
    pub fn gradient(&self, loss: &Tensor<1>) -> Tensor<1> {
        let mut gradients = loss.backward();
        let of_leaf = |leaf: &Tensor<4>| {
            let gradient = leaf.grad_remove(&mut gradients);
            gradient.unwrap_or_else(|| leaf.clone().inner().zeros_like()).flatten(0, 3)
        };
        Tensor::cat(self.leaves.iter().map(of_leaf).collect(), 0)
    }

    fn leaf(&mut self, shape: [usize; 4]) -> Tensor<4> {
        let len = shape.iter().product();
        let values = self.parameters.clone().narrow(0, self.used, len);
        let leaf = values.reshape(shape).autodiff().require_grad();
        self.used += len;
        self.leaves.push(leaf.clone());
        leaf
    }

    fn normalize_portably(&mut self, x: &Tensor<4>, norm: Tensor<4>, running: &[f32]) -> Tensor<4> {
        let size = Self::size(x);
        let pixels = x.clone().reshape([size.pixels(), 1, 1, size.channels]);
        let moments = if self.mode.frozen {
            let size = Size { batch: 2, side: 1, ..size };
            self.constant(Images { values: running.to_vec(), size })
        } else {
            let means = pixels.clone().mean_dim(0);
            let variances = (pixels - means.clone()).square().mean_dim(0);
            Tensor::cat(vec![means, variances], 0)
        };
        self.moments.extend(floats(moments.clone()));
        let half = |both: &Tensor<4>, index: usize| both.clone().narrow(0, index, 1);
        let standard = (x.clone() - half(&moments, 0)) / (half(&moments, 1) + EPSILON).sqrt();
        standard * half(&norm, 0) + half(&norm, 1)
    }
}

/// Copies a tensor to main memory.
pub(crate) fn floats<const D: usize>(tensor: Tensor<D>) -> Vec<f32> {
    tensor.try_into_vec_as().expect("the device returns its tensors")
}

fn channels_first(x: &Tensor<4>) -> Tensor<4> {
    x.clone().permute([0, 3, 1, 2])
}

fn channels_last(x: Tensor<4>) -> Tensor<4> {
    x.permute([0, 2, 3, 1])
}

impl Layers for Graph<'_> {
    type Images = Tensor<4>;

    fn size(images: &Tensor<4>) -> Size {
        let [batch, side, _, channels] = images.dims();
        Size { batch, side, channels }
    }

    fn convolve(&mut self, x: &Tensor<4>, convolution: Convolution) -> Tensor<4> {
        let weights = self.leaf(convolution.weight_shape(Self::size(x)));
        if !self.mode.portable {
            return Kernel::Convolve(convolution).apply(x.clone(), weights);
        }
        let options =
            ConvOptions::new([convolution.stride; 2], [convolution.padding; 2], [1; 2], 1);
        channels_last(conv2d(channels_first(x), weights.permute([3, 2, 0, 1]), None, options))
    }

    fn batch_norm(&mut self, x: &Tensor<4>, rectified: bool) -> Tensor<4> {
        let channels = Self::size(x).channels;
        let norm = self.leaf([2, 1, 1, channels]);
        let running = take(&mut self.running_moments, 2 * channels);
        if self.mode.portable {
            let out = self.normalize_portably(x, norm, running);
            return if rectified { activation::relu(out) } else { out };
        }
        let frozen = self.mode.frozen;
        let moments = Arc::new(if frozen { running.to_vec().into() } else { OnceLock::new() });
        let out = Kernel::Normalize { moments: moments.clone(), frozen, rectified }
            .apply(x.clone(), norm);
        self.moments.extend(moments.get().into_iter().flatten());
        out
    }

    fn add_bias(&mut self, x: Tensor<4>) -> Tensor<4> {
        let channels = Self::size(&x).channels;
        x + self.leaf([1, 1, 1, channels])
    }

    fn relu(&mut self, x: Tensor<4>) -> Tensor<4> {
        activation::relu(x)
    }

    fn pool(&mut self, x: &Tensor<4>, window: usize) -> Tensor<4> {
        if self.mode.portable {
            return channels_last(avg_pool2d(channels_first(x), AvgPoolOptions::new([window; 2])));
        }
        Kernel::Pool { window }.apply(x.clone(), x.clone().inner().autodiff())
    }

    fn max_pool(&mut self, x: &Tensor<4>) -> Tensor<4> {
        if self.mode.portable {
            return channels_last(max_pool2d(channels_first(x), MaxPoolOptions::new([2; 2])));
        }
        Kernel::MaxPool.apply(x.clone(), x.clone().inner().autodiff())
    }

    fn rectify(&mut self, x: &Tensor<4>) -> Tensor<4> {
        let biases = self.leaf([1, 1, 1, Self::size(x).channels]);
        self.merge(x, &biases)
    }

    fn merge(&mut self, a: &Tensor<4>, b: &Tensor<4>) -> Tensor<4> {
        if self.mode.portable {
            return activation::relu(a.clone() + b.clone());
        }
        Kernel::Rectify.apply(a.clone(), b.clone())
    }

    fn flatten(&mut self, x: Tensor<4>) -> Tensor<4> {
        let shape = Self::size(&x).flat().shape();
        x.reshape(shape)
    }

    fn concatenate(&mut self, a: &Tensor<4>, b: &Tensor<4>) -> Tensor<4> {
        if self.mode.portable {
            return Tensor::cat(vec![a.clone(), b.clone()], 3);
        }
        Kernel::Concatenate.apply(a.clone(), b.clone())
    }

    /// Draws the mask here, since burn's generator is global and would not resume or shard.
    fn dropout(&mut self, x: Tensor<4>) -> Tensor<4> {
        if self.mode.dropout == 0.0 {
            return x;
        }
        let size = Self::size(&x);
        let cut = (self.mode.dropout * f64::from(u32::MAX)) as u32;
        let boost = (1.0 / (1.0 - self.mode.dropout)) as f32;
        // A copy, which stays in registers.
        let (mut rng, mut values) = (self.rng.clone(), vec![0.0; size.len()]);
        values
            .fill_with(|| f32::from_bits(boost.to_bits() * u32::from(rng.random::<u32>() >= cut)));
        self.rng = rng;
        let mask = Images { values, size };
        x * self.constant(mask)
    }
}
