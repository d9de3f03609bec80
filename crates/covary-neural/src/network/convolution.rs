//! Convolution on the CPU, with its gradients.

use std::borrow::Cow;

use super::Size;
use super::product::{Gathered, transposed_blocks};
use super::winograd::Winograd;

/// The patches whose gradients are held at once.
const PATCHES: usize = 64;

/// A square convolution without bias. Weights are indexed by row, column, input and output.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Convolution {
    pub window: usize,
    pub stride: usize,
    pub padding: usize,
    pub outputs: usize,
    /// Whether to use [`Winograd`] where it applies. It is faster on large images, and rounds more.
    pub tiled: bool,
}

impl Convolution {
    /// Returns the convolution that keeps an image's side; `window` is odd.
    pub fn same(window: usize, outputs: usize) -> Self {
        Self { window, stride: 1, padding: window / 2, outputs, tiled: false }
    }

    /// Returns a 3 × 3 convolution for a network that reads photographs or drawings.
    pub fn tiled(stride: usize, padding: usize, outputs: usize) -> Self {
        Self { window: 3, stride, padding, outputs, tiled: true }
    }

    pub fn weight_shape(self, input: Size) -> [usize; 4] {
        [self.window, self.window, input.channels, self.outputs]
    }

    pub fn output_size(self, input: Size) -> Size {
        let side = (input.side + 2 * self.padding - self.window) / self.stride + 1;
        Size { side, channels: self.outputs, ..input }
    }

    pub fn forward(self, x: &[f32], size: Size, weights: &[f32]) -> Vec<f32> {
        match self.winograd(size) {
            Some(winograd) => winograd.forward(x, weights),
            None => self.patches(x, size).matrix().times(weights, self.outputs),
        }
    }

    /// Returns the gradients of `x` and of the weights; the first may be empty if not wanted.
    pub fn backward(
        self,
        x: &[f32],
        size: Size,
        weights: &[f32],
        gradient: &[f32],
        wants_x: bool,
    ) -> [Vec<f32>; 2] {
        if let Some(winograd) = self.winograd(size) {
            return winograd.backward(x, weights, gradient);
        }
        let patches = self.patches(x, size);
        let of_weights = patches.matrix().transposed().times(gradient, self.outputs);
        let of_x = match (wants_x, self.stride) {
            (false, _) => Vec::new(),
            (true, 1) => self.convolve_back(size, weights, gradient),
            (true, _) => self.scatter_back(patches, size, weights, gradient),
        };
        [of_x, of_weights]
    }

    fn winograd(self, input: Size) -> Option<Winograd> {
        let applies =
            self.tiled && self.stride == 1 && Winograd::suits(input.channels, self.outputs);
        applies.then_some(Winograd { input, padding: self.padding, outputs: self.outputs })
    }

    /// Convolves the output's gradient with the mirrored and transposed weights.
    fn convolve_back(self, size: Size, weights: &[f32], gradient: &[f32]) -> Vec<f32> {
        let (inputs, outputs) = (size.channels, self.outputs);
        let transposed = transposed_blocks(weights, inputs, outputs);
        let mirrored = transposed.rchunks_exact(inputs * outputs).collect::<Vec<_>>().concat();
        let back = Self { padding: self.window - 1 - self.padding, outputs: inputs, ..self };
        back.forward(gradient, self.output_size(size), &mirrored)
    }

    /// Adds each patch's gradient to its place, which wastes nothing on the pixels a stride skips.
    fn scatter_back(
        self,
        patches: Patches<'_>,
        size: Size,
        weights: &[f32],
        gradient: &[f32],
    ) -> Vec<f32> {
        let Patches { canvas, corners, taps } = patches;
        let (mut canvas, run) = (canvas.into_owned(), self.window * size.channels);
        canvas.fill(0.0);
        let transposed = transposed_blocks(weights, taps.len(), self.outputs);
        let rows: Vec<usize> = (0..PATCHES).map(|row| row * self.outputs).collect();
        let columns: Vec<usize> = (0..self.outputs).collect();
        for (corners, values) in
            corners.chunks(PATCHES).zip(gradient.chunks(PATCHES * self.outputs))
        {
            let left = Gathered { values, rows: &rows[..corners.len()], columns: &columns };
            let of_patches = left.times(&transposed, taps.len());
            for (corner, patch) in corners.iter().zip(of_patches.chunks_exact(taps.len())) {
                for (tap, line) in taps.iter().step_by(run).zip(patch.chunks_exact(run)) {
                    canvas[corner + tap..]
                        .iter_mut()
                        .zip(line)
                        .for_each(|(sum, part)| *sum += part);
                }
            }
        }
        let line = size.side * size.channels;
        let mut of_x = Vec::with_capacity(size.len());
        self.padded_lines(size).for_each(|start| of_x.extend_from_slice(&canvas[start..][..line]));
        of_x
    }

    /// Returns where each line of the images starts once they are padded.
    fn padded_lines(self, size: Size) -> impl Iterator<Item = usize> {
        let side = size.side + 2 * self.padding;
        (0..size.batch * size.side).map(move |line| {
            let row = line / size.side * side + self.padding + line % size.side;
            (row * side + self.padding) * size.channels
        })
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
        if self.padding == 0 {
            return Patches { canvas: x.into(), corners, taps };
        }
        let mut canvas = vec![0.0; Size { side, ..size }.len()];
        for (start, line) in self.padded_lines(size).zip(x.chunks_exact(size.side * channels)) {
            canvas[start..][..line.len()].copy_from_slice(line);
        }
        Patches { canvas: canvas.into(), corners, taps }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn winograd_matches_the_plain_product_with_both_gradients() {
        let ramp =
            |len: usize| (0..len).map(|i| (i * i % 23) as f32 / 11.0 - 1.0).collect::<Vec<_>>();
        // Whole and broken tiles, one chunk and several, and an image smaller than a tile.
        for (batch, side, padding) in [(2, 8, 1), (5, 13, 0), (3, 7, 1), (1, 1, 1)] {
            let (size, tiled) =
                (Size { batch, side, channels: 16 }, Convolution::tiled(1, padding, 32));
            let (x, weights) = (ramp(size.len()), ramp(9 * 16 * 32));
            let gradient = ramp(tiled.output_size(size).len());
            let [fast, plain] = [tiled, Convolution { tiled: false, ..tiled }].map(|step| {
                let [of_x, of_weights] = step.backward(&x, size, &weights, &gradient, true);
                [step.forward(&x, size, &weights), of_x, of_weights].concat()
            });
            assert!(fast.len() == plain.len() && fast != plain);
            assert!(fast.iter().zip(plain).all(|(a, b)| (a - b).abs() < 2e-3));
        }
    }
}
