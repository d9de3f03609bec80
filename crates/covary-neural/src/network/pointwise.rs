//! The CPU layers that multiply no matrices: normalisation, pooling and concatenation.
//!
//! A norm's parameters are its gains and then its shifts; its moments are its means and then its
//! variances.

use covary_stats::Isa;

use super::Size;

pub(super) const EPSILON: f32 = 1e-5;

/// Returns each channel's mean, and then each channel's variance.
pub(super) fn moments(x: &[f32], channels: usize) -> Vec<f32> {
    let mut moments = vec![0.0; 2 * channels];
    let (means, variances) = moments.split_at_mut(channels);
    let share = channels as f32 / x.len() as f32;
    Isa::best().run(
        #[inline(always)]
        || {
            for pixel in x.chunks_exact(channels) {
                means.iter_mut().zip(pixel).for_each(|(mean, x)| *mean += x * share);
            }
            for pixel in x.chunks_exact(channels) {
                for ((variance, mean), x) in variances.iter_mut().zip(&*means).zip(pixel) {
                    *variance += (x - mean) * (x - mean) * share;
                }
            }
        },
    );
    moments
}

/// Batch normalisation and perhaps ReLU, as `max(floor, scale · x + offset)` for each channel.
pub(super) struct Norm<'a> {
    means: &'a [f32],
    precisions: Vec<f32>,
    scales: Vec<f32>,
    offsets: Vec<f32>,
    floor: f32,
}

impl<'a> Norm<'a> {
    pub fn new(parameters: &[f32], moments: &'a [f32], rectified: bool) -> Self {
        let (gains, shifts) = parameters.split_at(parameters.len() / 2);
        let (means, variances) = moments.split_at(gains.len());
        let precisions: Vec<f32> = variances.iter().map(|v| 1.0 / (v + EPSILON).sqrt()).collect();
        let scales: Vec<f32> = gains.iter().zip(&precisions).map(|(g, p)| g * p).collect();
        let offsets = (0..gains.len()).map(|c| shifts[c] - scales[c] * means[c]).collect();
        let floor = if rectified { 0.0 } else { f32::NEG_INFINITY };
        Self { means, precisions, scales, offsets, floor }
    }

    pub fn forward(&self, x: &[f32]) -> Vec<f32> {
        let n = self.scales.len();
        let mut out = vec![0.0; x.len()];
        Isa::best().run(
            #[inline(always)]
            || {
                for (out, x) in out.chunks_exact_mut(n).zip(x.chunks_exact(n)) {
                    rectify(out, x, &self.scales, &self.offsets, self.floor);
                }
            },
        );
        out
    }

    /// Returns the gradients of `x` and of the parameters. `own_moments` says that the moments
    /// are those of `x`, so that the gradient flows through them too.
    pub fn backward(&self, x: &[f32], gradient: &[f32], own_moments: bool) -> (Vec<f32>, Vec<f32>) {
        let n = self.scales.len();
        let mut of_x = gradient.to_vec();
        let mut of_parameters = vec![0.0; 2 * n];
        let (of_gains, of_shifts) = of_parameters.split_at_mut(n);
        Isa::best().run(
            #[inline(always)]
            || {
                for (passed, x) in of_x.chunks_exact_mut(n).zip(x.chunks_exact(n)) {
                    self.pass_active(passed, x, of_gains, of_shifts);
                }
                of_gains.iter_mut().zip(&self.precisions).for_each(|(sum, p)| *sum *= p);
                let share = if own_moments { n as f32 / x.len() as f32 } else { 0.0 };
                let slopes: Vec<f32> =
                    (0..n).map(|c| of_gains[c] * share * self.precisions[c]).collect();
                let levels: Vec<f32> =
                    (0..n).map(|c| of_shifts[c] * share - slopes[c] * self.means[c]).collect();
                for (passed, x) in of_x.chunks_exact_mut(n).zip(x.chunks_exact(n)) {
                    remove_trend(passed, x, &self.scales, &slopes, &levels);
                }
            },
        );
        (of_x, of_parameters)
    }

