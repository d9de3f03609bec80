//! The steps of a scan that `covary.dask` spreads over workers.

use std::path::PathBuf;

use covary::stream::{Counts, Memory, Plan, Stream, Survey, Tested};
use covary::{ReadOptions, Report, Screen, Share, StatsError};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyType};
use serde::{Deserialize, Serialize};

use crate::error::raise;
use crate::run::Effort;
use crate::scan::{Request, Settled, fields};
use crate::source::Source;

/// The result of a step, which can be pickled and merged with others of its kind.
#[pyclass(frozen, module = "covary._native")]
#[derive(Clone)]
pub struct Summary(Step);

#[derive(Clone, Serialize, Deserialize)]
enum Step {
    Screen(Screen),
    Survey(Survey),
    Counts(Counts),
    Tested(Tested),
}

#[pymethods]
impl Summary {
    /// Tests one share of the pairs of a whole table.
    #[staticmethod]
    fn screen(
        py: Python<'_>,
        source: Source<'_>,
        request: Request,
        index: usize,
        count: usize,
    ) -> PyResult<Self> {
        let Settled { reading, options, runner, .. } = request.settle(py)?;
        source.with_table(&reading, &runner, |table| {
            let screen =
                |control: &_| covary::screen(table, &options, Share { index, count }, control);
            Ok(Self(Step::Screen(runner.run("Scanning", Effort::Short, screen)?)))
        })
    }

