//! The fitted state behind `covary.MaximalCorrelation`.

use covary::{
    Column, DateOrder, Decimal, MaximalCorrelation, Notation, SkipReason, Skipped, Values,
};
use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::column::Held;
use crate::error::raise;
use crate::run::{Effort, Runner, invalid};

/// What a pickle holds: the fit as JSON, which of x and y is categorical, and how each spells numbers.
type Saved = (String, [bool; 2], [Spelling; 2]);
/// The name of a notation, and its currency sign or unit.
type Spelling = (String, Option<String>);

const NAMES: [&str; 2] = ["x", "y"];

/// The transformations of a pair, and the notations that new values are read in.
#[pyclass(frozen, module = "covary._native")]
pub struct Transformations {
    fitted: MaximalCorrelation,
    /// For x and y.
    notations: [Notation; 2],
}

#[pymethods]
impl Transformations {
    #[staticmethod]
    fn fit(x: &Bound<'_, PyAny>, y: &Bound<'_, PyAny>, components: i64) -> PyResult<Self> {
        let count = usize::try_from(components).ok().filter(|&count| count > 0);
        let count = count.ok_or_else(|| invalid("n_components", "at least 1", components))?;
        let runner = Runner::new(x.py(), None, 0, None)?;
        let (mut x, mut y) = (Held::of(x)?, Held::of(y)?);
        let (x, x_notation) = Notation::learn(x.cells()?).map_err(|why| unreadable("x", why))?;
        let (y, y_notation) = Notation::learn(y.cells()?).map_err(|why| unreadable("y", why))?;
        let (x, y) = (named("x", x), named("y", y));
        let fitted =
            runner.run("Fitting", Effort::Short, |_| MaximalCorrelation::fit(&x, &y, count))?;
        Ok(Self { fitted, notations: [x_notation, y_notation] })
    }

    /// Pickles hold these arguments, so every later release must go on taking them.
    #[new]
    #[pyo3(signature = (fitted, categorical, spellings=None))]
    fn unpickle(
        fitted: &str,
        categorical: [bool; 2],
        spellings: Option<[Spelling; 2]>,
    ) -> PyResult<Self> {
        let damaged = |error| {
            PyValueError::new_err(format!(
                "the saved state is damaged, or from a newer Covary: {error}"
            ))
        };
        let stored: serde_json::Value = serde_json::from_str(fitted).map_err(damaged)?;
        let spellings = spellings.unwrap_or_default();
        let notations = [0, 1].map(|side| {
            if !categorical[side] {
                return notation(spellings[side].clone());
            }
            let levels = stored[NAMES[side]]["domain"]["levels"].as_array().into_iter().flatten();
            Notation::Levels(levels.filter_map(|level| level[0].as_str().map(Into::into)).collect())
        });
        Ok(Self { fitted: serde_json::from_str(fitted).map_err(damaged)?, notations })
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyType>, Saved)> {
        let fitted = serde_json::to_string(&self.fitted);
        let fitted = fitted.map_err(|error| PyValueError::new_err(error.to_string()))?;
        let notations = self.notations.each_ref();
        let categorical = notations.map(|notation| matches!(notation, Notation::Levels(_)));
        Ok((py.get_type::<Self>(), (fitted, categorical, notations.map(spelling))))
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
        let runner = Runner::new(values.py(), None, 0, None)?;
        let (side, mut held) = (usize::from(is_y), Held::of(values)?);
        let read = self.notations[side].read(held.cells()?);
        let column = named(NAMES[side], read.map_err(|why| unreadable(NAMES[side], why))?);
        let scores = runner.run("Transforming", Effort::Short, |_| match is_y {
            true => self.fitted.transform_y(&column),
            false => self.fitted.transform_x(&column),
        })?;
        Ok((column.len(), scores.into_pyarray(values.py())))
    }
}

fn named<'a>(name: &str, values: Values<'a>) -> Column<'a> {
    Column { name: name.into(), values }
}

fn unreadable(name: &str, why: String) -> PyErr {
    // The class has no reading options, so advice to set one is replaced.
    let why = match why.split_once("; set --") {
        Some((cause, _)) => format!("{cause}; convert the column to dates or numbers first"),
        None => why,
    };
    raise(covary::Error::Unusable(Skipped {
        name: name.into(),
        reason: SkipReason::Unreadable(why),
    }))
}

fn spelling(notation: &Notation) -> Spelling {
    let (name, symbol) = match notation {
        Notation::Numbers { decimal: Decimal::Point, symbol } => ("point", symbol.clone()),
        Notation::Numbers { decimal: Decimal::Comma, symbol } => ("comma", symbol.clone()),
        Notation::Dates(Some(DateOrder::DayFirst)) => ("day-first", None),
        Notation::Dates(Some(DateOrder::MonthFirst)) => ("month-first", None),
        Notation::Dates(Some(DateOrder::YearFirst)) => ("year-first", None),
        Notation::Dates(None) => ("dates", None),
        Notation::Levels(_) | Notation::Plain => ("plain", None),
    };
    (name.into(), symbol)
}

fn notation((name, symbol): Spelling) -> Notation {
    match (name.parse(), name.parse().ok()) {
        (Ok(decimal), _) => Notation::Numbers { decimal, symbol },
        (_, order) if order.is_some() || name == "dates" => Notation::Dates(order),
        _ => Notation::Plain,
    }
}
