"""Compare the selector with SelectKBest and mrmr_selection: on planted problems, and at equal k.

    python bench/features/selection.py [--tables FOLDER]

A planted problem has 500 columns and 2,000 rows. Five columns act linearly, three through a U, and
two through their XOR; each has two near-copies (r = 0.95). The peers are told to take ten.
"""

import argparse
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import Matrix, encode, print_table, read
from mrmr import mrmr_classif
from sklearn.feature_selection import SelectKBest, f_classif, mutual_info_classif
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

import covary

SEEDS, FOLDS = 20, 5
CLASSIFIERS = [
    LogisticRegression,
    KNeighborsClassifier,
    SVC,
    lambda: DecisionTreeClassifier(random_state=0),
]


def information(x: Matrix, y: Any) -> Any:
    return mutual_info_classif(x, y, random_state=0)


SELECTORS: dict[str, Callable[[Matrix, Any, Any], Any]] = {
    "Covary": lambda x, y, k: covary.FeatureSelector(k, threads=1).fit(x, y).get_support(True),
    "SelectKBest, F": lambda x, y, k: SelectKBest(f_classif, k=k).fit(x, y).get_support(True),
    "SelectKBest, mi": lambda x, y, k: SelectKBest(information, k=k).fit(x, y).get_support(True),
    "mrmr_selection": lambda x, y, k: mrmr_classif(
        pd.DataFrame(x), pd.Series(y), k, n_jobs=1, show_progress=False
    ),
}


def plant(seed: int) -> tuple[Matrix, Any, Any]:
    """Return the columns, the classes, and the planted fact that each column stands for, or -1."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(2000, 500))
    x[:, 10:30] = 0.95 * np.tile(x[:, :10], 2) + np.sqrt(1 - 0.95**2) * x[:, 10:30]
    turns = (np.abs(x[:, 5:8]) - 0.8).sum(axis=1) / 0.6
    y = x[:, :5].sum(axis=1) + turns + np.sign(x[:, 8] * x[:, 9]) + rng.logistic(size=2000) > 0
    order = rng.permutation(500)
    return x[:, order], y.astype(int), np.where(order < 30, order % 10, -1)


def planted() -> None:
    rows = []
    for name, select in SELECTORS.items():
        runs = []
        for x, y, facts in map(plant, range(SEEDS)):
            start = time.process_time()
            chosen = select(x, y, None if name == "Covary" else 10)
            found, seconds = set(facts[chosen]) - {-1}, time.process_time() - start
            runs.append([len(found), len(chosen), {8, 9} <= found, seconds])
        found, count, both, seconds = np.mean(runs, axis=0)
        rows.append([name, f"{found:.2f}", f"{count:.2f}", round(both * SEEDS), f"{seconds:.3f}"])
    print_table(["Selector", "Found, of 10", "Selected", "Both XOR, of 20", "CPU seconds"], rows)


def at_equal_k(folder: Path, most_rows: int | None) -> None:
    """Take a third of the columns, from 2 to 10, inside each fold; average four classifiers."""
    scores = {}
    for path in sorted(folder.glob("*.csv.gz")):
        x, y = read(path)
        rows = np.random.default_rng(0).permutation(len(y))[:most_rows]
        x, y, own = x.iloc[rows], y[rows], {name: [] for name in SELECTORS}
        for train, test in StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(x, y):
            first, second = encode(x.iloc[train], x.iloc[test])
            scaler, k = StandardScaler().fit(first), min(max(x.shape[1] // 3, 2), 10)
            first, second = scaler.transform(first), scaler.transform(second)
            for name, select in SELECTORS.items():
                kept = list(select(first, y[train], k))
                models = (make().fit(first[:, kept], y[train]) for make in CLASSIFIERS)
                own[name] += [100 * model.score(second[:, kept], y[test]) for model in models]
        scores[path.name.split(".")[0]] = {name: np.mean(all) for name, all in own.items()}
    table = pd.DataFrame(scores).T
    table.loc["Mean"] = table.mean()
    print_table(
        ["Table", *table], ([name, *row.map("{:.1f}".format)] for name, row in table.iterrows())
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=Path, help="compare accuracies on this folder's tables")
    parser.add_argument("--rows", type=int, help="sample longer tables down to this many rows")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    threadpool_limits(1)
    if args.tables:
        at_equal_k(args.tables, args.rows)
    else:
        planted()


if __name__ == "__main__":
    main()
