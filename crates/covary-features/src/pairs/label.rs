//! Algorithm 2 of Kim and Kim (2020): do a pair's features help a model of the target?

use covary_stats::{Column, Control, Error};
use faer::Mat;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::pool::Pool;
use super::regression::{Part, Regression, Regressor};
use crate::evaluate::{linear, score};
use crate::rows::{pick, rng, sample, shuffled, standardise, take_all};
use crate::{Labelled, Target};

/// A longer table is sampled, since each label takes three fits.
const MOST_ROWS: usize = 2000;
/// One row in this many is held out, as in the paper.
const HELD_OUT: usize = 10;

/// Ordered pairs of a table's informative columns, with what Algorithm 2 says of each.
#[derive(Clone, Debug)]
pub struct LabelledPairs {
    /// The names of the columns.
    pub names: Vec<String>,
    /// The columns as a [`Gate`](crate::Gate) sees them, on the rows that were used.
    pub columns: Vec<Vec<f64>>,
    /// The pairs. One that recurs was judged on another split of the rows.
    pub pairs: Vec<LabelledPair>,
}

/// Whether the forecast and residual of y from x improved a linear model of the target on x and y.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LabelledPair {
    /// The position of x.
    pub x: usize,
    /// The position of y.
    pub y: usize,
    /// The answer for [`Regression::Ridge`].
    pub ridge: bool,
    /// The answer for [`Regression::KernelRidge`].
    pub kernel_ridge: bool,
}

/// Labels `count` random pairs of the columns that AutoLearn would keep, or none if it would keep
/// fewer than two. The model is logistic regression for classes, and ridge for numbers.
///
/// # Errors
/// Cancellation.
pub fn label_pairs(
    columns: &[Column],
    labelled: &Labelled,
    count: usize,
    control: &Control,
) -> Result<LabelledPairs, Error> {
    let mut rng = rng(control.seed, 0);
    let chosen = sample(labelled.rows.len(), MOST_ROWS, &mut rng);
    let target = labelled.target.take(&chosen);
    let columns = take_all(columns, &pick(&labelled.rows, &chosen));
    control.install(|| {
        let every_row: Vec<usize> = (0..chosen.len()).collect();
        let pool = Pool::new(&columns, &every_row, &target, control)?;
        let mut pairs = pool.pairs();
        pairs.shuffle(&mut rng);
        let pairs: Vec<[usize; 2]> = pairs.into_iter().cycle().take(count).collect();
        let label = |(index, &[x, y]): (usize, &[usize; 2])| {
            let order =
                shuffled(chosen.len(), &mut crate::rows::rng(control.seed, 1 + index as u64));
            let [ridge, kernel_ridge] =
                helps(&pool.columns[x], &pool.columns[y], &target, &order, control)?;
            control.progress.advance(1);
            Ok(LabelledPair { x, y, ridge, kernel_ridge })
        };
        control.progress.begin(pairs.len() as u64);
        let pairs = pairs.par_iter().enumerate().map(label).collect::<Result<_, Error>>()?;
        let names = pool.inputs.iter().map(|input| input.name(&columns)).collect();
        Ok(LabelledPairs { names, columns: pool.columns, pairs })
    })
}

/// Returns the labels for ridge and kernel ridge, testing on the first rows of `order`.
fn helps(
    x: &[f64],
    y: &[f64],
    target: &Target,
    order: &[usize],
    control: &Control,
) -> Result<[bool; 2], Error> {
    let (test, train) = order.split_at(order.len().div_ceil(HELD_OUT));
    let (known, hidden) = (target.take(train), target.take(test));
    let merit = |columns: &[&[f64]]| {
        let [train, test] = [train, test]
            .map(|rows| Mat::from_fn(rows.len(), columns.len(), |i, j| columns[j][rows[i]]));
        let predicted = linear::predict(train.as_ref(), &known, test.as_ref(), control)?;
        Ok::<_, Error>(score(&hidden, &predicted))
    };
    let (train_x, train_y) = (pick(x, train), pick(y, train));
    let (fitting, applying) = (Regressor::new(&train_x), Regressor::new(x));
    let with = |regression: Regression| {
        let curve = fitting.fit(regression, &train_y);
        let [mut forecast, mut residual] = Part::BOTH.map(|part| applying.feature(&curve, part, y));
        standardise(&mut forecast);
        standardise(&mut residual);
        merit(&[x, y, &forecast, &residual])
    };
    let without = merit(&[x, y])?;
    Ok([with(Regression::Ridge)? > without, with(Regression::KernelRidge)? > without])
}
