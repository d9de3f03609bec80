//! `covary teach`.

use std::path::PathBuf;

use covary::{ReadOptions, ShapeExample, readable};

use super::train::model_name;
use crate::Failure;
use crate::input::InputArgs;
use crate::model::ModelArgs;
use crate::output::tell;
use crate::work::WorkArgs;

#[derive(clap::Args)]
#[command(
    after_help = "Without --shape, FILE lists the examples, in the columns table, x, y and shape."
)]
pub struct Args {
    /// The name of the new shape, whose examples are pairs of FILE
    #[arg(long, value_name = "NAME", requires = "pair")]
    shape: Option<String>,
    /// Two columns that show the shape; give about ten
    #[arg(long, num_args = 2, value_names = ["X", "Y"], requires = "shape")]
    pair: Vec<String>,
    /// The folder of the tables that a list names [default: that of the list]
    #[arg(long, value_name = "FOLDER", conflicts_with = "shape")]
    data: Option<PathBuf>,
    /// Where to save the model
    #[arg(short, long, value_name = "OUT", default_value = "shapes.safetensors")]
    output: PathBuf,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    work: WorkArgs,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let name = model_name(&args.output)?;
    covary::check_writable(&args.output)?;
    let model = args.model.load()?;
    let examples = if let Some(shape) = &args.shape {
        let choice = ReadOptions {
            columns: args.pair.clone(),
            required: args.pair.clone(),
            ..Default::default()
        };
        let table = args.input.read(choice, &args.work)?;
        let column = |name: &str| readable(table.field(name)?);
        let example = |[x, y]: &[String; 2]| ShapeExample::new(shape, column(x)?, column(y)?);
        args.pair.as_chunks().0.iter().map(example).collect::<Result<_, _>>()?
    } else {
        let (list, data) = (&args.input.file, args.data.as_deref());
        args.work.run("Reading", |control| covary::read_shape_examples(list, data, control))?
    };
    let taught = args.work.run("Teaching", |control| covary::teach(&model, examples, control))?;
    taught.model.save(&args.output)?;
    tell(taught.summary());
    tell([format!("Saved {name}: model {}. Use it with --model", taught.model.id())]);
    Ok(())
}