    /// Returns the fields of a `covary.Scan`, from the merged screens of a whole table.
    fn scan<'py>(
        &self,
        py: Python<'py>,
        source: Source<'py>,
        request: Request,
    ) -> PyResult<Bound<'py, PyDict>> {
        let Step::Screen(screen) = &self.0 else { return Err(wrong_kind()) };
        crate::scan::in_memory(py, &source, &request.settle(py)?, Some(screen.clone()))
    }

    /// Surveys a partition, reading it as an `earlier` one was read.
    #[staticmethod]
    fn survey(
        py: Python<'_>,
        source: Source<'_>,
        request: Request,
        partition: usize,
        earlier: Option<&Self>,
    ) -> PyResult<Self> {
        let Settled { reading, options, runner, memory } = request.settle(py)?;
        Plan::check(&options).map_err(raise)?;
        let mut survey =
            earlier.map(Self::as_survey).transpose()?.map(Survey::alike).unwrap_or_default();
        if let Some(stream) = stream(&source, &reading, memory)? {
            runner.run("Reading", Effort::Short, |control| {
                stream.survey(&mut survey, partition, control)
            })?;
        } else {
            source.with_table(&survey.reading(&reading), &runner, |table| {
                runner
                    .run("Reading", Effort::Short, |control| survey.add(table, partition, control))
            })?;
        }
        Ok(Self(Step::Survey(survey)))
    }

    /// Returns the survey of no rows.
    #[staticmethod]
    fn empty() -> Self {
        Self(Step::Survey(Survey::default()))
    }

    /// Returns the number of tiles of the merged survey.
    fn tiles(&self, py: Python<'_>, request: Request) -> PyResult<usize> {
        Ok(self.plan(&request.settle(py)?)?.tiles())
    }

    /// Counts a partition, which is `None` if it has no rows, for a tile of the merged survey.
    fn count(
        &self,
        py: Python<'_>,
        source: Option<Source<'_>>,
        request: Request,
        partition: usize,
        tile: usize,
    ) -> PyResult<Self> {
        let settled = request.settle(py)?;
        let (plan, Settled { reading, runner, memory, .. }) = (self.plan(&settled)?, &settled);
        let Some(source) = source else { return Ok(Self(Step::Counts(plan.counts(tile)))) };
        let counts = match stream(&source, reading, *memory)? {
            Some(stream) => {
                runner.run("Counting", Effort::Short, |c| stream.count(&plan, tile, partition, c))
            }
            None => source.with_table(&plan.reading(reading, tile), runner, |table| {
                runner.run("Counting", Effort::Short, |c| plan.count(tile, table, partition, c))
            }),
        };
        Ok(Self(Step::Counts(counts?)))
    }

    /// Tests a tile of the merged survey, from its merged counts.
    fn test(&self, py: Python<'_>, request: Request, counts: &Self) -> PyResult<Self> {
        let (Step::Counts(counts), settled) = (&counts.0, request.settle(py)?) else {
            return Err(wrong_kind());
        };
        let plan = self.plan(&settled)?;
        Ok(Self(Step::Tested(
            settled.runner.run("Testing", Effort::Short, |c| plan.test(counts, c))?,
        )))
    }

    /// Returns the fields of a `covary.Scan`, from the merged survey and its merged tiles.
    fn finish<'py>(
        &self,
        py: Python<'py>,
        request: Request,
        tested: &Self,
    ) -> PyResult<Bound<'py, PyDict>> {
        let (Step::Tested(tested), settled) = (&tested.0, request.settle(py)?) else {
            return Err(wrong_kind());
        };
        let plan = self.plan(&settled)?;
        let (found, draft) = settled.runner.run("Ranking", Effort::Short, |control| {
            let (found, sample) = plan.finish(tested.clone(), control)?;
            Report::new(&sample, &found).map(|draft| (found, draft))
        })?;
        fields(py, &found, draft)
    }

    fn merged(&self, py: Python<'_>, later: &Self) -> PyResult<Self> {
        let merge = || {
            let mut all = self.clone();
            match (&mut all.0, &later.0) {
                (Step::Screen(own), Step::Screen(later)) => own.merge(later.clone()),
                (Step::Survey(own), Step::Survey(later)) => own.merge(later.clone())?,
                (Step::Counts(own), Step::Counts(later)) => own.merge(later)?,
                (Step::Tested(own), Step::Tested(later)) => own.merge(later.clone()),
                _ => return Err(StatsError::Unmergeable("they are of different steps").into()),
            }
            Ok::<_, covary::Error>(all)
        };
        py.detach(merge).map_err(raise)
    }

    /// Pickles pass only between the workers of one scan, so their format is free to change.
    #[new]
    fn unpickle(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        let step = py.detach(|| ciborium::from_reader(bytes));
        step.map(Self)
            .map_err(|_| PyValueError::new_err("the workers run different versions of Covary"))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (Bound<'py, PyBytes>,)) {
        let mut bytes = Vec::new();
        py.detach(|| {
            ciborium::into_writer(&self.0, &mut bytes).expect("plain data is written to memory")
        });
        (py.get_type::<Self>(), (PyBytes::new(py, &bytes),))
    }
}

impl Summary {
    fn as_survey(&self) -> PyResult<&Survey> {
        if let Step::Survey(survey) = &self.0 { Ok(survey) } else { Err(wrong_kind()) }
    }

    fn plan<'a>(&'a self, settled: &'a Settled<'_>) -> PyResult<Plan<'a>> {
        Plan::new(self.as_survey()?, &settled.options, settled.memory.unwrap_or(A_TASK))
            .map_err(raise)
    }
}

/// The memory of one task, unless the request gives it.
const A_TASK: Memory = Memory(1_000_000_000);

/// Returns the tables in a folder.
#[pyfunction]
pub fn files(path: PathBuf) -> PyResult<Vec<PathBuf>> {
    let stream = Stream::new(&path, ReadOptions::default(), A_TASK).map_err(raise)?;
    Ok(stream.files().map(PathBuf::from).collect())
}

fn stream(
    source: &Source<'_>,
    reading: &ReadOptions,
    memory: Option<Memory>,
) -> PyResult<Option<Stream>> {
    let open = |path: PathBuf| {
        Stream::new(&path, reading.clone(), memory.unwrap_or(A_TASK)).map_err(raise)
    };
    source.path()?.map(open).transpose()
}

fn wrong_kind() -> PyErr {
    PyValueError::new_err("the summary is of another step")
}
