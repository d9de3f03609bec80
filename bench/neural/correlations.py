"""Measure the correlation heads on the paper's 13 tables, and redo its Figures 6 and 7.

The targets come from NumPy and the `dcor` package, not from Covary.
"""

from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import dcor
import numpy as np
from common import Vector, complete, continuous, data_folder, print_table, save
from matplotlib.figure import Figure
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE
from sklearn.metrics import r2_score

import covary

WIDE_SAMPLE = 60
NAMES = ["dCor", "Pearson"]


def pairs(data: Path) -> Iterator[tuple[Vector, Vector]]:
    """Yield every continuous pair, from a sample of the columns in the two wide tables."""
    for path in sorted(data.glob("paper13/*.gz")):
        table = continuous(path)
        if table.shape[1] > WIDE_SAMPLE:
            table = table.sample(WIDE_SAMPLE, axis=1, random_state=0)
        yield from (complete(table, x, y) for x, y in combinations(table.columns, 2))


def inliers(x: Vector, y: Vector) -> tuple[Vector, Vector]:
    """Keep modified z-scores up to 3.5, and everything in a column without a MAD."""
    deviations = np.abs([x - np.median(x), y - np.median(y)])
    mads = np.median(deviations, axis=1, keepdims=True)
    kept = ((0.6745 * deviations <= 3.5 * mads) | (mads == 0)).all(axis=0)
    return x[kept], y[kept]


def exact(x: Vector, y: Vector) -> list[float]:
    squared = dcor.u_distance_correlation_sqr(x - x.mean(), y - y.mean(), method="mergesort")
    return [np.sqrt(max(0, squared)), np.corrcoef(x, y)[0, 1]]


def from_histogram(x: Vector, y: Vector) -> list[float]:
    """Compute both targets from the 16 x 16 counts, with each row at its bin's centre."""
    counts, centres, n = np.histogram2d(x, y, 16)[0], np.arange(16.0), len(x)
    gaps = np.abs(centres[:, None] - centres)

    def u_product(joint: Vector) -> float:
        rows, columns = joint.sum(axis=1), joint.sum(axis=0)
        sums_x, sums_y = gaps @ rows, gaps @ columns
        both = (joint * (gaps @ joint @ gaps)).sum() - 2 * sums_x @ joint @ sums_y / (n - 2)
        return both + (rows @ sums_x) * (columns @ sums_y) / ((n - 1) * (n - 2))

    variances = u_product(np.diag(counts.sum(axis=1))) * u_product(np.diag(counts.sum(axis=0)))
    moments = np.cov(np.repeat(centres, 16), np.tile(centres, 16), aweights=counts.ravel())
    pearson = moments[0, 1] / np.sqrt(moments[0, 0] * moments[1, 1])
    return [np.sqrt(max(0, u_product(counts) / np.sqrt(variances))), pearson]


def draw_predictions(truth: Vector, predicted: Vector) -> None:
    figure = Figure((8, 3.8), layout="constrained")
    for panel, name, x, y in zip(figure.subplots(1, 2), NAMES, truth.T, predicted.T, strict=True):
        panel.scatter(x, y, s=3, alpha=0.3, linewidths=0)
        panel.axline((0, 0), slope=1, color="black", linewidth=0.6)
        panel.set(xlabel=f"true {name}", ylabel=f"predicted {name}")
    save(figure, "correlation-heads")


def draw_maps(vectors: Vector, truth: Vector) -> None:
    figure = Figure((8, 6.4), layout="constrained")
    maps = {"t-SNE": TSNE(random_state=0), "PCA": PCA(2)}
    for panels, (title, method) in zip(figure.subplots(2, 2), maps.items(), strict=True):
        points = method.fit_transform(vectors)
        styles = [("viridis", 0), ("coolwarm", -1)]
        for panel, name, values, (colours, low) in zip(panels, NAMES, truth.T, styles, strict=True):
            dots = panel.scatter(*points.T, s=5, c=values, cmap=colours, vmin=low, vmax=1, lw=0)
            panel.set(title=f"{title}, by true {name}", xticks=[], yticks=[])
            figure.colorbar(dots)
    save(figure, "correlation-maps")


def main() -> None:
    model, raw = covary.DependenceModel.default(), list(pairs(data_folder(__doc__)))
    kept = [inliers(x, y) for x, y in raw]
    truth = np.array([exact(x, y) for x, y in kept])
    heads = model.predict(raw)
    estimates = {
        "Shipped model": np.column_stack([heads["dcor"], heads["pearson"]]),
        "Direct from the histogram": np.array([from_histogram(x, y) for x, y in kept]),
    }
    print(f"{len(raw)} pairs\n")
    rows = [[name] for name in estimates]
    for row, values in zip(rows, estimates.values(), strict=True):
        for true, found in zip(truth.T, values.T, strict=True):
            row += [f"{np.abs(true - found).mean():.4f}", f"{r2_score(true, found):.4f}"]
    print_table(["Method", "dCor MAE", "dCor R²", "Pearson MAE", "Pearson R²"], rows)

    draw_predictions(truth, estimates["Shipped model"])
    shown = np.random.default_rng(0).permutation(len(raw))[:3000]
    draw_maps(model.vectors(raw[index] for index in shown), truth[shown])


if __name__ == "__main__":
    main()
