//! Training a classifier: epochs of shuffled batches, and the closed form at the end.

use covary_stats::Control;
use covary_stats::mcr::{Head, Moments, Shrinkage};
use faer::Mat;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::loss::Answers;
use super::{Augmentation, Classified, Classifier, Design, Loss, Samples};
use crate::error::require;
use crate::network::{Graph, Images, Layers, Weights, floats};
use crate::train::{Course, Pass, Shard, Stream};
use crate::{Architecture, Device, Error, Metric, Trainer, Training};

/// A classifier to train, and its samples.
///
/// # Examples
/// ```
/// use covary_neural::{Architecture, Classification, Device, Samples, Trainer};
///
/// // Exclusive or, which no linear classifier can learn.
/// let rows = Samples::rows(vec![0., 0., 0., 1., 1., 0., 1., 1.], 2)?.labelled(vec![0, 1, 1, 0])?;
/// let network = Architecture::Mlp { hidden: vec![16], features: 2 };
/// let mut task = Classification::new(network, rows.clone());
/// (task.training.epochs, task.training.learning_rate) = (Some(200.0), 0.02);
/// let mut trainer = Trainer::for_classifier(task, Device::Cpu)?;
/// while !trainer.is_done() {
///     trainer.step()?;
/// }
/// let (model, _) = trainer.finish()?;
/// assert_eq!(model.classify(&rows, &Default::default())?.classes, [0, 1, 1, 0]);
/// # Ok::<(), covary_neural::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Classification {
    /// The network that gives the features.
    pub network: Architecture,
    /// The labelled samples to learn from. Their metrics go by the name `training`.
    pub samples: Samples,
    /// Other labelled samples, each set with the name of its metrics. They change nothing.
    pub held_out: Vec<(String, Samples)>,
    /// What is minimised.
    pub loss: Loss,
    /// The optimiser's settings.
    pub training: Training,
    /// How training images are varied.
    pub augmentation: Augmentation,
    /// Whether each channel is given a mean of 0 and a variance of 1 over the training samples.
    pub standardize: bool,
    /// The most samples of each set that [`Trainer::validate`] uses.
    pub report_samples: usize,
    /// The most training samples on which [`Trainer::finish`] fits the closed form, and measures.
    pub head_samples: usize,
}

struct Epochs {
    task: Classification,
    design: Design,
    /// The order of the samples in the current epoch, and which epoch that is.
    order: Vec<usize>,
    epoch: Option<u64>,
}

impl Classification {
    /// Makes a task with the joint loss, the default [`Training`] and no augmentation.
    pub fn new(network: Architecture, samples: Samples) -> Self {
        Self {
            network,
            samples,
            held_out: Vec::new(),
            loss: Loss::default(),
            training: Training::default(),
            augmentation: Augmentation::default(),
            standardize: false,
            report_samples: 10_000,
            head_samples: usize::MAX,
        }
    }

    /// Checks the task, fits the batches to the samples, and returns the design.
    fn settle(&mut self) -> Result<Design, Error> {
        self.training.check()?;
        let (size, training) = (self.samples.size, &mut self.training);
        let design = Design {
            side: size.side,
            channels: size.channels,
            spreads: if self.standardize { self.samples.spreads() } else { Vec::new() },
            network: self.network.clone(),
            loss: self.loss,
            classes: self.samples.labels().iter().max().map_or(0, |&last| last as usize + 1),
            closed_form: None,
        };
        self.augmentation.check(size)?;
        for samples in self.held_out.iter().map(|(_, samples)| samples).chain([&self.samples]) {
            design.accept(samples)?;
            require(!samples.labels().is_empty(), || "training needs labelled samples".to_owned())?;
        }
        require(size.batch.min(self.report_samples).min(self.head_samples) >= 2, || {
            "the samples, report_samples and head_samples must each number two or more".to_owned()
        })?;
        training.batch_size = training.batch_size.min(size.batch);
        training.shards = training.shards.min(training.batch_size / 2);
        if let Some(epochs) = training.epochs {
            training.steps =
                (epochs * size.batch.div_ceil(training.batch_size) as f64).ceil() as u64;
        }
        // With no more rows than that, any features fit a batch perfectly.
        let (batch, features) = (training.batch_size, self.network.features());
        require(self.loss != Loss::OneSided || batch - 1 > features, || {
            format!(
                "the one-sided loss needs batches well above its {features} features, not of {batch}"
            )
        })?;
        Ok(design)
    }

    /// Returns what, beside the optimiser's settings and the design, tells this run from others.
    fn data(&self) -> impl Iterator<Item = u64> {
        let (few, mut values) = (self.samples.thinned(64), Vec::new());
        (0..few.count()).for_each(|sample| few.write(sample, &mut values));
        let Augmentation { padding, flip, rotation } = self.augmentation;
        let values = values.into_iter().chain([padding.into(), flip.into(), rotation]);
        let weights = (0..self.samples.count()).map(|sample| self.samples.weight(sample).to_bits());
        values
            .map(f32::to_bits)
            .chain(self.samples.labels().iter().copied())
            .map(u64::from)
            .chain(weights)
    }
}

impl Trainer<Classifier> {
    /// Checks the task, and draws the first weights.
    ///
    /// # Errors
    /// [`Error::Invalid`] for a bad setting, or samples that do not suit it.
    pub fn for_classifier(mut task: Classification, device: Device) -> Result<Self, Error> {
        let design = task.settle()?;
        let (training, description) = (task.training.clone(), design.description());
        let mut rng = training.rng(Stream::Weights, 0, 0);
        let weights = Weights::random(design.layout()?, task.network.fan(), &mut rng)?;
        let fingerprint = training.fingerprint(&description.id(&weights), task.data());
        let course = Epochs { task, design, order: Vec::new(), epoch: None };
        Self::start(course, training, description, weights, fingerprint, device)
    }
}

