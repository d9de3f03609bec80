//! `covary.scan`. `covary._tables` wraps it and labels its result.

use covary::stream::{Job, Memory, Stream};
use covary::{Entries, ReadOptions, Report, Scan, ScanOptions, Screen, Sheet};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::error::{for_python, raise};
use crate::model::{ModelChoice, chosen};
use crate::run::{Effort, Runner, invalid};
use crate::source::{Reading, Source};
use crate::tables::{Running, arrays, count_or_all, skipped};

/// The arguments of a scan, as `covary._tables.request` checked them.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Request {
    target: Option<String>,
    measures: Vec<String>,
    top: Option<i64>,
    fdr: f64,
    distinct: bool,
    given: Vec<String>,
    cluster: Option<String>,
    time: Option<String>,
    missing: bool,
    model: Option<ModelChoice>,
    memory: Option<String>,
    reading: Reading,
    running: Running,
}

/// The same, in the library's terms.
pub struct Settled<'py> {
    pub reading: ReadOptions,
    pub options: ScanOptions,
    pub memory: Option<Memory>,
    pub runner: Runner<'py>,
}

impl Request {
    pub fn settle(self, py: Python<'_>) -> PyResult<Settled<'_>> {
        let Self { target, fdr, given, cluster, time, missing, running, .. } = self;
        if !(fdr > 0.0 && fdr < 1.0) {
            return Err(invalid("fdr", "between 0 and 1", fdr));
        }
        let measures = self.measures.iter().map(|name| name.parse().map_err(raise));
        let options = ScanOptions {
            target,
            measures: measures.collect::<PyResult<_>>()?,
            top: count_or_all("top", self.top)?,
            fdr,
            model: chosen(self.model)?,
            given,
            cluster,
            time,
            missing,
            facts: None,
        };
        Ok(Settled {
            reading: self.reading.options(options.required())?,
            options: if self.distinct { options.distinct() } else { options },
            memory: self.memory.map(|size| size.parse()).transpose().map_err(raise)?,
            runner: Runner::new(py, running.0, running.1, running.2)?,
        })
    }
}

/// Returns the fields of a `covary.Scan`.
#[pyfunction]
pub fn scan<'py>(
    py: Python<'py>,
    source: Source<'py>,
    request: Request,
) -> PyResult<Bound<'py, PyDict>> {
    let settled = request.settle(py)?;
    let Settled { reading, options, memory, runner } = &settled;
    let stream = match source.path()? {
        Some(path) => runner.run("Reading", Effort::Short, |control| {
            Stream::if_needed(&path, reading, *memory, Job::Scan, control)
        })?,
        None if memory.is_some() => {
            return Err(invalid("data", "a path if `memory` is given", "a table"));
        }
        None => None,
    };
    let Some(stream) = stream else { return in_memory(py, &source, &settled, None) };
    let (found, draft) = runner.run("Streaming", Effort::Long, |control| {
        let (found, sample) = stream.scan(options, control)?;
        Report::new(&sample, &found).map(|draft| (found, draft))
    })?;
    fields(py, &found, draft)
}

pub fn in_memory<'py>(
    py: Python<'py>,
    source: &Source<'py>,
    Settled { reading, options, runner, .. }: &Settled<'_>,
    screened: Option<Screen>,
) -> PyResult<Bound<'py, PyDict>> {
    let (found, draft) = source.with_table(reading, runner, |table| {
        options.measures.iter().try_for_each(|&own| runner.warn_if_slow(own, table.rows()))?;
        runner.run("Scanning", Effort::Long, |control| {
            let found = covary::scan_screened(table, options, screened, control)?;
            Report::new(table, &found).map(|draft| (found, draft))
        })
    })?;
    fields(py, &found, draft)
}

pub fn fields<'py>(py: Python<'py>, found: &Scan, draft: Report) -> PyResult<Bound<'py, PyDict>> {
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
