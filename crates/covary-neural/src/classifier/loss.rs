//! The losses of a classifier, each with its gradient.
//!
//! An H-score is a function of a whole batch, not a sum over its rows, and the one-sided score
//! solves a linear system. So they are computed here in double precision, between the shards'
//! forward and backward passes, on any device.

use std::str::FromStr;

use faer::linalg::solvers::Solve;
use faer::{Mat, Side};
use serde::{Deserialize, Serialize};

use crate::Error;

/// What is added to the diagonal of a batch's covariance, as a share of its mean.
const RIDGE: f64 = 1e-4;

/// What a classifier's network is trained to minimise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Loss {
    /// `−H(f, g) = ½ tr(Λ_f Λ_g) − E[f̃ᵀg̃]`, where `g`, a vector for each class, is trained too.
    #[default]
    Joint,
    /// `−H(f) = −½ tr(Λ_f⁻¹ Cov(E[f|Y]))`: the same, with `g` at its closed form in each batch.
    /// A batch needs many more rows than there are features.
    OneSided,
    /// The log loss of a softmax layer on `f`.
    Softmax,
}

/// The right answers for a batch.
pub(super) struct Answers {
    pub labels: Vec<usize>,
    pub classes: usize,
    /// Each row's share of the batch's weight.
    pub shares: Vec<f64>,
}

impl Loss {
    /// Every loss.
    pub const ALL: [Self; 3] = [Self::Joint, Self::OneSided, Self::Softmax];

    /// Returns its name in recipes and options.
    pub fn name(self) -> &'static str {
        match self {
            Self::Joint => "joint",
            Self::OneSided => "one-sided",
            Self::Softmax => "softmax",
        }
    }

    /// Returns the loss and its gradient. The `outputs` have a row for each answer: `f` for the
    /// one-sided loss, and else `fᵀg(y)` for each class.
    pub(super) fn of(self, outputs: &Mat<f64>, answers: &Answers) -> (f64, Mat<f64>) {
        match self {
            Self::Joint => answers.joint(outputs),
            Self::OneSided => answers.one_sided(outputs),
            Self::Softmax => answers.log_loss(outputs),
        }
    }
}

impl FromStr for Loss {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let unknown =
            || Error::Invalid(format!("loss must be joint, one-sided or softmax, not {name:?}"));
        Self::ALL.into_iter().find(|loss| loss.name() == name).ok_or_else(unknown)
    }
}

impl Answers {
    /// With `S = F g` and `Y` the one-hot labels, `H = tr Cov(S, Y) − ½ tr(Cov(S) Cov(Y))`.
    fn joint(&self, sums: &Mat<f64>) -> (f64, Mat<f64>) {
        let (sums, priors, unbiased) = (self.centred(sums), self.priors(), self.unbiased());
        let (mut loss, mut gradient) = (0.0, Mat::zeros(sums.nrows(), self.classes));
        for (i, (&label, share)) in self.labels.iter().zip(&self.shares).enumerate() {
            let mean: f64 = (0..self.classes).map(|y| priors[y] * sums[(i, y)]).sum();
            for (y, prior) in priors.iter().enumerate() {
                let fitted = unbiased * prior * (sums[(i, y)] - mean);
                let wanted = f64::from(y == label) - prior;
                loss += unbiased * share * sums[(i, y)] * (fitted / 2.0 - wanted);
                gradient[(i, y)] = unbiased * share * (fitted - wanted);
            }
        }
        (loss, gradient)
    }

    /// The best `g` leaves the joint loss flat in `g`, so it can be held fixed for the gradient.
    fn one_sided(&self, features: &Mat<f64>) -> (f64, Mat<f64>) {
        let (f, priors) = (self.centred(features), self.priors());
        let (rows, k) = f.shape();
        let weighted = Mat::from_fn(rows, k, |i, j| self.shares[i] * f[(i, j)]);
        let mut covariance = self.unbiased() * (weighted.transpose() * &f);
        let ridge = RIDGE * covariance.diagonal().column_vector().sum() / k as f64 + 1e-30;
        (0..k).for_each(|j| covariance[(j, j)] += ridge);
        let members =
            |i: usize, y: usize| if self.labels[i] == y { priors[y].recip() } else { 0.0 };
        let means = weighted.transpose() * Mat::from_fn(rows, self.classes, members);
        let Ok(factors) = covariance.llt(Side::Lower) else { return (f64::NAN, f) };
        let g = factors.solve(means);
        let (loss, of_sums) = self.joint(&(&f * &g));
        (loss, of_sums * g.transpose())
    }

