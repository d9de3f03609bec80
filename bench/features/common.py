"""What the benchmarks of feature generation share."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Matrix = NDArray[np.float64]


def read(path: Path) -> tuple[pd.DataFrame, NDArray[np.intp]]:
    """Return a table's columns as they are, and the numbers of its classes."""
    table = pd.read_csv(path)
    return table.drop(columns="class"), np.unique(table["class"], return_inverse=True)[1]


def encode(train: pd.DataFrame, test: pd.DataFrame) -> tuple[Matrix, Matrix]:
    """Give each training level an indicator, and fill gaps with the training means."""
    known = pd.get_dummies(train, dtype=float)
    new = pd.get_dummies(test, dtype=float).reindex(columns=known.columns, fill_value=0.0)
    first, second = known.to_numpy(float), new.to_numpy(float)
    means = np.nanmean(first, axis=0)
    return np.where(np.isnan(first), means, first), np.where(np.isnan(second), means, second)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table."""
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
