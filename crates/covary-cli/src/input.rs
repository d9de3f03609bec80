//! The table to read, and how.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use covary::stream::{Job, Memory, Stream};
use covary::{Control, DateOrder, Decimal, Delimiter, ReadOptions, Table, TableError};

use crate::Failure;
use crate::work::WorkArgs;

#[derive(clap::Args)]
pub struct InputArgs {
    /// A CSV, TSV, Parquet, Arrow or Excel file, gzipped or not, or a folder of files; - is standard input
    #[arg(help_heading = None)]
    pub file: PathBuf,
    #[command(flatten)]
    reading: ReadingArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reading")]
struct ReadingArgs {
    /// Reads a column as numeric, categorical or ordinal:LOW,MID,HIGH, and keeps it even if it looks like an identifier
    #[arg(long = "type", value_name = "COL=TYPE", value_parser = types)]
    types: Vec<Types>,
    /// The character between fields, or tab or space [default: detected]
    #[arg(long, value_name = "CHAR")]
    delimiter: Option<Delimiter>,
    /// The decimal mark: point or comma [default: detected]
    #[arg(long, value_name = "MARK")]
    decimal: Option<Decimal>,
    /// How to read 01/02/24: day-first, month-first or year-first [default: detected]
    #[arg(long, value_name = "ORDER")]
    dates: Option<DateOrder>,
    /// The text's encoding, such as windows-1252 [default: UTF-8, or by the byte-order mark]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// Whether the first row holds the column names [default: detected]
    #[arg(long, value_name = "yes|no", value_parser = clap::builder::BoolishValueParser::new())]
    #[arg(hide_possible_values = true)]
    header: Option<bool>,
    /// A workbook's sheet, by name or number [default: the first with any cell]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// Reads each row as a column, as for a file with a gene in each row
    #[arg(long)]
    transpose: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reading")]
pub struct ColumnArgs {
    /// Uses only these columns (write \, for a comma in a name)
    #[arg(long, value_name = "A,B")]
    columns: Vec<String>,
    /// Leaves out these columns
    #[arg(long, value_name = "A,B")]
    exclude: Vec<String>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Running")]
pub struct MemoryArgs {
    /// Streams a table that would need more than this, such as 2GB [default: most of the machine's]
    #[arg(long, value_name = "SIZE")]
    memory: Option<Memory>,
}

#[derive(Clone)]
struct Types(ReadOptions);

impl InputArgs {
    /// Reads the columns that `choice` names.
    pub fn read(&self, choice: ReadOptions, work: &WorkArgs) -> Result<Table<'static>, Failure> {
        let options = self.reading.with(choice);
        if self.file != Path::new("-") {
            return Ok(work.run("Reading", |control| Table::read(&self.file, &options, control))?);
        }
        if io::stdin().is_terminal() {
            return Err(Failure::Usage(
                "- reads a table from a pipe, but nothing is piped in".into(),
            ));
        }
        let table =
            work.run("Reading", |control| Table::from_reader(io::stdin(), &options, control));
        Ok(table.map_err(|error| error.in_file("standard input"))?)
    }

    /// Returns a stream of the columns that `choice` names, if they are too long to read whole.
    pub fn stream(
        &self,
        choice: &ReadOptions,
        budget: &MemoryArgs,
        job: Job,
    ) -> Result<Option<Stream>, Failure> {
        if self.file == Path::new("-") {
            let refuse = |_| {
                Err(Failure::Usage(
                    "--memory needs a file, since a pipe cannot be read twice".into(),
                ))
            };
            return budget.memory.map_or(Ok(None), refuse);
        }
        let options = self.reading.with(choice.clone());
        Ok(Stream::if_needed(&self.file, &options, budget.memory, job, &Control::default())?)
    }
}

impl ReadingArgs {
    fn with(&self, choice: ReadOptions) -> ReadOptions {
        let Self { ref types, delimiter, decimal, dates, header, transpose, .. } = *self;
        let ordinals = types.iter().flat_map(|types| types.0.ordinals.clone()).collect();
        let types = types.iter().flat_map(|types| types.0.types.clone()).collect();
        let (encoding, sheet) = (self.encoding.clone(), self.sheet.clone());
        ReadOptions {
            types,
            ordinals,
            delimiter,
            decimal,
            dates,
            encoding,
            header,
            sheet,
            transpose,
            ..choice
        }
    }
}

impl ColumnArgs {
    pub fn choice(&self) -> ReadOptions {
        let split = |lists: &[String]| lists.iter().flat_map(|list| names(list)).collect();
        ReadOptions {
            columns: split(&self.columns),
            exclude: split(&self.exclude),
            ..Default::default()
        }
    }
}

/// Splits at each comma that no backslash protects.
pub fn names(list: &str) -> Vec<String> {
    // No argument can hold a NUL.
    list.replace("\\,", "\0").split(',').map(|name| name.replace('\0', ",")).collect()
}

/// Parses `a=numeric`, `a=numeric,b=categorical`, `a,b=categorical` or `a,b=ordinal:low,high`.
/// The levels of an ordinal type run to the end, since they may hold any character.
fn types(list: &str) -> Result<Types, String> {
    let (mut options, mut kind) = (ReadOptions::default(), None);
    let mut items;
    if let Some((before, levels)) = list.split_once("=ordinal:") {
        items = names(before);
        let first = items[..items.len() - 1].iter().rposition(|item| item.contains('='));
        for name in items.split_off(first.map_or(0, |at| at + 1)) {
            options.declare_ordinal(name, names(levels)).map_err(|error| error.to_string())?;
        }
    } else {
        items = names(list);
    }
    for item in items.iter().rev() {
        let mut name = item.as_str();
        if let Some((column, word)) = item.rsplit_once('=') {
            (name, kind) = (column, Some(word.parse().map_err(|e: TableError| e.to_string())?));
        }
        let kind = kind.ok_or("write COL=numeric, COL=categorical or COL=ordinal:LOW,HIGH")?;
        options.types.insert(0, (name.to_owned(), kind));
    }
    Ok(Types(options))
}
