//! `covary pair`.

use std::path::PathBuf;

use covary::{Entries, Level, Measure, Notes, Pair, ReadOptions, Shape, count_of, printable};

use super::with_measures;
use crate::Failure;
use crate::grid::{Grid, decimal};
use crate::input::InputArgs;
use crate::model::ModelArgs;
use crate::output::{OutputArgs, names_per_note, tell};
use crate::work::WorkArgs;

/// The most levels listed for a pair of groups.
const LEVELS_SHOWN: usize = 12;

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    #[arg(help = with_measures("The measures to compute and test, however slow [default: all that are quick]"))]
    measures: Vec<Measure>,
    /// Also saves the plot, as SVG
    #[arg(long, value_name = "OUT.svg", help_heading = "Output")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    input: InputArgs,
    /// The first column
    #[arg(help_heading = None)]
    x: String,
    /// The second column
    #[arg(help_heading = None)]
    y: String,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    work: WorkArgs,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let output = args.output.open(&args.input.file)?;
    args.plot.as_deref().map(covary::check_plot_path).transpose()?;
    let model = args.model.load()?;
    let columns = vec![args.x.clone(), args.y.clone()];
    let table = args.input.read(ReadOptions { columns, ..Default::default() }, &args.work)?;
    let measures = &args.measures;
    let pair = args.work.run("Measuring", |control| {
        covary::pair(&table, &args.x, &args.y, measures, &model, control)
    })?;

    let plot = covary::plot(&table, &args.x, &args.y)?;
    if let Some(path) = &args.plot {
        let cause = "there is nothing to plot: no row has a value in both columns".into();
        let nothing = covary::Error::InFile { file: path.display().to_string(), cause };
        covary::save_plot(plot.as_ref().ok_or(nothing)?, path)?;
    }
    let drawn = || plot.map(|plot| plot.text(output.width().unwrap_or(usize::MAX)) + "\n");
    output.write(|| pair.sheet(), || for_people(&pair, &drawn().unwrap_or_default()))?;
    let mut notes = Notes::new(&table, Vec::new()).lines(names_per_note());
    if pair.strength.is_none() {
        notes.push("Not tested: too few complete rows, or a column is constant on them".into());
    } else if pair.tests.iter().any(|(_, test)| test.statistic.is_none()) {
        notes.push("A blank measure is undefined: it needs ordered values, or more rows".into());
    }
    for (slow, what) in [(&pair.untested, "test"), (&pair.left_out, "compute")] {
        let names = Vec::from_iter(slow.iter().map(|measure| measure.name())).join(",");
        if !slow.is_empty() {
            notes.push(format!("Slow to {what} on this many rows, so left to --measures {names}"));
        }
    }
    tell(notes);
    Ok(())
}

fn for_people(pair: &Pair, plot: &str) -> String {
    let (x, y, rows) = (printable(&pair.x), printable(&pair.y), count_of(pair.n as u64, "row"));
    let strength = pair.strength.map_or_else(|| "undefined".to_owned(), decimal);
    let mut grid = Grid::default();
    for (heading, entries) in pair.sheet().columns() {
        if ["measure", "value", "p_value"].contains(&heading.as_str()) {
            grid.push(heading, entries, usize::MAX);
        }
    }
    let (shape, measures) = (shape_in_words(&pair.shape), grid.lines().concat());
    let levels = pair.shape.groups.as_ref().map(|(name, levels)| levels_table(name, levels));
    let levels = levels.unwrap_or_default();
    format!("{x} and {y}: {rows}, strength {strength}\nShape: {shape}\n\n{plot}{measures}{levels}")
}

fn shape_in_words(shape: &Shape) -> String {
    let label = printable(&shape.label);
    let Some(confidence) = shape.confidence else { return label.into_owned() };
    if label != "unclear" {
        return format!("{label} (confidence {confidence:.2})");
    }
    let guesses = shape.probabilities.iter().filter(|(class, _)| class != "none").take(2);
    let guesses: Vec<_> =
        guesses.map(|(class, p)| format!("{} {p:.2}", printable(class))).collect();
    format!("{label} ({})", guesses.join(", "))
}

fn levels_table(name: &str, levels: &[Level]) -> String {
    let shown = || levels.iter().take(LEVELS_SHOWN);
    let verdict = |level: &Level| match level.p_value <= 0.05 {
        true => Some(level.difference.to_string()),
        false => Some("no clear difference".to_owned()),
    };
    let mut grid = Grid::default();
    grid.push(name, &Entries::text(shown().map(|level| Some(&level.name))), usize::MAX);
    grid.push("n", &Entries::Counts(shown().map(|level| level.n as u64).collect()), usize::MAX);
    if let Some(medians) = shown().map(|level| level.median).collect() {
        grid.push("median", &Entries::Numbers(medians), usize::MAX);
    }
    grid.push("against the rest", &Entries::text(shown().map(verdict)), usize::MAX);
    grid.push("p_value", &Entries::Numbers(shown().map(|l| l.p_value).collect()), usize::MAX);
    let mut table = format!("\n{}", grid.lines().concat());
    if levels.len() > LEVELS_SHOWN {
        let rest = count_of((levels.len() - LEVELS_SHOWN) as u64, "level");
        table += &format!("... and {rest} with no smaller p_value\n");
    }
    table
}
