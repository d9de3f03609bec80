//! The default method: cross-fitted predictions from a blend of maximal correlation regressions.

mod blend;
mod classes;
mod expert;

use classes::Classes;
use covary_stats::mcr::Inputs;
use covary_stats::{Column, Control, Error};
use expert::{Expert, Lesson};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::plan::Kind;
use crate::rows::{dot, standardise};
use crate::{Feature, Fitted, Names, Target};

/// Fewer rows cannot show a clear gain.
const FEWEST_ROWS: usize = 10;
/// The commonest classes that get a probability.
const PROBABILITIES: usize = 10;
/// Up to this many classes also get an indicator of being the likeliest.
const VERDICTS: usize = 5;

/// A blend of experts, and the features that are read from it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Predictions {
    experts: Vec<(f64, Expert)>,
    /// The factor for the raw values before their softmax.
    sharpness: f64,
    readings: Vec<Reading>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Reading {
    Quantity,
    Probability(usize),
    Likeliest(usize),
}

pub(crate) fn fit(
    columns: &[Column],
    target: &Target,
    names: &Names,
    control: &Control,
) -> Result<Fitted, Error> {
    if target.rows() < FEWEST_ROWS {
        return Ok(Fitted::default());
    }
    let classes = Classes::of(target);
    let (lesson, width) = (Lesson::new(columns, target, &classes, control)?, classes.outputs());
    let designs = lesson.designs();
    let tried = designs.par_iter().map(|&design| lesson.held_out(design));
    let (held_out, whole): (Vec<_>, Vec<_>) = tried.collect::<Result<_, _>>()?;
    let held_out: Vec<&[f64]> = held_out.iter().map(Vec::as_slice).collect();
    let weights = blend::weights(&held_out, &classes.truth);
    let mixed = blend::mix(weights.iter().copied().zip(held_out));
    if !blend::helps(&mixed, &classes.truth, width) {
        return Ok(Fitted::default());
    }

    let used = weights.into_par_iter().zip(designs).zip(whole).filter(|((w, _), _)| *w > 0.0);
    let experts = used.map(|((weight, design), whole): (_, Option<Expert>)| {
        Ok((weight, whole.map_or_else(|| lesson.fit(design, &classes.examples), Ok)?))
    });
    let predictions = Predictions {
        experts: experts.collect::<Result<_, Error>>()?,
        sharpness: blend::sharpness(&mixed, &classes.truth, width),
        readings: readings(&classes),
    };
    let values = predictions.read(&mixed, width);
    let describe = |(reading, values): (&Reading, &Vec<f64>)| {
        let class = |at: usize| format!("{}={}", names.target, names.classes[classes.apart[at]]);
        let (name, at) = match *reading {
            Reading::Quantity => (format!("predicted({})", names.target), 0),
            Reading::Probability(at) => (format!("p({})", class(at)), at),
            Reading::Likeliest(at) => (format!("predicted({})", class(at)), at),
        };
        let truth = classes.truth.iter().skip(at).step_by(width).copied().collect();
        let sources = columns.iter().map(|column| column.name.clone()).collect();
        Feature { name, sources, score: squared_correlation(values.clone(), truth) }
    };
    let features: Vec<_> = predictions.readings.iter().zip(&values).map(describe).collect();
    let mut fitted = Fitted { values, ..Fitted::default() };
    fitted.plan.push(Kind::Predictions(predictions), features);
    Ok(fitted)
}

impl Predictions {
    pub fn apply(&self, columns: &[Column], control: &Control) -> Result<Vec<Vec<f64>>, Error> {
        let inputs = Inputs::from_columns(columns)?;
        let own = self.experts.iter().map(|(_, expert)| expert.predict(&inputs, control));
        let own: Vec<Vec<f64>> = own.collect::<Result<_, _>>()?;
        let weights = self.experts.iter().map(|(weight, _)| *weight);
        let mixed = blend::mix(weights.zip(own.iter().map(Vec::as_slice)));
        Ok(self.read(&mixed, self.experts[0].1.width().unwrap_or(1)))
    }

    /// Returns the number of features, if the parts of a stored blend fit together.
    pub fn width(&self) -> Option<usize> {
        let width = self.experts.first()?.1.width()?;
        let in_range = |reading: &Reading| match *reading {
            Reading::Quantity => true,
            Reading::Probability(at) | Reading::Likeliest(at) => at < width,
        };
        let agree = self.experts.iter().all(|(_, expert)| expert.width() == Some(width));
        (agree && self.readings.iter().all(in_range)).then_some(self.readings.len())
    }

    fn read(&self, mixed: &[f64], width: usize) -> Vec<Vec<f64>> {
        let mut features = vec![Vec::with_capacity(mixed.len() / width); self.readings.len()];
        for raw in mixed.chunks_exact(width) {
            let chances = blend::softmax(raw, self.sharpness);
            for (feature, reading) in features.iter_mut().zip(&self.readings) {
                feature.push(match *reading {
                    // The target is standardised, so only a wild input gets this far.
                    Reading::Quantity => raw[0].clamp(-1e6, 1e6),
                    Reading::Probability(at) => chances[at],
                    Reading::Likeliest(at) => f64::from(raw.iter().all(|&other| other <= raw[at])),
                });
            }
        }
        features
    }
}

fn readings(classes: &Classes) -> Vec<Reading> {
    let mut shown = Vec::from_iter(0..classes.apart.len().min(PROBABILITIES));
    shown.sort_by_key(|&at| classes.apart[at]);
    if classes.count == 2 {
        shown.remove(0);
    }
    let verdicts = shown.iter().filter(|_| classes.count <= VERDICTS);
    let probabilities = shown.iter().map(|&at| Reading::Probability(at));
    let quantity = classes.values.as_ref().map(|_| Reading::Quantity);
    probabilities.chain(verdicts.map(|&at| Reading::Likeliest(at))).chain(quantity).collect()
}

fn squared_correlation(mut x: Vec<f64>, mut y: Vec<f64>) -> f64 {
    standardise(&mut x);
    standardise(&mut y);
    (dot(&x, &y) / x.len() as f64).max(0.0).powi(2)
}
