//! The HTML report of a scan, and the plot of a pair.

mod outline;

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::Path;

use covary_report::{Representation, Subject};
use serde::{Deserialize, Serialize};

use crate::model::write_file;
use crate::{
    Control, DependenceModel, Error, Field, Page, PageOptions, Plot, Scan, StatsError, Table,
    check_writable, printable, readable,
};

/// A scan's findings with a bounded sample of their rows, from which [`Report::page`] makes one
/// self-contained HTML page. It does not borrow the table.
///
/// # Examples
/// ```
/// use covary::{Column, Control, PageOptions, Report, ScanOptions, Table};
///
/// let x: Vec<f64> = (-50..=50).map(f64::from).collect();
/// let square: Vec<f64> = x.iter().map(|x| x * x).collect();
/// let table = Table::from_columns([Column::numeric("x", x), Column::numeric("square", square)])?;
/// let (options, control) = (ScanOptions::default(), Control::default());
///
/// let report = Report::new(&table, &covary::scan(&table, &options, &control)?)?;
/// let page = report.page(&PageOptions::default(), &options.model, &control)?;
/// assert!(page.html.contains("square falls and then rises as x grows"));
/// assert!(covary::plot(&table, "x", "square")?.is_some_and(|plot| plot.svg().contains("square")));
/// # Ok::<(), covary::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report(covary_report::Report);

impl Report {
    /// Copies what the report needs from the `table` that `found` was scanned from, or from the
    /// sample of one that was streamed.
    ///
    /// # Errors
    /// An unknown name or a difference in length, if it is some other table.
    pub fn new(table: &Table<'_>, found: &Scan) -> Result<Self, Error> {
        let rows = found.streamed.map_or(found.rows, |streamed| streamed.sample_rows);
        if table.rows() != rows {
            let (first, name) = ("the scan".into(), "the table".into());
            let (expected, found) = (rows, table.rows());
            return Err(StatsError::LengthMismatch { first, expected, name, found }.into());
        }
        let by_name = table.fields().iter().map(|field| (&field.column.name, field));
        let fields: HashMap<_, _> = by_name.collect();
        let column = |position: usize| match fields.get(&found.names[position]) {
            Some(field) => Ok(subject(field)),
            None => found
                .column(table, position)
                .map(|marks| Subject { column: Cow::Owned(marks), levels: None }),
        };
        Ok(Self(covary_report::Report::new(outline::of(found), rows, column, printable)?))
    }

    /// Draws the findings. `model` lays out the map and finds look-alikes.
    ///
    /// # Errors
    /// Cancellation.
    pub fn page(
        &self,
        options: &PageOptions,
        model: &DependenceModel,
        control: &Control,
    ) -> Result<Page, Error> {
        let title = options.title.as_deref().map(|title| printable(title).into_owned());
        Ok(self.0.page(&PageOptions { title, ..options.clone() }, model, control)?)
    }

    /// Writes the [`Report::page`] to a file, whole or not at all.
    ///
    /// # Errors
    /// Those of [`Report::check_path`], the operating system's, or cancellation.
    pub fn save(
        &self,
        path: impl AsRef<Path>,
        options: &PageOptions,
        model: &DependenceModel,
        control: &Control,
    ) -> Result<(), Error> {
        Self::check_path(path.as_ref())?;
        write_file(path.as_ref(), self.page(options, model, control)?.html.as_bytes())
    }

    /// Fails now if [`Report::save`] could not start on `path`, so that no long work is wasted.
    ///
    /// # Errors
    /// [`Error::InFile`] unless the name ends in `.html` or `.htm`, or the operating system's.
    pub fn check_path(path: &Path) -> Result<(), Error> {
        check_ending(
            path,
            &["html", "htm"],
            "a report is a web page, so its name must end in .html",
        )
    }
}

/// Plots the columns named `x` and `y`, or returns `None` if no row holds both.
///
/// # Errors
/// An unknown name, or [`Error::Unusable`] for an unreadable column.
pub fn plot(table: &Table<'_>, x: &str, y: &str) -> Result<Option<Plot>, Error> {
    let (x, y) = (table.field(x)?, table.field(y)?);
    readable(x).and(readable(y))?;
    Ok(Plot::new(&subject(x), &subject(y), printable)?)
}

/// Writes a plot as an SVG file, whole or not at all.
///
/// # Errors
/// Those of [`check_plot_path`], or the operating system's.
pub fn save_plot(plot: &Plot, path: impl AsRef<Path>) -> Result<(), Error> {
    check_plot_path(path.as_ref())?;
    write_file(path.as_ref(), plot.svg().as_bytes())
}

/// Fails now if [`save_plot`] could not start on `path`.
///
/// # Errors
/// [`Error::InFile`] unless the name ends in `.svg`, or the operating system's.
pub fn check_plot_path(path: &Path) -> Result<(), Error> {
    check_ending(path, &["svg"], "a plot is saved as SVG, so its name must end in .svg")
}

/// The ending also keeps a slip of the hand from overwriting the data.
fn check_ending(path: &Path, endings: &[&str], advice: &str) -> Result<(), Error> {
    let ending = path.extension().unwrap_or_default();
    if !endings.iter().any(|expected| ending.eq_ignore_ascii_case(expected)) {
        return Err(Error::in_file(path, advice));
    }
    Ok(check_writable(path)?)
}

fn subject<'t>(field: &'t Field<'_>) -> Subject<'t> {
    let levels = field.ordered_levels().map(|ordered| &ordered.levels[..]);
    Subject { column: field.directed(), levels }
}

impl Representation for DependenceModel {
    fn vector(&self, x: &[f64], y: &[f64]) -> Vec<f32> {
        self.embed(&[self.picture(x, y)]).concat()
    }

    fn similarity(&self, a: &[f32], b: &[f32]) -> f64 {
        covary_neural::cosine_similarity(a, b)
    }

    fn map(&self, vectors: &[Vec<f32>]) -> Vec<[f64; 2]> {
        covary_neural::tsne(vectors)
    }
}
