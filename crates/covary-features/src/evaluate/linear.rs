//! Logistic regression for classes and ridge for numbers, with scikit-learn's default penalties.

use std::collections::VecDeque;

use covary_stats::{Control, Error};
use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};

use crate::Target;
use crate::rows::dot;

const MOST_STEPS: usize = 100;
/// The steps that L-BFGS remembers.
const MEMORY: usize = 10;
/// The search ends once no derivative of the mean loss is larger.
const TOLERANCE: f64 = 1e-4;

/// Fits on `train`, and returns the class or the number predicted for each row of `test`.
pub(crate) fn predict(
    train: MatRef<'_, f64>,
    target: &Target,
    test: MatRef<'_, f64>,
    control: &Control,
) -> Result<Vec<f64>, Error> {
    let outputs = match target {
        Target::Classes { count: count @ 3.., .. } => *count,
        // The first of two classes has the fixed logit 0.
        _ => 1,
    };
    let mut sums = vec![0.0; train.nrows() * outputs];
    let objective = |parameters: &[f64], gradient: &mut [f64]| {
        forward(train, parameters, &mut sums);
        let loss = differentiate(&mut sums, target);
        let (weights, slopes) = (&parameters[outputs..], &mut gradient[outputs..]);
        slopes.copy_from_slice(weights);
        let slopes = MatMut::from_column_major_slice_mut(slopes, outputs, train.ncols());
        let errors = MatRef::from_column_major_slice(&sums, outputs, train.nrows());
        matmul(slopes, Accum::Add, errors, train, 1.0, Par::Seq);
        for (output, slope) in gradient[..outputs].iter_mut().enumerate() {
            *slope = sums[output..].iter().step_by(outputs).sum();
        }
        let rows = train.nrows() as f64;
        gradient.iter_mut().for_each(|slope| *slope /= rows);
        (loss + 0.5 * dot(weights, weights)) / rows
    };
    let parameters = minimise((train.ncols() + 1) * outputs, objective, control)?;

    let mut sums = vec![0.0; test.nrows() * outputs];
    forward(test, &parameters, &mut sums);
    let decide = |sums: &[f64]| match (target, sums) {
        (Target::Numbers(_), _) => sums[0],
        (_, [logit]) => f64::from(*logit > 0.0),
        _ => (0..outputs).max_by(|&a, &b| sums[a].total_cmp(&sums[b])).unwrap_or(0) as f64,
    };
    Ok(sums.chunks_exact(outputs).map(decide).collect())
}

/// Writes each row's sums. The parameters are the intercepts, then each column's weights.
fn forward(x: MatRef<'_, f64>, parameters: &[f64], sums: &mut [f64]) {
    let (intercepts, weights) = parameters.split_at(parameters.len() / (x.ncols() + 1));
    let outputs = intercepts.len();
    sums.iter_mut().zip(intercepts.iter().cycle()).for_each(|(sum, start)| *sum = *start);
    let weights = MatRef::from_column_major_slice(weights, outputs, x.ncols());
    let sums = MatMut::from_column_major_slice_mut(sums, outputs, x.nrows());
    matmul(sums, Accum::Add, weights, x.transpose(), 1.0, Par::Seq);
}

/// Returns the total loss, and replaces each sum with the loss's derivative by it.
fn differentiate(sums: &mut [f64], target: &Target) -> f64 {
    match target {
        Target::Numbers(values) => {
            sums.iter_mut().zip(values).for_each(|(sum, value)| *sum -= value);
            0.5 * dot(sums, sums)
        }
        Target::Classes { codes, count: ..=2 } => {
            let row = |(logit, &code): (&mut f64, &u32)| {
                let sign = if code == 1 { 1.0 } else { -1.0 };
                let (margin, odds) = (sign * *logit, (-logit.abs()).exp());
                *logit = -sign * if margin > 0.0 { odds } else { 1.0 } / (1.0 + odds);
                (1.0 + odds).ln() - margin.min(0.0)
            };
            sums.iter_mut().zip(codes).map(row).sum()
        }
        Target::Classes { codes, count } => {
            let row = |(logits, &code): (&mut [f64], &u32)| {
                let most = logits.iter().copied().fold(f64::MIN, f64::max);
                let shortfall = most - logits[code as usize];
                logits.iter_mut().for_each(|logit| *logit = (*logit - most).exp());
                let total: f64 = logits.iter().sum();
                logits.iter_mut().for_each(|share| *share /= total);
                logits[code as usize] -= 1.0;
                shortfall + total.ln()
            };
            sums.chunks_exact_mut(*count).zip(codes).map(row).sum()
        }
    }
}

