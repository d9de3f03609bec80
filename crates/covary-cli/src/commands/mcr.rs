//! `covary mcr`.

use std::path::{Path, PathBuf};

use covary::mcr::{
    Classifier, Data, Features, Labels, Loss, NetworkOptions, Options, Output, Shrinkage,
};
use covary::stream::Job;
use covary::{Entries, Notes, ReadOptions, Sheet, Skipped, Table, count_of, quoted};

use crate::Failure;
use crate::grid::Grid;
use crate::input::{ColumnArgs, InputArgs, MemoryArgs, names};
use crate::output::{self, OutputArgs, check_destination, names_per_note, tell};
use crate::work::WorkArgs;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Fits a classifier in one pass, and saves it
    Fit(Fit),
    /// Predicts each row's class, with probabilities
    Predict(Predict),
    /// Judges a saved model on labelled rows, or cross-validates without one
    Evaluate(Evaluate),
    /// Scores sets of columns by how much they tell of the class
    Hscore(Hscore),
    /// Merges models of different rows into the model of all of them
    Merge(Merge),
}

#[derive(clap::Args)]
pub struct Fit {
    /// The column of classes
    #[arg(long, value_name = "COL", required_unless_present_any = ["update", "like"])]
    target: Option<String>,
    /// Where to save the model
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// Adds the rows to those of this model
    #[arg(long, value_name = "MODEL", conflicts_with_all = FITTING)]
    update: Option<PathBuf>,
    /// Uses this model's columns and feature map, so that the two can be merged
    #[arg(long, value_name = "MODEL", conflicts_with = "update", conflicts_with_all = FITTING)]
    like: Option<PathBuf>,
    #[command(flatten)]
    fitting: Fitting,
    #[command(flatten)]
    rows: Rows,
    #[command(flatten)]
    memory: MemoryArgs,
}

#[derive(clap::Args)]
pub struct Predict {
    /// A model saved by `covary mcr fit`, or from Python
    #[arg(long, value_name = "MODEL")]
    model: PathBuf,
    /// What to list beside the prediction
    #[arg(long, default_value = "probabilities")]
    values: Values,
    /// Copies these columns, such as an identifier, to the result
    #[arg(long, value_name = "A,B")]
    keep: Vec<String>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    work: WorkArgs,
}

#[derive(clap::Args)]
pub struct Evaluate {
    /// The model to judge
    #[arg(long, value_name = "MODEL", conflicts_with = "folds", conflicts_with_all = FITTING)]
    model: Option<PathBuf>,
    /// The column of classes [default: the model's]
    #[arg(long, value_name = "COL", required_unless_present = "model")]
    target: Option<String>,
    /// The folds of the cross-validation
    #[arg(long, value_name = "N", default_value_t = 5)]
    folds: usize,
    #[command(flatten)]
    fitting: Fitting,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    rows: Rows,
}

#[derive(clap::Args)]
pub struct Hscore {
    /// The column of classes
    #[arg(long, value_name = "COL")]
    target: String,
    /// A set of columns to score; repeat it to rank several [default: all the columns]
    #[arg(long, value_name = "A,B", conflicts_with_all = ["columns", "exclude"])]
    set: Vec<String>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    rows: Rows,
}

#[derive(clap::Args)]
pub struct Merge {
    /// The models
    #[arg(required = true, num_args = 2..)]
    models: Vec<PathBuf>,
    /// Where to save the merged model
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
}

/// The options that a saved model has already settled.
const FITTING: [&str; 7] =
    ["features", "shrinkage", "loss", "hidden", "epochs", "columns", "exclude"];

#[derive(clap::Args)]
struct Fitting {
    /// The feature map: linear (the columns as given), basis (a curve of each), kernel or network
    #[arg(long, value_name = "MAP", default_value = "linear")]
    features: Features,
    /// What to add to the covariance's diagonal, as a multiple of its mean; 0 is the paper's
    #[arg(long, value_name = "auto|N", default_value = "auto")]
    shrinkage: Shrinkage,
    /// What a network minimises: joint, one-sided or softmax [default: joint]
    #[arg(long, value_name = "NAME")]
    loss: Option<Loss>,
    /// The widths of a network's hidden layers [default: 128,64]
    #[arg(long, value_name = "N,N", value_delimiter = ',')]
    hidden: Option<Vec<usize>>,
    /// A network's passes over the rows [default: until held-out rows stop gaining]
    #[arg(long, value_name = "N")]
    epochs: Option<f64>,
}

