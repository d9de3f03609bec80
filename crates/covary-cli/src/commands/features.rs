//! `covary features`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use covary::features::{self, FeatureOptions, FeaturePlan, Folds, Method, Task};
use covary::{DependenceModel, Error, Field, FileFormat, Notes, ReadOptions, Sheet, Table};

use crate::Failure;
use crate::grid::Grid;
use crate::input::{ColumnArgs, InputArgs, names};
use crate::output::{Output, OutputArgs, check_destination, names_per_note, tell};
use crate::work::WorkArgs;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Learns features that help to predict a target, saves them as a plan, and lists them
    Fit(FitArgs),
    /// Adds a plan's features to the rows of a table
    Apply(ApplyArgs),
    /// Cross-validates two models with and without the features
    Evaluate(EvaluateArgs),
    /// Tries the regressions of random pairs, beside what the network expects of them
    Label(LabelArgs),
}

/// A table and its target.
#[derive(clap::Args)]
pub struct ProblemArgs {
    /// The column to predict
    #[arg(long, value_name = "COL")]
    pub target: String,
    /// Whether the target holds classes or quantities; auto takes up to 30 whole numbers as classes
    #[arg(long, default_value = "auto")]
    #[arg(value_parser = one_of::<Task>(["auto", "classification", "regression"]))]
    pub task: Task,
    #[command(flatten)]
    columns: ColumnArgs,
    #[command(flatten)]
    pub input: InputArgs,
    #[command(flatten)]
    pub work: WorkArgs,
}

#[derive(clap::Args)]
struct GateArgs {
    /// A model with the heads ridge and kernel_ridge, to judge pairs [default: the one built in]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
}

#[derive(clap::Args)]
struct MethodArgs {
    /// How features are generated
    #[arg(long, default_value_t, value_parser = one_of::<Method>(Method::ALL.map(Method::name)))]
    method: Method,
}

#[derive(clap::Args)]
pub struct FitArgs {
    #[command(flatten)]
    method: MethodArgs,
    /// Where to save the plan
    #[arg(long, value_name = "PLAN")]
    plan: PathBuf,
    /// Also saves the table with its features, cross-fitted for training a model; the name ends in
    /// .csv, .json or .parquet
    #[arg(long, value_name = "OUT")]
    rows: Option<PathBuf>,
    #[command(flatten)]
    gate: GateArgs,
    #[command(flatten)]
    problem: ProblemArgs,
    #[command(flatten)]
    output: OutputArgs,
}

#[derive(clap::Args)]
pub struct ApplyArgs {
    /// A plan saved by `covary features fit`, or from Python
    #[arg(long, value_name = "PLAN")]
    plan: PathBuf,
    /// Copies only these columns, such as an identifier, to the result [default: all]
    #[arg(long, value_name = "A,B")]
    keep: Vec<String>,
    /// Copies no column
    #[arg(long, conflicts_with = "keep")]
    features_only: bool,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    work: WorkArgs,
}

#[derive(clap::Args)]
pub struct EvaluateArgs {
    #[command(flatten)]
    method: MethodArgs,
    /// The number of folds
    #[arg(long, value_name = "N", default_value_t = Folds::default().count)]
    folds: usize,
    /// How many times the rows are dealt into folds
    #[arg(long, value_name = "N", default_value_t = Folds::default().repeats)]
    repeats: usize,
    #[command(flatten)]
    gate: GateArgs,
    #[command(flatten)]
    problem: ProblemArgs,
    #[command(flatten)]
    output: OutputArgs,
}

