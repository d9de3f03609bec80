//! Singular values and vectors of a block of cross-moments.

use faer::{Mat, Side};

use super::cross::{Block, CORE, Cross};
use crate::simd::{sum_terms, vector};

/// One way in which the columns move together: a function of x, and the function of y it predicts.
pub(crate) struct Mode {
    /// Their squared correlation.
    pub square: f64,
    /// The coefficients of x's basis functions.
    pub x: Vec<f64>,
    /// The coefficients of y's basis functions.
    pub y: Vec<f64>,
}

impl Cross<'_> {
    /// Returns an upper bound on the block's largest squared singular value.
    pub(super) fn top_bound(&self, block: &Block) -> f64 {
        if block.x.extent == 1 || block.y.extent == 1 || block.y.extent > CORE {
            return block.energy;
        }
        // The trace of (CᵀC)⁸ sums the eighth powers of the values sought, so the largest dominates.
        self.isa.run(
            #[inline(always)]
            || {
                let mut gram = [[0.0; CORE]; CORE];
                for row in self.entries(block.x, block.y) {
                    let mut padded = [0.0; CORE];
                    padded[..row.len()].copy_from_slice(row);
                    add_square(&mut gram, &padded);
                }
                for _ in 0..2 {
                    for row in &std::hint::black_box(std::mem::take(&mut gram)) {
                        add_square(&mut gram, row);
                    }
                }
                let gram = std::hint::black_box(&gram).as_flattened();
                sum_terms(gram, gram, |entry, _| [entry * entry])[0].sqrt().sqrt().sqrt()
            },
        )
    }

    /// Returns the block's modes, strongest first.
    pub(super) fn modes(&self, block: &Block) -> impl Iterator<Item = Mode> + use<> {
        let entry = |row: usize, column: usize| self.moments[row * self.stride + column];
        modes(Mat::from_fn(block.x.extent, block.y.extent, entry))
    }
}

/// Returns the modes of a matrix of cross-moments, from the eigenvectors of its shorter side.
pub(crate) fn modes(moments: Mat<f64>) -> impl Iterator<Item = Mode> {
    let wide = moments.nrows() < moments.ncols();
    let tall = if wide { moments.transpose().to_owned() } else { moments };
    let vectors = if tall.ncols() == 1 {
        Mat::ones(1, 1)
    } else {
        let eigen = (tall.transpose() * &tall).self_adjoint_eigen(Side::Lower);
        eigen.map_or_else(|_| Mat::new(), |eigen| eigen.U().to_owned())
    };
    (0..vectors.ncols()).rev().map(move |index| {
        let image = &tall * vectors.col(index);
        let square = image.squared_norm_l2();
        let scale = if square > 0.0 { square.sqrt().recip() } else { 0.0 };
        let (long, short) = (
            image.iter().map(|v| v * scale).collect(),
            vectors.col(index).iter().copied().collect(),
        );
        if wide { Mode { square, x: short, y: long } } else { Mode { square, x: long, y: short } }
    })
}

#[inline(always)]
fn add_square(gram: &mut [[f64; CORE]; CORE], row: &[f64; CORE]) {
    for (out, &scale) in gram.iter_mut().zip(row) {
        *out = vector(|k| out[k] + scale * row[k]);
    }
}
