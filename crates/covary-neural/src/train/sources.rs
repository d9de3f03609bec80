//! Sources of real pairs: any two columns of a table, and pairs that someone has labelled.

use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom, index};

use crate::error::require;
use crate::{Error, Example, Rng, Source, Split};

/// A column with fewer distinct values is not continuous, and is left out of [`TablePairs`].
const FEWEST_VALUES: usize = 10;
/// The fewest and most rows of a sample of a pair.
const SAMPLE_ROWS: (usize, usize) = (50, 5000);

/// Unlabelled pairs of continuous columns from real tables, for targets that are computed.
///
/// A table is chosen in proportion to its columns, up to 30, and its rows are sampled. In one
/// pair of ten, y is shuffled, so that real distributions are seen without dependence too. Every
/// eighth table is kept for validation; with fewer than eight, all serve both splits.
#[derive(Clone, Debug)]
pub struct TablePairs {
    tables: Splits<Vec<Vec<f64>>>,
}

/// A fixed list of labelled pairs, of which every fifth is kept for validation; with fewer than
/// five, all serve both splits.
#[derive(Clone, Debug)]
pub struct LabelledPairs {
    pairs: Splits<Example>,
    resample: bool,
}

#[derive(Clone, Debug)]
struct Splits<T> {
    training: Vec<T>,
    validation: Vec<T>,
}

impl TablePairs {
    /// Takes tables, each a list of numeric columns of one length, with NaN for a gap.
    ///
    /// # Errors
    /// [`Error::Invalid`] if no table has two columns of ten or more distinct values.
    pub fn new(mut tables: Vec<Vec<Vec<f64>>>) -> Result<Self, Error> {
        tables.iter_mut().for_each(|columns| columns.retain(|column| is_continuous(column)));
        tables.retain(|columns| columns.len() >= 2);
        require(!tables.is_empty(), || {
            format!("no table has two numeric columns of {FEWEST_VALUES} or more distinct values")
        })?;
        Ok(Self { tables: Splits::new(tables, 8) })
    }

    /// Returns up to 30 continuous columns of each training table.
    pub fn columns(&self) -> impl Iterator<Item = &[f64]> {
        self.tables.training.iter().flat_map(|columns| columns.iter().take(30).map(Vec::as_slice))
    }
}

impl Source for TablePairs {
    fn draw(&self, rng: &mut Rng, split: Split) -> Example {
        let tables = self.tables.of(split);
        let columns = tables.choose_weighted(rng, |columns| columns.len().min(30));
        let columns = columns.expect("there is a table, and it has columns");
        let first = rng.random_range(0..columns.len());
        // In a wide table, most of the dependence is between neighbours.
        let reach = if rng.random_bool(0.4) { columns.len().min(5) } else { columns.len() };
        let second = (first + rng.random_range(1..reach)) % columns.len();
        let mut pair = sample(&columns[first], &columns[second], SAMPLE_ROWS.0, rng);
        if rng.random_bool(0.1) {
            pair.y.shuffle(rng);
        }
        pair
    }
}

impl LabelledPairs {
    /// Takes pairs and their labels. With `resample`, training sees a random part of a pair's
    /// rows each time, slightly bent and blurred. That makes a few labels go further, if they are
    /// of a kind that such changes leave alone.
    ///
    /// # Errors
    /// [`Error::Invalid`] if there are no pairs.
    pub fn new(pairs: Vec<Example>, resample: bool) -> Result<Self, Error> {
        require(!pairs.is_empty(), || "there are no labelled pairs".to_owned())?;
        Ok(Self { pairs: Splits::new(pairs, 5), resample })
    }
}

impl Source for LabelledPairs {
    fn draw(&self, rng: &mut Rng, split: Split) -> Example {
        let pair = self.pairs.of(split).choose(rng).expect("there is a pair");
        if !self.resample || split == Split::Validation {
            return pair.clone();
        }
        let mut part = sample(&pair.x, &pair.y, (pair.x.len() / 2).min(200), rng);
        nudge(&mut part.x, rng);
        nudge(&mut part.y, rng);
        part.labels.clone_from(&pair.labels);
        part
    }
}

impl<T> Splits<T> {
    fn new(items: Vec<T>, period: usize) -> Self {
        let mut splits = Self { training: Vec::new(), validation: Vec::new() };
        for (index, item) in items.into_iter().enumerate() {
            let held_out = (index + 1) % period == 0;
            (if held_out { &mut splits.validation } else { &mut splits.training }).push(item);
        }
        splits
    }

    fn of(&self, split: Split) -> &[T] {
        let held_out = split == Split::Validation && !self.validation.is_empty();
        if held_out { &self.validation } else { &self.training }
    }
}

/// Draws rows without replacement, their number even on a log scale from `fewest` up.
fn sample(x: &[f64], y: &[f64], fewest: usize, rng: &mut Rng) -> Example {
    let rows = x.len().min(y.len());
    let most = rows.min(SAMPLE_ROWS.1) as f64;
    let fewest = most.min(fewest as f64).max(1.0);
    let count = (fewest * (most / fewest).powf(rng.random())).round() as usize;
    let (x, y) = index::sample(rng, rows, count.min(rows)).iter().map(|i| (x[i], y[i])).unzip();
    Example::new(x, y)
}

/// Bends a column by a few percent of its range, and half the time blurs it by less.
fn nudge(values: &mut [f64], rng: &mut Rng) {
    let present = || values.iter().copied().filter(|value| value.is_finite());
    let (low, high) = (present().fold(f64::MAX, f64::min), present().fold(f64::MIN, f64::max));
    let bend = rng.random_range(-0.15..0.15);
    let blur = rng.random_range(-0.015..0.015_f64).max(0.0);
    if high > low {
        for value in values {
            let share = (*value - low) / (high - low);
            *value = share + bend * share * (1.0 - share) + blur * rng.random_range(-1.0..1.0);
        }
    }
}

fn is_continuous(column: &[f64]) -> bool {
    let mut seen = Vec::with_capacity(FEWEST_VALUES);
    column.iter().filter(|value| value.is_finite()).any(|value| {
        if !seen.contains(value) {
            seen.push(*value);
        }
        seen.len() == FEWEST_VALUES
    })
}
