"""What the estimators share: scikit-learn's contract, which they keep with or without it."""

from __future__ import annotations

import inspect
import os
import sys
import warnings
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _inputs

Source = tuple[str, list[Any], Any]
_Self = TypeVar("_Self", bound="_Plain")


class _Plain:
    """Stands in for scikit-learn's `BaseEstimator` where that is not installed."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the constructor's arguments."""
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self: _Self, **params: Any) -> _Self:
        """Change the constructor's arguments, and return `self`."""
        for name in params.keys() - self.get_params():
            raise ValueError(f"{type(self).__name__} has no parameter {name!r}")
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self.get_params().items())
        return f"{type(self).__name__}({arguments})"


class _PlainTransformer:
    def fit_transform(self: Any, X: Any, y: Any = None, **fit_params: Any) -> Any:
        """Fit, and transform the same rows."""
        return self.fit(X, y, **fit_params).transform(X)


class _PlainClassifier:
    def score(self: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the share of the rows that are predicted rightly."""
        return float(np.average(self.predict(X) == np.ravel(y), weights=sample_weight))


# Type checkers see the stand-ins, whether or not scikit-learn is installed.
if TYPE_CHECKING or find_spec("sklearn") is None:
    BaseEstimator = _Plain
    ClassifierMixin = _PlainClassifier
    TransformerMixin = _PlainTransformer
    NotFittedError = ValueError
    DataConversionWarning = UserWarning
else:
    from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin  # noqa: F401
    from sklearn.exceptions import DataConversionWarning, NotFittedError


class Estimator(BaseEstimator):
    """A supervised estimator of tables. Fitting leaves its native state in `_fitted`."""

    threads: int | None
    seed: int
    n_features_in_: int
    feature_names_in_: NDArray[np.object_]
    _fitted: Any

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.target_tags.required = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_fitted")

    def _require_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet; call fit first")

    def _running(self) -> tuple[int | None, int, None]:
        return self.threads, self.seed, None

    def _problem(self, X: Any, y: Any) -> tuple[Source, Any]:
        """Return the rows to fit, and a target of classes or numbers."""
        source, values = table(X), target(y, type(self).__name__)
        if len(values) == 1:
            raise ValueError("there is only 1 sample, and at least two are needed")
        if _inputs.is_a(getattr(y, "dtype", None), "pandas", "CategoricalDtype"):
            values = y
        return source, values

    def _column_names(self, given: Any) -> list[str]:
        """Return the names of the columns of X: those fitted, those given, or x0, x1 and so on."""
        fitted = getattr(self, "feature_names_in_", None)
        if given is None:
            return [f"x{at}" for at in range(self.n_features_in_)] if fitted is None else [*fitted]
        names = [str(name) for name in given]
        if fitted is not None and names != [*fitted]:
            raise ValueError("input_features is not equal to feature_names_in_")
        if len(names) != self.n_features_in_:
            raise ValueError(
                "input_features should have length equal to the number of features "
                f"({self.n_features_in_}), not {len(names)}"
            )
        return names

    def _positions(self, labels: list[str]) -> list[int]:
        """Return where each fitted column stands among a frame's."""
        found = {_loose(label): at for at, label in enumerate(labels)}
        found |= {label: at for at, label in enumerate(labels)}
        numbers = [str(at) for at in range(self.n_features_in_)]
        fitted = getattr(self, "feature_names_in_", numbers)
        missing = [name for name in fitted if name not in found and _loose(name) not in found]
        if not missing:
            return [found[name if name in found else _loose(name)] for name in fitted]
        if labels == numbers or (fitted is numbers and len(labels) == len(numbers)):
            return list(range(len(labels)))
        raise ValueError(f"X lacks the fitted column {missing[0]!r}")

    def _remember(self, names: list[str]) -> None:
        """Record the fitted columns. Those named by their positions have no names."""
        self.n_features_in_ = len(names)
        vars(self).pop("feature_names_in_", None)
        if names != [str(at) for at in range(len(names))]:
            self.feature_names_in_ = np.array(names, dtype=object)

    def _match(self, X: Any, single: bool = False) -> Source:
        """Return new rows. Columns match by name if both sides have names, else by position."""
        self._require_fitted()
        source, names = table(X, single), getattr(self, "feature_names_in_", None)
        form, labels, data = source
        positional = form != "path" and form != "arrow" and labels == list(range(len(labels)))
        if form == "path" or (names is not None and not positional):
            return source
        if form == "arrow":
            form, data = "columns", _arrow_columns(data)
            labels = data
        if len(labels) != self.n_features_in_:
            raise ValueError(
                f"X has {len(labels)} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input"
            )
        if names is None and labels is not data and set(labels) == set(range(len(labels))):
            return source
        return form, list(range(len(labels)) if names is None else names), data


def table(X: Any, single: bool = False) -> Source:
    """Return a table as `_inputs.table` does, refusing what scikit-learn's estimators refuse.

    With `single`, a plain float32 array in C order is not converted.
    """
    sparse = sys.modules.get("scipy.sparse")
    if sparse is not None and sparse.issparse(X):
        raise TypeError("sparse input is not supported; pass X.toarray()")
    frame = _inputs.is_a(X, "pandas", "DataFrame") or hasattr(X, "__arrow_c_stream__")
    if isinstance(X, (list, tuple)):
        X = _inputs.from_sequence(X)
    elif hasattr(X, "__array__") and not frame:
        X = np.asanyarray(X)
    if isinstance(X, np.ndarray) and X.dtype.kind == "c":
        raise ValueError("Complex data not supported")
    shape = () if isinstance(X, (str, os.PathLike)) else getattr(X, "shape", ())
    if len(shape) == 1 and not getattr(X.dtype, "names", None):
        raise ValueError(
            "X must have rows and columns, but it is one-dimensional. Reshape your data with "
            "X.reshape(-1, 1) if it is one column, or X.reshape(1, -1) if it is one row"
        )
    for count, what in zip(shape, ("sample", "feature"), strict=False):
        if count == 0:
            raise ValueError(f"X has 0 {what}(s) (shape={shape}) while a minimum of 1 is required.")
    if single and type(X) is np.ndarray and X.ndim == 2 and X.dtype == np.float32:
        return "block", list(range(X.shape[1])), np.require(X, requirements=["C", "A"])
    return _inputs.table(X)


def target(y: Any, who: str) -> NDArray[Any]:
    """Return a target as a one-dimensional array without gaps."""
    if y is None:
        raise ValueError(f"{who} requires y to be passed, but the target y is None")
    values = np.asarray(y)
    if values.ndim == 2 and values.shape[1] == 1:
        message = "A column-vector y was passed when a 1d array was expected"
        warnings.warn(message, DataConversionWarning, stacklevel=4)
        values = values[:, 0]
    if values.ndim != 1:
        raise ValueError(f"y should be a 1d array, but its shape is {values.shape}")
    if values.dtype.kind == "c":
        raise ValueError("Complex data not supported")
    if _has_gaps(values):
        raise ValueError("y has missing values (NaN, None or infinity); drop those rows first")
    return values


def warn(messages: list[str]) -> None:
    """Pass on what the native module noticed in reading, as one warning."""
    if messages:
        more = f"; and {len(messages) - 5} more" if len(messages) > 5 else ""
        warnings.warn("; ".join(messages[:5]) + more, stacklevel=4)


def _loose(name: str) -> str:
    return name.strip().lower().replace(" ", "_")


def _has_gaps(values: NDArray[Any]) -> bool:
    if values.dtype.kind in "fmM":
        return not np.isfinite(values).all()
    if values.dtype.kind != "O":
        return False
    # pandas' NA has no truth value, and NaN differs from itself.
    return any(v is None or type(v).__name__ == "NAType" or v != v for v in set(values.tolist()))


def _arrow_columns(data: Any) -> list[Any]:
    if _inputs.is_a(data, "polars", "DataFrame"):
        return list(data.get_columns())
    if _inputs.is_a(data, "pyarrow", "Table", "RecordBatch"):
        return list(data.columns)
    raise TypeError(
        f"the model was fitted without names, so it cannot read a {type(data).__name__}"
    )
