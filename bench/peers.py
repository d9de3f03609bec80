"""What each measure is timed against."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import dcor
import ennemi
import fast_mine
import hyper_corr
import numpy as np
import pandas as pd
import polars as pl
from scipy import stats
from sklearn.feature_selection import mutual_info_regression


class Table:
    """The same numbers in the form that each library likes best, converted before any timing."""

    def __init__(self, values: np.ndarray) -> None:
        self.numpy = np.ascontiguousarray(values)
        self.by_column = np.ascontiguousarray(values.T)
        self.pandas = pd.DataFrame(self.numpy)
        self.polars = pl.DataFrame(self.numpy)


@dataclass
class Job:
    measure: str
    # Peers that take two columns, and peers that take a table.
    pair: dict[str, Callable[..., Any]] = field(default_factory=dict)
    matrix: dict[str, Callable[[Table], Any]] = field(default_factory=dict)
    missing: float = 0.0
    # Whether the table peers work pair by pair, and so get a quarter of the columns.
    slow_peers: bool = False
    longest: int = 2**20


def mine(estimator: int, x: np.ndarray, y: np.ndarray) -> float:
    settings = fast_mine.MineParameter(alpha=0.6, c=15, est=estimator)
    problem = fast_mine.MineProblem(x=x, y=y, n=len(x))
    return fast_mine.mine_mic(fast_mine.mine_compute_score(problem, settings))


JOBS = {
    "pearson": Job(
        "pearson",
        pair={"hyper-corr": hyper_corr.pearsonr},
        matrix={
            "NumPy": lambda table: np.corrcoef(table.numpy, rowvar=False),
            "NumPy (by column)": lambda table: np.corrcoef(table.by_column),
        },
    ),
    "pearson-gaps": Job(
        "pearson", matrix={"pandas": lambda table: table.pandas.corr()}, missing=0.05
    ),
    "spearman": Job(
        "spearman",
        pair={"hyper-corr": hyper_corr.spearmanr},
        matrix={
            "SciPy": lambda table: np.corrcoef(stats.rankdata(table.by_column, axis=1)),
            "polars": lambda table: table.polars.select(pl.all().rank()).corr(),
        },
    ),
    "spearman-gaps": Job(
        "spearman",
        matrix={"pandas": lambda table: table.pandas.corr("spearman")},
        missing=0.05,
        slow_peers=True,
    ),
    "kendall": Job(
        "kendall",
        pair={"hyper-corr": hyper_corr.kendalltau},
        matrix={"pandas": lambda table: table.pandas.corr("kendall")},
        slow_peers=True,
    ),
    "dcor": Job(
        "dcor",
        pair={
            f"dcor ({method})": partial(dcor.distance_correlation, method=method)
            for method in ("avl", "mergesort")
        },
    ),
    "dcor_binned": Job("dcor_binned", pair={"numpy.histogram2d": partial(np.histogram2d, bins=16)}),
    "xi": Job("xi", pair={"hyper-corr": hyper_corr.chatterjeexi, "SciPy": stats.chatterjeexi}),
    "mi": Job(
        "mi",
        pair={
            "ennemi": partial(ennemi.estimate_mi, max_threads=1),
            "scikit-learn": lambda x, y: mutual_info_regression(x[:, None], y),
        },
        longest=100_000,
    ),
    "mic": Job("mic", pair={"fast-mine": partial(mine, fast_mine.EST_MIC_APPROX)}, longest=1024),
    "mic_e": Job("mic_e", pair={"fast-mine": partial(mine, fast_mine.EST_MIC_E)}, longest=1024),
}
