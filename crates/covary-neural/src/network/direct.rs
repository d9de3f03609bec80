//! The interpreter that predicts: the CPU kernels, called directly.

use super::pointwise::{self, Norm};
use super::{Convolution, Layers, Size, rectify};

/// A batch of images in main memory.
#[derive(Clone, Debug)]
pub(crate) struct Images {
    pub values: Vec<f32>,
    pub size: Size,
}

/// The parameters and running moments that the layers have yet to use.
pub(crate) struct Direct<'a> {
    pub parameters: &'a [f32],
    pub moments: &'a [f32],
}

/// Splits off the next `len` values.
pub(super) fn take<'a>(values: &mut &'a [f32], len: usize) -> &'a [f32] {
    values.split_off(..len).expect("the layout has a slot for every layer")
}

impl Layers for Direct<'_> {
    type Images = Images;

    fn size(images: &Images) -> Size {
        images.size
    }

    fn convolve(&mut self, x: &Images, convolution: Convolution) -> Images {
        let weights = take(&mut self.parameters, convolution.weight_shape(x.size).iter().product());
        let values = convolution.forward(&x.values, x.size, weights);
        Images { values, size: convolution.output_size(x.size) }
    }

    fn batch_norm(&mut self, x: &Images, rectified: bool) -> Images {
        let len = 2 * x.size.channels;
        let norm =
            Norm::new(take(&mut self.parameters, len), take(&mut self.moments, len), rectified);
        Images { values: norm.forward(&x.values), size: x.size }
    }

    fn add_bias(&mut self, mut x: Images) -> Images {
        let biases = take(&mut self.parameters, x.size.channels);
        for pixel in x.values.chunks_exact_mut(biases.len()) {
            pixel.iter_mut().zip(biases).for_each(|(value, bias)| *value += bias);
        }
        x
    }

    fn relu(&mut self, mut x: Images) -> Images {
        x.values.iter_mut().for_each(|value| *value = value.max(0.0));
        x
    }

    fn pool(&mut self, x: &Images, window: usize) -> Images {
        let size = Size { side: x.size.side / window, ..x.size };
        Images { values: pointwise::pool(&x.values, x.size, window), size }
    }

    fn max_pool(&mut self, x: &Images) -> Images {
        let size = Size { side: x.size.side / 2, ..x.size };
        Images { values: rectify::max_pool(&x.values, x.size), size }
    }

    fn rectify(&mut self, x: &Images) -> Images {
        let biases = take(&mut self.parameters, x.size.channels);
        Images { values: rectify::sum(&x.values, biases), size: x.size }
    }

    fn merge(&mut self, a: &Images, b: &Images) -> Images {
        Images { values: rectify::sum(&a.values, &b.values), size: a.size }
    }

    fn flatten(&mut self, x: Images) -> Images {
        Images { size: x.size.flat(), ..x }
    }

    fn concatenate(&mut self, a: &Images, b: &Images) -> Images {
        let size = Size { channels: a.size.channels + b.size.channels, ..a.size };
        Images { values: pointwise::concatenate(&a.values, &b.values, size.pixels()), size }
    }
}
