"""Time closed-form MCR's fit beside scikit-learn's linear classifiers, and give each accuracy.

python bench/mcr/speed.py MNIST_FOLDER [--threads N] [--slow]
"""

import argparse
import gzip
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from threadpoolctl import threadpool_limits

import covary


def tables(mnist: Path) -> Iterator[tuple[str, Any, Any, Any, Any]]:
    def read(name: str, header: int) -> Any:
        return np.frombuffer(gzip.decompress((mnist / name).read_bytes()), np.uint8, offset=header)

    X, new = (read(f"{s}-images-idx3-ubyte.gz", 16).reshape(-1, 784) for s in ("train", "t10k"))
    y, truth = (read(f"{s}-labels-idx1-ubyte.gz", 8) for s in ("train", "t10k"))
    yield "MNIST", X / 255, y, new / 255, truth
    yield "MNIST, float32", X / np.float32(255), y, new / np.float32(255), truth
    rng = np.random.default_rng(0)
    y = rng.integers(5, size=1_100_000)
    X = rng.standard_normal((len(y), 50)) + 0.3 * rng.standard_normal((5, 50))[y]
    yield "1,000,000 × 50", X[:1_000_000], y[:1_000_000], X[1_000_000:], y[1_000_000:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mnist", type=Path)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--slow", action="store_true", help="also LDA's default, and logistic")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    threadpool_limits(options.threads)
    print("| Table | Classifier | Seconds | Times MCR's | Accuracy |")
    print("| --- | --- | ---: | ---: | ---: |")
    for name, X, y, new, truth in tables(options.mnist):
        models = [
            covary.MCRClassifier(threads=options.threads),
            RidgeClassifier(),
            LinearDiscriminantAnalysis(solver="lsqr"),
        ]
        slow = [LinearDiscriminantAnalysis(), LogisticRegression()] if options.slow else []
        ours = None
        for model, repeats in [(m, 3) for m in models] + [(m, 1) for m in slow if X.itemsize == 8]:
            seconds = float("inf")
            for _ in range(repeats):
                start = time.perf_counter()
                model.fit(X, y)
                seconds = min(seconds, time.perf_counter() - start)
            ours = ours or seconds
            accuracy = model.score(new, truth)
            print(
                f"| {name} | {model} | {seconds:.3f} | {seconds / ours:.1f} | {accuracy:.2%} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
