//! The fitted state behind `covary.MaximalCorrelation`.

use covary::{Column, ColumnType, MaximalCorrelation, Values};
use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::pairs::{with_column, with_pair};
use crate::run::{Effort, Runner, invalid};

/// What a pickle holds: the fit as JSON, and which of x and y is categorical.
type Saved = (String, [bool; 2]);

/// The transformations of a pair, and the types that new values are read as.
#[pyclass(frozen, module = "covary._native")]
pub struct Transformations {
    fitted: MaximalCorrelation,
    /// For x and y.
    categorical: [bool; 2],
}

#[pymethods]
impl Transformations {
    #[staticmethod]
    fn fit(x: &Bound<'_, PyAny>, y: &Bound<'_, PyAny>, components: i64) -> PyResult<Self> {
        let count = usize::try_from(components).ok().filter(|&count| count > 0);
        let count = count.ok_or_else(|| invalid("n_components", "at least 1", components))?;
        let runner = Runner::new(x.py(), None, 0, None)?;
        let is_categorical = |column: &Column<'_>| matches!(column.values, Values::Categorical(_));
        with_pair(x, y, |x, y| {
            let fitted =
                runner.run("Fitting", Effort::Short, |_| MaximalCorrelation::fit(x, y, count))?;
            Ok(Self { fitted, categorical: [x, y].map(is_categorical) })
        })
    }

    /// Pickles hold these arguments, so every later release must go on taking them.
    #[new]
    fn unpickle(fitted: &str, categorical: [bool; 2]) -> PyResult<Self> {
        let damaged = |error| {
            PyValueError::new_err(format!(
                "the saved state is damaged, or from a newer Covary: {error}"
            ))
        };
        Ok(Self { fitted: serde_json::from_str(fitted).map_err(damaged)?, categorical })
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyType>, Saved)> {
        let fitted = serde_json::to_string(&self.fitted);
        let fitted = fitted.map_err(|error| PyValueError::new_err(error.to_string()))?;
        Ok((py.get_type::<Self>(), (fitted, self.categorical)))
    }

    fn correlations(&self) -> Vec<f64> {
        self.fitted.correlations().to_vec()
    }

    /// Returns the number of rows, and the scores row by row.
    fn transform<'py>(
        &self,
        values: &Bound<'py, PyAny>,
        is_y: bool,
    ) -> PyResult<(usize, Bound<'py, PyArray1<f64>>)> {
        // A few new rows could look like another type than the fitted ones did.
        let declared = match self.categorical[usize::from(is_y)] {
            true => ColumnType::Categorical,
            false => ColumnType::Numeric,
        };
        let runner = Runner::new(values.py(), None, 0, None)?;
        with_column(if is_y { "y" } else { "x" }, values, Some(declared), |column| {
            let scores = runner.run("Transforming", Effort::Short, |_| match is_y {
                true => self.fitted.transform_y(column),
                false => self.fitted.transform_x(column),
            })?;
            Ok((column.len(), scores.into_pyarray(values.py())))
        })
    }
}