    /// Zeroes one pixel's gradient where ReLU was off, and adds it to the parameters' sums.
    #[inline(always)]
    fn pass_active(&self, passed: &mut [f32], x: &[f32], gains: &mut [f32], shifts: &mut [f32]) {
        let n = passed.len();
        let (x, gains, shifts) = (&x[..n], &mut gains[..n], &mut shifts[..n]);
        let (scales, offsets, means) = (&self.scales[..n], &self.offsets[..n], &self.means[..n]);
        for c in 0..n {
            passed[c] *= f32::from(scales[c] * x[c] + offsets[c] > self.floor);
            gains[c] += passed[c] * (x[c] - means[c]);
            shifts[c] += passed[c];
        }
    }
}

#[inline(always)]
fn rectify(out: &mut [f32], x: &[f32], scales: &[f32], offsets: &[f32], floor: f32) {
    for (((out, x), scale), offset) in out.iter_mut().zip(x).zip(scales).zip(offsets) {
        let value = scale * x + offset;
        *out = if value > floor { value } else { floor };
    }
}

#[inline(always)]
fn remove_trend(passed: &mut [f32], x: &[f32], scales: &[f32], slopes: &[f32], levels: &[f32]) {
    let n = passed.len();
    let (x, scales, slopes, levels) = (&x[..n], &scales[..n], &slopes[..n], &levels[..n]);
    for c in 0..n {
        passed[c] = scales[c] * (passed[c] - slopes[c] * x[c] - levels[c]);
    }
}

/// Averages squares of `window × window` pixels; `window` divides the side.
pub(super) fn pool(x: &[f32], size: Size, window: usize) -> Vec<f32> {
    let mut out = vec![0.0; x.len() / (window * window)];
    for_each_pooled(size, window, |fine, coarse, share| {
        let pixels = out[coarse..][..size.channels].iter_mut().zip(&x[fine..]);
        pixels.for_each(|(sum, x)| *sum += x * share);
    });
    out
}

/// Returns the gradient of [`pool`]'s input, which had the given `size`.
pub(super) fn unpool(gradient: &[f32], size: Size, window: usize) -> Vec<f32> {
    let mut out = vec![0.0; size.len()];
    for_each_pooled(size, window, |fine, coarse, share| {
        let pixels = out[fine..][..size.channels].iter_mut().zip(&gradient[coarse..]);
        pixels.for_each(|(out, gradient)| *out = gradient * share);
    });
    out
}

/// Visits the start of each pixel, the start of the pixel it is pooled into, and its share.
#[inline(always)]
fn for_each_pooled(size: Size, window: usize, mut visit: impl FnMut(usize, usize, f32)) {
    let (side, share) = (size.side / window, 1.0 / (window * window) as f32);
    Isa::best().run(
        #[inline(always)]
        || {
            for line in 0..size.batch * size.side {
                for j in 0..side {
                    let coarse = (line / window * side + j) * size.channels;
                    for fine in j * window..(j + 1) * window {
                        visit((line * size.side + fine) * size.channels, coarse, share);
                    }
                }
            }
        },
    );
}

/// Joins the channels of two images with the same number of `pixels`.
pub(super) fn concatenate(a: &[f32], b: &[f32], pixels: usize) -> Vec<f32> {
    let mut out = Vec::with_capacity(a.len() + b.len());
    for (a, b) in a.chunks_exact(a.len() / pixels).zip(b.chunks_exact(b.len() / pixels)) {
        out.extend_from_slice(a);
        out.extend_from_slice(b);
    }
    out
}

/// Undoes [`concatenate`], whose first image had the given size.
pub(super) fn separate(joined: &[f32], first: Size) -> (Vec<f32>, Vec<f32>) {
    let mut a = Vec::with_capacity(first.len());
    let mut b = Vec::with_capacity(joined.len() - first.len());
    for pixel in joined.chunks_exact(joined.len() / first.pixels()) {
        a.extend_from_slice(&pixel[..first.channels]);
        b.extend_from_slice(&pixel[first.channels..]);
    }
    (a, b)
}
