//! Cross-validation with and without the features, which are fitted anew in each fold.

pub(crate) mod linear;
mod neighbours;

use covary_stats::mcr::{Encoder, Example, Inputs, stratified_folds};
use covary_stats::{Column, Control, Error};
use faer::MatRef;
use rand::RngExt;

use crate::rows::{encode, every_row, pick, rng, sample, take_all};
use crate::{Generator, Labelled, Target};

/// A longer table is sampled.
const MOST_ROWS: usize = 100_000;
/// More held-out rows in a fold would add to the time, but hardly to the precision.
const MOST_TEST_ROWS: usize = 5000;
const LEARNERS: [(&str, Learner); 2] =
    [("linear", linear::predict), ("neighbours", neighbours::predict)];

type Learner = fn(MatRef<'_, f64>, &Target, MatRef<'_, f64>, &Control) -> Result<Vec<f64>, Error>;

/// How rows are held out. Classes are spread evenly over the folds.
#[derive(Clone, Copy, Debug)]
pub struct Folds {
    /// The number of folds; by default 5.
    pub count: usize,
    /// How many times the rows are dealt out; by default once.
    pub repeats: usize,
}

/// The outcome of [`evaluate`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Evaluation {
    /// `accuracy` for classes, and `r2` for numbers.
    pub metric: &'static str,
    /// The figures of each model.
    pub comparisons: Vec<Comparison>,
    /// The number of features added in each fold.
    pub features: Vec<usize>,
}

/// One model's mean figures on the held-out rows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// `linear` (logistic regression or ridge) or `neighbours` (the five nearest).
    pub model: &'static str,
    /// On the columns alone.
    pub without: f64,
    /// On the columns and the features.
    pub with: f64,
    /// That of the difference, allowing for the folds' shared rows (Nadeau and Bengio, 2003).
    pub standard_error: f64,
}

impl Default for Folds {
    fn default() -> Self {
        Self { count: 5, repeats: 1 }
    }
}

/// Cross-validates two models on the standardised columns, with and without generated features.
///
/// # Errors
/// [`Error::InvalidOption`] for an impossible number of folds, or cancellation.
pub fn evaluate(
    columns: &[Column],
    labelled: &Labelled,
    generator: Generator<'_>,
    folds: Folds,
    control: &Control,
) -> Result<Evaluation, Error> {
    let target = &labelled.target;
    let check = |option, value: usize, least: usize, most: usize| {
        let expected = format!("from {least} to {most}");
        let error = Error::InvalidOption { option, value: value.to_string(), expected };
        (least..=most).contains(&value).then_some(()).ok_or(error)
    };
    check("folds", folds.count, 2, target.rows().min(1000))?;
    check("repeats", folds.repeats, 1, 1000)?;

    let (mut scores, mut features) = (LEARNERS.map(|_| Vec::new()), Vec::new());
    let mut rng = rng(control.seed, 0);
    let example = |row: usize| {
        let class = if let Target::Classes { codes, .. } = target { codes[row] } else { 0 };
        Example { row: row as u32, class, weight: 1.0 }
    };
    let examples: Vec<_> =
        sample(target.rows(), MOST_ROWS, &mut rng).into_iter().map(example).collect();
    for _ in 0..folds.repeats {
        for parts in stratified_folds(&examples, folds.count, rng.random()) {
            let [train, test] =
                parts.map(|part| part.iter().map(|e| e.row as usize).collect::<Vec<_>>());
            let test = pick(&test, &sample(test.len(), MOST_TEST_ROWS, &mut rng));
            let [known, hidden] = [&train, &test].map(|rows| target.take(rows));
            let [mut train, mut test] =
                [train, test].map(|rows| take_all(columns, &pick(&labelled.rows, &rows)));
            let fitted = generator.fit(&train, &known, &labelled.names, control)?;
            let applied = fitted.plan.apply(&test, control)?;
            features.push(applied.len());

            let without = compete(&train, &known, &test, &hidden, control)?;
            let with = if applied.is_empty() {
                without
            } else {
                train.extend(fitted.values.into_iter().map(|values| Column::numeric("", values)));
                test.extend(applied.into_iter().map(|values| Column::numeric("", values)));
                compete(&train, &known, &test, &hidden, control)?
            };
            (0..LEARNERS.len()).for_each(|at| scores[at].push([without[at], with[at]]));
        }
    }
    let compare = |((model, _), scores): (&(&'static str, Learner), Vec<[f64; 2]>)| {
        let count = scores.len() as f64;
        let [without, with] = [0, 1].map(|arm| scores.iter().map(|s| s[arm]).sum::<f64>() / count);
        let squares: f64 = scores.iter().map(|[a, b]| (b - a - (with - without)).powi(2)).sum();
        let overlap = 1.0 / count + 1.0 / (folds.count - 1) as f64;
        let standard_error = (squares / (count - 1.0) * overlap).sqrt();
        Comparison { model, without, with, standard_error }
    };
    let metric = if let Target::Classes { .. } = target { "accuracy" } else { "r2" };
    let comparisons = LEARNERS.iter().zip(scores).map(compare).collect();
    Ok(Evaluation { metric, comparisons, features })
}

/// Returns the accuracy, or the share of the whole target's variance that is explained.
pub(crate) fn score(truth: &Target, predicted: &[f64]) -> f64 {
    let merit = |(answer, predicted): (f64, &f64)| match truth {
        Target::Classes { .. } => f64::from(answer == *predicted),
        Target::Numbers(_) => 1.0 - (answer - predicted).powi(2),
    };
    truth.numbers().into_iter().zip(predicted).map(merit).sum::<f64>() / predicted.len() as f64
}

/// Returns each learner's score.
fn compete(
    train: &[Column],
    known: &Target,
    test: &[Column],
    hidden: &Target,
    control: &Control,
) -> Result<[f64; 2], Error> {
    let encoder = Encoder::fit(&Inputs::from_columns(train)?, &every_row(known.rows()), control)?;
    let (train, test) = (encode(&encoder, train)?, encode(&encoder, test)?);
    let train = MatRef::from_column_major_slice(&train, known.rows(), encoder.width());
    let test = MatRef::from_column_major_slice(&test, hidden.rows(), encoder.width());
    let run = |at: usize| {
        let predicted = LEARNERS[at].1(train, known, test, control)?;
        Ok::<_, Error>(score(hidden, &predicted))
    };
    let (first, second) = control.install(|| rayon::join(|| run(0), || run(1)));
    Ok([first?, second?])
}
