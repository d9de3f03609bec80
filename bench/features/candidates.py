"""Compare the kinds of feature that `auto` could add, on the tables that it may be tuned on.

    python bench/features/candidates.py CORPUS

Each table gives up to 300 training rows and 1,000 test rows. A gain is the mean of five models'.
"""

import argparse
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from accuracy import CLASSIFIERS, from_covary
from common import Matrix, encode, print_table, read
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

import covary

QUICK = ["KNN", "LR", "SVM-L", "SVM-P", "DT"]
Parts = tuple[Matrix, Matrix]


def transformations(train: Matrix, y: Any, test: Matrix) -> Parts:
    """Return the HGR transformation f(x) of the ten columns that correlate most with the class."""
    varying = [at for at in range(train.shape[1]) if np.ptp(train[:, at]) > 0]
    labels = [f"class {own}" for own in y]
    fits = {at: covary.MaximalCorrelation().fit(train[:, at], labels) for at in varying}
    best = sorted(fits, key=lambda at: -fits[at].correlations_[0])[:10]
    first, second = (
        np.hstack([fits[at].transform_x(x[:, at]) for at in best]) for x in (train, test)
    )
    return first, second


def chosen_pairs(plain: Matrix, y: Any, pairs: Parts) -> Parts:
    """Return the pair features that the selector takes, by H-score gain, beside the columns."""
    selector = covary.FeatureSelector(task="classification", threads=1)
    kept = selector.fit(np.hstack([plain, pairs[0]]), y).get_support()[plain.shape[1] :]
    return pairs[0][:, kept], pairs[1][:, kept]


def accuracy(parts: list[Parts], y: Any, truth: Any) -> float:
    first, second = (np.hstack(own) for own in zip(*parts, strict=True))
    scaler = StandardScaler().fit(first)
    first, second = scaler.transform(first), scaler.transform(second)
    return 100 * np.mean([CLASSIFIERS[name]().fit(first, y).score(second, truth) for name in QUICK])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    warnings.simplefilter("ignore")
    threadpool_limits(1)
    gains = []
    for path in sorted(parser.parse_args().corpus.glob("*.csv.gz")):
        x, y = read(path)
        order, cut = np.random.default_rng(0).permutation(len(y)), min(300, 2 * len(y) // 3)
        train, test = order[:cut], order[cut : cut + 1000]
        x = x.loc[:, x.iloc[train].notna().any()]
        plain = encode(x.iloc[train], x.iloc[test])
        if plain[0].shape[1] > 150:
            continue
        auto, pairs = (
            from_covary(method, x.iloc[train], y[train], x.iloc[test])[:2]
            for method in ("auto", "learned")
        )
        pairs, curves = (
            chosen_pairs(plain[0], y[train], pairs),
            transformations(plain[0], y[train], plain[1]),
        )
        arms = {
            "Cross-fitted predictions (`auto`)": [auto],
            "Gated pair features, chosen by H-score gain": [pairs],
            "HGR transformations of ten columns": [curves],
            "Predictions and pair features": [auto, pairs],
            "Predictions and transformations": [auto, curves],
        }
        without = accuracy([plain], y[train], y[test])
        gains.append(
            {
                name: accuracy([plain, *own], y[train], y[test]) - without
                for name, own in arms.items()
            }
        )
    table = pd.DataFrame(gains)
    rows = ([name, f"{own.mean():+.2f} ± {own.sem():.2f}"] for name, own in table.items())
    print_table([f"Features, on {len(table)} tables", "Gain"], rows)


if __name__ == "__main__":
    main()
