"""Generating features that help a model predict a target."""

from __future__ import annotations

import os
import re
import sys
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _estimator, _inputs, _native
from ._estimator import Estimator, Source, TransformerMixin

# The position of an unnamed column, as it stands in a feature's name.
_POSITION = re.compile(r"(?<=[( ])\d+(?=[ ),=])")


class Feature(NamedTuple):
    """A generated feature: its name, the columns it is computed from, and its method's score."""

    name: str
    sources: tuple[str, ...]
    score: float


class FeatureGenerator(TransformerMixin, Estimator):
    """Adds features that help a model predict y, which may hold classes or numbers.

    X is any table that `covary.scan` takes, with categories and gaps as they are. The features are
    always finite, and a row's features never depend on the other rows of its batch.

    With `method="auto"`, `fit_transform(X, y)` is cross-fitted, and so differs from
    `fit(X, y).transform(X)`, as with scikit-learn's `TargetEncoder`. Train models on the former;
    a `Pipeline` does.

    Args:
        method: "auto" adds a few features, and none unless validation shows a gain. "autolearn"
            and "learned" are the published methods that regress one column on another, and
            "random-gate" is the control for "learned".
        task: Whether y holds classes or quantities. "auto" takes text, two values, or up to 30
            whole numbers for classes.
        passthrough: Whether the columns of X come before the features, unchanged. A frame with
            text or dates then stays a frame.
        model: The judge of pairs for "learned"; by default `DependenceModel.usefulness()`.
        threads: None uses every core. It never changes the result.
        seed: Seeds the samples and the folds.

    Attributes:
        features_: The `Feature`s, in the order of their columns.
        leaks_: The columns that all but determine y. Fitting warns of them too.
        task_: How y was read: "classification" or "regression".
    """

    features_: list[Feature]
    leaks_: list[str]
    task_: str
    _fitted: _native.FeaturePlan

    def __init__(
        self,
        method: Literal["auto", "learned", "autolearn", "random-gate"] = "auto",
        *,
        task: Literal["auto", "classification", "regression"] = "auto",
        passthrough: bool = True,
        model: _native.DependenceModel | str | os.PathLike[str] | None = None,
        threads: int | None = None,
        seed: int = 0,
    ) -> None:
        self.method = method
        self.task = task
        self.passthrough = passthrough
        self.model = model
        self.threads = threads
        self.seed = seed

    def fit(self, X: Any, y: Any) -> FeatureGenerator:
        """Learn the features, and return `self`."""
        self._fit(X, y, copy=False)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:  # type: ignore[override]
        """Learn the features, and return them for the same rows, to train a model on."""
        return self._join(X, *self._fit(X, y, self._needs_copies(X)))

    def transform(self, X: Any) -> Any:
        """Return the features of new rows. Named columns may come in any order."""
        source: Source = self._match(X)
        values, copies, messages = self._fitted.apply(
            source, self._needs_copies(X), self._running()
        )
        _estimator.warn(messages)
        return self._join(X, values, copies)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Return the names of the columns of `transform`."""
        self._require_fitted()
        columns = self._column_names(input_features)
        features = [feature.name for feature in self._features(columns)]
        return np.array(columns + features if self.passthrough else features, dtype=object)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a plan file, whole or not at all. `covary features apply` reads it too."""
        self._require_fitted()
        self._fitted.save(path)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> FeatureGenerator:
        """Read a plan file, from `save` or `covary features fit`."""
        plan = _native.FeaturePlan.load(path)
        generator = cls(plan.describe()[0])
        generator._adopt(plan)
        return generator

    def _fit(self, X: Any, y: Any, copy: bool) -> tuple[NDArray[np.float64], dict[str, Any]]:
        source, target = self._problem(X, y)
        options = (self.method, self.task, self.model)
        plan, (values, copies, messages) = _native.FeaturePlan.fit(
            source, target, options, copy, self._running()
        )
        self._adopt(plan)
        _estimator.warn(messages)
        return values, copies

    def _adopt(self, plan: _native.FeaturePlan) -> None:
        _, classes, offered, leaks = plan.describe()
        self._fitted, self.task_ = plan, "classification" if classes else "regression"
        self._remember(offered)
        columns = self._column_names(None)
        self.features_ = self._features(columns)
        self.leaks_ = [columns[offered.index(name)] for name in leaks]

    def _features(self, columns: list[str]) -> list[Feature]:
        """Return the features, with these names for columns that were fitted without any."""
        unnamed = not hasattr(self, "feature_names_in_")
        names = {str(at): name for at, name in enumerate(columns) if unnamed}
        return [
            Feature(
                _POSITION.sub(lambda at: names.get(at[0], at[0]), name) if " ~ " in name else name,
                tuple(names.get(source, source) for source in sources),
                score,
            )
            for name, sources, score in self._fitted.features()
        ]

    def _needs_copies(self, X: Any) -> bool:
        """Return whether the columns must be passed on by the native module, which reads them."""
        in_memory = isinstance(X, (list, tuple)) or _inputs.is_frame(X) or hasattr(X, "__array__")
        structured = getattr(getattr(X, "dtype", None), "names", None)
        arrow = hasattr(X, "__arrow_c_stream__") and not _inputs.is_frame(X)
        return bool(self.passthrough and (structured or arrow or not in_memory))

    def _join(self, X: Any, values: NDArray[np.float64], copies: dict[str, Any]) -> Any:
        if not self.passthrough:
            return values.T
        if copies:
            return np.column_stack([*copies.values(), *values])
        if not _inputs.is_frame(X):
            rows = _inputs.from_sequence(X) if isinstance(X, (list, tuple)) else np.asanyarray(X)
            rows = rows if rows.dtype.kind in "fiub" else rows.astype(object)
            if np.ma.isMaskedArray(rows):
                rows = np.ma.filled(rows.astype(np.result_type(rows.dtype, float)), np.nan)
            return np.hstack([np.asarray(rows), values.T])
        added = dict(zip((feature.name for feature in self.features_), values, strict=True))
        order = self._positions([str(label) for label in X.columns])
        if _inputs.is_a(X, "polars", "DataFrame"):
            X, polars = X[:, order], sys.modules["polars"]
            if all(dtype.is_numeric() or dtype == polars.Boolean for dtype in X.dtypes):
                return np.hstack([X.cast(polars.Float64).to_numpy(), values.T])
            return X.hstack([polars.Series(name, column) for name, column in added.items()])
        X, pandas = X.take(order, axis=1), sys.modules["pandas"]
        if all(dtype.kind in "fiub" for dtype in X.dtypes):
            return np.hstack([X.to_numpy(np.float64, na_value=np.nan), values.T])
        return pandas.concat([X, pandas.DataFrame(added, index=X.index)], axis=1)
