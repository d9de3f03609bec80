//! `covary train`.

use std::io::{self, Write};
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};

use covary::train::{Device, Recipe, Report, TrainOptions, train, train_classifier};
use covary::{Control, printable, quoted, with_commas};

use crate::Failure;
use crate::output::tell;

#[derive(clap::Args)]
pub struct Args {
    /// A TOML file that names the network, how it is trained and on what
    recipe: PathBuf,
    /// Where to save the model. If OUT.checkpoint exists, training goes on from it
    #[arg(short, long, value_name = "OUT", default_value = "model.safetensors")]
    output: PathBuf,
    /// The folder of the tables or images that the recipe trains on
    #[arg(long, value_name = "FOLDER")]
    data: Option<PathBuf>,
    /// Replaces one of the recipe's values, as in --set training.batch_size=256
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = change)]
    changes: Vec<(String, String)>,
    /// The number of steps [default: the recipe's]
    #[arg(long, value_name = "N")]
    steps: Option<NonZeroU64>,
    /// Seeds the weights, the batches and the dropout [default: the recipe's]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The steps between validations [default: a twentieth of the run]
    #[arg(long, value_name = "N")]
    report_every: Option<NonZeroU64>,
    /// Also writes each validation to standard output, as a line of JSON
    #[arg(long)]
    log: bool,
    /// Starts afresh, even if there is a checkpoint
    #[arg(long)]
    restart: bool,
    /// Trains on the GPU; needs a build with the gpu feature
    #[arg(long)]
    gpu: bool,
    /// The number of threads; it never changes the model [default: one a core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let name = model_name(&args.output)?;
    let control = Control { threads: args.threads, ..Control::default() };
    let mut recipe = Recipe::read(&args.recipe, args.data.as_deref(), &args.changes, &control)?;
    let training = recipe.training_mut();
    if let Some(steps) = args.steps {
        (training.steps, training.epochs) = (steps.get(), None);
    }
    training.seed = args.seed.unwrap_or(training.seed);
    let device = if args.gpu { Device::Gpu } else { Device::Cpu };
    let options = TrainOptions { device, report_every: args.report_every, restart: args.restart };

    let show = |report: &Report| {
        tell([for_people(report)]);
        if args.log {
            // A closed pipe is no reason to lose the run.
            let _ = writeln!(io::stdout(), "{}", as_json(report));
        }
    };
    let (id, parameters) = match recipe {
        Recipe::Dependence(task) => {
            let model = train(task, &args.output, &options, &control, show)?;
            (model.id(), model.parameter_count())
        }
        Recipe::Classifier(task) => {
            let model = train_classifier(task, &args.output, &options, &control, show)?;
            (model.id(), model.parameter_count())
        }
    };
    tell([format!("Saved {name}: model {id}, {} parameters", with_commas(parameters as u64))]);
    Ok(())
}

/// Checks where a model is to be saved, and returns that for a message.
pub(super) fn model_name(output: &Path) -> Result<String, Failure> {
    let name = quoted(&output.to_string_lossy());
    if output.extension().is_none_or(|extension| extension != "safetensors") {
        return Err(Failure::Usage(format!(
            "the model's name must end in .safetensors, not {name}"
        )));
    }
    Ok(name)
}

fn change(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write KEY=VALUE")?;
    Ok((key.trim().to_owned(), value.trim().to_owned()))
}

fn for_people(report: &Report) -> String {
    let Report { step, steps, loss, step_time, metrics, .. } = report;
    let mut line = format!("step {}/{}", with_commas(*step), with_commas(*steps));
    match loss {
        Some(loss) => {
            let left = (step_time.as_secs_f64() * (steps - step) as f64).round() as u64;
            line += &format!(", {}:{:02} left: loss {loss:.4}", left / 60, left % 60);
        }
        None => line += if *step == 0 { ": untrained" } else { ": resumed from the checkpoint" },
    }
    for metric in metrics.iter().filter(|metric| ["accuracy", "mae"].contains(&metric.name)) {
        line += &format!(", {} {} {:.4}", printable(&metric.head), metric.name, metric.value);
    }
    line
}

fn as_json(report: &Report) -> serde_json::Value {
    let mut validation = serde_json::json!({});
    for metric in &report.metrics {
        validation[&metric.head][metric.name] = metric.value.into();
    }
    serde_json::json!({
        "step": report.step,
        "loss": report.loss,
        "step_seconds": report.loss.map(|_| report.step_time.as_secs_f64()),
        "validation": validation,
    })
}
