//! Convolution on the CPU, with its gradients.

use std::borrow::Cow;

use super::Size;
use super::product::Gathered;

/// A square convolution without bias. Weights are indexed by row, column, input and output.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Convolution {
    pub window: usize,
    pub stride: usize,
    pub padding: usize,
    pub outputs: usize,
}

impl Convolution {
    /// Returns the convolution that keeps an image's side; `window` is odd.
    pub fn same(window: usize, outputs: usize) -> Self {
        Self { window, stride: 1, padding: window / 2, outputs }
    }

    pub fn weight_shape(self, input: Size) -> [usize; 4] {
        [self.window, self.window, input.channels, self.outputs]
    }

    pub fn output_size(self, input: Size) -> Size {
        let side = (input.side + 2 * self.padding - self.window) / self.stride + 1;
        Size { side, channels: self.outputs, ..input }
    }

    pub fn forward(self, x: &[f32], size: Size, weights: &[f32]) -> Vec<f32> {
        self.patches(x, size).matrix().times(weights, self.outputs)
    }

    pub fn weight_gradient(self, x: &[f32], size: Size, gradient: &[f32]) -> Vec<f32> {
        self.patches(x, size).matrix().transposed().times(gradient, self.outputs)
    }

    /// Convolves the output's gradient with the mirrored and transposed weights.
    pub fn input_gradient(self, size: Size, weights: &[f32], gradient: &[f32]) -> Vec<f32> {
        let (inputs, outputs) = (size.channels, self.outputs);
        let mut mirrored = Vec::with_capacity(weights.len());
        for tap in weights.chunks_exact(inputs * outputs).rev() {
            for output in 0..outputs {
                mirrored.extend(tap[output..].iter().step_by(outputs));
            }
        }
        let (margin, side) = (self.window - 1 - self.padding, size.side + self.window - 1);
        let canvas = spread(gradient, self.output_size(size), side, margin, self.stride);
        let back = Self { stride: 1, padding: 0, outputs: inputs, ..self };
        back.forward(&canvas, Size { side, channels: outputs, ..size }, &mirrored)
    }

    fn patches(self, x: &[f32], size: Size) -> Patches<'_> {
        let (side, channels) = (size.side + 2 * self.padding, size.channels);
        let out = self.output_size(size);
        let mut corners = Vec::with_capacity(out.pixels());
        for image in 0..size.batch {
            for i in 0..out.side {
                let line = (image * side + i * self.stride) * side;
                corners.extend((0..out.side).map(|j| (line + j * self.stride) * channels));
            }
        }
        let mut taps = Vec::with_capacity(self.window * self.window * channels);
        for i in 0..self.window {
            taps.extend(i * side * channels..(i * side + self.window) * channels);
        }
        Patches { canvas: spread(x, size, side, self.padding, 1), corners, taps }
    }
}

/// Padded images, where each patch starts, and where a patch's values lie from its start.
struct Patches<'a> {
    canvas: Cow<'a, [f32]>,
    corners: Vec<usize>,
    taps: Vec<usize>,
}

impl Patches<'_> {
    fn matrix(&self) -> Gathered<'_> {
        Gathered { values: &self.canvas, rows: &self.corners, columns: &self.taps }
    }
}

/// Copies each image onto zeros of the given `side`, from `margin` on, its pixels `step` apart.
fn spread(x: &[f32], size: Size, side: usize, margin: usize, step: usize) -> Cow<'_, [f32]> {
    if side == size.side {
        return x.into();
    }
    let channels = size.channels;
    let run = if step == 1 { size.side * channels } else { channels };
    let mut canvas = vec![0.0; Size { side, ..size }.len()];
    for (index, line) in x.chunks_exact(size.side * channels).enumerate() {
        let row = index / size.side * side + margin + index % size.side * step;
        for (j, values) in line.chunks_exact(run).enumerate() {
            canvas[(row * side + margin + j * step) * channels..][..run].copy_from_slice(values);
        }
    }
    canvas.into()
}
