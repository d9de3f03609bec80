//! What each chosen column adds to all the others.

use faer::linalg::solvers::DenseSolveCore;
use faer::{Mat, Side};

use super::basis::{constant, products};
use super::model::{Gain, Noise, Term, columns_of};

/// Terms, with the products that a fit to any of them needs.
pub(super) struct Chosen {
    pub terms: Vec<Term>,
    /// For each function, the columns that it needs. The first is a constant, and needs none.
    needs: Vec<Vec<usize>>,
    /// The functions that remain.
    live: Vec<usize>,
    gram: Mat<f64>,
    cross: Mat<f64>,
}

impl Chosen {
    pub fn new(terms: Vec<Term>, target: &[f32], rows: usize) -> Self {
        let (mut functions, mut needs) = (constant(rows), vec![Vec::new()]);
        for term in &terms {
            functions.extend(&term.functions);
            needs.resize(functions.len() / rows, term.columns.clone());
        }
        let [gram, cross] = [&functions[..], target].map(|other| products(&functions, other, rows));
        Self { terms, live: (0..needs.len()).collect(), needs, gram, cross }
    }

    /// Drops the least useful column while there are more than `most`, or its log p-value is above
    /// `ln_level`. A near-copy that was chosen before its original goes here.
    pub fn prune(&mut self, mut noise: Noise, ln_level: f64, most: usize) {
        loop {
            let losses = self.losses();
            let tested = losses.iter().map(|&(column, loss)| (noise.ln_p(loss), column, loss));
            let Some((ln_p, column, loss)) = tested.max_by(|a, b| a.0.total_cmp(&b.0)) else {
                return;
            };
            if losses.len() <= most && ln_p <= ln_level {
                return;
            }
            noise = noise.without(loss);
            self.terms.retain(|term| !term.columns.contains(&column));
            self.live.retain(|&at| !self.needs[at].contains(&column));
        }
    }

    /// Returns what the fit would lose without each column.
    pub fn losses(&self) -> Vec<(usize, Gain)> {
        let (live, targets) = (&self.live, self.cross.ncols());
        let inverse = invert(live.len(), |i, j| self.gram[(live[i], live[j])]);
        let weights = &inverse * Mat::from_fn(live.len(), targets, |i, j| self.cross[(live[i], j)]);
        let loss = |column: usize| {
            let own: Vec<usize> =
                (0..live.len()).filter(|&at| self.needs[live[at]].contains(&column)).collect();
            let weights = Mat::from_fn(own.len(), targets, |i, j| weights[(own[i], j)]);
            let spread = invert(own.len(), |i, j| inverse[(own[i], own[j])]);
            let lost = weights.transpose() * spread * &weights;
            (column, Gain { explained: lost.diagonal().column_vector().sum(), rank: own.len() })
        };
        columns_of(&self.terms).into_iter().map(loss).collect()
    }
}

/// Inverts a positive definite matrix. One that rounding has spoiled gets a larger diagonal.
fn invert(side: usize, entry: impl Fn(usize, usize) -> f64) -> Mat<f64> {
    let inverse = |ridge: f64| {
        let matrix =
            Mat::from_fn(side, side, |i, j| entry(i, j) * (1.0 + ridge * f64::from(i == j)));
        matrix.llt(Side::Lower).ok().map(|factors| factors.inverse())
    };
    [1e-6, 1e-3, 1.0].into_iter().find_map(inverse).unwrap_or_else(|| Mat::zeros(side, side))
}
