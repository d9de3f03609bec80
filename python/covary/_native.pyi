from typing import Any, final

import numpy as np
from numpy.typing import NDArray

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
    def __new__(cls, fitted: str, categorical: list[bool]) -> Transformations: ...
    @staticmethod
    def fit(x: object, y: object, components: int) -> Transformations: ...
    def correlations(self) -> list[float]: ...
    def transform(self, values: object, is_y: bool) -> tuple[int, NDArray[np.float64]]: ...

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
    options: tuple[str | None, list[str], int | None, float],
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
def command(arguments: list[str]) -> int: ...
