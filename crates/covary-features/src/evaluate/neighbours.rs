//! The five nearest neighbours: their commonest class, or their mean.

use covary_stats::{Control, Error};
use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use rayon::prelude::*;

use crate::Target;

const NEIGHBOURS: usize = 5;
/// The rows whose distances are held at once by one thread.
const BLOCK: usize = 32;

/// Returns the class or the number predicted for each row of `test`.
pub(crate) fn predict(
    train: MatRef<'_, f64>,
    target: &Target,
    test: MatRef<'_, f64>,
    control: &Control,
) -> Result<Vec<f64>, Error> {
    let (rows, answers) = (train.nrows(), target.numbers());
    let mut squares = vec![0.0; rows];
    for column in train.col_iter() {
        squares.iter_mut().zip(column.iter()).for_each(|(sum, value)| *sum += value * value);
    }
    let vote = |distances: &[f64]| {
        let mut nearest = [(f64::INFINITY, 0.0); NEIGHBOURS];
        for (&distance, &answer) in distances.iter().zip(&answers) {
            if distance < nearest[NEIGHBOURS - 1].0 {
                nearest[NEIGHBOURS - 1] = (distance, answer);
                nearest.sort_by(|a, b| a.0.total_cmp(&b.0));
            }
        }
        let votes = || nearest[..rows.min(NEIGHBOURS)].iter().map(|neighbour| neighbour.1);
        match target {
            Target::Numbers(_) => votes().sum::<f64>() / votes().len() as f64,
            Target::Classes { .. } => {
                let support = |class: &f64| votes().filter(|vote| vote == class).count();
                votes().rev().max_by_key(support).unwrap_or(0.0)
            }
        }
    };
    let block = |start: usize| {
        control.check()?;
        let test = test.subrows(start, BLOCK.min(test.nrows() - start));
        // Squared distances, less the square of the test row, which is the same for all.
        let mut distances = squares.repeat(test.nrows());
        let out = MatMut::from_column_major_slice_mut(&mut distances, rows, test.nrows());
        matmul(out, Accum::Add, train, test.transpose(), -2.0, Par::Seq);
        Ok(distances.chunks_exact(rows).map(vote).collect())
    };
    let blocks = (0..test.nrows()).into_par_iter().step_by(BLOCK).map(block);
    Ok(blocks.collect::<Result<Vec<Vec<f64>>, Error>>()?.concat())
}