/// Labelled rows.
#[derive(clap::Args)]
struct Rows {
    /// A column that says how many times each row counts
    #[arg(long, value_name = "COL", help_heading = None)]
    weights: Option<String>,
    #[command(flatten)]
    columns: ColumnArgs,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    work: WorkArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Values {
    /// A probability for each class
    Probabilities,
    /// The paper's values, which can be negative
    Raw,
    /// The discriminant scores
    Scores,
}

pub fn run(command: &Command) -> Result<(), Failure> {
    match command {
        Command::Fit(args) => fit(args),
        Command::Predict(args) => predict(args),
        Command::Evaluate(args) => evaluate(args),
        Command::Hscore(args) => hscore(args),
        Command::Merge(args) => merge(args),
    }
}

fn fit(args: &Fit) -> Result<(), Failure> {
    check_destination(&args.output, &args.rows.input.file, "-o")?;
    let options = args.fitting.options()?;
    let earlier = args.update.as_ref().or(args.like.as_ref()).map(Classifier::load).transpose()?;
    let (rows, earlier) = (&args.rows, earlier.as_ref());
    let (target, reading) = rows.choice(args.target.as_deref(), earlier);
    let (mut model, notes) = if let Some(stream) =
        rows.input.stream(&reading, &args.memory, Job::Fit)?
    {
        let fit =
            |control: &_| stream.fit(target, rows.weights.as_deref(), &options, earlier, control);
        let fitted = rows.work.run("Streaming", fit)?;
        (fitted.model, lines(fitted.unused, &fitted.notes))
    } else {
        let (table, labels) = rows.read(Some(target), earlier)?;
        let (model, skipped) = rows.work.run("Fitting", |control| match earlier {
            None => Classifier::fit(Data::Table(&table), &labels, &options, control),
            Some(like) => Ok((like.fit_alike(Data::Table(&table), &labels, control)?, Vec::new())),
        })?;
        (model, notes(&table, &labels, skipped))
    };
    match earlier {
        None => model.classes().require_two()?,
        Some(earlier) if args.update.is_some() => model = earlier.merged(&model)?,
        Some(_) => {}
    }
    save(&model, &args.output)?;
    tell(notes);
    Ok(())
}

fn predict(args: &Predict) -> Result<(), Failure> {
    let output = args.output.open(&args.input.file)?;
    let model = Classifier::load(&args.model)?;
    let keep: Vec<String> = args.keep.iter().flat_map(|list| names(list)).collect();
    let mut reading = model.read_options(None);
    reading.keep_as_text(&keep);
    let table = args.input.read(reading, &args.work)?;
    let values = match args.values {
        Values::Probabilities => Output::Probabilities,
        Values::Raw => Output::Raw,
        Values::Scores => Output::Scores,
    };
    let found =
        args.work.run("Predicting", |control| model.sheet(Data::Table(&table), values, control))?;
    let mut sheet = Sheet::default();
    for name in &keep {
        if found.columns().iter().chain(sheet.columns()).any(|(taken, _)| taken == name) {
            return Err(Failure::Usage(format!("--keep would give two columns {}", quoted(name))));
        }
        sheet.push(name, Entries::Text(table.field(name)?.labels()));
    }
    found.into_iter().for_each(|(name, entries)| sheet.push(name, entries));
    write(&output, &sheet)?;
    tell(Notes::new(&table, Vec::new()).lines(names_per_note()));
    Ok(())
}

fn evaluate(args: &Evaluate) -> Result<(), Failure> {
    let output = args.output.open(&args.rows.input.file)?;
    let model = args.model.as_ref().map(Classifier::load).transpose()?;
    let (table, labels) = args.rows.read(args.target.as_deref(), model.as_ref())?;
    let (data, options) = (Data::Table(&table), args.fitting.options()?);
    let (found, skipped) = args.rows.work.run("Evaluating", |control| match &model {
        Some(model) => Ok((model.evaluate(data, &labels, control)?, Vec::new())),
        None => covary::mcr::cross_validate(data, &labels, &options, args.folds, control),
    })?;
    write(&output, &found.sheet())?;
    let unknown = count_of(found.unknown as u64, "row");
    tell((found.unknown > 0).then(|| format!("{unknown} of a class that the model lacks: wrong")));
    tell(notes(&table, &labels, skipped));
    Ok(())
}

fn hscore(args: &Hscore) -> Result<(), Failure> {
    let output = args.output.open(&args.rows.input.file)?;
    let (table, labels) = args.rows.read(Some(&args.target), None)?;
    let sets: Vec<Vec<String>> = args.set.iter().map(|list| names(list)).collect();
    let (sheet, skipped) = args
        .rows
        .work
        .run("Scoring", |control| covary::mcr::rank_sets(&table, &labels, &sets, control))?;
    write(&output, &sheet)?;
    tell(notes(&table, &labels, skipped));
    Ok(())
}

fn merge(args: &Merge) -> Result<(), Failure> {
    covary::check_writable(&args.output)?;
    let mut all = Classifier::load(&args.models[0])?;
    for path in &args.models[1..] {
        all = all.merged(&Classifier::load(path)?)?;
    }
    save(&all, &args.output)
}

impl Fitting {
    fn options(&self) -> Result<Options, Failure> {
        let Self { features, shrinkage, loss, ref hidden, epochs } = *self;
        if features != Features::Network && (loss.is_some() || hidden.is_some() || epochs.is_some())
        {
            return Err(Failure::Usage(
                "--loss, --hidden and --epochs need --features network".into(),
            ));
        }
        let hidden = hidden.clone().unwrap_or(NetworkOptions::default().hidden);
        let network = NetworkOptions { loss: loss.unwrap_or_default(), hidden, epochs };
        Ok(Options { features, shrinkage, network })
    }
}

impl Rows {
    fn read(
        &self,
        target: Option<&str>,
        model: Option<&Classifier>,
    ) -> Result<(Table<'static>, Labels), Failure> {
        let (target, reading) = self.choice(target, model);
        let table = self.input.read(reading, &self.work)?;
        let labels = Labels::in_table(&table, target, self.weights.as_deref())?;
        Ok((table, labels))
    }

