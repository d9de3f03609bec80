"""Maximal correlation, and the transformations that reach it."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._native import Transformations


class MaximalCorrelation:
    """The transformations f(x) and g(y) that correlate most, as ACE finds them.

    Each further component is the best pair that is uncorrelated with those before it. x and y are
    columns of any kind that `covary.measure` takes, and rows with a gap in either are not fitted.

    Args:
        n_components: The most components to keep. A column of k distinct values allows k - 1.

    Attributes:
        correlations_: The correlation of each component, largest first.
    """

    correlations_: NDArray[np.float64]

    def __init__(self, n_components: int = 3) -> None:
        self.n_components = n_components

    def fit(self, x: Any, y: Any) -> MaximalCorrelation:
        """Find the transformations, and return `self`."""
        self._fitted = Transformations.fit(x, y, self.n_components)
        self.correlations_ = np.array(self._fitted.correlations())
        return self

    def transform_x(self, x: Any) -> NDArray[np.float64]:
        """Return f(x), with a row a value and a column a component. A gap gives NaN."""
        return self._transform(x, is_y=False)

    def transform_y(self, y: Any) -> NDArray[np.float64]:
        """Return g(y), with a row a value and a column a component. A gap gives NaN."""
        return self._transform(y, is_y=True)

    def transform(self, x: Any, y: Any = None) -> Any:
        """Return f(x), or the pair f(x), g(y) if `y` is given, as scikit-learn's CCA does."""
        return self.transform_x(x) if y is None else (self.transform_x(x), self.transform_y(y))

    def fit_transform(self, x: Any, y: Any) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Fit, and return f(x) and g(y)."""
        return self.fit(x, y).transform_x(x), self.transform_y(y)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the constructor's arguments, for scikit-learn's `clone`."""
        return {"n_components": self.n_components}

    def set_params(self, **params: Any) -> MaximalCorrelation:
        """Change the constructor's arguments, and return `self`."""
        for name in params.keys() - self.get_params():
            raise ValueError(f"MaximalCorrelation has no parameter {name!r}")
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        return f"MaximalCorrelation(n_components={self.n_components!r})"

    def _transform(self, values: Any, is_y: bool) -> NDArray[np.float64]:
        if not hasattr(self, "_fitted"):
            raise ValueError("this MaximalCorrelation is not fitted yet; call fit(x, y) first")
        rows, scores = self._fitted.transform(values, is_y)
        return scores.reshape(rows, len(self.correlations_))
