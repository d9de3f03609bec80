//! What can go wrong while reading or writing.

use std::io;

use crate::text::quoted;

/// A table could not be read or written. Each message is one line that names the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The operating system refused.
    #[error("{}", without_code(.0))]
    Io(#[from] io::Error),
    /// Another error, with the file that it concerns.
    #[error("{file}: {source}")]
    InFile {
        /// The file's name.
        file: String,
        /// What went wrong there.
        source: Box<Error>,
    },
    /// A line of delimited text is malformed.
    #[error("line {line}: {fault}")]
    Line {
        /// The line's number, from 1.
        line: usize,
        /// What is wrong with it.
        fault: String,
    },
    /// A compressed or binary file cannot be decoded.
    #[error("damaged or truncated {format} data ({detail})")]
    Damaged {
        /// The kind of file.
        format: &'static str,
        /// The decoder's own words.
        detail: String,
    },
    /// The file is of a kind that is not read.
    #[error("this is {0}; save it as CSV, Parquet, Arrow IPC or Excel")]
    Unsupported(&'static str),
    /// The input is beyond one of the limits on size.
    #[error("{0}")]
    Limit(String),
    /// A folder holds no table.
    #[error("the folder has no CSV, TSV, Parquet or Arrow file")]
    NoFiles,
    /// The parts of a table differ in their columns.
    #[error("the column {} is in some files or partitions, but not in all", quoted(.0))]
    OtherColumns(String),
    /// A name matches no sheet of a workbook.
    #[error("no sheet is named {name}; there are {sheets}")]
    UnknownSheet {
        /// The name asked for, quoted.
        name: String,
        /// The sheets, quoted.
        sheets: String,
    },
    /// An option does not apply to this kind of file.
    #[error("{0}")]
    Inapplicable(&'static str),
    /// The file holds nothing.
    #[error("there is no data")]
    Empty,
    /// The table has names but no rows.
    #[error("the table has a header but no rows")]
    NoRows,
    /// Columns in memory differ in length.
    #[error("column {} has {rows} rows, but the first column has {expected}", quoted(.name))]
    Uneven {
        /// The first column that differs.
        name: String,
        /// Its length.
        rows: usize,
        /// The first column's length.
        expected: usize,
    },
    /// A name matches no column.
    #[error("no column is named {}; the nearest: {}", quoted(.name), list(.nearest))]
    UnknownColumn {
        /// The name asked for.
        name: String,
        /// The most similar names, best first.
        nearest: Vec<String>,
    },
    /// An option has a value that it does not take.
    #[error("{} is not {expected}", quoted(.value))]
    BadOption {
        /// The value given.
        value: String,
        /// What the option takes.
        expected: &'static str,
    },
    /// The caller cancelled the work.
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    /// Returns the operating system's error behind this one, if there is one.
    pub fn io(&self) -> Option<&io::Error> {
        match self {
            Self::Io(error) => Some(error),
            Self::InFile { source, .. } => source.io(),
            _ => None,
        }
    }

    /// Says which file the error concerns.
    #[must_use]
    pub fn in_file(self, file: impl ToString) -> Self {
        Self::InFile { file: crate::printable(&file.to_string()).into(), source: Box::new(self) }
    }

    pub(crate) fn damaged(format: &'static str, detail: impl ToString) -> Self {
        Self::Damaged { format, detail: crate::printable(&detail.to_string()).into() }
    }

    pub(crate) fn bad_option(value: &str, expected: &'static str) -> Self {
        Self::BadOption { value: value.to_owned(), expected }
    }
}

fn without_code(error: &io::Error) -> String {
    let message = error.to_string();
    message.split(" (os error").next().unwrap_or_default().to_owned()
}

fn list(names: &[String]) -> String {
    names.iter().map(|name| quoted(name)).collect::<Vec<_>>().join(", ")
}
