//! Where results go: a table for people, or a file format for programs.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use console::Term;
use covary::{FileFormat, Sheet, TableError, quoted};

use crate::Failure;
use crate::grid::Screen;

/// How many columns a note names on a terminal. Elsewhere it names them all.
const NAMES_ON_SCREEN: usize = 5;

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// Saves the result; the name ends in .csv, .json or .parquet
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// How to write the result [default: table, or by the name of OUT]
    #[arg(long)]
    format: Option<Format>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Table,
    Csv,
    Json,
    Parquet,
}

/// A destination that has been checked.
pub struct Output<'a> {
    path: Option<&'a Path>,
    /// `None` is a table for people.
    format: Option<FileFormat>,
}

impl OutputArgs {
    /// Checks the destination before any work is done. It must not be the `input`.
    pub fn open(&self, input: &Path) -> Result<Output<'_>, Failure> {
        let path = self.output.as_deref().filter(|path| *path != Path::new("-"));
        let format = match (self.format, path) {
            (Some(Format::Table), _) | (None, None) => None,
            (Some(Format::Csv), _) => Some(FileFormat::Csv),
            (Some(Format::Json), _) => Some(FileFormat::Json),
            (Some(Format::Parquet), None) if Term::stdout().is_term() => {
                return Err(Failure::Usage("Parquet is not text; save it with -o".into()));
            }
            (Some(Format::Parquet), _) => Some(FileFormat::Parquet),
            (None, Some(path)) => {
                let advise = |error| Failure::Usage(format!("{error}; rename it or set --format"));
                Some(FileFormat::of_path(path).map_err(advise)?)
            }
        };
        if let Some(path) = path {
            check_destination(path, input, "-o")?;
        }
        Ok(Output { path, format })
    }
}

impl Output<'_> {
    /// Returns the terminal's size, if the result is a table that goes to one.
    pub fn screen(&self) -> Option<Screen> {
        let shown = self.path.is_none() && self.format.is_none();
        let (lines, width) = Term::stdout().size_checked().filter(|_| shown)?;
        Some(Screen { lines: lines.into(), width: width.into() })
    }

    /// Returns the width that a table should fit. One piped to `head` or `less` ends on screen too.
    pub fn width(&self) -> Option<usize> {
        let piped = || {
            Term::stderr().size_checked().filter(|_| self.path.is_none() && self.format.is_none())
        };
        self.screen().map(|screen| screen.width).or_else(|| Some(piped()?.1.into()))
    }

    /// Writes `sheet` in the format asked for, or else the `table` for people.
    pub fn write(
        &self,
        sheet: impl FnOnce() -> Sheet,
        table: impl FnOnce() -> String,
    ) -> Result<(), Failure> {
        let write = |out: &mut (dyn Write + Send)| match self.format {
            Some(format) => sheet().write(format, out),
            None => out.write_all(table().as_bytes()).and_then(|()| out.flush()),
        };
        Ok(match self.path {
            Some(path) => covary::write_atomically(path, |file| write(file)),
            None => write(&mut io::stdout())
                .map_err(|error| TableError::from(error).in_file("standard output")),
        }?)
    }
}

/// Checks that the file named by the option `flag` can be written, and is not the `input` or one of
/// its files.
pub fn check_destination(path: &Path, input: &Path, flag: &str) -> Result<(), Failure> {
    if path.canonicalize().is_ok_and(|path| input.canonicalize().is_ok_and(|i| path.starts_with(i)))
    {
        let name = quoted(&path.to_string_lossy());
        return Err(Failure::Usage(format!("{flag} would overwrite the input, {name}")));
    }
    Ok(covary::check_writable(path)?)
}

/// Returns how many columns a line of notes should name.
pub fn names_per_note() -> usize {
    if Term::stderr().is_term() { NAMES_ON_SCREEN } else { usize::MAX }
}

/// Writes lines to standard error. If that is closed, there is nobody left to tell.
pub fn tell(lines: impl IntoIterator<Item = String>) {
    let text: String = lines.into_iter().map(|line| line + "\n").collect();
    let _ = io::stderr().write_all(text.as_bytes());
}