impl Course for Epochs {
    type Model = Classifier;

    fn shards(&mut self, pass: &Pass<'_>) -> Result<Vec<Shard>, Error> {
        let batch = self.batch(pass.step);
        let Self { task, design, .. } = &*self;
        let forward = pass.graphs(batch.len()).map(|(mut graph, part)| {
            let inputs = design.stack(&task.samples, &batch[part.clone()], |place, image| {
                let mut rng = task.training.rng(Stream::Training, pass.step, part.start + place);
                task.augmentation.apply(image, task.samples.size, &mut rng);
            });
            let inputs = graph.constant(inputs);
            let (features, sums) = design.forward(&mut graph, inputs);
            (graph, part, sums.unwrap_or(features))
        });
        let forward: Vec<_> = forward.collect();

        let outputs: Vec<f32> =
            forward.iter().flat_map(|(.., outputs)| floats(outputs.clone())).collect();
        let width = outputs.len() / batch.len();
        let outputs = Mat::from_fn(batch.len(), width, |i, j| outputs[i * width + j].into());
        let total: f64 = batch.iter().map(|&sample| task.samples.weight(sample)).sum();
        let answers = Answers {
            labels: batch.iter().map(|&sample| task.samples.labels()[sample] as usize).collect(),
            classes: design.classes,
            shares: batch.iter().map(|&sample| task.samples.weight(sample) / total).collect(),
        };
        let (loss, slopes) = task.loss.of(&outputs, &answers);

        let loss = loss / forward.len() as f64;
        let backward = forward.into_par_iter().map(|(graph, part, outputs)| {
            let values =
                part.flat_map(|i| slopes.row(i).iter().map(|&slope| slope as f32)).collect();
            let slopes = graph.constant(Images { values, size: Graph::size(&outputs) });
            Shard {
                loss,
                gradient: graph.gradient(&(outputs * slopes).sum()),
                moments: graph.moments,
            }
        });
        Ok(backward.collect())
    }

    /// Features that are not finite give no metrics; the next step reports the divergence.
    fn measure(&self, weights: Weights) -> Vec<Metric> {
        let most = self.task.report_samples;
        self.assess(weights, most, most).map(|(_, metrics)| metrics).unwrap_or_default()
    }

    fn finish(&self, weights: Weights) -> Result<(Classifier, Vec<Metric>), Error> {
        self.assess(weights, self.task.head_samples, usize::MAX)
    }
}

impl Epochs {
    /// Returns a step's samples. An epoch's last batch is filled up from its first.
    fn batch(&mut self, step: u64) -> Vec<usize> {
        let (count, training) = (self.task.samples.count(), &self.task.training);
        let batches = count.div_ceil(training.batch_size) as u64;
        if self.epoch.replace(step / batches) != Some(step / batches) {
            self.order = (0..count).collect();
            self.order.shuffle(&mut training.rng(Stream::Order, step / batches, 0));
        }
        let first = (step % batches) as usize * training.batch_size;
        (first..first + training.batch_size).map(|at| self.order[at % count]).collect()
    }

    /// Fits the head on at most `fitted` training samples, and measures on those and on at most
    /// `measured` of each other set.
    fn assess(
        &self,
        weights: Weights,
        fitted: usize,
        measured: usize,
    ) -> Result<(Classifier, Vec<Metric>), Error> {
        let mut model = Classifier { design: self.design.clone(), weights };
        let control =
            Control { threads: rayon::current_num_threads().try_into().ok(), ..Control::default() };
        let samples = self.task.samples.thinned(fitted);
        let (features, sums) = model.run(&samples, &control)?;
        if self.task.loss != Loss::Softmax {
            let (rows, width) = (
                features.iter().map(|&v| v.into()).collect::<Vec<f64>>(),
                self.task.network.features(),
            );
            let weights: Vec<f64> =
                (0..samples.count()).map(|sample| samples.weight(sample)).collect();
            let moments = Moments::from_rows(
                &rows,
                width,
                samples.labels(),
                model.classes(),
                Some(&weights),
                &control,
            )?;
            model.design.closed_form = Some(Head::fit(&moments, Shrinkage::Auto)?);
        }
        let mut metrics = judge("training", &samples, &model.decide(features, sums)).to_vec();
        for (name, samples) in &self.task.held_out {
            let samples = samples.thinned(measured);
            let (features, sums) = model.run(&samples, &control)?;
            metrics.extend(judge(name, &samples, &model.decide(features, sums)));
        }
        Ok((model, metrics))
    }
}

/// Returns the log loss and the accuracy.
fn judge(set: &str, samples: &Samples, found: &Classified) -> [Metric; 2] {
    let rows = found.probabilities.chunks_exact(found.probabilities.len() / samples.count());
    let (mut loss, mut right, mut total) = (0.0, 0.0, 0.0);
    for (sample, (row, &label)) in rows.zip(samples.labels()).enumerate() {
        let (weight, chance) = (samples.weight(sample), row.get(label as usize).unwrap_or(&0.0));
        loss -= weight * f64::from(chance.max(1e-12)).ln();
        right += weight * f64::from(found.classes[sample] == label);
        total += weight;
    }
    [("loss", loss), ("accuracy", right)].map(|(name, sum)| Metric {
        head: set.to_owned(),
        name,
        value: sum / total,
    })
}
