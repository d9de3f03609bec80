//! Training a dependence model: recipe files, and runs that survive being killed.
//!
//! A [`Task`] comes from [`read_recipe`], or is built in Rust, where a [`Target`] can be any
//! function of a pair and a [`Source`] any function of a random generator.

mod data;
mod recipe;

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use covary_neural::{
    DenseNet, Device, Example, Head, Label, LabelledPairs, Metric, Output, PictureKind, Rng,
    Schedule, Source, Split, Symmetry, TablePairs, Target, Task, Trainer, Training, synthetic,
};
pub use recipe::read_recipe;

use crate::model::{read_file, write_file};
use crate::{Control, DependenceModel, Error};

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
    /// Each head's figures on the validation pairs.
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
    mut report: impl FnMut(&Report) + Send,
) -> Result<DependenceModel, Error> {
    crate::check_writable(output)?;
    let (steps, checkpoint) = (task.training.steps, checkpoint_path(output));
    let every = options.report_every.map_or(steps.div_ceil(20), NonZeroU64::get);
    control.install(|| {
        let mut trainer = Trainer::new(task, options.device)?;
        if !options.restart && checkpoint.exists() {
            let resumed = trainer.resume(&read_file(&checkpoint)?);
            resumed.map_err(|error| Error::in_file(&checkpoint, error))?;
        }
        control.progress.begin(steps);
        control.progress.advance(trainer.steps_done());
        let (mut losses, mut busy, mut saved) = (Vec::new(), Duration::ZERO, Instant::now());
        loop {
            let (step, count) = (trainer.steps_done(), losses.len());
            let is_due = count == 0 || step % every == 0 || trainer.is_done();
            let must_save = saved.elapsed() >= CHECKPOINT_EVERY || control.progress.is_cancelled();
            if count > 0 && !trainer.is_done() && (is_due || must_save) {
                write_file(&checkpoint, &trainer.checkpoint())?;
                saved = Instant::now();
            }
            control.check()?;
            if is_due {
                let loss = (count > 0).then(|| losses.drain(..).sum::<f64>() / count as f64);
                let step_time = std::mem::take(&mut busy).div_f64(count.max(1) as f64);
                report(&Report { step, steps, loss, step_time, metrics: trainer.validate() });
            }
            if trainer.is_done() {
                break;
            }
            let start = Instant::now();
            losses.push(trainer.step()?);
            busy += start.elapsed();
            control.progress.advance(1);
        }
        let model = DependenceModel::from(trainer.calibrated_network());
        model.save(output)?;
        // The model is safe by now, and a short run has written no checkpoint.
        let _ = std::fs::remove_file(&checkpoint);
        Ok(model)
    })
}

/// Returns where [`train`] keeps its checkpoint: `output`, with `.checkpoint` added.
pub fn checkpoint_path(output: &Path) -> PathBuf {
    output.with_added_extension("checkpoint")
}
