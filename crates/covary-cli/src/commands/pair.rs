//! `covary pair`.

use covary::{Measure, Notes, Pair, ReadOptions, count_of, printable};

use super::with_measures;
use crate::Failure;
use crate::grid::{Grid, decimal};
use crate::input::InputArgs;
use crate::output::{OutputArgs, names_per_note, tell};
use crate::work::WorkArgs;

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    #[arg(help = with_measures("The measures to compute and test, however slow [default: all that are quick]"))]
    measures: Vec<Measure>,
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
    work: WorkArgs,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let output = args.output.open(&args.input.file)?;
    let columns = vec![args.x.clone(), args.y.clone()];
    let table = args.input.read(ReadOptions { columns, ..Default::default() }, &args.work)?;
    let measures = &args.measures;
    let pair = args
        .work
        .run("Measuring", |control| covary::pair(&table, &args.x, &args.y, measures, control))?;

    output.write(|| pair.sheet(), || for_people(&pair))?;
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

fn for_people(pair: &Pair) -> String {
    let (x, y, rows) = (printable(&pair.x), printable(&pair.y), count_of(pair.n as u64, "row"));
    let strength = pair.strength.map_or_else(|| "undefined".to_owned(), decimal);
    let mut grid = Grid::default();
    for (heading, entries) in pair.sheet().columns() {
        if ["measure", "value", "p_value"].contains(&heading.as_str()) {
            grid.push(heading, entries, usize::MAX);
        }
    }
    format!("{x} and {y}: {rows}, strength {strength}\n\n{}", grid.lines().concat())
}
