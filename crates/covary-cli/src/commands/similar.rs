//! `covary similar`.

use covary::{ReadOptions, SimilarOptions};

use super::{count_or_all, limit};
use crate::Failure;
use crate::grid::Grid;
use crate::input::{ColumnArgs, InputArgs};
use crate::model::ModelArgs;
use crate::output::{OutputArgs, names_per_note, tell};
use crate::work::WorkArgs;

#[derive(clap::Args)]
pub struct Args {
    /// How many pairs to list [default: 20]
    #[arg(long, value_name = "N|all", value_parser = count_or_all)]
    top: Option<usize>,
    /// How many pairs to compare, the best of a scan [default: 100000]
    #[arg(long, value_name = "N|all", value_parser = count_or_all)]
    among: Option<usize>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    columns: ColumnArgs,
    #[command(flatten)]
    input: InputArgs,
    /// The first column of the pair to match
    #[arg(help_heading = None)]
    x: String,
    /// Its second column
    #[arg(help_heading = None)]
    y: String,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    work: WorkArgs,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let output = args.output.open(&args.input.file)?;
    let usual = SimilarOptions::default();
    let (top, among) = (limit(args.top, usual.top), limit(args.among, usual.among));
    let options = SimilarOptions { top, among, model: args.model.load()? };
    let required = vec![args.x.clone(), args.y.clone()];
    let table = args.input.read(ReadOptions { required, ..args.columns.choice() }, &args.work)?;
    let compare = |control: &_| covary::similar(&table, &args.x, &args.y, &options, control);
    let found = args.work.run("Comparing", compare)?;

    output.write(|| found.sheet(), || Grid::of(&found.sheet()).lines().concat())?;
    tell(found.pairs.summary(names_per_note()));
    Ok(())
}
