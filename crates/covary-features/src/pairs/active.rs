//! The lasso on a few columns, exactly, by the active-set method of Osborne, Presnell and Turlach.

use faer::MatRef;

use crate::rows::dot;

/// How far, in proportion, a correlation may pass its penalty. It covers 32-bit rounding.
pub(super) const SLACK: f64 = 1e-3;
/// Added to the Gram matrix's diagonal. Candidates are often exact combinations of others; with it,
/// the step towards such a column is merely long, and ends where another column leaves.
const RIDGE: f64 = 1e-5;

/// Minimises `½ βᵀGβ - cᵀβ + Σ penalty |β|`, starting from `beta`.
#[inline(always)]
pub(super) fn solve(gram: MatRef<'_, f32>, c: &[f64], penalties: &[f64], beta: &mut [f64]) {
    let column = |at: usize| gram.col(at).try_as_col_major().expect("it is contiguous").as_slice();
    let mut set = ActiveSet::new(beta.len());
    for (at, &start) in beta.iter().enumerate().filter(|(_, start)| **start != 0.0) {
        set.add(at, start.signum(), column(at));
    }
    let (mut goal, mut left) = (Vec::new(), Vec::new());
    // Each step lowers the objective, so only rounding could make it need the limit.
    for _ in 0..20 * beta.len() {
        goal.clear();
        goal.extend(set.members.iter().map(|&(at, sign)| c[at] - sign * penalties[at]));
        set.solve(&mut goal);
        let (mut step, mut leaving) = (1.0, None);
        for (place, (&(at, sign), goal)) in set.members.iter().zip(&goal).enumerate() {
            let reach = beta[at] / (beta[at] - goal);
            if goal * sign < 0.0 && reach <= step {
                (step, leaving) = (reach, Some(place));
            }
        }
        for (&(at, _), goal) in set.members.iter().zip(&goal) {
            beta[at] += step * (goal - beta[at]);
        }
        if let Some(place) = leaving {
            beta[set.remove(place)] = 0.0;
            continue;
        }

        left.clear();
        left.extend_from_slice(c);
        for &(at, _) in &set.members {
            let weight = beta[at];
            for (left, &g) in left.iter_mut().zip(column(at)) {
                *left -= weight * f64::from(g);
            }
        }
        for &(at, _) in set.members.iter() {
            left[at] = 0.0;
        }
        let (mut worst, mut entering) = (1.0 + SLACK, None);
        for (at, (left, penalty)) in left.iter().zip(penalties).enumerate() {
            if left.abs() > worst * penalty {
                (worst, entering) = (left.abs() / penalty, Some(at));
            }
        }
        match entering {
            Some(at) => set.add(at, left[at].signum(), column(at)),
            None => return,
        }
    }
}

/// The columns in use, and the Cholesky factor of their Gram matrix.
struct ActiveSet {
    /// Each column and the sign of its coefficient.
    members: Vec<(usize, f64)>,
    /// The lower factor, row by row.
    factor: Vec<f64>,
    stride: usize,
}

impl ActiveSet {
    fn new(most: usize) -> Self {
        Self { members: Vec::with_capacity(most), factor: vec![0.0; most * most], stride: most }
    }

    #[inline(always)]
    fn add(&mut self, at: usize, sign: f64, gram: &[f32]) {
        let size = self.members.len();
        let (earlier, row) = self.factor.split_at_mut(size * self.stride);
        for (row, member) in row.iter_mut().zip(&self.members) {
            *row = gram[member.0].into();
        }
        forward(earlier, self.stride, &mut row[..size]);
        let pivot = f64::from(gram[at]) + RIDGE - dot(&row[..size], &row[..size]);
        row[size] = pivot.max(RIDGE).sqrt();
        self.members.push((at, sign));
    }

    /// Drops a row of the factor, rotates it back to a triangle, and returns the column dropped.
    #[inline(always)]
    fn remove(&mut self, place: usize) -> usize {
        let (stride, size) = (self.stride, self.members.len() - 1);
        self.factor.copy_within((place + 1) * stride..(size + 1) * stride, place * stride);
        for at in place..size {
            let (a, b) = (self.factor[at * stride + at], self.factor[at * stride + at + 1]);
            let length = (a * a + b * b).sqrt();
            let (cos, sin) = (a / length, b / length);
            for row in self.factor[at * stride..size * stride].chunks_exact_mut(stride) {
                (row[at], row[at + 1]) =
                    (cos * row[at] + sin * row[at + 1], cos * row[at + 1] - sin * row[at]);
            }
        }
        self.members.remove(place).0
    }

    #[inline(always)]
    fn solve(&self, values: &mut [f64]) {
        forward(&self.factor, self.stride, values);
        for at in (0..values.len()).rev() {
            let row = &self.factor[at * self.stride..][..=at];
            let solved = values[at] / row[at];
            for (rest, entry) in values[..at].iter_mut().zip(row) {
                *rest -= entry * solved;
            }
            values[at] = solved;
        }
    }
}

#[inline(always)]
fn forward(factor: &[f64], stride: usize, values: &mut [f64]) {
    for at in 0..values.len() {
        let row = &factor[at * stride..][..=at];
        values[at] = (values[at] - dot(&row[..at], &values[..at])) / row[at];
    }
}
