//! The fitted state behind `covary.FeatureGenerator`, and the work of `covary.FeatureSelector`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use covary::features::{self, Feature, FeatureOptions, Fitted, SelectOptions, Task};
use covary::{Field, ReadOptions};
use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyType};

use crate::column::Held;
use crate::error::raise;
use crate::mcr::{misread, skips};
use crate::model::{ModelChoice, chosen};
use crate::run::{Effort, Runner};
use crate::source::Source;
use crate::tables::{Running, arrays};

/// The values with a row for each feature, any copies of the fitted columns, and warnings to give.
type Rows<'py> = (Bound<'py, PyArray2<f64>>, Bound<'py, PyDict>, Vec<String>);

/// Fitted features.
#[pyclass(frozen, module = "covary._native")]
pub struct FeaturePlan(features::FeaturePlan);

#[pymethods]
impl FeaturePlan {
    /// Returns the plan, and its features on the fitted rows.
    #[staticmethod]
    fn fit<'py>(
        source: Source<'py>,
        y: &Bound<'py, PyAny>,
        options: (String, String, Option<ModelChoice>),
        copy: bool,
        running: Running,
    ) -> PyResult<(Self, Rows<'py>)> {
        let options = FeatureOptions {
            method: options.0.parse().map_err(raise)?,
            task: options.1.parse().map_err(raise)?,
            model: options.2.map(|model| chosen(Some(model))).transpose()?,
        };
        let (runner, mut held) =
            (Runner::new(y.py(), running.0, running.1, running.2)?, Held::of(y)?);
        let target = Field::from_cells("y", held.cells()?, None);
        source.with_table(&ReadOptions::default(), &runner, |table| {
            let fit = |control: &_| features::fit(table, &target, &options, control);
            let Fitted { plan, values, findings, .. } = runner.run("Fitting", Effort::Long, fit)?;
            let plan = Self(plan);
            let mut rows = plan.rows(y.py(), table, values, copy)?;
            rows.2.splice(..0, findings.leak_lines().chain(skips(findings.notes.skipped.clone())));
            Ok((plan, rows))
        })
    }

    fn apply<'py>(
        &self,
        py: Python<'py>,
        source: Source<'py>,
        copy: bool,
        running: Running,
    ) -> PyResult<Rows<'py>> {
        let runner = Runner::new(py, running.0, running.1, running.2)?;
        let mut reading = self.0.schema().read_options();
        if copy {
            reading.columns = self.0.schema().offered().map(str::to_owned).collect();
        }
        source.with_table(&reading, &runner, |table| {
            let effort = if table.rows() < 1000 { Effort::Short } else { Effort::Long };
            let values =
                runner.run("Transforming", effort, |control| self.0.apply(table, control))?;
            self.rows(py, table, values, copy)
        })
    }

    /// Returns each feature's name, sources and score.
    fn features(&self) -> Vec<(String, Vec<String>, f64)> {
        let parts = |Feature { name, sources, score }| (name, sources, score);
        self.0.features().iter().cloned().map(parts).collect()
    }

    /// Returns the method, whether the target held classes, the columns offered, and the leaks.
    fn describe(&self) -> (&str, bool, Vec<&str>, Vec<String>) {
        let (plan, classes) = (&self.0, self.0.task() == Task::Classification);
        (plan.method().name(), classes, plan.schema().offered().collect(), plan.leaks().to_vec())
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).map_err(raise)
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        py.detach(|| features::FeaturePlan::load(path)).map(Self).map_err(raise)
    }

    /// Pickles hold the contents of a plan file.
    #[new]
    fn unpickle(bytes: &[u8]) -> PyResult<Self> {
        features::FeaturePlan::from_bytes(bytes).map(Self).map_err(raise)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (Bound<'py, PyBytes>,)) {
        (py.get_type::<Self>(), (PyBytes::new(py, &self.0.to_bytes()),))
    }
}

/// Returns the fields of a `covary.FeatureSelector`, with columns by name, and warnings to give.
#[pyfunction]
pub fn select<'py>(
    source: Source<'py>,
    y: &Bound<'py, PyAny>,
    k: Option<NonZeroUsize>,
    task: &str,
    running: Running,
) -> PyResult<Bound<'py, PyDict>> {
    let options = SelectOptions { k, task: task.parse().map_err(raise)? };
    let (runner, mut held) = (Runner::new(y.py(), running.0, running.1, running.2)?, Held::of(y)?);
    let target = Field::from_cells("y", held.cells()?, None);
    source.with_table(&ReadOptions::default(), &runner, |table| {
        let select = |control: &_| features::select(table, &target, &options, control);
        let found = runner.run("Selecting", Effort::Long, select)?;
        let (fields, findings) = (PyDict::new(y.py()), &found.findings);
        let warnings = findings.leak_lines().chain(skips(findings.notes.skipped.clone()));
        fields.set_item("warnings", Vec::from_iter(warnings.chain(misread(table, false))))?;
        fields
            .set_item("offered", Vec::from_iter(table.fields().iter().map(|f| &f.column.name)))?;
        fields.set_item("leaks", &findings.leaks)?;
        fields.set_item("names", found.names)?;
        fields.set_item("chosen", found.selection.chosen)?;
        fields.set_item("significant", found.selection.significant)?;
        fields.set_item("scores", (found.selection.gains, found.selection.alone))?;
        fields.set_item("interactions", found.selection.interactions)?;
        Ok(fields)
    })
}

impl FeaturePlan {
    fn rows<'py>(
        &self,
        py: Python<'py>,
        table: &covary::Table<'_>,
        values: Vec<Vec<f64>>,
        copy: bool,
    ) -> PyResult<Rows<'py>> {
        let kept = self.0.schema().offered().filter(|_| copy).map(|name| table.field(name));
        let kept: Vec<&Field<'_>> = kept.collect::<Result<_, _>>().map_err(raise)?;
        let shape = [values.len(), table.rows()];
        let values = PyArray1::from_vec(py, values.concat()).reshape(shape)?;
        Ok((values, arrays(py, self.0.rows(kept, Vec::new()))?, misread(table, true)))
    }
}
