//! Searching all pairs of columns for a product that the residual follows, as it does for XOR.

use covary_stats::{Control, Error};
use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par};
use rayon::prelude::*;

use super::basis::{Basis, view};
use super::model::{Model, Term};
use crate::rows::{rng, sample};

/// The search takes a sample of the rows if all would need more multiplications than this.
const WORK: usize = 50_000_000_000;
const FEWEST_ROWS: usize = 2000;
const MOST_ROWS: usize = 20_000;
const TILE: usize = 256;
const SHORTLIST: usize = 32;

pub(super) struct Interactions {
    rows: Vec<usize>,
    /// The column of each function.
    columns: Vec<usize>,
    functions: Vec<f32>,
}

impl Interactions {
    /// Pairs at `most` so many functions: those of the first columns in `by_merit`.
    pub fn new(model: &Model, by_merit: &[usize], most: usize, seed: u64) -> Self {
        let each = by_merit.iter().flat_map(|&at| probes(&model.bases[at]).map(move |f| (at, f)));
        let (columns, whole): (Vec<usize>, Vec<&[f32]>) = each.take(most).unzip();
        let per_row = columns.len().pow(2) / 2 * (model.residual.len() / model.rows);
        let count = (WORK / per_row.max(1)).clamp(FEWEST_ROWS, MOST_ROWS);
        let rows = sample(model.rows, count, &mut rng(seed, 1));
        let functions = whole.iter().flat_map(|f| rows.iter().map(|&row| f[row])).collect();
        Self { rows, columns, functions }
    }

    /// Returns the pairs of columns whose products follow the residual best, best first.
    pub fn shortlist(&self, model: &Model, control: &Control) -> Result<Vec<[usize; 2]>, Error> {
        let starts: Vec<usize> = (0..self.columns.len()).step_by(TILE).collect();
        let strips = starts.par_iter().map(|&start| self.strip(start, model, control));
        let mut best = strips.collect::<Result<Vec<_>, _>>()?.concat();
        keep_best(&mut best);
        Ok(best.into_iter().map(|(_, pair)| pair).collect())
    }

    /// Pairs one tile's functions with all the later ones.
    fn strip(
        &self,
        start: usize,
        model: &Model,
        control: &Control,
    ) -> Result<Vec<(f32, [usize; 2])>, Error> {
        let all = view(&self.functions, self.rows.len());
        let tile = |start: usize| all.subcols(start, TILE.min(all.ncols() - start));
        let (own, later) = (tile(start), all.subcols(start, all.ncols() - start));
        let mut merits = Mat::<f32>::zeros(later.ncols(), own.ncols());
        let mut sums = merits.clone();
        for residual in model.residual.chunks_exact(model.rows) {
            control.check()?;
            // Scaled up, so that the squares of these small sums do not vanish.
            let weights: Vec<f32> =
                self.rows.iter().map(|&row| residual[row] * model.rows as f32).collect();
            let weighted = Mat::from_fn(own.nrows(), own.ncols(), |i, j| own[(i, j)] * weights[i]);
            matmul(&mut sums, Accum::Replace, later.transpose(), weighted, 1.0, Par::Seq);
            faer::zip!(&mut merits, &sums).for_each(|faer::unzip!(merit, s)| *merit += *s * *s);
        }
        let (mut best, mut bar) = (Vec::new(), 0.0);
        for j in 0..own.ncols() {
            for (i, &merit) in merits.col_as_slice(j).iter().enumerate().skip(j + 1) {
                let pair = [self.columns[start + j], self.columns[start + i]];
                if merit > bar && pair[0] != pair[1] {
                    best.push((merit, pair));
                }
            }
            keep_best(&mut best);
            bar = best.get(SHORTLIST - 1).map_or(0.0, |last| last.0);
        }
        Ok(best)
    }
}

/// Returns the products of two columns' paired functions.
pub(super) fn term(bases: &[Basis], [x, y]: [usize; 2]) -> Term {
    let scale = (bases[x].rows as f32).sqrt();
    let pairs = probes(&bases[x]).flat_map(|f| probes(&bases[y]).map(move |g| (f, g)));
    let functions = pairs.flat_map(|(f, g)| f.iter().zip(g).map(move |(f, g)| f * g * scale));
    Term { columns: vec![x, y], functions: functions.collect() }
}

/// Returns a column's smoothest function, or those of a few levels. One that is nearly all on a
/// few rows is left out, since its products show only coincidences.
fn probes(basis: &Basis) -> impl Iterator<Item = &[f32]> {
    let is_broad = |f: &&[f32]| f.iter().all(|value| value * value * basis.rows as f32 <= 30.0);
    basis.leading(if basis.ordered { 1 } else { 3 }).chunks_exact(basis.rows).filter(is_broad)
}

fn keep_best(pairs: &mut Vec<(f32, [usize; 2])>) {
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    pairs.truncate(SHORTLIST);
}
