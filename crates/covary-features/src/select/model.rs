//! Least squares of the target's functions on chosen ones, and what each column would add to it.
//!
//! The target's functions are orthonormal, so what a set explains of them is twice its H-score.

use covary_stats::ln_chi_squared_tail;
use faer::Mat;
use rayon::prelude::*;

use super::basis::{Basis, COLLINEAR, beyond, constant, products, remove};

/// Functions of one column, or of two: their products or their difference.
#[derive(Clone)]
pub(super) struct Term {
    pub columns: Vec<usize>,
    pub functions: Vec<f32>,
}

/// What some functions explain beyond the others.
#[derive(Clone, Copy, Default)]
pub(super) struct Gain {
    pub explained: f64,
    /// The number of those functions that are not collinear.
    pub rank: usize,
}

/// How much of the target a function that is only noise explains.
#[derive(Clone, Copy)]
pub(super) struct Noise {
    /// The unexplained variance, summed over the target's functions.
    pub unexplained: f64,
    /// The effective number of those functions (Satterthwaite).
    dimension: f64,
    free_rows: f64,
}

pub(super) struct Model<'a> {
    pub bases: &'a [Basis],
    pub terms: Vec<Term>,
    pub residual: Vec<f32>,
    pub rows: usize,
    /// Orthonormal functions that span a constant and the terms.
    span: Vec<f32>,
    /// For each column, the products of what is left of its functions: with each other, and with
    /// the residual.
    left: Vec<[Mat<f64>; 2]>,
}

impl<'a> Model<'a> {
    pub fn new(bases: &'a [Basis], target: &[f32], rows: usize) -> Self {
        let whole = |basis: &Basis| {
            [Mat::identity(basis.width(), basis.width()), products(&basis.functions, target, rows)]
        };
        let (left, residual) = (bases.par_iter().map(whole).collect(), target.to_vec());
        Self { bases, terms: Vec::new(), residual, rows, span: constant(rows), left }
    }

    pub fn add(&mut self, Term { columns, functions }: Term) {
        let rows = self.rows;
        let (new, kept) = beyond(&self.span, &functions, rows);
        let taken = products(&new, &self.residual, rows);
        self.left.par_iter_mut().zip(self.bases).for_each(|([gram, cross], basis)| {
            let shared = products(&basis.functions, &new, rows);
            *gram -= &shared * shared.transpose();
            *cross -= &shared * &taken;
        });
        remove(&new, &mut self.residual, rows);
        self.span.extend(new);
        let functions = kept.iter().flat_map(|at| &functions[at * rows..][..rows]).copied();
        self.terms.push(Term { columns, functions: functions.collect() });
    }

    /// Returns the columns of the terms, in the order in which they came.
    pub fn chosen(&self) -> Vec<usize> {
        columns_of(&self.terms)
    }

    /// Returns whether more functions could only fit noise.
    pub fn is_full(&self) -> bool {
        self.span.len() / self.rows > self.rows / 2 || self.noise().unexplained < 1e-5
    }

    pub fn noise(&self) -> Noise {
        let spread = products(&self.residual, &self.residual, self.rows);
        let unexplained: f64 = spread.diagonal().column_vector().sum();
        Noise {
            unexplained,
            dimension: (unexplained.powi(2) / spread.squared_norm_l2()).max(1.0),
            free_rows: self.rows.saturating_sub(self.span.len() / self.rows).max(1) as f64,
        }
    }

    /// Returns the gain from a column's leading functions, at each of its depths.
    pub fn gains(&self, column: usize) -> impl Iterator<Item = (usize, Gain)> {
        let [mut gram, mut cross] = self.left[column].clone();
        let (mut gain, mut gains) = (Gain::default(), Vec::new());
        for at in 0..gram.nrows() {
            let pivot = gram[(at, at)];
            if pivot > f64::from(COLLINEAR) {
                gain.explained += cross.row(at).squared_norm_l2() / pivot;
                gain.rank += 1;
                for later in at + 1..gram.nrows() {
                    let share = gram[(later, at)] / pivot;
                    for matrix in [&mut gram, &mut cross] {
                        for j in 0..matrix.ncols() {
                            matrix[(later, j)] -= share * matrix[(at, j)];
                        }
                    }
                }
            }
            gains.push(gain);
        }
        self.bases[column].depths().map(move |depth| (depth, gains[depth - 1]))
    }

    /// Returns a term's gain. It is marked down if the term falls on rows whose residuals are
    /// large, where a few coincidences would otherwise pass for a finding.
    pub fn cautious_gain(&self, functions: &[f32], noise: Noise) -> Gain {
        let (new, kept) = beyond(&self.span, functions, self.rows);
        let [own, residual] = [&new, &self.residual].map(|functions| {
            let mut squares = vec![0.0; self.rows];
            for function in functions.chunks_exact(self.rows) {
                squares.iter_mut().zip(function).for_each(|(sum, value)| *sum += value * value);
            }
            squares
        });
        let even = kept.len() as f64 * noise.unexplained / self.rows as f64;
        let inflation = (products(&own, &residual, self.rows)[(0, 0)] / even).max(1.0);
        let explained = products(&new, &self.residual, self.rows).squared_norm_l2();
        Gain { explained: explained / inflation, rank: kept.len() }
    }
}

impl Noise {
    /// Returns the log of the chance that noise gains as much.
    pub fn ln_p(self, Gain { explained, rank }: Gain) -> f64 {
        if rank == 0 || explained <= 0.0 {
            return 0.0;
        }
        let unit = self.unexplained.max(1e-6) / self.dimension / self.free_rows;
        ln_chi_squared_tail(rank as f64 * self.dimension, explained / unit)
    }

    /// Returns the gain less what noise would give.
    pub fn excess(self, gain: Gain) -> f64 {
        gain.explained - gain.rank as f64 * self.unexplained / self.free_rows
    }

    /// Returns the noise of the same model without functions that had this gain.
    pub fn without(self, gain: Gain) -> Self {
        let free_rows = self.free_rows + gain.rank as f64;
        Self { unexplained: self.unexplained + gain.explained, free_rows, ..self }
    }
}

pub(super) fn columns_of(terms: &[Term]) -> Vec<usize> {
    let mut seen = std::collections::HashSet::new();
    terms.iter().flat_map(|term| &term.columns).copied().filter(|&at| seen.insert(at)).collect()
}
