//! A scan's report, and the plot of a pair. `covary._report` wraps them.

use std::path::PathBuf;

use covary::{DependenceModel, PageOptions};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::error::raise;
use crate::model::{ModelChoice, chosen};
use crate::run::{Effort, Runner};
use crate::source::{Reading, Source};
use crate::tables::Running;

/// What a `covary.Scan` keeps of the data, so that it can be drawn after the data has changed.
#[pyclass(frozen, module = "covary._native")]
pub struct Draft(pub covary::Report);

/// The title, the model, and how to run.
type Drawing = (Option<String>, Option<ModelChoice>, Running);

#[pymethods]
impl Draft {
    #[new]
    fn unpickle(state: &str) -> PyResult<Self> {
        let refuse =
            |error| PyValueError::new_err(format!("the saved scan cannot be read: {error}"));
        serde_json::from_str(state).map(Self).map_err(refuse)
    }

    fn __getnewargs__(&self) -> PyResult<(String,)> {
        let state = serde_json::to_string(&self.0);
        Ok((state.map_err(|error| PyValueError::new_err(error.to_string()))?,))
    }

    /// Returns the page, or a smaller one if `brief`.
    fn page(&self, py: Python<'_>, brief: bool, drawing: Drawing) -> PyResult<String> {
        let options = if brief { PageOptions::brief() } else { PageOptions::default() };
        let page = draw(py, options, drawing, |options, model, control| {
            self.0.page(options, model, control)
        });
        Ok(page?.html)
    }

    fn save(&self, py: Python<'_>, path: PathBuf, drawing: Drawing) -> PyResult<()> {
        draw(py, PageOptions::default(), drawing, |options, model, control| {
            self.0.save(&path, options, model, control)
        })
    }

    /// Returns HTML that shows a page inside a notebook.
    #[staticmethod]
    fn framed(html: String) -> String {
        covary::Page { html }.framed()
    }
}

fn draw<T: Send>(
    py: Python<'_>,
    options: PageOptions,
    (title, model, running): Drawing,
    work: impl FnOnce(&PageOptions, &DependenceModel, &covary::Control) -> Result<T, covary::Error>
    + Send,
) -> PyResult<T> {
    let (options, model) = (PageOptions { title, ..options }, chosen(model)?);
    let runner = Runner::new(py, running.0, running.1, running.2)?;
    runner.run("Drawing", Effort::Long, |control| work(&options, &model, control))
}

/// A picture of two columns. It shows as SVG in a notebook, and prints as text.
#[pyclass(frozen, module = "covary")]
pub struct Plot(covary::Plot);

#[pymethods]
impl Plot {
    /// Return the plot as an SVG document.
    fn svg(&self) -> String {
        self.0.svg()
    }

    /// Return the plot as lines of text, in at most `width` columns.
    #[pyo3(signature = (width=76))]
    fn text(&self, width: usize) -> String {
        self.0.text(width).trim_end().to_owned()
    }

    /// Write the plot to a file whose name ends in `.svg`.
    fn save(&self, path: PathBuf) -> PyResult<()> {
        covary::save_plot(&self.0, path).map_err(raise)
    }

    fn _repr_svg_(&self) -> String {
        self.svg()
    }

    fn __repr__(&self) -> String {
        self.text(usize::MAX)
    }
}

/// Plots a table of two columns.
#[pyfunction]
pub fn plot<'py>(py: Python<'py>, source: Source<'py>, reading: Reading) -> PyResult<Plot> {
    let runner = Runner::new(py, None, 0, None)?;
    let plot = source.with_table(&reading.options(None)?, &runner, |table| {
        let [x, y] = table.fields() else {
            return Err(PyValueError::new_err("expected two columns"));
        };
        let (x, y) = (&x.column.name, &y.column.name);
        runner.run("Drawing", Effort::Short, |_| covary::plot(table, x, y))
    })?;
    plot.map(Plot).ok_or_else(|| PyValueError::new_err("no row has a value in both columns"))
}
