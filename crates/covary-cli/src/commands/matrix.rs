//! `covary matrix`.

use covary::{Entries, Matrix, Measure, Notes};

use super::with_measures;
use crate::Failure;
use crate::grid::{Grid, Screen, decimal, short_decimal};
use crate::input::{ColumnArgs, InputArgs};
use crate::output::{OutputArgs, names_per_note, tell};
use crate::work::WorkArgs;

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, value_name = "NAME", help = with_measures("The measure to compute"))]
    measure: Measure,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    columns: ColumnArgs,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    work: WorkArgs,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let output = args.output.open(&args.input.file)?;
    let table = args.input.read(args.columns.choice(), &args.work)?;
    tell(args.measure.warning(table.rows()));
    let matrix =
        args.work.run("Measuring", |control| covary::matrix(&table, args.measure, control))?;

    let skipped = [matrix.skipped.clone(), matrix.undefined(&table)].concat();
    let mut notes = Notes::new(&table, skipped).lines(names_per_note());
    output.write(|| matrix.sheet(), || for_people(&matrix, output.screen(), &mut notes))?;
    tell(notes);
    Ok(())
}

/// Heads the columns with names if there is room, and otherwise with the numbers of the rows.
fn for_people(matrix: &Matrix, screen: Option<Screen>, notes: &mut Vec<String>) -> String {
    let value = |row: usize, column: usize| matrix.values[row * matrix.names.len() + column];
    // The notes name the columns that have no value at all, so they need no room here.
    let all = 0..matrix.names.len();
    let kept: Vec<usize> =
        all.clone().filter(|&row| all.clone().any(|at| !value(row, at).is_nan())).collect();
    let size = kept.len();
    let rows = screen.map_or(size, |screen| size.min(screen.rows_beside(notes)));
    let columns = screen.map_or(size, |screen| size.min(screen.width / 4));
    let column = |at: usize| {
        Entries::Numbers(kept[..rows].iter().map(|&row| value(row, kept[at])).collect())
    };
    let names = Entries::text(kept.iter().map(|&at| Some(&matrix.names[at])));
    let mut grid = Grid::default();
    grid.push_with(matrix.measure.name(), &names, rows, decimal);
    (0..columns).for_each(|at| grid.push_with(&matrix.names[kept[at]], &column(at), rows, decimal));

    let mut shown = columns;
    if let Some(screen) = screen.filter(|screen| grid.width() > screen.width) {
        grid = Grid::default();
        grid.push("", &Entries::Counts((1..=rows as u64).collect()), rows);
        grid.push(matrix.measure.name(), &names, rows);
        for at in 0..columns {
            grid.push_with(&(at + 1).to_string(), &column(at), rows, short_decimal);
        }
        shown -= grid.fit(screen.width, &[]).len();
    }
    if rows < size || shown < size {
        notes
            .insert(0, format!("Showing {rows} × {shown} of {size} × {size}; use -o or --columns"));
    }
    grid.lines().concat()
}
