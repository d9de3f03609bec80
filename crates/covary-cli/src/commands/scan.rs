//! `covary scan`.

use covary::stream::Job;
use covary::{Measure, ReadOptions, Scan, ScanOptions, Table};

use super::{count_or_all, limit, with_measures};
use crate::Failure;
use crate::findings::Layout;
use crate::grid::FEWEST_ROWS;
use crate::input::{ColumnArgs, InputArgs, MemoryArgs, names};
use crate::model::ModelArgs;
use crate::output::{OutputArgs, names_per_note, tell};
use crate::report::ReportArgs;
use crate::work::WorkArgs;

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
    /// Lists each fact once, as a terminal does by default
    #[arg(long)]
    distinct: bool,
    /// Gives strengths and p-values after adjusting for these columns
    #[arg(long, value_name = "A,B")]
    given: Vec<String>,
    /// Allows for repeated measures: rows with the same value in this column
    #[arg(long, value_name = "COL")]
    cluster: Option<String>,
    /// Allows for series: rows that are near in this column, or in the file if it is "row"
    #[arg(long, value_name = "COL")]
    time: Option<String>,
    /// Does not test where columns have gaps, as missing(COL)
    #[arg(long)]
    no_missing: bool,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    report: ReportArgs,
    #[command(flatten)]
    columns: ColumnArgs,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    work: WorkArgs,
    #[command(flatten)]
    memory: MemoryArgs,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let output = args.output.open(&args.input.file)?;
    args.report.check()?;
    let mut options = ScanOptions {
        target: args.target.clone(),
        fdr: args.fdr,
        model: args.model.load()?,
        given: args.given.iter().flat_map(|list| names(list)).collect(),
        cluster: args.cluster.clone(),
        time: args.time.clone(),
        missing: !args.no_missing,
        ..Default::default()
    };
    let one_screen = output.screen().filter(|_| args.top.is_none());
    options.top = limit(args.top, one_screen.map(|screen| screen.rows_beside(&[])).or(options.top));
    if args.distinct || one_screen.is_some() {
        options = options.distinct();
    }
    if !args.measures.is_empty() {
        options.measures.clone_from(&args.measures);
    }
    let mut found =
        args.report.scan(&args.input.file, options, &args.work, |own| scan(args, own))?;
    if let Some(screen) = one_screen {
        let lines = screen.rows_beside(&found.summary(names_per_note()));
        let rows = lines / Layout::new(&found, output.width(), &args.measures).lines_a_row();
        found.findings.truncate((rows - 1).max(FEWEST_ROWS));
    }
    let layout = Layout::new(&found, output.width(), &args.measures);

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

fn scan(args: &Args, options: &ScanOptions) -> Result<(Scan, Table<'static>), Failure> {
    let choice = ReadOptions { required: options.required(), ..args.columns.choice() };
    if let Some(stream) = args.input.stream(&choice, &args.memory, Job::Scan)? {
        return Ok(args.work.run("Streaming", |control| stream.scan(options, control))?);
    }
    let table = args.input.read(choice, &args.work)?;
    tell(options.measures.iter().filter_map(|measure| measure.warning(table.rows())));
    Ok((args.work.run("Scanning", |control| covary::scan(&table, options, control))?, table))
}

fn rate(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|rate| *rate > 0.0 && *rate < 1.0)
        .ok_or("expected a rate between 0 and 1")
}
