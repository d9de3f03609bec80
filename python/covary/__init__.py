"""Find which columns of a table are related, whatever the shape of the relationship.

`scan` tests and ranks every pair of columns, `matrix` computes one measure between all of them,
and `measure` and `independence_test` take a single pair.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ._native import MEASURES, IndependenceTest, __version__, independence_test, measure, strength

__all__ = [
    "MEASURES",
    "IndependenceTest",
    "Matrix",
    "MaximalCorrelation",
    "Scan",
    "__version__",
    "independence_test",
    "matrix",
    "measure",
    "scan",
    "strength",
]

# These load on first use, so that the `covary` command starts without importing NumPy.
_MODULES = {
    "Matrix": "_results",
    "MaximalCorrelation": "_maximal",
    "Scan": "_results",
    "matrix": "_tables",
    "scan": "_tables",
}

if TYPE_CHECKING:
    from ._maximal import MaximalCorrelation
    from ._results import Matrix, Scan
    from ._tables import matrix, scan
else:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'covary' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f".{_MODULES[name]}", __name__), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
