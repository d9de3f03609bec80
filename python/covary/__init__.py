"""Find which columns of a table are related, whatever the shape of the relationship.

`scan` tests and ranks every pair of columns, `matrix` computes one measure between all of them,
and `measure`, `independence_test` and `shape` take a single pair. `embed`, `embed_pairs` and
`similar` treat pairs as vectors. `MCRClassifier` predicts classes, and `h_score` ranks features.
`FeatureGenerator` adds features for a model, and `FeatureSelector` chooses columns.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ._native import (
    MEASURES,
    DependenceModel,
    IndependenceTest,
    Plot,
    __version__,
    embed,
    independence_test,
    measure,
    shape,
    strength,
)

__all__ = [
    "MEASURES",
    "Correlations",
    "DependenceModel",
    "Embedding",
    "Feature",
    "FeatureGenerator",
    "FeatureSelector",
    "IndependenceTest",
    "Level",
    "MCRClassifier",
    "Matrix",
    "MaximalCorrelation",
    "Pairs",
    "Plot",
    "Report",
    "Scan",
    "Shape",
    "__version__",
    "embed",
    "embed_pairs",
    "h_score",
    "independence_test",
    "matrix",
    "measure",
    "plot",
    "scan",
    "shape",
    "similar",
    "strength",
]

# These load on first use, so that the `covary` command starts without importing NumPy.
_MODULES = {
    "Correlations": "_shapes",
    "Embedding": "_results",
    "Feature": "_features",
    "FeatureGenerator": "_features",
    "FeatureSelector": "_selector",
    "Level": "_shapes",
    "MCRClassifier": "_mcr",
    "Matrix": "_results",
    "MaximalCorrelation": "_maximal",
    "Pairs": "_results",
    "Report": "_report",
    "Scan": "_results",
    "Shape": "_shapes",
    "embed_pairs": "_tables",
    "h_score": "_mcr",
    "matrix": "_tables",
    "plot": "_report",
    "scan": "_tables",
    "similar": "_tables",
}

if TYPE_CHECKING:
    from ._features import Feature, FeatureGenerator
    from ._maximal import MaximalCorrelation
    from ._mcr import MCRClassifier, h_score
    from ._report import Report, plot
    from ._results import Embedding, Matrix, Pairs, Scan
    from ._selector import FeatureSelector
    from ._shapes import Correlations, Level, Shape
    from ._tables import embed_pairs, matrix, scan, similar
else:

    def __getattr__(name: str) -> object:
        if name == "dask":
            return import_module(".dask", __name__)
        if name not in _MODULES:
            raise AttributeError(f"module 'covary' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f".{_MODULES[name]}", __name__), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
