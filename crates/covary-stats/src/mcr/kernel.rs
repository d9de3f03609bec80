//! A radial basis function kernel as a feature map, by Nyström's method.

use std::sync::OnceLock;

use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::{Accum, Mat, MatMut, Par, Side};
use serde::{Deserialize, Serialize};

use super::dense::Dense;
use super::encoder::Encoded;
use super::inputs::{Example, rows_of};
use super::map::FeatureMap;
use super::ranks::Ranks;
use crate::simd::{Isa, exp_of_negative, min};

/// Added to the landmarks' kernel matrix, so that landmarks close together do no harm.
const JITTER: f64 = 1e-6;

/// Features whose products approximate `(exp(−d²) + exp(−4d²)) / 2 + u·v`, where `d = |u − v|`.
///
/// `u` and `v` are rows, with each numeric column half-way between its rank and its softened
/// standard score, centred and scaled to a mean square length of 1. Two widths and a linear term
/// did as well on a corpus of tables as choosing one width for each. The features span the kernel
/// at some landmark rows, so the cost is linear in the number of rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Kernel {
    ranks: Vec<Option<Ranks>>,
    /// What is subtracted from each input, and then what it is multiplied by.
    placing: Vec<(f64, f64)>,
    landmarks: Dense,
    /// The Cholesky factor of the landmarks' kernel matrix.
    #[serde(skip)]
    factor: OnceLock<Mat<f64>>,
}

impl Kernel {
    /// The landmarks of a classifier's kernel. It is exact for tables of up to this many rows.
    pub const LANDMARKS: usize = 512;

    /// Takes the first `landmarks` rows of a [`sample`](super::sample()) as such. `emphasis`
    /// multiplies each column, by position, before distances are taken.
    pub fn fit(
        encoded: &Encoded,
        sample: &[Example],
        landmarks: usize,
        emphasis: impl Fn(usize) -> f64,
    ) -> Self {
        let inputs = encoded.matrix(&rows_of(sample));
        let ranks = Ranks::of_each(encoded.encoder(), &inputs, sample);
        let placing = vec![(0.0, 1.0); ranks.len()];
        let mut kernel =
            Self { ranks, placing, landmarks: Dense::default(), factor: OnceLock::new() };

        let warped = kernel.place(sample.len(), inputs.values());
        let (total, mut length) = (sample.iter().map(|e| e.weight).sum::<f64>(), 0.0);
        for (at, (column, _)) in encoded.encoder().sources().enumerate() {
            let rows = || warped.column(at).iter().zip(sample).map(|(v, e)| (v, e.weight / total));
            let mean: f64 = rows().map(|(value, share)| value * share).sum();
            let variance: f64 = rows().map(|(value, share)| (value - mean).powi(2) * share).sum();
            kernel.placing[at] = (mean, emphasis(column));
            length += variance * emphasis(column).powi(2);
        }
        let scale = if length > 1e-20 { length.sqrt().recip() } else { 1.0 };
        kernel.placing.iter_mut().for_each(|(_, factor)| *factor *= scale);
        kernel.landmarks =
            Dense::from_fn(landmarks.min(sample.len()), warped.columns(), |row, at| {
                (warped[(row, at)] - kernel.placing[at].0) * kernel.placing[at].1
            });
        kernel
    }

    fn place(&self, rows: usize, inputs: &[f64]) -> Dense {
        Dense::from_fn(rows, self.ranks.len(), |row, at| {
            let score = inputs[at * rows + row];
            let warped = match &self.ranks[at] {
                Some(ranks) => (score / 2.0).asinh() + 3_f64.sqrt() * ranks.share(score),
                None => score.clamp(-8.0, 8.0),
            };
            (warped - self.placing[at].0) * self.placing[at].1
        })
    }

    /// Writes the kernel between each placed row and each landmark, a landmark after another.
    fn write(&self, placed: &Dense, out: &mut [f64]) {
        let (rows, landmarks) = (placed.rows(), self.landmarks.view());
        let products = MatMut::from_column_major_slice_mut(out, rows, landmarks.nrows());
        matmul(products, Accum::Replace, placed.view(), landmarks.transpose(), 1.0, Par::Seq);
        let lengths = placed.squared_lengths();
        Isa::best().run(
            #[inline(always)]
            || {
                for (out, own) in out.chunks_exact_mut(rows).zip(self.landmarks.squared_lengths()) {
                    for (product, length) in out.iter_mut().zip(&lengths) {
                        let wide = exp_of_negative(min(2.0 * *product - own - length, 0.0));
                        *product += (wide + wide.powi(4)) / 2.0;
                    }
                }
            },
        );
    }

    fn factor(&self) -> &Mat<f64> {
        self.factor.get_or_init(|| {
            let count = self.landmarks.rows();
            let mut gram = Dense::zeros(count, count);
            self.write(&self.landmarks, gram.values_mut());
            (0..count).for_each(|at| gram[(at, at)] *= 1.0 + JITTER);
            // Only a damaged model has a kernel matrix without a factor.
            let factors = gram.view().llt(Side::Lower);
            factors.map_or_else(|_| Mat::identity(count, count), |factors| factors.L().to_owned())
        })
    }
}

impl FeatureMap for Kernel {
    fn width(&self) -> usize {
        self.landmarks.rows()
    }

    fn apply(&self, rows: usize, inputs: &[f64], out: &mut [f64]) {
        self.write(&self.place(rows, inputs), out);
        let by_row = MatMut::from_column_major_slice_mut(out, rows, self.width()).transpose_mut();
        solve_lower_triangular_in_place(self.factor().as_ref(), by_row, Par::Seq);
    }

    fn takes(&self, inputs: usize) -> bool {
        [self.ranks.len(), self.placing.len()] == [inputs; 2]
            && self.landmarks.is(self.width().max(1), inputs)
            && self.ranks.iter().flatten().all(Ranks::is_whole)
    }
}

impl PartialEq for Kernel {
    fn eq(&self, other: &Self) -> bool {
        (&self.ranks, &self.placing, &self.landmarks)
            == (&other.ranks, &other.placing, &other.landmarks)
    }
}
