//! Many lassos on one wide design.
//!
//! Each is solved exactly on a small working set. One matrix product then finds, for all of them at
//! once, the columns that should have been in it, and the two steps repeat until there are none.

use covary_stats::{Control, Error, Isa};
use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};

use super::active::{self, SLACK};
use crate::rows::sum_over;

/// The most columns that join a working set in one round.
const NEWCOMERS: usize = 24;
/// Far more rounds than are ever needed; it bounds the work if rounding makes two columns alternate.
const MOST_ROUNDS: usize = 200;

/// Centred columns of length 1, one after another.
pub(super) struct Design {
    pub rows: usize,
    pub values: Vec<f32>,
    /// Columns of one family are much alike, so only the best of each joins a working set in a
    /// round. This affects the speed alone.
    pub families: Vec<usize>,
}

/// One lasso with an intercept, on some of the rows, and its solution so far.
#[derive(Clone)]
pub(super) struct Lasso {
    /// 1 for a row that takes part, and otherwise 0.
    pub mask: Vec<f32>,
    /// What each column is multiplied by.
    pub scales: Vec<f32>,
    /// The multiple of `Σ|β|` that is added to half the sum of squares.
    pub penalty: f64,
    /// The columns in use, each with its coefficient on the design's own scale.
    pub solution: Vec<(usize, f64)>,
    /// 0 in the rows that take no part.
    pub residuals: Vec<f32>,
}

#[derive(Default)]
struct Scratch {
    columns: Vec<f32>,
    gram: Vec<f32>,
}

impl Design {
    pub fn width(&self) -> usize {
        self.families.len()
    }

    pub fn column(&self, at: usize) -> &[f32] {
        &self.values[at * self.rows..][..self.rows]
    }

    /// Solves each lasso of `y` on the design, starting from the columns of its `solution`.
    pub fn solve(&self, y: &[f32], lassos: &mut [Lasso], control: &Control) -> Result<(), Error> {
        let (rows, width, isa) = (self.rows, self.width(), Isa::best());
        let design = MatRef::from_column_major_slice(&self.values, rows, width);
        let (mut scratch, mut correlations) = (Scratch::default(), vec![0.0; width * lassos.len()]);
        let mut best = vec![(0.0, 0); self.families.iter().max().map_or(0, |last| last + 1)];
        let mut open: Vec<&mut Lasso> = lassos.iter_mut().collect();
        for _ in 0..MOST_ROUNDS {
            control.check()?;
            let mut residuals = Vec::with_capacity(rows * open.len());
            for lasso in &mut open {
                isa.run(
                    #[inline(always)]
                    || lasso.refit(self, y, &mut scratch),
                );
                residuals.extend_from_slice(&lasso.residuals);
            }
            let correlations = &mut correlations[..width * open.len()];
            let out = MatMut::from_column_major_slice_mut(correlations, width, open.len());
            let residuals = MatRef::from_column_major_slice(&residuals, rows, open.len());
            matmul(out, Accum::Replace, design.transpose(), residuals, 1.0, Par::Seq);
            let mut by_lasso = correlations.chunks_exact_mut(width);
            open.retain_mut(|lasso| {
                let correlations = by_lasso.next().expect("each open lasso has its column");
                isa.run(
                    #[inline(always)]
                    || lasso.recruit(correlations, &self.families, &mut best),
                )
            });
            if open.is_empty() {
                return Ok(());
            }
        }
        for lasso in lassos {
            lasso.solution.retain(|column| column.1 != 0.0);
        }
        Ok(())
    }
}

impl Lasso {
    /// Solves the lasso on the columns of its solution, and drops those that it does not use.
    #[inline(always)]
    fn refit(&mut self, design: &Design, y: &[f32], scratch: &mut Scratch) {
        let (rows, size, mask) = (design.rows, self.solution.len(), &self.mask[..]);
        let count = sum_over(mask, mask, |taken, _| taken);
        scratch.columns.resize((size + 1) * rows, 0.0);
        let sources = self.solution.iter().map(|&(at, _)| design.column(at)).chain([y]);
        for (source, out) in sources.zip(scratch.columns.chunks_exact_mut(rows)) {
            let mean = sum_over(source, mask, |value, taken| value * taken) / count;
            for ((out, value), taken) in out.iter_mut().zip(source).zip(mask) {
                *out = (value - mean) * taken;
            }
        }
        scratch.gram.resize(size * (size + 1), 0.0);
        let all = MatRef::from_column_major_slice(&scratch.columns, rows, size + 1);
        let out = MatMut::from_column_major_slice_mut(&mut scratch.gram, size, size + 1);
        matmul(out, Accum::Replace, all.subcols(0, size).transpose(), all, 1.0, Par::Seq);

        let (gram, with_y) = scratch.gram.split_at(size * size);
        let with_y: Vec<f64> = with_y.iter().map(|&product| product.into()).collect();
        let (penalties, mut beta): (Vec<f64>, Vec<f64>) = (self.solution.iter())
            .map(|&(at, beta)| (self.penalty / f64::from(self.scales[at]), beta))
            .unzip();
        let gram = MatRef::from_column_major_slice(gram, size, size);
        active::solve(gram, &with_y, &penalties, &mut beta);

        self.residuals.clear();
        self.residuals.extend_from_slice(&scratch.columns[size * rows..]);
        for (place, column) in scratch.columns.chunks_exact(rows).take(size).enumerate() {
            self.solution[place].1 = beta[place];
            if beta[place] != 0.0 {
                let beta = beta[place] as f32;
                for (left, x) in self.residuals.iter_mut().zip(column) {
                    *left -= beta * x;
                }
            }
        }
        self.solution.retain(|column| column.1 != 0.0);
    }