    /// Returns the target's name, and the columns to read.
    fn choice<'a>(
        &self,
        target: Option<&'a str>,
        model: Option<&'a Classifier>,
    ) -> (&'a str, ReadOptions) {
        let target =
            target.or(model.map(|model| model.classes().target.as_str())).unwrap_or_default();
        let mut reading = match model {
            Some(model) => model.read_options(Some(target)),
            None => ReadOptions { required: vec![target.to_owned()], ..self.columns.choice() },
        };
        reading.required.extend(self.weights.clone());
        (target, reading)
    }
}

fn save(model: &Classifier, path: &Path) -> Result<(), Failure> {
    model.save(path)?;
    tell([format!("Saved {}: {}", quoted(&path.to_string_lossy()), model.summary()?)]);
    Ok(())
}

fn notes(table: &Table<'_>, labels: &Labels, skipped: Vec<Skipped>) -> Vec<String> {
    lines(table.rows() - labels.count(), &Notes::new(table, skipped))
}

fn lines(unused: usize, notes: &Notes) -> Vec<String> {
    let unused = (unused > 0)
        .then(|| format!("{} left out: no label, or no weight", count_of(unused as u64, "row")));
    unused.into_iter().chain(notes.lines(names_per_note())).collect()
}

fn write(output: &output::Output<'_>, sheet: &Sheet) -> Result<(), Failure> {
    output.write(|| sheet.clone(), || Grid::of(sheet).lines().concat())
}