#[derive(clap::Args)]
pub struct LabelArgs {
    /// How many pairs to try
    #[arg(long, value_name = "N", default_value_t = 200)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    pairs: u32,
    #[command(flatten)]
    gate: GateArgs,
    #[command(flatten)]
    problem: ProblemArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(command: &Command) -> Result<(), Failure> {
    match command {
        Command::Fit(args) => fit(args),
        Command::Apply(args) => apply(args),
        Command::Evaluate(args) => evaluate(args),
        Command::Label(args) => label(args),
    }
}

fn fit(args: &FitArgs) -> Result<(), Failure> {
    let ProblemArgs { target, input, work, .. } = &args.problem;
    check_destination(&args.plan, &input.file, "--plan")?;
    let (listing, mut rows) = (args.output.open(&input.file)?, None);
    if let Some(path) = &args.rows {
        let format =
            FileFormat::of_path(path).map_err(|error| Failure::Usage(error.to_string()))?;
        check_destination(path, &input.file, "--rows")?;
        rows = Some((path, format));
    }
    let (options, table) = args.gate.open(args.method.method, &args.problem)?;
    let fitted =
        work.run("Fitting", |control| features::fit(&table, &**target, &options, control))?;
    let summary = fitted.summary(names_per_note());
    fitted.plan.save(&args.plan)?;
    if let Some((path, format)) = rows {
        fitted.plan.rows(readable(&table), fitted.values).save(format, path)?;
    }
    show(&listing, fitted.plan.sheet())?;
    tell(summary);
    Ok(())
}

fn apply(args: &ApplyArgs) -> Result<(), Failure> {
    let output = args.output.open(&args.input.file)?;
    args.output.open(&args.plan)?;
    let plan = FeaturePlan::load(&args.plan)?;
    let keep: Vec<String> = args.keep.iter().flat_map(|list| names(list)).collect();
    let (keep_all, mut reading) =
        (keep.is_empty() && !args.features_only, plan.schema().read_options());
    reading.keep_as_text(&keep);
    if keep_all {
        // A column that fitting skipped, such as an identifier, keeps its spelling if it is there.
        reading.keep_as_text(&plan.schema().offered().map(str::to_owned).collect::<Vec<_>>());
        reading.required = std::mem::take(&mut reading.columns);
    }
    let table = args.input.read(reading, &args.work)?;
    let values = args.work.run("Applying", |control| plan.apply(&table, control))?;
    let kept = readable(&table).filter(|field| keep_all || keep.contains(&field.column.name));
    show(&output, plan.rows(kept, values))?;
    let lost = table.fields().iter().filter_map(|field| match covary::readable(field) {
        Err(Error::Unusable(skipped)) => Some(skipped),
        _ => None,
    });
    tell(Notes::new(&table, lost.collect()).lines(names_per_note()));
    Ok(())
}

fn evaluate(args: &EvaluateArgs) -> Result<(), Failure> {
    let ProblemArgs { target, work, .. } = &args.problem;
    let output = args.output.open(&args.problem.input.file)?;
    let (options, table) = args.gate.open(args.method.method, &args.problem)?;
    let folds = Folds { count: args.folds, repeats: args.repeats };
    let found = work.run("Evaluating", |control| {
        features::evaluate(&table, &**target, &options, folds, control)
    })?;
    show(&output, found.sheet())?;
    tell(found.summary(names_per_note()));
    Ok(())
}

fn label(args: &LabelArgs) -> Result<(), Failure> {
    let ProblemArgs { target, work, .. } = &args.problem;
    let output = args.output.open(&args.problem.input.file)?;
    let (options, table) = args.gate.open(Method::Learned, &args.problem)?;
    let label =
        |control: &_| features::label(&table, &**target, &options, args.pairs as usize, control);
    show(&output, work.run("Labelling", label)?)
}

impl ProblemArgs {
    pub fn read(&self) -> Result<Table<'static>, Failure> {
        let choice = ReadOptions { required: vec![self.target.clone()], ..self.columns.choice() };
        self.input.read(choice, &self.work)
    }
}

impl GateArgs {
    fn open(
        &self,
        method: Method,
        problem: &ProblemArgs,
    ) -> Result<(FeatureOptions, Table<'static>), Failure> {
        let model = self.model.as_ref().map(DependenceModel::load).transpose()?;
        Ok((FeatureOptions { method, task: problem.task, model }, problem.read()?))
    }
}

fn readable<'t>(table: &'t Table<'static>) -> impl Iterator<Item = &'t Field<'static>> {
    table.fields().iter().filter(|field| field.unreadable.is_none())
}

pub fn show(output: &Output<'_>, sheet: Sheet) -> Result<(), Failure> {
    output.write(|| sheet.clone(), || Grid::of(&sheet).lines().concat())
}

fn one_of<T>(names: impl Into<PossibleValuesParser>) -> impl TypedValueParser<Value = T>
where
    T: std::str::FromStr<Err = covary::StatsError> + Clone + Send + Sync + 'static,
{
    names.into().try_map(|name| name.parse())
}
