//! `covary.matrix`, and the parts of results that the functions of a whole table share.

use covary::{Entries, Measure, Sheet, SkipReason, Skipped};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use crate::error::{for_python, raise};
use crate::run::{Effort, Runner, invalid};
use crate::source::{Reading, Source};

/// The threads, the seed, and whether to show progress.
pub type Running = (Option<i64>, i128, Option<bool>);
/// A skipped column's name, the reason, and whether its cells were unreadable.
pub type SkippedColumn = (String, String, bool);
/// A matrix's values row by row, its names, and the columns skipped.
type Square<'py> = (Bound<'py, PyArray1<f64>>, Vec<String>, Vec<SkippedColumn>);

/// Returns what `covary.matrix` labels.
#[pyfunction]
pub fn matrix<'py>(
    py: Python<'py>,
    source: Source<'py>,
    reading: Reading,
    measure: &str,
    running: Running,
) -> PyResult<Square<'py>> {
    let measure: Measure = measure.parse().map_err(raise)?;
    let runner = Runner::new(py, running.0, running.1, running.2)?;
    let matrix = source.with_table(&reading.options(None)?, &runner, |table| {
        runner.warn_if_slow(measure, table.rows())?;
        let pairs = table.fields().len().saturating_pow(2) / 2;
        let effort = Effort::of(measure, pairs.saturating_mul(table.rows()));
        runner.run("Measuring", effort, |control| covary::matrix(table, measure, control))
    })?;
    Ok((matrix.values.into_pyarray(py), matrix.names, skipped(&matrix.skipped)))
}

pub fn count_or_all(argument: &str, count: Option<i64>) -> PyResult<Option<usize>> {
    let refuse = |count| invalid(argument, "a count, or None for all", count);
    count.map(|count| usize::try_from(count).map_err(|_| refuse(count))).transpose()
}

pub fn skipped(columns: &[Skipped]) -> Vec<SkippedColumn> {
    let describe = |Skipped { name, reason }: &Skipped| {
        (name.clone(), for_python(&reason.to_string()), matches!(reason, SkipReason::Unreadable(_)))
    };
    columns.iter().map(describe).collect()
}

/// Makes a NumPy array of each column. Text is an array of objects, with `None` for a gap.
pub fn arrays(py: Python<'_>, sheet: Sheet) -> PyResult<Bound<'_, PyDict>> {
    let arrays = PyDict::new(py);
    for (name, entries) in sheet {
        let array = match entries {
            Entries::Numbers(numbers) => numbers.into_pyarray(py).into_any(),
            Entries::Counts(counts) => {
                PyArray1::from_iter(py, counts.into_iter().map(|count| count as i64)).into_any()
            }
            Entries::Text(text) => {
                let levels: Vec<_> =
                    text.levels.iter().map(|level| PyString::new(py, level)).collect();
                let label = |&code: &u32| match levels.get(code as usize) {
                    Some(level) => level.clone().into_any().unbind(),
                    None => py.None(),
                };
                PyArray1::from_iter(py, text.codes.iter().map(label)).into_any()
            }
        };
        arrays.set_item(name, array)?;
    }
    Ok(arrays)
}