/// Minimises a convex function from 0 by L-BFGS. `objective` returns its value and writes its
/// gradient.
fn minimise(
    size: usize,
    mut objective: impl FnMut(&[f64], &mut [f64]) -> f64,
    control: &Control,
) -> Result<Vec<f64>, Error> {
    let add = |to: &mut [f64], factor: f64, other: &[f64]| {
        to.iter_mut().zip(other).for_each(|(to, other)| *to += factor * other);
    };
    let (mut point, mut gradient) = (vec![0.0; size], vec![0.0; size]);
    let mut value = objective(&point, &mut gradient);
    // Each step, the change in the gradient over it, and their product.
    let mut history: VecDeque<(Vec<f64>, Vec<f64>, f64)> = VecDeque::new();
    for _ in 0..MOST_STEPS {
        control.check()?;
        if gradient.iter().all(|slope| slope.abs() <= TOLERANCE) {
            break;
        }
        let (mut step, mut shares): (Vec<f64>, _) = (gradient.iter().map(|g| -g).collect(), vec![]);
        for (moved, change, curvature) in history.iter().rev() {
            shares.push(dot(moved, &step) / curvature);
            add(&mut step, -shares[shares.len() - 1], change);
        }
        let scale =
            history.back().map_or(1.0, |(_, change, product)| product / dot(change, change));
        step.iter_mut().for_each(|entry| *entry *= scale);
        for ((moved, change, curvature), share) in history.iter().zip(shares.iter().rev()) {
            let correction = share - dot(change, &step) / curvature;
            add(&mut step, correction, moved);
        }

        let (mut next, mut next_gradient) = (point.clone(), vec![0.0; size]);
        let accepted = (0..60).find_map(|_| {
            next.copy_from_slice(&point);
            add(&mut next, 1.0, &step);
            let found = objective(&next, &mut next_gradient);
            if found <= value + 1e-4 * dot(&gradient, &step) {
                return Some(found);
            }
            step.iter_mut().for_each(|entry| *entry *= 0.5);
            None
        });
        let Some(found) = accepted else { break };
        let mut change = next_gradient.clone();
        add(&mut change, -1.0, &gradient);
        let curvature = dot(&step, &change);
        if curvature > 0.0 {
            history.push_back((step, change, curvature));
        }
        if history.len() > MEMORY {
            history.pop_front();
        }
        (point, gradient, value) = (next, next_gradient, found);
    }
    Ok(point)
}

#[cfg(test)]
mod tests {
    use faer::Mat;

    use super::*;

    /// The expected values are those of scikit-learn 1.9's `LogisticRegression` and `Ridge`.
    #[test]
    fn predictions_are_scikit_learns() {
        let train = Mat::from_fn(30, 2, |i, j| 2.0 * [(i as f64).sin(), (2.0 * i as f64).cos()][j]);
        let test = Mat::from_fn(16, 2, |i, j| [-1.0, -0.3, 0.3, 1.0][[i / 4, i % 4][j]]);
        let y = |i: usize| train[(i, 0)] + 0.5 * train[(i, 1)] + (i * 7 % 5) as f64 * 0.6;
        let run = |target| predict(train.as_ref(), &target, test.as_ref(), &Control::default());
        let classes = |count: usize| {
            let codes = (0..30).map(|i| ((0.7 * y(i)) as u32).min(count as u32 - 1)).collect();
            let found = run(Target::Classes { codes, count }).unwrap();
            found.iter().map(f64::to_string).collect::<String>()
        };
        assert_eq!([classes(2), classes(3)], ["0000001111111111", "0000000101111111"]);
        let found = run(Target::Numbers((0..30).map(y).collect())).unwrap();
        assert!((found[0] + 0.1979).abs() < 1e-3 && (found[15] - 2.6091).abs() < 1e-3);
    }
}
