//! `covary scan`.

use covary::{Entries, Measure, ReadOptions, Scan, ScanOptions};

use super::{count_or_all, limit, with_measures};
use crate::Failure;
use crate::grid::Grid;
use crate::input::{ColumnArgs, InputArgs};
use crate::model::ModelArgs;
use crate::output::{OutputArgs, names_per_note, tell};
use crate::work::WorkArgs;

/// The columns that give way first on a narrow terminal.
const SPARE: [&str; 3] = ["shape_confidence", "p_value", "spearman"];

#[derive(clap::Args)]
pub struct Args {
    /// Tests only the pairs that hold this column
    #[arg(long, value_name = "COL")]
    target: Option<String>,
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    #[arg(help = with_measures("The measures to show [default: pearson,spearman,dcor]"))]
    measures: Vec<Measure>,
    /// How many pairs to list [default: 1000, or one screen on a terminal]
    #[arg(long, value_name = "N|all", value_parser = count_or_all)]
    top: Option<usize>,
    /// The false discovery rate at which a pair counts as found
    #[arg(long, value_name = "RATE", default_value_t = ScanOptions::default().fdr, value_parser = rate)]
    fdr: f64,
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
    let model = args.model.load()?;
    let required = args.target.iter().cloned().collect();
    let table = args.input.read(ReadOptions { required, ..args.columns.choice() }, &args.work)?;

    let one_screen = output.screen().filter(|_| args.top.is_none());
    let mut options =
        ScanOptions { target: args.target.clone(), fdr: args.fdr, model, ..Default::default() };
    options.top = limit(args.top, one_screen.map(|screen| screen.rows_beside(&[])).or(options.top));
    if !args.measures.is_empty() {
        options.measures.clone_from(&args.measures);
    }
    let mut found = args.work.run("Scanning", |control| covary::scan(&table, &options, control))?;
    let layout = Layout::new(&found, output.width(), args);
    if let Some(screen) = one_screen {
        let lines = screen.rows_beside(&found.summary(names_per_note()));
        found.findings.truncate(lines / layout.lines_a_row() - 1);
    }

    let mut hidden = Vec::new();
    output.write(|| found.sheet(), || layout.render(&found, &mut hidden))?;
    let mut summary = found.summary(names_per_note());
    if found.tested > found.findings.len() as u64 && args.top.is_none() {
        summary[0] += " (see --top)";
    }
    // The default measures may go without a word, but not those asked for.
    hidden.retain(|heading| args.measures.iter().any(|measure| measure.name() == heading));
    if !hidden.is_empty() {
        summary.push(format!("No room for {}; use -o or a wider window", hidden.join(", ")));
    }
    tell(summary);
    Ok(())
}

/// How the findings are set out for people.
struct Layout {
    width: Option<usize>,
    spare: Vec<&'static str>,
    names: Names,
}

#[derive(Clone, Copy, PartialEq)]
enum Names {
    SideBySide,
    /// For long names: each on a line of its own.
    Stacked,
    /// For long names beside a target, which need not be repeated.
    OnlyX,
}

impl Layout {
    fn new(found: &Scan, width: Option<usize>, args: &Args) -> Self {
        let unasked =
            |heading: &&str| args.measures.iter().all(|measure| measure.name() != *heading);
        let spare = SPARE.into_iter().filter(unasked).collect();
        let mut layout = Self { width, spare, names: Names::SideBySide };
        if width.is_some() && layout.grid(found).0.cuts_many_names() {
            layout.names = if args.target.is_some() { Names::OnlyX } else { Names::Stacked };
        }
        layout
    }

    fn lines_a_row(&self) -> usize {
        if self.names == Names::Stacked { 2 } else { 1 }
    }

    /// Returns the grid, and the headings for which there is no room.
    fn grid(&self, found: &Scan) -> (Grid, Vec<String>) {
        let mut grid = Grid::default();
        for (heading, entries) in found.sheet().columns() {
            let is_measure = found.measures.iter().any(|measure| measure.name() == heading);
            if is_measure || found.findings.is_empty() || !is_blank(entries) {
                grid.push(heading, entries, usize::MAX);
            }
        }
        match self.names {
            Names::SideBySide => {}
            Names::Stacked => grid.stack(),
            Names::OnlyX => grid.drop_second(),
        }
        let hidden = self.width.map(|width| grid.fit(width, &self.spare));
        (grid, hidden.unwrap_or_default())
    }

    fn render(&self, found: &Scan, hidden: &mut Vec<String>) -> String {
        let grid;
        (grid, *hidden) = self.grid(found);
        let mut lines = grid.lines();
        let last_found = found.findings.iter().rposition(|finding| finding.q_value <= found.fdr);
        let rule = last_found.map_or(1, |row| row + 2) * self.lines_a_row();
        if rule < lines.len() {
            lines.insert(rule, format!("-- below: could be chance (q > {}) --\n", found.fdr));
        }
        lines.concat()
    }
}

fn is_blank(entries: &Entries) -> bool {
    match entries {
        Entries::Text(text) => text.codes.iter().all(|&code| code as usize >= text.levels.len()),
        Entries::Numbers(numbers) => numbers.iter().all(|number| number.is_nan()),
        Entries::Counts(_) => false,
    }
}

fn rate(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|rate| *rate > 0.0 && *rate < 1.0)
        .ok_or("expected a rate between 0 and 1")
}