    fn log_loss(&self, sums: &Mat<f64>) -> (f64, Mat<f64>) {
        let (mut loss, mut gradient) = (0.0, Mat::zeros(sums.nrows(), self.classes));
        for (i, (&label, share)) in self.labels.iter().zip(&self.shares).enumerate() {
            let most = sums.row(i).iter().copied().fold(f64::MIN, f64::max);
            let level = most + sums.row(i).iter().map(|sum| (sum - most).exp()).sum::<f64>().ln();
            loss += share * (level - sums[(i, label)]);
            for y in 0..self.classes {
                gradient[(i, y)] = share * ((sums[(i, y)] - level).exp() - f64::from(y == label));
            }
        }
        (loss, gradient)
    }

    fn centred(&self, values: &Mat<f64>) -> Mat<f64> {
        let mean = |j: usize| values.col(j).iter().zip(&self.shares).map(|(v, s)| v * s).sum();
        let means: Vec<f64> = (0..values.ncols()).map(mean).collect();
        Mat::from_fn(values.nrows(), values.ncols(), |i, j| values[(i, j)] - means[j])
    }

    fn priors(&self) -> Vec<f64> {
        let mut priors = vec![0.0; self.classes];
        self.labels.iter().zip(&self.shares).for_each(|(&label, share)| priors[label] += share);
        priors
    }

    /// Turns a division by `m` into one by `m − 1`.
    fn unbiased(&self) -> f64 {
        self.labels.len() as f64 / (self.labels.len() - 1) as f64
    }
}

#[cfg(test)]
mod tests {
    use faer::linalg::solvers::DenseSolveCore;

    use super::*;

    const M: usize = 12;

    /// The last of four classes is absent.
    fn answers(weight: fn(usize) -> f64) -> Answers {
        let total: f64 = (0..M).map(weight).sum();
        let shares = (0..M).map(|i| weight(i) / total).collect();
        Answers { labels: (0..M).map(|i| i * i % 7 % 3).collect(), classes: 4, shares }
    }

    fn scattered(rows: usize, columns: usize) -> Mat<f64> {
        Mat::from_fn(rows, columns, |i, j| ((1 + i * i + 5 * j + 3 * i * j * j) as f64).sin() + 2.0)
    }

    fn trace(matrix: Mat<f64>) -> f64 {
        matrix.diagonal().column_vector().sum()
    }

    #[test]
    fn the_h_scores_match_their_definitions() {
        let (answers, f, g) = (answers(|_| 1.0), scattered(M, 3), scattered(3, 4));
        let covariance = |a: &Mat<f64>, b: &Mat<f64>| {
            answers.centred(a).transpose() * answers.centred(b) / (M - 1) as f64
        };
        let of_label = Mat::from_fn(M, 3, |i, j| g[(j, answers.labels[i])]);
        let joint = trace(covariance(&f, &of_label))
            - trace(covariance(&f, &f) * covariance(&of_label, &of_label)) / 2.0;
        assert!((Loss::Joint.of(&(&f * &g), &answers).0 + joint).abs() < 1e-12);

        let class_means = Mat::from_fn(M, 3, |i, j| {
            let peers = || (0..M).filter(|&peer| answers.labels[peer] == answers.labels[i]);
            peers().map(|peer| f[(peer, j)]).sum::<f64>() / peers().count() as f64
        });
        let precision = covariance(&f, &f).partial_piv_lu().inverse();
        let one_sided = trace(precision * covariance(&class_means, &class_means)) / 2.0;
        assert!(one_sided > joint && (Loss::OneSided.of(&f, &answers).0 + one_sided).abs() < 1e-6);
    }

    #[test]
    fn gradients_match_finite_differences_under_weights() {
        let (answers, outputs) = (answers(|i| 1.0 + (i % 4) as f64), scattered(M, 4));
        for loss in Loss::ALL {
            let (value, gradient) = loss.of(&outputs, &answers);
            for (i, j) in (0..4 * M).map(|at| (at / 4, at % 4)) {
                let mut moved = outputs.clone();
                moved[(i, j)] += 1e-6;
                let slope = (loss.of(&moved, &answers).0 - value) / 1e-6;
                assert!((slope - gradient[(i, j)]).abs() < 2e-4, "{loss:?}");
            }
        }
    }
}
