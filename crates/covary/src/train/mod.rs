//! Training a dependence model or a classifier: recipe files, and runs that survive being killed.
//!
//! A [`Task`] comes from [`read_recipe`], or is built in Rust, where a [`Target`] can be any
//! function of a pair and a [`Source`] any function of a random generator. A [`Classification`]
//! comes from [`Recipe::read`], or is built from any [`Samples`].

mod classifier;
pub(crate) mod data;
mod recipe;

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use covary_neural::{
    Architecture, Augmentation, Cifar, Classification, Classifier, DenseNet, Device, Example, Head,
    Label, LabelledPairs, Loss, Metric, Optimizer, Output, PictureKind, Rng, Samples, Schedule,
    Source, Split, Symmetry, TablePairs, Target, Task, Trainer, Training, synthetic,
};
pub use recipe::{Recipe, read_recipe};

use crate::model::{read_file, write_file};
use crate::{Control, DependenceModel, Error, ModelError, Network};

/// The most work that a kill can cost.
const CHECKPOINT_EVERY: Duration = Duration::from_secs(20);

/// How a task is run. None of this changes the model, beyond a GPU's rounding.
#[derive(Clone, Debug, Default)]
pub struct TrainOptions {
    /// Where the work is done.
    pub device: Device,
    /// The steps between two [`Report`]s; by default a twentieth of the run.
    pub report_every: Option<NonZeroU64>,
    /// Whether to ignore, and overwrite, an existing checkpoint.
    pub restart: bool,
}

/// How far training has come.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The steps taken, those before a resumption included.
    pub step: u64,
    /// The steps in all.
    pub steps: u64,
    /// The mean training loss since the last report; `None` before the first step of this run.
    pub loss: Option<f64>,
    /// The mean time of a step since the last report, the drawing of its pairs included.
    pub step_time: Duration,
    /// Each head's figures on the validation pairs, or a classifier's on each set of samples.
    pub metrics: Vec<Metric>,
}

/// Trains a model and saves it at `output`.
///
/// A checkpoint is kept at [`checkpoint_path`] until the model is saved. If one is there at the
/// start, the run goes on from it, and ends with the model that an unbroken run would give.
/// `report` is called at the start, every so many steps, and at the end.
///
/// # Errors
/// A bad setting or label, a checkpoint of another task, a loss that is not finite, a file that
/// cannot be written, or cancellation, which first saves a checkpoint.
pub fn train(
    task: Task,
    output: &Path,
    options: &TrainOptions,
    control: &Control,
    report: impl FnMut(&Report) + Send,
) -> Result<DependenceModel, Error> {
    let start = || Trainer::new(task, options.device);
    run(start, Network::to_bytes, output, options, control, report).map(DependenceModel::from)
}

/// Trains a classifier and saves it at `output`, just as [`train`] does a dependence model.
///
/// # Errors
/// Those of [`train`].
pub fn train_classifier(
    task: Classification,
    output: &Path,
    options: &TrainOptions,
    control: &Control,
    report: impl FnMut(&Report) + Send,
) -> Result<Classifier, Error> {
    let start = || Trainer::for_classifier(task, options.device);
    run(start, Classifier::to_bytes, output, options, control, report)
}

/// Returns where [`train`] keeps its checkpoint: `output`, with `.checkpoint` added.
pub fn checkpoint_path(output: &Path) -> PathBuf {
    output.with_added_extension("checkpoint")
}

fn run<M: Send>(
    start: impl FnOnce() -> Result<Trainer<M>, ModelError> + Send,
    to_bytes: fn(&M) -> Vec<u8>,
    output: &Path,
    options: &TrainOptions,
    control: &Control,
    mut report: impl FnMut(&Report) + Send,
) -> Result<M, Error> {
    crate::check_writable(output)?;
    let checkpoint = checkpoint_path(output);
    control.install(|| {
        let mut trainer = start()?;
        let steps = trainer.steps();
        let every = options.report_every.map_or(steps.div_ceil(20), NonZeroU64::get);
        if !options.restart && checkpoint.exists() {
            let resumed = trainer.resume(&read_file(&checkpoint)?);
            resumed.map_err(|error| Error::in_file(&checkpoint, error))?;
        }
        control.progress.begin(steps);
        control.progress.advance(trainer.steps_done());
        let mut tell = |step, since: Vec<(f64, Duration)>, metrics| {
            let count = since.len() as f64;
            let loss = (count > 0.0).then(|| since.iter().map(|each| each.0).sum::<f64>() / count);
            let step_time =
                since.iter().map(|each| each.1).sum::<Duration>().div_f64(count.max(1.0));
            report(&Report { step, steps, loss, step_time, metrics });
        };
        let (mut since, mut saved) = (Vec::new(), Instant::now());
        while !trainer.is_done() {
            let step = trainer.steps_done();
            let is_due = since.is_empty() || step % every == 0;
            let must_save = saved.elapsed() >= CHECKPOINT_EVERY || control.progress.is_cancelled();
            if !since.is_empty() && (is_due || must_save) {
                write_file(&checkpoint, &trainer.checkpoint())?;
                saved = Instant::now();
            }
            control.check()?;
            if is_due {
                tell(step, std::mem::take(&mut since), trainer.validate());
            }
            let start = Instant::now();
            since.push((trainer.step()?, start.elapsed()));
            control.progress.advance(1);
        }
        let (model, metrics) = trainer.finish()?;
        tell(steps, since, metrics);
        write_file(output, &to_bytes(&model))?;
        // The model is safe by now, and a short run has written no checkpoint.
        let _ = std::fs::remove_file(&checkpoint);
        Ok(model)
    })
}
