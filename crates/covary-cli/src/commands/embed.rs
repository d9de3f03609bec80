//! `covary embed`.

use covary::EmbedOptions;

use super::{count_or_all, limit};
use crate::Failure;
use crate::grid::Grid;
use crate::input::{ColumnArgs, InputArgs};
use crate::model::ModelArgs;
use crate::output::{OutputArgs, names_per_note, tell};
use crate::work::WorkArgs;

#[derive(clap::Args)]
pub struct Args {
    /// How many pairs to embed, the best of a scan [default: 10000]
    #[arg(long, value_name = "N|all", value_parser = count_or_all)]
    top: Option<usize>,
    /// Leaves out the t-SNE coordinates, which take most of the time
    #[arg(long)]
    no_tsne: bool,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    columns: ColumnArgs,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    work: WorkArgs,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let output = args.output.open(&args.input.file)?;
    let top = limit(args.top, EmbedOptions::default().top);
    let options = EmbedOptions { top, tsne: !args.no_tsne, model: args.model.load()? };
    let table = args.input.read(args.columns.choice(), &args.work)?;
    let found = args.work.run("Embedding", |control| covary::embed(&table, &options, control))?;

    let mut summary = found.pairs.summary(names_per_note());
    let for_people = || {
        summary.push("The vectors are not shown; save them with -o, or set --format".into());
        Grid::of(&found.map_sheet()).lines().concat()
    };
    output.write(|| found.sheet(), for_people)?;
    tell(summary);
    Ok(())
}
