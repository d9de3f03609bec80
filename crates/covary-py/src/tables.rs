//! Functions of a whole table. `covary._tables` wraps them and labels their results.

use covary::{Entries, Measure, ScanOptions, Sheet, SkipReason, Skipped};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use crate::error::{for_python, raise};
use crate::model::{ModelChoice, chosen};
use crate::run::{Effort, Runner, invalid};
use crate::source::{Reading, Source};

/// The threads, the seed, and whether to show progress.
pub type Running = (Option<i64>, i128, Option<bool>);
/// A skipped column's name, the reason, and whether its cells were unreadable.
pub type SkippedColumn = (String, String, bool);
/// A matrix's values row by row, its names, and the columns skipped.
type Square<'py> = (Bound<'py, PyArray1<f64>>, Vec<String>, Vec<SkippedColumn>);

/// The keyword arguments that say what to test and return.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Asked {
    target: Option<String>,
    measures: Vec<String>,
    top: Option<i64>,
    fdr: f64,
    distinct: bool,
    given: Vec<String>,
    cluster: Option<String>,
    time: Option<String>,
    missing: bool,
}

/// Returns the fields of a `covary.Scan`.
#[pyfunction]
pub fn scan<'py>(
    py: Python<'py>,
    source: Source<'py>,
    reading: Reading,
    options: Asked,
    model: Option<ModelChoice>,
    running: Running,
) -> PyResult<Bound<'py, PyDict>> {
    let Asked { target, measures, top, fdr, distinct, given, cluster, time, missing } = options;
    if !(fdr > 0.0 && fdr < 1.0) {
        return Err(invalid("fdr", "between 0 and 1", fdr));
    }
    let options = ScanOptions {
        target,
        measures: measures
            .iter()
            .map(|name| name.parse().map_err(raise))
            .collect::<PyResult<_>>()?,
        top: count_or_all("top", top)?,
        fdr,
        model: chosen(model)?,
        given,
        cluster,
        time,
        missing,
        facts: None,
    };
    let options = if distinct { options.distinct() } else { options };
    let runner = Runner::new(py, running.0, running.1, running.2)?;
    let (found, draft) =
        source.with_table(&reading.options(options.required())?, &runner, |table| {
            runner.run("Scanning", Effort::Long, |control| {
                let found = covary::scan(table, &options, control)?;
                covary::Report::new(table, &found).map(|draft| (found, draft))
            })
        })?;

    let remarks =
        found.notes.columns.iter().map(|(name, note)| (name, for_python(&note.to_string())));
    let fields = PyDict::new(py);
    let columns = arrays(py, found.sheet())?;
    if found.with_dependent_rows() > 0 {
        let notes = found.findings.iter().map(|f| found.note(f).map(|note| for_python(&note)));
        let mut sheet = Sheet::default();
        sheet.push("note", Entries::text(notes));
        columns.update(arrays(py, sheet)?.as_mapping())?;
    }
    fields.set_item("columns", columns)?;
    let explained = found.findings.iter().map(|f| found.explanations_as_json(f).to_string());
    fields.set_item("explanations", format!("[{}]", explained.collect::<Vec<_>>().join(",")))?;
    fields.set_item("repeats", Vec::from_iter(found.findings.iter().map(|f| f.repeats)))?;
    fields.set_item("facts", found.facts())?;
    let names = |group: &Vec<usize>| Vec::from_iter(group.iter().map(|&at| &found.names[at]));
    fields.set_item("groups", Vec::from_iter(found.groups.iter().map(names)))?;
    fields.set_item("counts", (found.tested, found.untestable, found.discoveries))?;
    fields.set_item("draft", crate::report::Draft(draft))?;
    fields.set_item("skipped", skipped(&found.notes.skipped))?;
    fields.set_item("remarks", remarks.collect::<Vec<_>>())?;
    fields.set_item("summary", for_python(&found.summary(10).join("\n")))?;
    Ok(fields)
}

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
