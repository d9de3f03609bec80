//! One column from Python. `covary._inputs.column` reduces every kind of object to a few forms.

use arrow_array::ArrayRef;
use arrow_schema::Field;
use covary::{Categories, Cells, Labels, Numbers, Unit};
use numpy::ndarray::{ArrayView, Dimension};
use numpy::{Element, PyArray, PyArray1, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDelta, PyDict, PyFloat, PyInt, PyList, PySet, PyString, PyTuple};

/// A column's data, kept alive so that its cells can borrow it.
pub enum Held<'py> {
    Floats(Bound<'py, PyArray1<f64>>),
    Arrow(Box<(Field, Vec<ArrayRef>)>),
    /// Taken by the first call of [`Held::cells`].
    Converted(Option<Cells<'static>>),
}

impl<'py> Held<'py> {
    /// Takes a plain `float64` vector as it is, and lets Python reduce anything else.
    pub fn of(object: &Bound<'py, PyAny>) -> PyResult<Self> {
        static REDUCE: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        // Exactly an ndarray: a subclass may carry a mask.
        if let Ok(floats) = object.cast_exact::<PyArray1<f64>>()
            && floats.is_aligned()
        {
            return Ok(Self::Floats(floats.clone()));
        }
        let reduced = REDUCE.import(object.py(), "covary._inputs", "column")?.call1((object,))?;
        let (form, data, extra): (Bound<'_, PyString>, Bound<'py, PyAny>, Bound<'py, PyAny>) =
            reduced.extract()?;
        let cells = match form.to_str()? {
            "floats" => return Ok(Self::Floats(data.cast_into()?)),
            "arrow" => return Ok(Self::Arrow(crate::arrow::chunks(&data)?.into())),
            "int64" => integers::<i64>(&data, &extra)?,
            "uint64" => integers::<u64>(&data, &extra)?,
            "moments" => moments(&data, extra.extract()?)?,
            form @ ("levels" | "ordered") => {
                let codes = view(data.cast::<PyArray1<u32>>()?)?.to_vec();
                let levels = Categories { codes, levels: extra.extract()? };
                if form == "ordered" { Cells::Ordered(levels) } else { Cells::Categories(levels) }
            }
            "unsupported" => Cells::Unsupported { rows: data.extract()?, kind: extra.extract()? },
            _ => objects(data.cast()?)?,
        };
        Ok(Self::Converted(Some(cells)))
    }

    pub fn cells(&mut self) -> PyResult<Cells<'_>> {
        Ok(match self {
            Self::Floats(floats) => {
                let floats = view(floats)?;
                floats.to_slice().map_or_else(|| floats.to_vec().into(), Cells::from)
            }
            Self::Arrow(column) => {
                let (field, chunks) = &**column;
                Cells::from_arrow(field, &chunks.iter().map(|chunk| &**chunk).collect::<Vec<_>>())
            }
            Self::Converted(cells) => cells.take().unwrap_or(Vec::new().into()),
        })
    }
}

/// Views an array without the `numpy` crate's borrow tracking, which costs more than a short pair.
pub fn view<'a, T: Element, D: Dimension>(
    array: &'a Bound<'_, PyArray<T, D>>,
) -> PyResult<ArrayView<'a, T, D>> {
    if !array.is_aligned() {
        return Err(PyTypeError::new_err("the array is not aligned in memory; copy it first"));
    }
    // SAFETY: the array is aligned and outlives the view, and nothing here writes to an input. As
    // for NumPy's own functions, the caller must not change it from another thread meanwhile.
    Ok(unsafe { array.as_array() })
}

fn integers<T: Element + Copy + Into<i128>>(
    values: &Bound<'_, PyAny>,
    gaps: &Bound<'_, PyAny>,
) -> PyResult<Cells<'static>> {
    let values = view(values.cast::<PyArray1<T>>()?)?;
    let numbers = if gaps.is_none() {
        Numbers::from_integers(values.iter().map(|&value| Some(value.into())), Unit::Number)
    } else {
        let gaps = view(gaps.cast::<PyArray1<u8>>()?)?;
        let cells = values.iter().zip(&gaps).map(|(&value, &gap)| (gap == 0).then(|| value.into()));
        Numbers::from_integers(cells, Unit::Number)
    };
    Ok(Cells::Numbers(numbers))
}

fn moments(ticks: &Bound<'_, PyAny>, nanos_per_tick: i64) -> PyResult<Cells<'static>> {
    const NOT_A_TIME: i64 = i64::MIN;
    let ticks = view(ticks.cast::<PyArray1<i64>>()?)?;
    let nanos = |&tick| (tick != NOT_A_TIME).then(|| i128::from(tick) * i128::from(nanos_per_tick));
    Ok(Cells::Numbers(Numbers::from_integers(ticks.iter().map(nanos), Unit::Timestamp)))
}

/// Spells out each object, so that numbers, dates and words are told apart as they are in a file.
fn objects(cells: &Bound<'_, PyList>) -> PyResult<Cells<'static>> {
    if let Some(numbers) = cells.iter().map(|cell| exact_number(&cell)).collect::<Option<Vec<_>>>()
    {
        return Ok(numbers.into());
    }
    let mut labels = Labels::default();
    for cell in cells {
        if let Ok(text) = cell.cast::<PyString>() {
            labels.push(Some(&text.to_string_lossy()));
        } else if cell.is_none() || cell.cast::<PyFloat>().is_ok_and(|real| real.value().is_nan()) {
            labels.push(None);
        } else if is_container(&cell) {
            let kind = cell.get_type().name()?.to_string();
            return Ok(Cells::Unsupported { rows: cells.len(), kind });
        } else {
            let value = match cell.is_instance_of::<PyDelta>() {
                true => cell.call_method0(intern!(cell.py(), "total_seconds"))?,
                false => cell,
            };
            labels.push(Some(&value.str()?.to_string_lossy()));
        }
    }
    Ok(Cells::Text(labels.finish()))
}

/// Returns the value of a float, a gap or a short integer, none of which needs spelling out.
fn exact_number(cell: &Bound<'_, PyAny>) -> Option<f64> {
    if cell.is_exact_instance_of::<PyInt>() {
        return cell.extract::<i32>().ok().map(f64::from);
    }
    cell.cast::<PyFloat>().ok().map(|real| real.value()).or(cell.is_none().then_some(f64::NAN))
}

fn is_container(cell: &Bound<'_, PyAny>) -> bool {
    cell.is_instance_of::<PyList>()
        || cell.is_instance_of::<PyTuple>()
        || cell.is_instance_of::<PyDict>()
        || cell.is_instance_of::<PySet>()
        || cell.is_instance_of::<numpy::PyUntypedArray>()
}
