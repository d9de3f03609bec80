"""Maximal correlation regression, and the H-score."""

from __future__ import annotations

import copy
import os
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _estimator, _inputs, _native
from ._estimator import ClassifierMixin, Estimator, Source, TransformerMixin

_Values = Literal["probabilities", "raw", "scores"]
_Target = tuple[str, NDArray[np.uint32], list[str], bool, NDArray[np.float64] | None]


class MCRClassifier(ClassifierMixin, TransformerMixin, Estimator):
    """A classifier in closed form: one pass over the rows, no iterations, and fits that merge.

    X is any table that `covary.scan` takes, with categories and gaps as they are.

    Args:
        features: The feature map. "linear" takes the columns as given, "basis" a smooth curve of
            each, "kernel" an RBF kernel that also finds interactions, and "network" trains MLPs.
        shrinkage: What is added to the diagonal of the features' covariance, as a multiple of its
            mean. "auto" chooses it by generalised cross-validation, and 0 is the paper's.
        loss: What a network minimises: the H-score H(f, g), H(f), or softmax's log loss.
        hidden: The widths of a network's hidden layers.
        epochs: A network's passes over the rows. None stops when held-out rows stop gaining.
        threads: None uses every core. It never changes the result.
        seed: Chooses the rows that a basis or a kernel is built on, and seeds a network.

    Attributes:
        classes_: The labels, ascending.
        shrinkage_: The shrinkage that was used.
        correlations_: How much each discriminant score correlates with the class.
    """

    classes_: NDArray[Any]
    _fitted: _native.Mcr

    def __init__(
        self,
        features: Literal["linear", "basis", "kernel", "network"] = "linear",
        *,
        shrinkage: float | Literal["auto"] = "auto",
        loss: Literal["joint", "one-sided", "softmax"] = "joint",
        hidden: Sequence[int] = (128, 64),
        epochs: float | None = None,
        threads: int | None = None,
        seed: int = 0,
    ) -> None:
        self.features = features
        self.shrinkage = shrinkage
        self.loss = loss
        self.hidden = hidden
        self.epochs = epochs
        self.threads = threads
        self.seed = seed

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> MCRClassifier:
        """Fit the rows, and return `self`. Whole weights count as repeats; others are relative."""
        source, (classes, target) = _estimator.table(X, True), _classes(y, sample_weight)
        if len(classes) == 1:
            raise ValueError(f"y has only one class, {classes[0]}, and at least two are needed")
        return self._start(source, target, classes, solve=True)

    def partial_fit(
        self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None
    ) -> MCRClassifier:
        """Add rows, and return `self`.

        With `features="linear"` the result is that of one fit to all the rows. Any other feature
        map is fitted to the first rows, and then kept. New classes may come at any time; `classes`
        only lists some in advance.
        """
        if self.__sklearn_is_fitted__():
            self.merge(self.fit_alike(X, y, sample_weight))
        else:
            seen, target = _classes(y, sample_weight)
            self._start(_estimator.table(X, True), target, seen, solve=False)
        if classes is not None:
            self.classes_ = _union(self.classes_, np.asarray(classes))
        return self

    def fit_alike(self, X: Any, y: Any, sample_weight: Any = None) -> MCRClassifier:
        """Return a new model of these rows alone, with this one's feature map, for `merge`."""
        rows, (classes, target) = self._rows(X), _classes(y, sample_weight)
        other = copy.copy(self)
        other._fitted, messages = self._fitted.fit_alike(rows, target, self._running())
        other.classes_ = classes
        _estimator.warn(messages)
        return other

    def merge(self, other: MCRClassifier) -> MCRClassifier:
        """Add the rows of another model, and return `self`.

        Both must have `features="linear"`, or share a feature map through `fit_alike`.
        """
        if not isinstance(other, MCRClassifier):
            raise TypeError(f"other must be an MCRClassifier, not {type(other).__name__}")
        self._require_fitted()
        other._require_fitted()
        classes = _union(self.classes_, other.classes_)
        self._fitted, self.classes_ = self._fitted.merged(other._fitted), classes
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """Return each row's likeliest class."""
        likeliest = self._values(X, "raw").argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return probabilities, with a column for each of `classes_`."""
        return self._values(X, "probabilities")

    def predict_raw(self, X: Any) -> NDArray[np.float64]:
        """Return the paper's P(y|x). Each row sums to 1, but its values can be negative."""
        return self._values(X, "raw")

    def transform(self, X: Any) -> NDArray[np.float64]:
        """Return the discriminant scores, best first: at most one fewer than the classes."""
        return self._values(X, "scores")

    def leave_one_out(
        self, X: Any, y: Any, sample_weight: Any = None, values: _Values = "probabilities"
    ) -> NDArray[np.float64]:
        """Return each fitted row's values from a fit to the others, in closed form.

        The arguments must be those of `fit`. The feature map and the shrinkage are held fixed.
        """
        return self._values(X, values, _classes(y, sample_weight)[1])

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Return the names of the columns of `transform`."""
        return np.array([f"score_{at + 1}" for at in range(len(self.correlations_))], dtype=object)

    @property
    def shrinkage_(self) -> float:
        self._require_fitted()
        return self._fitted.solution()[0]

    @property
    def correlations_(self) -> NDArray[np.float64]:
        self._require_fitted()
        return np.array(self._fitted.solution()[1])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a model file, whole or not at all. `covary mcr predict` reads it too."""
        self._require_fitted()
        self._fitted.save(path)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> MCRClassifier:
        """Read a model file, from `save` or `covary mcr fit`."""
        fitted = _native.Mcr.load(path)
        features, shrinkage, loss, hidden, epochs = fitted.options()
        labels, numeric = fitted.classes()
        model = cls(features, loss=loss, hidden=tuple(hidden), epochs=epochs)
        model.shrinkage = "auto" if shrinkage is None else shrinkage
        model._fitted, model.classes_ = fitted, _parse(labels, numeric)
        model._remember(fitted.columns()[0])
        return model

    def _start(
        self, source: Source, target: _Target, classes: NDArray[Any], solve: bool
    ) -> MCRClassifier:
        if isinstance(self.shrinkage, str) and self.shrinkage != "auto":
            raise ValueError(f"shrinkage must be 'auto' or a number, not {self.shrinkage!r}")
        if np.ndim(self.hidden) != 1 or any(width < 1 for width in self.hidden):
            raise ValueError(f"hidden must list positive widths, not {self.hidden!r}")
        shrinkage = None if self.shrinkage == "auto" else self.shrinkage
        options = (self.features, shrinkage, self.loss, list(self.hidden), self.epochs)
        self._fitted, messages = _native.Mcr.fit(
            _in_place(source), target, options, solve, self._running()
        )
        self.classes_ = classes
        self._remember(self._fitted.columns()[0])
        _estimator.warn(messages)
        return self

    def _rows(self, X: Any) -> Any:
        if self.__sklearn_is_fitted__() and self._fitted.columns()[1]:
            return _in_place(self._match(X, single=True), self._fitted.columns()[0])
        return self._match(X)

    def _values(
        self, X: Any, output: _Values, target: _Target | None = None
    ) -> NDArray[np.float64]:
        rows = self._rows(X)
        values, messages = self._fitted.values(rows, target, output, self._running())
        _estimator.warn(messages)
        if output == "scores":
            return values
        fitted, labels = self._fitted.classes()[0], _spell(self.classes_)
        if fitted == labels:
            return values
        # A class without rows is never the answer.
        every = np.zeros((len(values), len(labels)))
        every[:, [labels.index(label) for label in fitted]] = values
        return every


