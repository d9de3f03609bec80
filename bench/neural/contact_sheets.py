"""Choose dependent pairs from real tables, and draw them to be labelled by looking.

No model takes part. It writes sheet-N.png and pairs.csv in the current folder; with its `shape`
column filled in, and left empty where a plot is ambiguous, pairs.csv is real_shapes.csv.
"""

from itertools import combinations

import numpy as np
import pandas as pd
from common import Vector, complete, continuous, data_folder
from matplotlib.figure import Figure
from scipy import stats

PAIRS_A_TABLE = 16
ROWS, COLUMNS = 6, 8


def is_dependent(x: Vector, y: Vector) -> bool:
    """Return whether the quartiles of x and y are clearly, and not slightly, associated."""
    quartiles = (stats.rankdata([x, y], axis=1) * 4 // (len(x) + 1)).astype(int)
    counts = stats.contingency.crosstab(*quartiles).count
    chi_squared = stats.chi2_contingency(counts).statistic
    return bool(chi_squared > max(35, 0.13 * len(x)))


def main() -> None:
    data, rng, chosen = data_folder(__doc__), np.random.default_rng(0), []
    for path in sorted([*data.glob("explore/*.gz"), *data.glob("paper13/*.gz")]):
        table = continuous(path)
        names = rng.permutation(table.columns)[:80].tolist()
        pairs = (
            (x, y, *complete(table, x, y)) for x, y in rng.permutation([*combinations(names, 2)])
        )
        found = (pair for pair in pairs if len(pair[2]) >= 60 and is_dependent(*pair[2:]))
        name = path.relative_to(data).as_posix()
        chosen += [(name, *pair) for _, pair in zip(range(PAIRS_A_TABLE), found, strict=False)]

    listed = pd.DataFrame([pair[:3] for pair in chosen], columns=["table", "x", "y"])
    listed.assign(shape="").to_csv("pairs.csv", index=False)
    for sheet, start in enumerate(range(0, len(chosen), ROWS * COLUMNS)):
        figure = Figure((1.55 * COLUMNS, 1.6 * ROWS), layout="constrained")
        panels = figure.subplots(ROWS, COLUMNS, subplot_kw={"xticks": [], "yticks": []}).flat
        for (number, pair), panel in zip(enumerate(chosen[start:], start), panels, strict=False):
            points = rng.permutation(np.column_stack(pair[3:]))[:4000]
            low, high = np.quantile(points, [0.01, 0.99], axis=0)
            points = points[(np.abs(points - (low + high) / 2) <= high - low).all(axis=1)]
            panel.scatter(*points.T, s=5 if len(points) < 900 else 2, alpha=0.5, linewidths=0)
            panel.set_title(str(number), fontsize=9, pad=2)
        figure.savefig(f"sheet-{sheet}.png", dpi=100)


if __name__ == "__main__":
    main()
