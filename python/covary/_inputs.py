"""Reducing users' columns and tables to the few forms that the native module takes.

Nothing here imports pandas or polars: an object of theirs can exist only if they are loaded.
"""

import os
import sys
from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray

_FLOAT64 = np.dtype(np.float64)
_GAP = np.iinfo(np.uint32).max
# From this many rows, a pandas column costs less to fetch alone than to copy with its neighbours.
_LONG = 20_000


def is_a(value: object, library: str, *kinds: str) -> bool:
    """Return whether `value` is of one of a library's classes, without importing the library."""
    module = sys.modules.get(library)
    return module is not None and isinstance(value, tuple(getattr(module, k) for k in kinds))


def is_frame(value: object) -> bool:
    """Return whether `value` is a pandas or polars DataFrame."""
    return is_a(value, "pandas", "DataFrame") or is_a(value, "polars", "DataFrame")


def table(data: Any) -> tuple[str, list[Any], Any]:
    """Return the name of a table's form, the labels of its columns, and its data."""
    if isinstance(data, (str, os.PathLike)):
        return "path", [], os.path.expanduser(os.fsdecode(data))
    if is_a(data, "pandas", "DataFrame"):
        return _pandas_table(data)
    if is_a(data, "polars", "DataFrame") and not all(map(_exports_to_arrow, set(data.dtypes))):
        return "columns", data.columns, data.get_columns()
    if isinstance(data, Mapping):
        return "columns", list(data), list(data.values())
    if isinstance(data, (list, tuple)):
        data = from_sequence(data)
    if isinstance(data, np.ndarray):
        return _numpy_table(data)
    one_column = is_a(data, "pandas", "Series") or is_a(data, "polars", "Series")
    if hasattr(data, "__arrow_c_stream__") and not one_column:
        return "arrow", [], data
    raise TypeError(
        "data must be a pandas or polars DataFrame, an Arrow table, a 2D array, a dict of columns "
        f"or a path, not {type(data).__name__}"
    )


def column(values: Any) -> tuple[str, Any, Any]:
    """Return the name of a column's form, its data, and what else that form needs."""
    if isinstance(values, np.ndarray):
        return _numpy_column(values)
    if is_a(values, "pandas", "Series", "Index"):
        return _pandas_column(values)
    if is_frame(values):
        raise TypeError("a column must be one-dimensional, not a DataFrame")
    if is_a(values, "polars", "Series") and not _exports_to_arrow(values.dtype):
        return "objects", values.to_list(), None
    if hasattr(values, "__arrow_c_stream__") or hasattr(values, "__arrow_c_array__"):
        return "arrow", values, None
    if hasattr(values, "isna") and "pandas" in sys.modules:
        return _pandas_column(sys.modules["pandas"].Series(values))
    if hasattr(values, "__array__"):
        return _numpy_column(np.asarray(values))
    if isinstance(values, Iterable) and not isinstance(values, (str, bytes, Mapping, Set)):
        return _numpy_column(from_sequence(list(values)))
    raise TypeError(f"a column must be an array, a series or a list, not {type(values).__name__}")


def names(labels: Any) -> list[str]:
    """Return the names of one label, several, or none."""
    if labels is None:
        return []
    several = isinstance(labels, Iterable) and not isinstance(labels, str)
    return [str(label) for label in labels] if several else [str(labels)]


def _exports_to_arrow(polars_dtype: Any) -> bool:
    """Return whether polars exports this type as the Arrow specification defines it."""
    odd = ("Null", "Object", "Int128", "UInt128")
    return not polars_dtype.is_nested() and type(polars_dtype).__name__ not in odd


def from_sequence(cells: Any) -> NDArray[Any]:
    """Make an array of numbers if NumPy can do so exactly, and otherwise one of objects."""
    try:
        array = np.asarray(cells)
    except ValueError:
        raise ValueError("the rows differ in length") from None
    rounded = array.dtype.kind == "f" and bool((np.abs(array) >= 2**53).any())
    return np.asarray(cells, dtype=object) if rounded or array.dtype.kind in "SU" else array


def _numpy_table(array: NDArray[Any]) -> tuple[str, list[Any], Any]:
    if array.dtype.names and array.ndim == 1:
        return "columns", list(array.dtype.names), [array[name] for name in array.dtype.names]
    if array.ndim != 2:
        raise ValueError(f"data must have rows and columns, but its shape is {array.shape}")
    labels = list(range(array.shape[1]))
    if type(array) is not np.ndarray and np.ma.isMaskedArray(array):
        return "columns", labels, list(array.T)
    if _fits_float64(array.dtype):
        return "block", labels, _plain(array, _FLOAT64)
    return "columns", labels, list(np.asarray(array).T)