def h_score(
    features: Any,
    labels: Any,
    shrinkage: bool = False,
    *,
    sample_weight: Any = None,
    threads: int | None = None,
) -> float:
    """Return how much `features` tell of the class: ½ tr(Λ⁻¹ Cov(E[f|Y])).

    It runs from 0 to half of one less than the number of classes. The plain score rises with the
    number of features even if they are noise. To compare sets of different widths, pass
    `shrinkage=True`, which shrinks Λ as Ledoit and Wolf do.
    """
    if not isinstance(shrinkage, (bool, np.bool_)):
        raise TypeError(f"shrinkage must be True or False, not {shrinkage!r}")
    if isinstance(features, (list, tuple)):
        features = _inputs.from_sequence(features)
    if len(getattr(features, "shape", ())) == 1 and not getattr(features.dtype, "names", None):
        features = {"features": features}
    rows, target = _in_place(_estimator.table(features, True)), _classes(labels, sample_weight)[1]
    score, messages = _native.h_score(rows, target, bool(shrinkage), (threads, 0, None))
    _estimator.warn(messages)
    return score


def _in_place(source: Source, names: list[str] | None = None) -> Any:
    """Return an array in C order as it is, if its columns are unnamed or are the fitted `names`."""
    form, labels, data = source
    in_order = form == "block" and labels in (list(range(len(labels))), names)
    return data if in_order and data.flags.c_contiguous else source


def _classes(y: Any, sample_weight: Any) -> tuple[NDArray[Any], _Target]:
    values = _estimator.target(y, "MCRClassifier")
    try:
        classes = np.unique(
            np.array(list(set(values)), object) if values.dtype == object else values
        )
    except TypeError:
        raise ValueError("Unknown label type: y mixes labels that cannot be sorted") from None
    if classes.dtype.kind == "f" and len(classes) > 2 and (classes % 1 != 0).any():
        raise ValueError(
            "Unknown label type: continuous. y must hold classes; if these are, pass them as text"
        )
    weights = None if sample_weight is None else np.asarray(sample_weight, dtype=np.float64)
    if weights is not None and weights.shape != values.shape:
        raise ValueError(f"sample_weight has shape {weights.shape}, but y has {values.shape}")
    name = getattr(y, "name", None)
    codes = np.searchsorted(classes, values).astype(np.uint32)
    numeric = all(map(_is_number, classes.tolist())) and classes.dtype.kind not in "mM"
    return classes, (str(name or "y"), codes, _spell(classes), numeric, weights)


def _is_number(label: Any) -> bool:
    return isinstance(label, (int, float, np.number)) and not isinstance(label, bool)


def _spell(classes: NDArray[Any]) -> list[str]:
    """Spell each label as the command does when it reads that label from a file."""

    def spell(label: Any) -> str:
        if isinstance(label, (bool, np.bool_)):
            return str(label).lower()
        whole = isinstance(label, (float, np.floating)) and label % 1 == 0
        return str(int(label) if whole else label)

    return [spell(label) for label in classes]


def _parse(labels: list[str], numeric: bool) -> NDArray[Any]:
    if numeric:
        return np.array(
            [int(text) if text.lstrip("-").isdigit() else float(text) for text in labels]
        )
    return (
        np.array([False, True]) if labels == ["false", "true"] else np.array(labels, dtype=object)
    )


def _union(own: NDArray[Any], other: NDArray[Any]) -> NDArray[Any]:
    if len({all(map(_is_number, labels.tolist())) for labels in (own, other)}) > 1:
        raise ValueError("the labels are numbers in one set of rows, but not in the other")
    return np.union1d(own, other)
