//! The CPU layers that take a maximum: ReLU of a sum, and max-pooling.

use covary_stats::Isa;

use super::Size;

/// Returns `max(0, a + b)`, with `b` repeated to the length of `a`.
pub(super) fn sum(a: &[f32], b: &[f32]) -> Vec<f32> {
    let mut out = vec![0.0; a.len()];
    Isa::best().run(
        #[inline(always)]
        || {
            for (out, a) in out.chunks_exact_mut(b.len()).zip(a.chunks_exact(b.len())) {
                for ((out, a), b) in out.iter_mut().zip(a).zip(b) {
                    *out = larger(a + b, 0.0);
                }
            }
        },
    );
    out
}

/// Returns the gradients of [`sum`]'s two inputs.
pub(super) fn sum_gradients(a: &[f32], b: &[f32], gradient: &[f32]) -> [Vec<f32>; 2] {
    let n = b.len();
    let (mut of_a, mut of_b) = (vec![0.0; a.len()], vec![0.0; n]);
    Isa::best().run(
        #[inline(always)]
        || {
            let parts = a.chunks_exact(n).zip(gradient.chunks_exact(n));
            for (of_a, (a, gradient)) in of_a.chunks_exact_mut(n).zip(parts) {
                pass_active(of_a, &mut of_b, a, b, gradient);
            }
        },
    );
    [of_a, of_b]
}

#[inline(always)]
fn pass_active(of_a: &mut [f32], of_b: &mut [f32], a: &[f32], b: &[f32], gradient: &[f32]) {
    let n = b.len();
    let (of_a, of_b, a, gradient) = (&mut of_a[..n], &mut of_b[..n], &a[..n], &gradient[..n]);
    for c in 0..n {
        of_a[c] = gradient[c] * f32::from(a[c] + b[c] > 0.0);
        of_b[c] += of_a[c];
    }
}

/// Takes the largest of each 2 × 2 pixels.
pub(super) fn max_pool(x: &[f32], size: Size) -> Vec<f32> {
    let n = size.channels;
    let mut out = vec![0.0; Size { side: size.side / 2, ..size }.len()];
    Isa::best().run(
        #[inline(always)]
        || {
            for (pixel, out) in out.chunks_exact_mut(n).enumerate() {
                largest(out, x, square(size, pixel));
            }
        },
    );
    out
}

/// Returns the gradient of [`max_pool`]'s input `x`. Of equal pixels, the first gets it all.
pub(super) fn max_unpool(x: &[f32], size: Size, gradient: &[f32]) -> Vec<f32> {
    let n = size.channels;
    let (mut out, mut most, mut left) = (vec![0.0; x.len()], vec![0.0; n], vec![0.0; n]);
    Isa::best().run(
        #[inline(always)]
        || {
            for (pixel, gradient) in gradient.chunks_exact(n).enumerate() {
                let starts = square(size, pixel);
                largest(&mut most, x, starts);
                left.copy_from_slice(gradient);
                for start in starts {
                    claim(&mut out[start..][..n], &mut left, &x[start..], &most);
                }
            }
        },
    );
    out
}

/// Returns where the four pixels start that are pooled into one.
#[inline(always)]
fn square(size: Size, pooled: usize) -> [usize; 4] {
    let (half, n) = (size.side / 2, size.channels);
    let (line, column) = (pooled / half, pooled % half);
    let first = ((line / half * size.side + line % half * 2) * size.side + 2 * column) * n;
    [first, first + n, first + size.side * n, first + size.side * n + n]
}

#[inline(always)]
fn largest(out: &mut [f32], x: &[f32], [a, b, c, d]: [usize; 4]) {
    let n = out.len();
    let (a, b, c, d) = (&x[a..][..n], &x[b..][..n], &x[c..][..n], &x[d..][..n]);
    for i in 0..n {
        out[i] = larger(larger(a[i], b[i]), larger(c[i], d[i]));
    }
}

/// Moves what is `left` of a gradient to `out`, in the channels where `x` is the `most`.
#[inline(always)]
fn claim(out: &mut [f32], left: &mut [f32], x: &[f32], most: &[f32]) {
    for (((out, left), x), most) in out.iter_mut().zip(left).zip(x).zip(most) {
        *out = *left * f32::from(x == most);
        *left -= *out;
    }
}

/// One instruction, which `f32::max` is not. A NaN in `a` comes through, so that it is noticed.
#[inline(always)]
fn larger(a: f32, b: f32) -> f32 {
    if b > a { b } else { a }
}
