"""Cross-validate closed-form MCR beside logistic regression and the RBF SVC, all at their defaults.

python bench/mcr/accuracy.py FOLDER [--rows N]

Each table in the folder is a gzipped CSV whose last column is the class. MCR takes it as it is;
for the others, gaps are filled with means, levels are one-hot, and everything is standardised.
"""

import argparse
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import SVC

import covary


def judge(model: Any, X: Any, y: Any, new: Any, truth: Any) -> tuple[float, float]:
    """Return the accuracy, and the log loss on the rows whose class was fitted."""
    right = model.fit(X, y).predict(new) == truth
    if not hasattr(model, "predict_proba"):
        return 100 * right.mean(), np.nan
    chances = model.predict_proba(new)[truth[:, None] == model.classes_]
    return 100 * right.mean(), -np.log(np.maximum(chances, 1e-15)).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", type=int, help="sample longer tables down to this many rows")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    records = []
    for path in sorted(options.folder.glob("*.csv.gz")):
        table = pd.read_csv(path)
        table = table.sample(min(len(table), options.rows or len(table)), random_state=0)
        y = pd.factorize(table.pop(table.columns[-1]))[0]
        dense = pd.get_dummies(table).astype(float)
        for fitted, new in StratifiedKFold(5, shuffle=True, random_state=0).split(table, y):
            spread = dense.iloc[fitted].std(ddof=0).replace(0, 1)
            Z = ((dense - dense.iloc[fitted].mean()) / spread).fillna(0).to_numpy()
            arms = {
                name: (covary.MCRClassifier(name, threads=1), table.iloc[fitted], table.iloc[new])
                for name in ("linear", "basis", "kernel")
            }
            arms["logistic"] = LogisticRegression(), Z[fitted], Z[new]
            arms["SVC"] = SVC(), Z[fitted], Z[new]
            for arm, (model, X, unseen) in arms.items():
                figures = judge(model, X, y[fitted], unseen, y[new])
                records.append((path.name.removesuffix(".csv.gz"), arm, *figures))
    results = pd.DataFrame(records, columns=["table", "arm", "accuracy", "log loss"])
    for figure in "accuracy", "log loss":
        means = results.pivot_table(figure, "table", "arm", sort=False)
        means.loc["mean"] = means.mean()
        print(f"\n{figure}\n{means.round(3).to_string()}")


if __name__ == "__main__":
    main()