def _numpy_column(array: NDArray[Any]) -> tuple[str, Any, Any]:
    if array.ndim == 2 and array.shape[1] == 1:
        array = np.asarray(array)[:, 0] if isinstance(array, np.matrix) else array[:, 0]
    if array.ndim != 1:
        raise ValueError(f"a column must be one-dimensional, but its shape is {array.shape}")
    if type(array) is not np.ndarray and np.ma.isMaskedArray(array):
        return _with_gaps(np.ma.getdata(array), np.ma.getmaskarray(array))
    kind = array.dtype.kind
    if _fits_float64(array.dtype):
        return "floats", _plain(array, _FLOAT64), None
    if kind in "iu":
        return _integers(array, None)
    if kind == "b":
        return "levels", array.astype(np.uint32), ["false", "true"]
    if kind == "M":
        return _moments(array)
    if kind == "m":
        return "floats", array / np.timedelta64(1, "s"), None
    if kind in "cV":
        return "unsupported", len(array), str(array.dtype)
    return "objects", (array.astype(str) if kind == "S" else array).tolist(), None


def _fits_float64(dtype: np.dtype[Any]) -> bool:
    return dtype.kind == "f" or (dtype.kind in "iu" and dtype.itemsize < 8)


def _plain(array: NDArray[Any], dtype: Any) -> NDArray[Any]:
    """Return an aligned ndarray of `dtype`, copying only if the array is not one."""
    array = np.asarray(array, dtype=dtype)
    return array if array.flags.aligned else array.copy()


def _integers(array: NDArray[Any], gaps: NDArray[np.bool_] | None) -> tuple[str, Any, Any]:
    form = "uint64" if array.dtype.kind == "u" else "int64"
    return form, _plain(array, form), None if gaps is None else gaps.view(np.uint8)


def _moments(array: NDArray[Any]) -> tuple[str, Any, Any]:
    unit, _ = np.datetime_data(array.dtype)
    unit = unit if unit in ("ms", "us", "ns") else "ns" if unit in ("ps", "fs", "as") else "s"
    nanos_per_tick = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}[unit]
    return "moments", _plain(array, f"datetime64[{unit}]").view(np.int64), nanos_per_tick


def _with_gaps(array: NDArray[Any], gaps: NDArray[np.bool_]) -> tuple[str, Any, Any]:
    kind = array.dtype.kind
    if kind in "iu":
        return _integers(array, gaps)
    if kind == "b":
        return "levels", np.where(gaps, _GAP, array).astype(np.uint32), ["false", "true"]
    if kind in "fmM":
        return _numpy_column(
            np.where(gaps, np.array("NaN" if kind == "f" else "NaT", array.dtype), array)
        )
    cells = array.astype(object)
    cells[gaps] = None
    return _numpy_column(cells)


def _pandas_table(frame: Any) -> tuple[str, list[Any], Any]:
    labels, dtypes = frame.columns.tolist(), frame.dtypes.tolist()
    if all(isinstance(dtype, np.dtype) and _fits_float64(dtype) for dtype in set(dtypes)):
        if len(frame) < _LONG:
            return "block", labels, _plain(frame.to_numpy(), _FLOAT64)
    elif len(frame) < _LONG:
        return "columns", labels, _columns_by_dtype(frame, dtypes)
    return "columns", labels, [series for _, series in frame.items()]


def _columns_by_dtype(frame: Any, dtypes: list[Any]) -> list[Any]:
    """Fetch the plain numeric columns together, since pandas takes 20 µs to make each Series."""
    groups: dict[Any, list[int]] = {}
    for at, dtype in enumerate(dtypes):
        groups.setdefault(dtype, []).append(at)
    columns = [None] * len(dtypes)
    for dtype, positions in groups.items():
        part = frame.take(positions, axis=1)
        plain = isinstance(dtype, np.dtype) and dtype.kind in "fiub"
        fetched = part.to_numpy().T if plain else (series for _, series in part.items())
        for at, values in zip(positions, fetched, strict=True):
            columns[at] = values
    return columns


def _pandas_column(series: Any) -> tuple[str, Any, Any]:
    pandas, dtype = sys.modules["pandas"], series.dtype
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return _numpy_column(series.to_numpy())
    array = series.array
    if isinstance(dtype, pandas.CategoricalDtype):
        # The code of a gap, -1, wraps round to the largest.
        levels = [str(level) for level in dtype.categories]
        return "ordered" if dtype.ordered else "levels", array.codes.astype(np.uint32), levels
    if isinstance(dtype, pandas.DatetimeTZDtype):
        return _moments(array.tz_convert(None).to_numpy())
    if isinstance(dtype, pandas.PeriodDtype):
        return _moments(array.to_timestamp().to_numpy())
    if getattr(dtype, "storage", None) == "pyarrow":
        return "arrow", array.__arrow_array__(), None
    gaps = np.asarray(array.isna())
    if dtype.kind in "fiub" and hasattr(dtype, "numpy_dtype"):
        return _with_gaps(array.to_numpy(dtype.numpy_dtype, na_value=0), gaps)
    return _with_gaps(np.asarray(array), gaps)
