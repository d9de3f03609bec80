//! A table's pairs as vectors. `covary._vectors` wraps these.

use covary::{EmbedOptions, Pairs, Sheet, SimilarOptions};
use numpy::{IntoPyArray, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::error::for_python;
use crate::model::{ModelChoice, chosen};
use crate::run::{Effort, Runner};
use crate::source::{Reading, Source};
use crate::tables::{Running, arrays, count_or_all, skipped};

/// Returns the fields of a `covary.Embedding`.
#[pyfunction]
pub fn embed_pairs<'py>(
    py: Python<'py>,
    source: Source<'py>,
    reading: Reading,
    options: (Option<i64>, bool, Option<ModelChoice>),
    running: Running,
) -> PyResult<Bound<'py, PyDict>> {
    let (top, tsne, model) = options;
    let options = EmbedOptions { top: count_or_all("top", top)?, tsne, model: chosen(model)? };
    let runner = Runner::new(py, running.0, running.1, running.2)?;
    let found = source.with_table(&reading.options(None)?, &runner, |table| {
        runner.run("Embedding", Effort::Long, |control| covary::embed(table, &options, control))
    })?;
    let fields = fields(py, &found.pairs, found.map_sheet())?;
    let size = [found.vectors.len(), options.model.dimension()];
    fields.set_item("vectors", found.vectors.concat().into_pyarray(py).reshape(size)?)?;
    fields.set_item("model", found.model)?;
    Ok(fields)
}

/// Returns the fields of a `covary.Pairs`.
#[pyfunction]
pub fn similar<'py>(
    py: Python<'py>,
    source: Source<'py>,
    reading: Reading,
    x: String,
    y: String,
    options: (Option<i64>, Option<i64>, Option<ModelChoice>),
    running: Running,
) -> PyResult<Bound<'py, PyDict>> {
    let (top, among, model) = options;
    let (top, among) = (count_or_all("top", top)?, count_or_all("among", among)?);
    let options = SimilarOptions { top, among, model: chosen(model)? };
    let runner = Runner::new(py, running.0, running.1, running.2)?;
    let mut reading = reading.options(None)?;
    reading.required = vec![x.clone(), y.clone()];
    let found = source.with_table(&reading, &runner, |table| {
        runner.run("Comparing", Effort::Long, |control| {
            covary::similar(table, &x, &y, &options, control)
        })
    })?;
    fields(py, &found.pairs, found.sheet())
}

fn fields<'py>(py: Python<'py>, pairs: &Pairs, sheet: Sheet) -> PyResult<Bound<'py, PyDict>> {
    let fields = PyDict::new(py);
    fields.set_item("columns", arrays(py, sheet)?)?;
    fields.set_item("skipped", skipped(&pairs.notes.skipped))?;
    fields.set_item("summary", for_python(&pairs.summary(10).join("\n")))?;
    Ok(fields)
}
