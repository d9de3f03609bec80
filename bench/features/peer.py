"""Fit autofeat or OpenFE on `in.npz`, and write `out.npz`. `accuracy.py` runs this.

Both keep their defaults, on one thread. OpenFE only ranks its features, and its documentation takes
the first ten. The time is the CPU time of fitting, that of its worker processes included.
"""

import os
import resource
import sys
import warnings

import numpy as np
import pandas as pd


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def main() -> None:
    peer, limit = sys.argv[1], int(sys.argv[2])
    warnings.simplefilter("ignore")
    with np.load("in.npz") as data:
        y, width = data["y"], data["train"].shape[1]
        names = [f"x{at}" for at in range(width)]
        train, test = (pd.DataFrame(data[part], columns=names) for part in ["train", "test"])
    library = __import__(peer)
    start = cpu_seconds()
    resource.setrlimit(resource.RLIMIT_CPU, (int(start) + limit, int(start) + limit + 1))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_AS, (6 << 30, 6 << 30))
    np.random.seed(0)
    if peer == "autofeat":
        model = library.AutoFeatClassifier()
        first = model.fit_transform(train, y)
        seconds = cpu_seconds() - start
        second = model.transform(test)
    else:
        label = pd.DataFrame({"class": y})
        ranked = library.OpenFE().fit(train, label, task="classification", n_jobs=1, verbose=False)
        seconds = cpu_seconds() - start
        first, second = library.transform(train, test, ranked[:10], n_jobs=1)
    first, second = (part.iloc[:, width:].astype(float) for part in [first, second])
    first, second = (part.where(np.isfinite(part)) for part in [first, second])
    means = first.mean().fillna(0.0)
    np.savez("out.npz", train=first.fillna(means), test=second.fillna(means), seconds=seconds)


if __name__ == "__main__":
    main()
