//! Networks as the feature map of closed-form MCR on a table.
//!
//! A network separates the rows that it trained on far better than new ones, and a closed form
//! fitted to those would be far too sure. So five networks each leave out a fifth of the rows,
//! which stop its training and then give the moments. The map is the mean of the five.

use covary_stats::Control;
use covary_stats::mcr::{
    Encoded, Example, FeatureMap, Head, Moments, Output, Shrinkage, stratified_folds,
};
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Classification, Classifier, Loss, Samples};
use crate::file::digest;
use crate::network::{Direct, Images, Layout, Size};
use crate::{Architecture, Device, Error, Rng, Schedule, Trainer};

const FOLDS: usize = 5;
/// Standard scores are cut off here, so that one wild cell cannot swamp a row.
const WILDEST: f64 = 8.0;
/// A network trains on a sample of at most this many cells; the moments come from every row.
const MOST_CELLS: usize = 1 << 24;
/// The most rows that a network is judged on, and that its own closed form is fitted to.
const JUDGED: usize = 4000;
const MOST_FEATURES: usize = 64;
const MOST_STEPS: u64 = 5000;
/// Training stops once the held-out loss has not fallen for this many steps, and half as many
/// again as it took to get there.
const PATIENCE: u64 = 150;

/// How the networks of a table are trained.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NetworkOptions {
    /// What is minimised.
    pub loss: Loss,
    /// The widths of the hidden layers.
    pub hidden: Vec<usize>,
    /// The passes over the rows. By default, the rows that are left out say when to stop.
    pub epochs: Option<f64>,
}

/// Trained MLPs, which take a table's encoded columns to a raw value of `P(y|x)` for each class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NetworkMap {
    options: NetworkOptions,
    inputs: usize,
    members: Vec<Member>,
}

/// One network, and the closed form on its features.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Member {
    network: Architecture,
    parameters: Vec<f32>,
    head: Head,
}

/// What the folds share.
struct Fitting<'a> {
    table: &'a Encoded<'a>,
    classes: usize,
    options: &'a NetworkOptions,
    control: &'a Control,
}

impl Default for NetworkOptions {
    fn default() -> Self {
        Self { loss: Loss::Joint, hidden: vec![128, 64], epochs: None }
    }
}

impl NetworkMap {
    /// Trains the networks. Also returns the examples' moments, each under the network that did
    /// not see it.
    ///
    /// # Errors
    /// [`Error::Invalid`] for a bad option or too many classes, and cancellation.
    pub fn train(
        table: &Encoded<'_>,
        examples: &[Example],
        classes: usize,
        options: &NetworkOptions,
        control: &Control,
    ) -> Result<(Self, Moments), Error> {
        let fitting = Fitting { table, classes, options, control };
        let folds = stratified_folds(examples, FOLDS, control.seed);
        let folds: Vec<_> = folds.filter(|[_, held]| !held.is_empty()).collect();
        control.progress.begin(folds.len() as u64 * MOST_STEPS);
        let member = |(fold, [kept, held]): (usize, &[Vec<Example>; 2])| {
            let seed = digest([control.seed, fold as u64]);
            fitting.member(if kept.is_empty() { held } else { kept }, held, seed)
        };
        let members: Result<Vec<Member>, Error> =
            control.install(|| folds.par_iter().enumerate().map(member).collect());
        let map =
            Self { options: options.clone(), inputs: table.encoder().width(), members: members? };

        let mut all: Option<Moments> = None;
        for (member, [_, held]) in map.members.iter().zip(&folds) {
            let write = |rows: &[u32], out: &mut [f64]| {
                out.fill(0.0);
                member.add_raw(fitting.images(rows), 1.0, out);
            };
            let own = Moments::of(held, classes, classes, write, control)?;
            all = Some(if let Some(all) = all { all.merge(&own)? } else { own });
        }
        Ok((map, all.ok_or(covary_stats::Error::NoExamples)?))
    }

    /// Returns the options that it was trained with.
    pub fn options(&self) -> &NetworkOptions {
        &self.options
    }
}

impl FeatureMap for NetworkMap {
    fn width(&self) -> usize {
        self.members.first().map_or(0, |member| member.head.priors().len())
    }

    fn apply(&self, rows: usize, inputs: &[f64], out: &mut [f64]) {
        let (inputs, share) = (by_row(inputs, rows), 1.0 / self.members.len() as f64);
        out.fill(0.0);
        self.members.iter().for_each(|member| member.add_raw(inputs.clone(), share, out));
    }

    fn takes(&self, inputs: usize) -> bool {
        let is_whole = |Member { network, parameters, head }: &Member| {
            matches!(network, Architecture::Mlp { .. })
                && network.check(row_size(1, inputs)).is_ok()
                && parameters.len() == parameter_count(network, inputs)
                && head.is_whole()
                && (head.width(), head.priors().len()) == (network.features(), self.width())
        };
        inputs == self.inputs && !self.members.is_empty() && self.members.iter().all(is_whole)
    }
}

impl Member {
    /// Adds a `share` of each row's raw values to `out`, one class after another.
    fn add_raw(&self, inputs: Images, share: f64, out: &mut [f64]) {
        let (rows, classes) = (inputs.size.batch, self.head.priors().len());
        let mut features = vec![0.0; rows * self.head.width()];
        write_features(&self.network, &self.parameters, inputs, &mut features);
        let raw = self.head.apply(&mut features, rows, Output::Raw);
        for (class, out) in out.chunks_exact_mut(rows).enumerate() {
            out.iter_mut()
                .zip(raw[class..].iter().step_by(classes))
                .for_each(|(sum, raw)| *sum += share * raw);
        }
    }
}

