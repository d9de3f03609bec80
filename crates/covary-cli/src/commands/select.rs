//! `covary select`.

use std::num::NonZeroUsize;

use covary::features::{self, SelectOptions};

use super::features::{ProblemArgs, show};
use crate::Failure;
use crate::output::{OutputArgs, names_per_note, tell};

#[derive(clap::Args)]
pub struct Args {
    /// How many columns to choose [default: as many as gain more than noise would]
    #[arg(short, long, value_name = "N")]
    k: Option<NonZeroUsize>,
    /// Also lists the columns that were not chosen, with their scores
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    problem: ProblemArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let ProblemArgs { target, task, input, work, .. } = &args.problem;
    let output = args.output.open(&input.file)?;
    let (table, options) = (args.problem.read()?, SelectOptions { k: args.k, task: *task });
    let found =
        work.run("Selecting", |control| features::select(&table, &**target, &options, control))?;
    show(&output, found.sheet(args.all))?;
    tell(found.summary(names_per_note()));
    Ok(())
}
