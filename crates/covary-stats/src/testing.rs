//! Seeded columns of every kind, and plain definitions, for the tests.

use std::ops::Range;

use proptest::prelude::{ProptestConfig, Strategy, any};
use proptest::test_runner::RngSeed;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::{Column, Values};

pub type Rng = Xoshiro256PlusPlus;

pub fn rng(seed: u64) -> Rng {
    Rng::seed_from_u64(seed)
}

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Marginal {
    Normal,
    HeavyTailed,
    Rounded,
    FewValues,
    MostlyZero,
    TwoCategories,
    ManyCategories,
}

impl Marginal {
    pub const ALL: [Self; 7] = [
        Self::Normal,
        Self::HeavyTailed,
        Self::Rounded,
        Self::FewValues,
        Self::MostlyZero,
        Self::TwoCategories,
        Self::ManyCategories,
    ];

    pub fn draw(self, n: usize, rng: &mut Rng) -> Vec<f64> {
        (0..n).map(|_| self.shape(rng.sample(StandardNormal))).collect()
    }

    fn shape(self, z: f64) -> f64 {
        match self {
            Self::Normal => z,
            Self::HeavyTailed => (2.0 * z).exp(),
            Self::Rounded => (z * 20.0).round(),
            Self::FewValues => z.round(),
            Self::MostlyZero => (z - 1.2).max(0.0),
            Self::TwoCategories => f64::from(z > 0.4),
            Self::ManyCategories => (z * z * 3.0).floor(),
        }
    }
}

/// Makes a column of the marginal's type, with about this share of gaps.
pub fn make_column(
    marginal: Marginal,
    values: Vec<f64>,
    gaps: f64,
    rng: &mut Rng,
) -> Column<'static> {
    let cells = values.into_iter().map(|value| (!rng.random_bool(gaps)).then_some(value));
    if matches!(marginal, Marginal::TwoCategories | Marginal::ManyCategories) {
        Column::categorical("labels", cells.map(|cell| cell.map(|value| value.to_string())))
    } else {
        Column::numeric("numbers", cells.map(|cell| cell.unwrap_or(f64::NAN)).collect::<Vec<_>>())
    }
}

/// Pairs of any two kinds, related or not, with gaps or without.
pub fn any_pair(rows: Range<usize>) -> impl Strategy<Value = (Column<'static>, Column<'static>)> {
    (rows, any::<u64>()).prop_map(|(n, seed)| {
        let mut rng = rng(seed);
        let shared = Marginal::Normal.draw(n, &mut rng);
        let mut column = || {
            let marginal = Marginal::ALL[rng.random_range(0..Marginal::ALL.len())];
            let link: f64 = rng.random_range(-1.0..1.0);
            let own = Marginal::Normal.draw(n, &mut rng);
            let values = shared
                .iter()
                .zip(own)
                .map(|(s, own)| marginal.shape(link * s + (1.0 - link * link).sqrt() * own));
            let gaps = if rng.random_bool(0.3) { 0.2 } else { 0.0 };
            make_column(marginal, values.collect(), gaps, &mut rng)
        };
        (column(), column())
    })
}

/// Returns the given rows of a column.
pub fn take(column: &Column, rows: &[usize]) -> Column<'static> {
    match &column.values {
        Values::Numeric(numbers) => {
            Column::numeric("", rows.iter().map(|&row| numbers.offsets[row]).collect::<Vec<_>>())
        }
        Values::Categorical(c) => {
            Column::categorical("", rows.iter().map(|&row| c.levels.get(c.codes[row] as usize)))
        }
    }
}

pub fn complete_rows(x: &Column, y: &Column) -> (Column<'static>, Column<'static>) {
    let rows: Vec<usize> = (0..x.len()).filter(|&row| x.has(row) && y.has(row)).collect();
    (take(x, &rows), take(y, &rows))
}

#[track_caller]
pub fn assert_close(
    found: Option<f64>,
    expected: Option<f64>,
    tolerance: f64,
    what: impl std::fmt::Debug,
) {
    let close = found.zip(expected).map_or(found == expected, |(a, b)| (a - b).abs() <= tolerance);
    assert!(close, "{what:?}: found {found:?}, expected {expected:?}");
}

/// Returns the mean, variance and third cumulant of `Σ a_ij b_π(i)π(j)` over all permutations π.
pub fn permutation_cumulants(a: &[Vec<f64>], b: &[Vec<f64>]) -> [f64; 3] {
    let n = a.len();
    let statistic = |mut code: usize| {
        let mut left: Vec<usize> = (0..n).collect();
        let order: Vec<usize> =
            (1..=n).rev().map(|size| (left.remove(code % size), code /= size).0).collect();
        (0..n * n)
            .map(|cell| a[cell / n][cell % n] * b[order[cell / n]][order[cell % n]])
            .sum::<f64>()
    };
    let all: Vec<f64> = (0..(1..=n).product()).map(statistic).collect();
    let moment = |centre: f64, power| {
        all.iter().map(|t| (t - centre).powi(power)).sum::<f64>() / all.len() as f64
    };
    let mean = moment(0.0, 1);
    [mean, moment(mean, 2), moment(mean, 3)]
}
