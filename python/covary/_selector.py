"""Choosing the columns that help to predict a target."""

from __future__ import annotations

from collections.abc import Mapping
from numbers import Integral
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _estimator, _inputs, _native
from ._estimator import Estimator, TransformerMixin


class FeatureSelector(TransformerMixin, Estimator):
    """Keeps a small set of columns that predict y and do not repeat each other.

    It finds effects that are not monotone, and pairs that help only together, such as XOR. X may
    have categories and gaps, and y may hold classes or numbers.

    Args:
        k: How many columns to keep. None keeps as many as gain more than noise would, and at
            least one.
        task: Whether y holds classes or quantities. "auto" takes text, two values, or up to 30
            whole numbers for classes.
        threads: None uses every core. It never changes the result.
        seed: Seeds the sample on which a long table is searched for pairs.

    Attributes:
        selected_: The names of the columns kept, the most useful first.
        n_significant_: How many of those gain more than noise would.
        scores_: For each column of X, the H-score that it adds to the other columns kept.
        scores_alone_: For each column of X, its H-score by itself.
        interactions_: The pairs of kept columns that help together.
        leaks_: The columns that all but determine y. Fitting warns of them too.
    """

    _fitted: NDArray[np.bool_]

    def __init__(
        self,
        k: int | None = None,
        *,
        task: Literal["auto", "classification", "regression"] = "auto",
        threads: int | None = None,
        seed: int = 0,
    ) -> None:
        self.k = k
        self.task = task
        self.threads = threads
        self.seed = seed

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def fit(self, X: Any, y: Any) -> FeatureSelector:
        """Choose the columns, and return `self`."""
        if self.k is not None and not (isinstance(self.k, Integral) and self.k >= 1):
            raise ValueError(f"k must be a count from 1 up, or None, not {self.k!r}")
        source, target = self._problem(X, y)
        found = _native.select(source, target, self.k, self.task, self._running())
        self._remember(found["offered"])
        columns = self._column_names(None)
        position = {name: at for at, name in enumerate(found["offered"])}
        places = np.array([position[name] for name in found["names"]])
        self.scores_, self.scores_alone_ = scores = np.zeros((2, len(columns)))
        scores[:, places] = found["scores"]
        self.selected_ = [columns[at] for at in places[found["chosen"]]]
        self.n_significant_: int = found["significant"]
        self.interactions_ = [
            (columns[places[x]], columns[places[y]]) for x, y in found["interactions"]
        ]
        self.leaks_ = [columns[position[name]] for name in found["leaks"]]
        self._fitted = np.isin(np.arange(len(columns)), places[found["chosen"]])
        _estimator.warn(found["warnings"])
        return self

    def transform(self, X: Any) -> Any:
        """Return the kept columns, unchanged and in their fitted order, in the form of X."""
        form, _, _ = self._match(X)
        if form == "path":
            raise TypeError("transform takes a table in memory; read the file first")
        kept = self.get_support(indices=True)
        if isinstance(X, Mapping):
            labels = list(X)
            order = self._positions(_inputs.names(labels))
            return {labels[order[at]]: X[labels[order[at]]] for at in kept}
        if _inputs.is_a(X, "pyarrow", "Table", "RecordBatch"):
            order = self._positions(X.column_names)
            return X.select([order[at] for at in kept])
        if _inputs.is_frame(X):
            order = self._positions(_inputs.names(X.columns))
            wanted = [order[at] for at in kept]
            return X.take(wanted, axis=1) if hasattr(X, "iloc") else X[:, wanted]
        rows = _inputs.from_sequence(X) if isinstance(X, (list, tuple)) else np.asanyarray(X)
        return rows[list(self.get_feature_names_out())] if rows.dtype.names else rows[:, kept]

    def get_support(self, indices: bool = False) -> NDArray[Any]:
        """Return whether each column is kept, or the positions of those that are."""
        self._require_fitted()
        return np.flatnonzero(self._fitted) if indices else self._fitted.copy()

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Return the names of the columns of `transform`."""
        kept = self.get_support()
        return np.array(self._column_names(input_features), dtype=object).compress(kept)
