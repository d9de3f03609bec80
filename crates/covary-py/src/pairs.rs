//! Functions of one pair of columns. Users call these directly, with no Python in between.

use covary::{Column, Field, Measure};
use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::column::Held;
use crate::error::raise;
use crate::run::{Effort, Runner};

/// A p-value may take this many permutations.
const DRAWS: usize = 1000;

/// Return one measure of the dependence between x and y, or NaN where it is undefined.
///
/// x and y are sequences of one length: NumPy arrays, pandas or polars series, Arrow arrays or
/// lists, of numbers, dates or labels. They are matched by position, and rows with a gap in either
/// are dropped. `measure` is one of `covary.MEASURES`.
#[pyfunction]
#[pyo3(signature = (x, y, measure, *, threads=None, seed=0))]
pub fn measure(
    x: &Bound<'_, PyAny>,
    y: &Bound<'_, PyAny>,
    measure: &str,
    threads: Option<i64>,
    seed: i128,
) -> PyResult<f64> {
    let measure: Measure = measure.parse().map_err(raise)?;
    let runner = Runner::new(x.py(), threads, seed, None)?;
    let value = with_pair(x, y, |x, y| {
        runner.warn_if_slow(measure, x.len())?;
        let effort = Effort::of(measure, x.len());
        runner.run("Measuring", effort, |control| covary::measure(x, y, measure, control))
    })?;
    Ok(value.unwrap_or(f64::NAN))
}

/// Test whether x and y are independent, by `measure`. The default, "hgr", is the scan's test.
///
/// Takes what `covary.measure` takes. The result has `statistic`, `p_value` and `n`.
#[pyfunction]
#[pyo3(signature = (x, y, measure="hgr", *, threads=None, seed=0))]
pub fn independence_test(
    x: &Bound<'_, PyAny>,
    y: &Bound<'_, PyAny>,
    measure: &str,
    threads: Option<i64>,
    seed: i128,
) -> PyResult<IndependenceTest> {
    let measure: Measure = measure.parse().map_err(raise)?;
    let runner = Runner::new(x.py(), threads, seed, None)?;
    let test = with_pair(x, y, |x, y| {
        runner.warn_if_slow(measure, x.len())?;
        let effort = Effort::of(measure, x.len().saturating_mul(DRAWS));
        runner.run("Testing", effort, |control| covary::independence_test(x, y, measure, control))
    })?;
    let or_nan = |value: Option<f64>| value.unwrap_or(f64::NAN);
    Ok(IndependenceTest::new(or_nan(test.statistic), or_nan(test.p_value), test.n))
}

/// Return the number in [0, 1] by which a scan ranks the pair, or NaN where it is undefined.
///
/// Takes what `covary.measure` takes.
#[pyfunction]
#[pyo3(signature = (x, y, *, threads=None, seed=0))]
pub fn strength(
    x: &Bound<'_, PyAny>,
    y: &Bound<'_, PyAny>,
    threads: Option<i64>,
    seed: i128,
) -> PyResult<f64> {
    let runner = Runner::new(x.py(), threads, seed, None)?;
    let value = with_pair(x, y, |x, y| {
        let effort = Effort::of(Measure::Hgr, x.len());
        runner.run("Measuring", effort, |control| covary::strength(x, y, control))
    })?;
    Ok(value.unwrap_or(f64::NAN))
}

/// The outcome of `independence_test`. An undefined value is NaN.
#[pyclass(frozen, get_all, eq, module = "covary")]
#[derive(PartialEq)]
pub struct IndependenceTest {
    /// The measure's value.
    statistic: f64,
    /// The chance of so strong a dependence between independent columns.
    p_value: f64,
    /// The number of complete rows.
    n: usize,
}

#[pymethods]
impl IndependenceTest {
    #[new]
    fn new(statistic: f64, p_value: f64, n: usize) -> Self {
        Self { statistic, p_value, n }
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (f64, f64, usize)) {
        (py.get_type::<Self>(), (self.statistic, self.p_value, self.n))
    }

    fn __repr__(&self) -> String {
        let Self { statistic, p_value, n } = self;
        format!("IndependenceTest(statistic={statistic:?}, p_value={p_value:?}, n={n})")
    }
}

/// Calls `work` with two columns, which borrow from Python's objects where they can.
pub fn with_pair<T>(
    x: &Bound<'_, PyAny>,
    y: &Bound<'_, PyAny>,
    work: impl FnOnce(&Column<'_>, &Column<'_>) -> PyResult<T>,
) -> PyResult<T> {
    with_column("x", x, |x| with_column("y", y, |y| work(x, y)))
}

/// Calls `work` with one column.
fn with_column<T>(
    name: &str,
    object: &Bound<'_, PyAny>,
    work: impl FnOnce(&Column<'_>) -> PyResult<T>,
) -> PyResult<T> {
    let mut held = Held::of(object)?;
    let field = Field::from_cells(name, held.cells()?, None);
    covary::readable(&field).map_err(raise)?;
    work(&field.directed())
}