impl Fitting<'_> {
    fn member(&self, kept: &[Example], held: &[Example], seed: u64) -> Result<Member, Error> {
        let (inputs, mut rng) = (self.table.encoder().width(), Rng::seed_from_u64(seed));
        let mut sample =
            |all: &[Example], most| all.sample(&mut rng, most).copied().collect::<Vec<_>>();
        let (kept, held) =
            (sample(kept, (MOST_CELLS / inputs.max(1)).max(JUDGED)), sample(held, JUDGED));
        // The one-sided loss needs several rows of a batch for each feature.
        let features = (self.classes - 1).min(MOST_FEATURES).min(kept.len() / 3).max(1);
        let network = Architecture::Mlp { hidden: self.options.hidden.clone(), features };

        let can_learn =
            kept.len() >= 4 && kept.iter().any(|example| example.class != kept[0].class);
        let samples = match can_learn {
            true => self.samples(&kept)?,
            // These teach the network nothing, so that it keeps about its first weights.
            false => Samples::rows(vec![0.0; 4 * inputs], inputs)?.labelled(vec![0, 1, 0, 1])?,
        };
        let mut task = Classification::new(network.clone(), samples);
        (task.loss, task.head_samples) = (self.options.loss, JUDGED);
        let training = &mut task.training;
        training.batch_size = (kept.len() / 100).clamp(64, 256).max(4 * features);
        (training.steps, training.epochs, training.shards) = (MOST_STEPS, self.options.epochs, 1);
        (training.dropout, training.weight_decay, training.seed) = (0.1, 1e-4, seed);
        if self.options.epochs.is_none() {
            training.schedule = Schedule::Constant;
            task.held_out.push(("held_out".to_owned(), self.samples(&held)?));
        }
        let mut parameters =
            self.descend(Trainer::for_classifier(task, Device::Cpu)?)?.weights.parameters;
        parameters.truncate(parameter_count(&network, inputs));

        let write = |rows: &[u32], out: &mut [f64]| {
            write_features(&network, &parameters, self.images(rows), out)
        };
        // The folds are already spread over the threads, and count their own progress.
        let alone = Control { threads: 1.try_into().ok(), ..Control::default() };
        let head = Head::fit(
            &Moments::of(&kept, self.classes, features, write, &alone)?,
            Shrinkage::Auto,
        )?;
        Ok(Member { network, parameters, head })
    }

    /// Returns the last network of the epochs that were set, or else the one with the least
    /// held-out log loss, which is looked at in growing strides.
    fn descend(&self, mut trainer: Trainer<Classifier>) -> Result<Classifier, Error> {
        let (steps, stops) = (trainer.steps(), self.options.epochs.is_none());
        let counted = |done: u64| MOST_STEPS * done / steps;
        let mut best: Option<(Classifier, f64, u64)> = None;
        loop {
            let start = trainer.steps_done();
            for done in start..if stops { steps.min(start + 10.max(start / 4)) } else { steps } {
                self.control.check()?;
                trainer.step()?;
                self.control.progress.advance(counted(done + 1) - counted(done));
            }
            let (done, (model, metrics)) = (trainer.steps_done(), trainer.finish()?);
            let loss =
                metrics.iter().rfind(|metric| metric.name == "loss").map_or(0.0, |loss| loss.value);
            let (model, least, at) =
                best.filter(|best| best.1 <= loss).unwrap_or((model, loss, done));
            if trainer.is_done() || done >= at + at / 2 + PATIENCE {
                self.control.progress.advance(MOST_STEPS - counted(done));
                return Ok(model);
            }
            best = Some((model, least, at));
        }
    }

    fn images(&self, rows: &[u32]) -> Images {
        let mut columns = vec![0.0; rows.len() * self.table.encoder().width()];
        self.table.write(rows, &mut columns);
        by_row(&columns, rows.len())
    }

    fn samples(&self, examples: &[Example]) -> Result<Samples, Error> {
        let rows: Vec<u32> = examples.iter().map(|example| example.row).collect();
        let values = rows.chunks(256).flat_map(|rows| self.images(rows).values).collect();
        let (labels, weights) =
            examples.iter().map(|example| (example.class, example.weight)).unzip();
        Samples::rows(values, self.table.encoder().width())?.labelled(labels)?.weighted(weights)
    }
}

fn row_size(batch: usize, channels: usize) -> Size {
    Size { batch, side: 1, channels }
}

fn parameter_count(network: &Architecture, inputs: usize) -> usize {
    let mut layout = Layout::default();
    network.forward(&mut layout, row_size(1, inputs));
    layout.parameters
}

/// Turns whole columns into the network's rows.
fn by_row(columns: &[f64], rows: usize) -> Images {
    let mut values = Vec::with_capacity(columns.len());
    for row in 0..rows {
        values
            .extend(columns[row..].iter().step_by(rows).map(|v| v.clamp(-WILDEST, WILDEST) as f32));
    }
    Images { values, size: row_size(rows, columns.len() / rows) }
}

/// Writes the rows' features, one feature after another.
fn write_features(network: &Architecture, parameters: &[f32], inputs: Images, out: &mut [f64]) {
    let Images { values, size } = network.forward(&mut Direct { parameters, moments: &[] }, inputs);
    for (feature, out) in out.chunks_exact_mut(size.batch).enumerate() {
        let values = values[feature..].iter().step_by(size.channels);
        out.iter_mut().zip(values).for_each(|(out, &value)| *out = value.into());
    }
}
