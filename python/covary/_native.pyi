from collections.abc import Iterable
from os import PathLike
from typing import Any, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

from ._shapes import Correlations, Shape

_Model: TypeAlias = DependenceModel | str | PathLike[str] | None

__version__: str
MEASURES: tuple[str, ...]

@final
class IndependenceTest:
    def __new__(cls, statistic: float, p_value: float, n: int) -> IndependenceTest: ...
    @property
    def statistic(self) -> float: ...
    @property
    def p_value(self) -> float: ...
    @property
    def n(self) -> int: ...

@final
class Transformations:
    def __new__(
        cls,
        fitted: str,
        categorical: list[bool],
        spellings: list[tuple[str, str | None]] | None = None,
    ) -> Transformations: ...
    @staticmethod
    def fit(x: object, y: object, components: int) -> Transformations: ...
    def correlations(self) -> list[float]: ...
    def transform(self, values: object, is_y: bool) -> tuple[int, NDArray[np.float64]]: ...

@final
class DependenceModel:
    def __new__(cls, data: bytes) -> DependenceModel: ...
    @staticmethod
    def default() -> DependenceModel: ...
    @staticmethod
    def load(path: str | PathLike[str]) -> DependenceModel: ...
    def save(self, path: str | PathLike[str]) -> None: ...
    @property
    def id(self) -> str: ...
    @property
    def dimension(self) -> int: ...
    @property
    def heads(self) -> dict[str, tuple[str, ...]]: ...
    def correlations(self, x: object, y: object) -> Correlations: ...
    def predict(self, pairs: Iterable[tuple[object, object]]) -> dict[str, NDArray[np.float64]]: ...
    def vectors(self, pairs: Iterable[tuple[object, object]]) -> NDArray[np.float32]: ...

def shape(
    x: object, y: object, *, model: _Model = None, threads: int | None = None, seed: int = 0
) -> Shape: ...
def embed(x: object, y: object, *, model: _Model = None) -> NDArray[np.float32]: ...
def measure(
    x: object, y: object, measure: str, *, threads: int | None = None, seed: int = 0
) -> float: ...
def independence_test(
    x: object, y: object, measure: str = "hgr", *, threads: int | None = None, seed: int = 0
) -> IndependenceTest: ...
def strength(x: object, y: object, *, threads: int | None = None, seed: int = 0) -> float: ...
def scan(
    source: tuple[str, list[Any], Any],
    reading: dict[str, Any],
    options: dict[str, Any],
    model: _Model,
    running: tuple[int | None, int, bool | None],
    /,
) -> dict[str, Any]: ...
def matrix(
    source: tuple[str, list[Any], Any],
    reading: dict[str, Any],
    measure: str,
    running: tuple[int | None, int, bool | None],
    /,
) -> tuple[NDArray[np.float64], list[str], list[tuple[str, str, bool]]]: ...
def embed_pairs(
    source: tuple[str, list[Any], Any],
    reading: dict[str, Any],
    options: tuple[int | None, bool, _Model],
    running: tuple[int | None, int, bool | None],
    /,
) -> dict[str, Any]: ...
def similar(
    source: tuple[str, list[Any], Any],
    reading: dict[str, Any],
    x: str,
    y: str,
    options: tuple[int | None, int | None, _Model],
    running: tuple[int | None, int, bool | None],
    /,
) -> dict[str, Any]: ...
def command(arguments: list[str]) -> int: ...
