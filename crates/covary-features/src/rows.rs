//! Choosing rows, and the arithmetic on whole columns that every method shares.

use covary_stats::mcr::{Encoder, Example, Inputs};
use covary_stats::{Column, Error};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

pub(crate) type Rng = rand_xoshiro::Xoshiro256PlusPlus;

/// Returns the generator of one numbered use of a seed, so that tasks can run in any order.
pub(crate) fn rng(seed: u64, stream: u64) -> Rng {
    Rng::seed_from_u64(Rng::seed_from_u64(seed).random::<u64>() ^ stream)
}

pub(crate) fn shuffled(rows: usize, rng: &mut Rng) -> Vec<usize> {
    let mut order: Vec<usize> = (0..rows).collect();
    order.shuffle(rng);
    order
}

/// Returns up to `most` of the rows, ascending.
pub(crate) fn sample(rows: usize, most: usize, rng: &mut Rng) -> Vec<usize> {
    let mut chosen = rand::seq::index::sample(rng, rows, most.min(rows)).into_vec();
    chosen.sort_unstable();
    chosen
}

pub(crate) fn pick<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| values[row]).collect()
}

pub(crate) fn take_all(columns: &[Column], rows: &[usize]) -> Vec<Column<'static>> {
    columns.iter().map(|column| column.take(rows.iter().copied())).collect()
}

/// Lists each row once, for [`Encoder::fit`].
pub(crate) fn every_row(rows: usize) -> Vec<Example> {
    (0..rows as u32).map(|row| Example { row, class: 0, weight: 1.0 }).collect()
}

/// Returns all rows of the encoder's outputs, one output after another.
pub(crate) fn encode<'a, 'c: 'a>(
    encoder: &Encoder,
    columns: impl IntoIterator<Item = &'a Column<'c>>,
) -> Result<Vec<f64>, Error> {
    let inputs = Inputs::from_columns(columns)?;
    let rows: Vec<u32> = (0..inputs.rows() as u32).collect();
    let mut values = vec![0.0; rows.len() * encoder.width()];
    encoder.bind(&inputs)?.write(&rows, &mut values);
    Ok(values)
}

/// Gives finite values mean 0 and variance 1. Constant ones become 0.
#[inline(always)]
pub(crate) fn standardise(values: &mut [f64]) {
    let count = values.len() as f64;
    // Scaled first, so that no square overflows or vanishes.
    let mut largest = f64::MIN_POSITIVE.to_bits();
    for value in values.iter() {
        // The bits of a magnitude order as it does, and an integer maximum is vectorised.
        largest = largest.max(value.abs().to_bits());
    }
    let (first, shrink) = (values.first().copied().unwrap_or(0.0), 1.0 / f64::from_bits(largest));
    for value in values.iter_mut() {
        *value = *value * shrink - first * shrink;
    }
    let mean = sum_over(values, values, |value, _| value) / count;
    let variance = sum_over(values, values, |a, b| (a - mean) * (b - mean)) / count;
    let scale = if variance > 0.0 { variance.sqrt().recip() } else { 0.0 };
    for value in values.iter_mut() {
        *value = (*value - mean) * scale;
    }
}

#[inline(always)]
pub(crate) fn dot(x: &[f64], y: &[f64]) -> f64 {
    sum_over(x, y, |a, b| a * b)
}

/// Sums `term(x[i], y[i])` in a fixed order that fills the vector units.
#[inline(always)]
pub(crate) fn sum_over<T, S>(x: &[T], y: &[T], term: impl Fn(T, T) -> S) -> S
where
    T: Copy,
    S: Copy + Default + std::ops::AddAssign + std::iter::Sum,
{
    let mut lanes = [S::default(); 16];
    let ((x_chunks, x_rest), (y_chunks, y_rest)) = (x.as_chunks::<16>(), y.as_chunks::<16>());
    for (x, y) in x_chunks.iter().zip(y_chunks) {
        for lane in 0..16 {
            lanes[lane] += term(x[lane], y[lane]);
        }
    }
    let mut total: S = x_rest.iter().zip(y_rest).map(|(&x, &y)| term(x, y)).sum();
    for half in [8, 4, 2, 1] {
        for lane in 0..half {
            let other = lanes[lane + half];
            lanes[lane] += other;
        }
    }
    total += lanes[0];
    total
}
