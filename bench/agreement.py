"""Compare Covary's values with its peers' and with known answers, and print Markdown tables.

    python bench/agreement.py [--minepy PYTHON]

minepy installs only from conda-forge, so it runs in the interpreter that `--minepy` names.
"""

import argparse
import itertools
import json
import subprocess
from collections.abc import Callable, Iterator

import ennemi
import numpy as np
import pandas as pd
from scipy import stats
from sklearn.feature_selection import mutual_info_classif, mutual_info_regression
from sklearn.metrics import mutual_info_score

import covary

Pair = tuple[np.ndarray, np.ndarray]
Margin = Callable[[np.ndarray], np.ndarray]

# Each turns a standard normal column into one of its kind.
PLAIN: dict[str, Margin] = {"normal": lambda z: z, "log-normal": np.exp}
TIED: dict[str, Margin] = {
    "rounded": lambda z: np.round(5 * z),
    "few values": np.round,
    "mostly zero": lambda z: np.maximum(z - 1, 0),
}
WILD: dict[str, Margin] = {
    "Cauchy": lambda z: stats.cauchy.ppf(stats.norm.cdf(z)),
    "one outlier at 10^9": lambda z: np.r_[1e9, z[1:]],
    "a tenth set to -999": lambda z: np.where(np.arange(len(z)) % 10 == 0, -999, z),
    "half set to -99": lambda z: np.where(np.arange(len(z)) % 2 == 0, -99, z),
}
LINKS: list[Callable[[np.ndarray, np.ndarray], np.ndarray]] = [
    lambda x, noise: noise,
    lambda x, noise: 0.8 * x + 0.6 * noise,
    lambda x, noise: np.sin(3 * x) + 0.7 * noise,
    lambda x, noise: 0.7 * x * noise,
]
MINEPY = """
import json, sys
from minepy import MINE

def mic(estimator, x, y):
    mine = MINE(est=estimator)
    mine.compute_score(x, y)
    return mine.mic()

estimator, pairs = json.load(sys.stdin)
json.dump([[mic(estimator, x, y), mic(estimator, y, x)] for x, y in pairs], sys.stdout)
"""


def draw(sizes: list[int], xs: list[Margin], ys: list[Margin]) -> Iterator[Pair]:
    rng = np.random.default_rng(0)
    for rows, link, x_margin, y_margin in itertools.product(sizes, LINKS, xs, ys):
        x, noise = rng.normal(size=(2, rows))
        pair = x_margin(x), y_margin(link(x, noise))
        if min(map(np.ptp, pair)) > 0:
            yield pair


def classes(values: np.ndarray) -> np.ndarray:
    return np.round(values).astype(int)


def thirds(values: np.ndarray) -> np.ndarray:
    """Return classes of ten rows or more: in tiny ones, rounding decides scikit-learn's counts."""
    return values.argsort().argsort() * 3 // len(values)


def is_tame(pair: Pair) -> bool:
    """Return whether `mi` takes both columns as they are, and not as normal scores."""
    return all(values.std() < 5 * stats.iqr(values) for values in pair)


def nearest_neighbours(x: np.ndarray, y: np.ndarray) -> float:
    return mutual_info_regression(x[:, None], y, random_state=0)[0]


def as_labels(values: np.ndarray) -> object:
    return pd.Series(values, dtype="category") if values.dtype.kind == "i" else values


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def compare(measure: str, peer: str, pairs: list[Pair], theirs: list[float]) -> None:
    ours = [covary.measure(as_labels(x), as_labels(y), measure) for x, y in pairs]
    errors = np.abs(np.subtract(ours, theirs))
    row(f"`{measure}`", peer, len(pairs), f"{np.median(errors):.0e}", f"{errors.max():.0e}")


def beside_peers(minepy: str | None) -> None:
    header("Measure", "Peer", "Pairs", "Median difference", "Largest")
    sizes, plain = [30, 200, 1000, 5000], list(PLAIN.values())
    numbers = list(draw(sizes, plain, plain))
    tame, wild = list(filter(is_tame, numbers)), list(itertools.filterfalse(is_tame, numbers))
    mixed, labels = list(draw(sizes, plain, [thirds])), list(draw(sizes, [classes], [classes]))
    peers: list[tuple[str, str, list[Pair], Callable[[np.ndarray, np.ndarray], float]]] = [
        ("xi", "SciPy, no ties", numbers, lambda x, y: stats.chatterjeexi(x, y).statistic),
        ("mi", "scikit-learn, numbers", tame, nearest_neighbours),
        ("mi", "scikit-learn, numbers with far outliers", wild, nearest_neighbours),
        (
            "mi",
            "ennemi, numbers, cut off at 0",
            tame,
            lambda x, y: max(ennemi.estimate_mi(y, x).item(), 0),
        ),
        (
            "mi",
            "scikit-learn, numbers and classes",
            mixed,
            lambda x, y: mutual_info_classif(x[:, None], y, random_state=0)[0],
        ),
        ("mi", "scikit-learn, classes", labels, mutual_info_score),
    ]
    for measure, peer, pairs, function in peers:
        compare(measure, peer, pairs, [function(x, y) for x, y in pairs])
    if minepy is None:
        return
    margins = [PLAIN["normal"], *TIED.values()]
    pairs = list(draw([30, 200, 1000], margins, margins))
    for measure, estimator in [("mic", "mic_approx"), ("mic_e", "mic_e")]:
        request = json.dumps([estimator, [[x.tolist(), y.tolist()] for x, y in pairs]])
        reply = subprocess.check_output([minepy, "-c", MINEPY], input=request, text=True)
        both = json.loads(reply)
        compare(measure, "minepy", pairs, [first for first, _ in both])
        if lopsided := sum(abs(first - second) > 1e-9 for first, second in both):
            peer = f"minepy, the larger of (x, y) and (y, x), which differ for {lopsided} pairs"
            compare(measure, peer, pairs, list(map(max, both)))


def gaussian_information() -> None:
    header("r", "Closed form", "Mean `mi` of 50 draws of 10,000 rows", "Standard deviation")
    rng = np.random.default_rng(0)
    for r in (0, 0.3, 0.6, 0.9, 0.99):
        pairs = rng.multivariate_normal([0, 0], [[1, r], [r, 1]], size=(50, 10_000))
        found = [covary.measure(*pair.T, "mi") for pair in pairs]
        numbers = (np.log(1 / (1 - r * r)) / 2, np.mean(found), np.std(found))
        row(r, *(f"{number:.4f}" for number in numbers))


def binned_error() -> None:
    header("x", "Mean error of `dcor_binned`, 100,000 rows", "Largest")
    for name, margin in (PLAIN | TIED | WILD).items():
        errors = [
            abs(covary.measure(x, y, "dcor_binned") - covary.measure(x, y, "dcor"))
            for x, y in draw([100_000], [margin], list((PLAIN | TIED).values()))
        ]
        row(name, f"{np.mean(errors):.5f}", f"{max(errors):.5f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minepy", metavar="PYTHON", help="an interpreter that has minepy")
    beside_peers(parser.parse_args().minepy)
    gaussian_information()
    binned_error()


if __name__ == "__main__":
    main()
