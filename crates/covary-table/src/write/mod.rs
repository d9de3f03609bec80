//! Tables of results, and writing them as CSV, JSON or Parquet.

mod atomic;
mod parquet;
mod plain;

use std::io::{self, Write};
use std::path::Path;

use covary_stats::Categories;

use crate::Error;
pub use atomic::{check_writable, write_atomically};

/// Named columns of results, all of one length.
///
/// # Examples
/// ```
/// use covary_table::{Entries, FileFormat, Sheet};
///
/// let mut sheet = Sheet::default();
/// sheet.push("x", Entries::text([Some("=1+1"), Some("mass")]));
/// sheet.push("dcor", Entries::Numbers(vec![0.25, f64::NAN]));
/// let mut csv = Vec::new();
/// sheet.write(FileFormat::Csv, &mut csv)?;
/// assert_eq!(csv, b"x,dcor\n'=1+1,0.25\nmass,\n");
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Sheet {
    columns: Vec<(String, Entries)>,
    /// Further fields of each row, which only JSON can hold.
    nested: Vec<(String, Vec<serde_json::Value>)>,
}

/// One column of a [`Sheet`].
#[derive(Clone, Debug)]
pub enum Entries {
    /// Text, with gaps.
    Text(Categories),
    /// Whole numbers.
    Counts(Vec<u64>),
    /// Real numbers. NaN is an undefined value, and is written as a gap.
    Numbers(Vec<f64>),
}

/// A format that results can be saved in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileFormat {
    /// Comma-separated text that is safe to open in a spreadsheet.
    Csv,
    /// An array with one object a row.
    Json,
    /// Parquet, compressed with Snappy.
    Parquet,
}

impl Sheet {
    /// Appends a column.
    ///
    /// # Panics
    /// If its length differs from the first column's.
    pub fn push(&mut self, name: impl Into<String>, entries: Entries) {
        assert!(self.columns.is_empty() || entries.len() == self.rows(), "uneven result columns");
        self.columns.push((name.into(), entries));
    }

    /// Gives each row a field that is written only as JSON.
    ///
    /// # Panics
    /// Unless there is one value a row.
    pub fn push_nested(&mut self, name: impl Into<String>, values: Vec<serde_json::Value>) {
        assert!(values.len() == self.rows(), "uneven result columns");
        self.nested.push((name.into(), values));
    }

    /// Returns each column's name and entries.
    pub fn columns(&self) -> &[(String, Entries)] {
        &self.columns
    }

    /// Returns the number of rows.
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |(_, entries)| entries.len())
    }

    /// Writes the sheet to a stream. Numbers keep every digit.
    ///
    /// # Errors
    /// The stream's own.
    pub fn write(&self, format: FileFormat, out: impl Write + Send) -> io::Result<()> {
        let mut out = io::BufWriter::with_capacity(1 << 16, out);
        match format {
            FileFormat::Csv => plain::write_csv(self, &mut out),
            FileFormat::Json => plain::write_json(self, &mut out),
            FileFormat::Parquet => parquet::write(self, &mut out),
        }?;
        out.flush()
    }

    /// Saves the sheet. The file appears whole or not at all; see [`write_atomically`].
    ///
    /// # Errors
    /// [`Error::InFile`], around the operating system's.
    pub fn save(&self, format: FileFormat, path: impl AsRef<Path>) -> Result<(), Error> {
        write_atomically(path.as_ref(), |file| self.write(format, file))
    }
}

impl IntoIterator for Sheet {
    type Item = (String, Entries);
    type IntoIter = std::vec::IntoIter<Self::Item>;

    fn into_iter(self) -> Self::IntoIter {
        self.columns.into_iter()
    }
}

impl Entries {
    /// Makes a text column; `None` is a gap.
    pub fn text<S: AsRef<str>>(labels: impl IntoIterator<Item = Option<S>>) -> Self {
        Self::Text(Categories::from_labels(labels))
    }

    fn len(&self) -> usize {
        match self {
            Self::Text(text) => text.codes.len(),
            Self::Counts(counts) => counts.len(),
            Self::Numbers(numbers) => numbers.len(),
        }
    }
}

impl FileFormat {
    /// Returns the format that a path's extension names.
    ///
    /// # Errors
    /// [`Error::BadOption`] for any other extension.
    pub fn of_path(path: &Path) -> Result<Self, Error> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("csv") => Ok(Self::Csv),
            Some("json") => Ok(Self::Json),
            Some("parquet") => Ok(Self::Parquet),
            _ => Err(Error::bad_option(
                &path.to_string_lossy(),
                "a name that ends in .csv, .json or .parquet",
            )),
        }
    }
}
