//! `covary classify`.

use std::path::PathBuf;

use covary::images::{self, Cifar};
use covary::with_commas;

use crate::Failure;
use crate::grid::Grid;
use crate::output::{OutputArgs, tell};
use crate::work::WorkArgs;

#[derive(clap::Args)]
pub struct Args {
    /// A classifier that `covary train` made
    model: PathBuf,
    /// An IDX file of images, or a CIFAR file whose name ends in .bin; either may be gzipped
    images: PathBuf,
    /// An IDX file of the images' labels, against which to count the accuracy
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// Adds the network's features, as f_1, f_2 and so on
    #[arg(long)]
    with_features: bool,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    work: WorkArgs,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let output = args.output.open(&args.images)?;
    let model = images::load_classifier(&args.model)?;
    let is_cifar = args.images.to_string_lossy().trim_end_matches(".gz").ends_with(".bin");
    let samples = match (is_cifar, args.labels.as_deref()) {
        (false, labels) => images::read_idx(&args.images, labels)?,
        (true, None) => {
            let which = if model.classes() > 10 { Cifar::Hundred } else { Cifar::Ten };
            images::read_cifar(&[&args.images], which)?
        }
        (true, Some(_)) => return Err(Failure::Usage("a CIFAR file has its own labels".into())),
    };
    let found = args.work.run("Classifying", |control| model.classify(&samples, control));
    let found = found.map_err(covary::Error::from)?;

    let sheet = || images::sheet(&samples, &found, args.with_features);
    output.write(sheet, || Grid::of(&sheet()).lines().concat())?;
    if !samples.labels().is_empty() {
        let right = samples.labels().iter().zip(&found.classes).filter(|(a, b)| a == b).count();
        let accuracy = right as f64 / samples.count() as f64;
        let [right, count] = [right, samples.count()].map(|count| with_commas(count as u64));
        tell([format!("Accuracy {accuracy:.4}: {right} of {count} right")]);
    }
    Ok(())
}
