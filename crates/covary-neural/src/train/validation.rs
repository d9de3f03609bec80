//! Measuring and calibrating a model on pairs that it does not train on.

use rayon::prelude::*;
use serde::Serialize;

use super::pairs::Lesson;
use crate::{Head, Network, Output, Picture};

/// One figure about one head on the validation pairs, or about a classifier on a set of samples.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Metric {
    /// The head's name; for a classifier, the name of the samples.
    pub head: String,
    /// `loss` and `accuracy` for classes and probabilities; `loss`, `mae` and `r2` for scores.
    pub name: &'static str,
    /// The figure.
    pub value: f64,
}

pub(super) struct Validation {
    pictures: Vec<Picture>,
    answers: Vec<Vec<Option<f32>>>,
}

/// A head's sums for one pair, and the right answer.
type Case = (Vec<f32>, f32);

impl Validation {
    pub fn new(lessons: Vec<Lesson>) -> Self {
        let (pictures, answers) = lessons.into_iter().map(|l| (l.picture, l.answers)).unzip();
        Self { pictures, answers }
    }

    pub fn covers(&self, head: usize) -> bool {
        self.answers.iter().any(|answers| answers[head].is_some())
    }

    pub fn measure(&self, model: &Network) -> Vec<Metric> {
        let mut metrics = Vec::new();
        for (head, cases) in model.heads().iter().zip(self.cases(model)) {
            let mut add =
                |name, value| metrics.push(Metric { head: head.name.clone(), name, value });
            let mean = |of: &dyn Fn(&[f32], f32) -> f32| mean(head, &cases, 1.0, of);
            let loss = mean_loss(head, &cases, 1.0);
            add("loss", loss);
            match head.output {
                Output::Classes(_) => {
                    let right = |p: &[f32], class: usize| {
                        p.iter().filter(|&&other| other >= p[class]).count() == 1
                    };
                    add("accuracy", mean(&|p, answer| right(p, answer as usize).into()));
                }
                Output::Probability => {
                    add("accuracy", mean(&|p, answer| ((p[0] > 0.5) == (answer > 0.5)).into()));
                }
                Output::Unit | Output::Signed | Output::Real => {
                    let centre = mean(&|_, answer| answer) as f32;
                    add("mae", mean(&|score, answer| (score[0] - answer).abs()));
                    add("r2", 1.0 - loss / mean(&|_, answer| (answer - centre).powi(2)));
                }
            }
        }
        metrics
    }

    /// Temperature scaling (Guo et al., 2017): gives each head of probabilities the scale, from
    /// 1/4 to 4, that has the least log loss.
    pub fn calibrate(&self, model: &mut Network) {
        for (index, cases) in self.cases(model).iter().enumerate() {
            let head = &model.heads()[index];
            if matches!(head.output, Output::Classes(_) | Output::Probability) {
                let scales = (-64..=64_i8).map(|step| (f32::from(step) / 32.0).exp2());
                let losses = scales.map(|scale| (scale, mean_loss(head, cases, scale)));
                let best = losses.min_by(|a, b| a.1.total_cmp(&b.1));
                model.scale_head(index, best.map_or(1.0, |(scale, _)| scale));
            }
        }
    }

    fn cases(&self, model: &Network) -> Vec<Vec<Case>> {
        let sums: Vec<_> = self.pictures.par_chunks(64).flat_map_iter(|p| model.sums(p)).collect();
        let of_head = |head: usize| {
            let pairs = sums.iter().zip(&self.answers);
            pairs.filter_map(|(sums, answers)| Some((sums[head].clone(), answers[head]?))).collect()
        };
        (0..model.heads().len()).map(of_head).collect()
    }
}

fn mean_loss(head: &Head, cases: &[Case], scale: f32) -> f64 {
    let surprise = |probability: f32| -probability.max(1e-12).ln();
    mean(head, cases, scale, &|values, answer| match head.output {
        Output::Classes(_) => surprise(values[answer as usize]),
        Output::Probability => {
            answer * surprise(values[0]) + (1.0 - answer) * surprise(1.0 - values[0])
        }
        Output::Unit | Output::Signed | Output::Real => (values[0] - answer).powi(2),
    })
}

/// Averages a function of the head's values and the answer, with the sums multiplied by `scale`.
fn mean(head: &Head, cases: &[Case], scale: f32, of: &dyn Fn(&[f32], f32) -> f32) -> f64 {
    let each = cases.iter().map(|(sums, answer)| {
        let mut values: Vec<f32> = sums.iter().map(|sum| sum * scale).collect();
        head.activate(&mut values);
        f64::from(of(&values, *answer))
    });
    each.sum::<f64>() / cases.len() as f64
}
