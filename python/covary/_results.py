"""What the functions of a whole table return."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas
    import polars

    from ._report import Report, Reporter

_ROWS_SHOWN = 15
_WIDEST_NAME = 30
_WIDEST_NOTE = 50


@dataclass(frozen=True, repr=False, eq=False)
class Pairs:
    """A row for each pair. `found["x"]` is a column; iterating gives each row as a dict.

    Attributes:
        columns: The columns, as arrays. An undefined number is NaN.
        skipped: The reason why each of the table's columns was left out.
        summary: What was counted and left out, in words.
    """

    columns: dict[str, NDArray[Any]]
    skipped: dict[str, str]
    summary: str

    def to_pandas(self) -> pandas.DataFrame:
        """Return the findings as a pandas DataFrame."""
        import pandas

        return pandas.DataFrame(self._exported())

    def to_polars(self) -> polars.DataFrame:
        """Return the findings as a polars DataFrame, where an undefined value is null."""
        import polars

        return polars.DataFrame(
            polars.Series(name, cells.tolist(), polars.String)
            if cells.dtype == object
            else polars.Series(name, cells, nan_to_null=True)
            for name, cells in self._exported().items()
        )

    def _exported(self) -> dict[str, NDArray[Any]]:
        return self.columns

    def _shown(self) -> list[int]:
        return list(range(min(len(self), _ROWS_SHOWN)))

    def __len__(self) -> int:
        return len(self.columns["x"])

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self.columns[column]

    def __iter__(self) -> Iterator[dict[str, Any]]:
        rows = zip(*(cells.tolist() for cells in self.columns.values()), strict=True)
        return (dict(zip(self.columns, row, strict=True)) for row in rows)

    def __repr__(self) -> str:
        shown, rows = [], self._shown()
        for name, cells in self.columns.items():
            texts = [_cell(name, cell) for cell in cells[rows].tolist()]
            if any(texts):
                width = max(map(len, [name, *texts]))
                align = str.ljust if cells.dtype == object else str.rjust
                shown.append([align(text, width) for text in [name, *texts]])
        lines = ["  ".join(row) for row in zip(*shown, strict=True)]
        if len(self) > len(rows):
            lines.append(f"... and {len(self) - len(rows):,} more rows")
        return "\n".join([*lines, self.summary])


@dataclass(frozen=True, repr=False, eq=False)
class Scan(Pairs):
    """The best pairs, best first.

    Attributes:
        columns: `x, y, n, strength, p_value, q_value, shape_label, shape_confidence, note`, then
            each measure, as arrays. An undefined number is NaN.
        tested: The number of pairs tested.
        untestable: The number with too few complete rows, or with a column constant on them.
        discoveries: The number whose q-value is at most `fdr`, returned or not.
        skipped: The reason why each column was left out.
        remarks: For each column whose reading took a judgement, what was decided.
        explanations: For each row, what its `note` says, as dicts that each have a `kind`.
        repeats: For each row, the earlier row that states the same fact, or None.
        facts: The rows that state each fact once, best first. Printing shows the first of them.
        groups: The columns that say the same thing, as far as the findings show.
        summary: What was counted and left out, in words.
    """

    tested: int
    untestable: int
    discoveries: int
    remarks: dict[str, list[str]]
    explanations: list[list[dict[str, Any]]]
    repeats: list[int | None]
    facts: list[int]
    groups: list[list[str]]
    _reporter: Reporter

    def _shown(self) -> list[int]:
        return self.facts[:_ROWS_SHOWN]

    @overload
    def report(self, path: None = None, *, title: str | None = None) -> Report: ...
    @overload
    def report(self, path: str | os.PathLike[str], *, title: str | None = None) -> None: ...
    def report(
        self, path: str | os.PathLike[str] | None = None, *, title: str | None = None
    ) -> Report | None:
        """Save the findings, with plots, as one web page that works offline, or return its HTML.

        It shows the data as it was when scanned, whatever has become of it since.
        """
        return self._reporter.report(path, title)

    def _repr_html_(self) -> str:
        return self._reporter.preview(self.summary)


@dataclass(frozen=True, repr=False, eq=False)
class Embedding(Pairs):
    """Pairs with their vectors. As a DataFrame it also has `model`, and `z_1`, `z_2` and so on.

    Attributes:
        columns: `x, y, n, strength, shape_label, pca_1, pca_2, tsne_1, tsne_2`.
        vectors: A row for each pair.
        model: The id of the model. Only vectors with the same id can be compared.
    """

    vectors: NDArray[np.float32]
    model: str

    def _exported(self) -> dict[str, NDArray[Any]]:
        elements = {f"z_{place}": values for place, values in enumerate(self.vectors.T, 1)}
        return {**self.columns, "model": np.full(len(self), self.model, object), **elements}


@dataclass(frozen=True, eq=False)
class Matrix:
    """A measure between every two columns. `matrix["a", "b"]` is its value with `a` as x.

    Attributes:
        values: A square array, which `numpy.asarray` also gives. NaN is an undefined value.
        names: The names of the rows, which are also those of the columns.
    """

    values: NDArray[np.float64]
    names: list[str]

    def to_pandas(self) -> pandas.DataFrame:
        """Return the matrix as a pandas DataFrame, labelled on both sides."""
        import pandas

        return pandas.DataFrame(self.values, index=self.names, columns=self.names)

    def __getitem__(self, pair: tuple[str, str]) -> float:
        for name in set(pair).difference(self.names):
            raise KeyError(name)
        return float(self.values[self.names.index(pair[0]), self.names.index(pair[1])])

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.values, dtype) if copy else np.asarray(self.values, dtype)


def _cell(column: str, value: str | float | None) -> str:
    if isinstance(value, str):
        text = value if value.isprintable() else repr(value)[1:-1]
        if column == "note":
            return text if len(text) <= _WIDEST_NOTE else f"{text[: _WIDEST_NOTE - 1]}…"
        half = _WIDEST_NAME // 2
        return text if len(text) <= _WIDEST_NAME else f"{text[:half]}…{text[1 - half :]}"
    if value is None or np.isnan(value):
        return ""
    if isinstance(value, int):
        return str(value)
    return f"{value:.0e}" if column in ("p_value", "q_value") and value < 0.001 else f"{value:.3f}"