    /// Adds the columns that most exceed their penalty, and returns whether there were any.
    #[inline(always)]
    fn recruit(
        &mut self,
        pulls: &mut [f32],
        families: &[usize],
        best: &mut [(f32, usize)],
    ) -> bool {
        // Twice the working set's slack, so that a column refused there is not offered again.
        let limit = (self.penalty * (1.0 + 2.0 * SLACK)) as f32;
        for (pull, scale) in pulls.iter_mut().zip(&self.scales) {
            *pull = pull.abs() * scale;
        }
        for &(at, _) in &self.solution {
            pulls[at] = 0.0;
        }
        best.fill((limit, usize::MAX));
        for (index, chunk) in pulls.chunks(16).enumerate() {
            if chunk.iter().fold(false, |any, &pull| any | (pull > limit)) {
                for (at, &pull) in (index * 16..).zip(chunk) {
                    if pull > limit && pull > best[families[at]].0 {
                        best[families[at]] = (pull, at);
                    }
                }
            }
        }
        let mut found: Vec<_> = best.iter().filter(|best| best.1 != usize::MAX).collect();
        found.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        found.truncate(NEWCOMERS.max(self.solution.len()));
        self.solution.extend(found.iter().map(|&&(_, at)| (at, 0.0)));
        !found.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rows::standardise;
    use crate::testing::normals;

    /// These conditions define the lasso's solution.
    #[test]
    fn no_column_pulls_harder_than_its_penalty_and_those_in_use_pull_as_hard() {
        let (rows, width) = (70, 240);
        let base: Vec<Vec<f64>> = (0..40).map(|seed| normals(rows, seed)).collect();
        let unit = |of: &dyn Fn(usize) -> f64| {
            let mut values: Vec<f64> = (0..rows).map(of).collect();
            standardise(&mut values);
            values.into_iter().map(|value| (value / (rows as f64).sqrt()) as f32)
        };
        // Copies and exact combinations, as among real candidates.
        let column = |at: usize| {
            unit(&|row| base[at % 40][row] + (at / 80) as f64 * 0.3 * base[at * 7 % 40][row])
        };
        let values = (0..width).flat_map(column).collect();
        let design = Design { rows, values, families: (0..width).map(|at| at % 40).collect() };
        let y: Vec<f32> = unit(&|row| base[0][row] * base[1][row] + base[2][row]).collect();
        let mut lassos = [2.0, 0.2, 0.05, 0.01].map(|penalty| Lasso {
            mask: (0..rows).map(|row| f32::from(row % 4 > 0)).collect(),
            scales: (0..width).map(|at| if at % 3 == 0 { 0.5 } else { 1.0 }).collect(),
            penalty,
            solution: Vec::new(),
            residuals: Vec::new(),
        });
        design.solve(&y, &mut lassos, &Control::default()).unwrap();

        assert!(lassos[0].solution.is_empty() && lassos[3].solution.len() > 15);
        for Lasso { mask, scales, penalty, solution, .. } in lassos {
            let taken: Vec<usize> = (0..rows).filter(|&row| mask[row] == 1.0).collect();
            let value = |at: usize, row: usize| f64::from(design.column(at)[row]);
            let fit = |row| solution.iter().map(|&(at, beta)| beta * value(at, row)).sum::<f64>();
            let left: Vec<f64> = taken.iter().map(|&row| f64::from(y[row]) - fit(row)).collect();
            let mean = left.iter().sum::<f64>() / left.len() as f64;
            for (at, &scale) in scales.iter().enumerate() {
                let terms = taken.iter().zip(&left).map(|(&row, r)| value(at, row) * (r - mean));
                let pull = terms.sum::<f64>() * f64::from(scale) / penalty;
                match solution.iter().find(|column| column.0 == at) {
                    Some((_, beta)) => assert!((pull - beta.signum()).abs() < 0.003, "{pull}"),
                    None => assert!(pull.abs() < 1.003, "{pull}"),
                }
            }
        }
    }
}
