"""Time the dependence model beside PyTorch, NumPy and `dcor`, on one thread."""

import argparse
import json
import subprocess
import sys
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import dcor
import numpy as np
from common import ROOT, Vector, print_table, train

import covary

MODEL = covary.DependenceModel.default()
SMALL, FULL = (ROOT / "recipes" / f"paper-{name}.toml" for name in ["shapes", "densenet"])


def seconds(work: Callable[[], object], budget: float = 0.3) -> float:
    """Return the shortest time of two runs, or of as many as fit in the budget."""
    first = timeit.timeit(work, number=1)
    return min(first, *timeit.repeat(work, number=1, repeat=1 + min(int(budget / first), 200)))


def in_torch(python: str, recipe: Path, job: str, repeats: int) -> float:
    script = Path(__file__).with_name("torch_densenet.py")
    command = [python, str(script), str(recipe), job, str(repeats)]
    return json.loads(subprocess.check_output(command))["seconds"]


def wave(n: int, seed: int = 0) -> tuple[Vector, Vector]:
    x, noise = np.random.default_rng(seed).normal(size=(2, n))
    return x, np.sin(3 * x) + 0.3 * noise


def prediction(options: argparse.Namespace) -> None:
    pairs = [wave(1000, seed) for seed in range(1000)]
    ours = seconds(lambda: MODEL.predict(pairs), 1) / len(pairs)
    theirs = in_torch(options.torch, FULL, "predict", 3)
    single = seconds(lambda: [covary.shape(x, y, threads=1) for x, y in pairs]) / len(pairs)
    rows = [
        ["Shipped model in a batch, picture included", f"{ours * 1e6:.0f} µs"],
        ["`covary.shape`, one call a pair, test included", f"{single * 1e6:.0f} µs"],
        [
            "Paper-size DenseNet in PyTorch, no picture",
            f"{theirs * 1e3:.1f} ms ({theirs / ours:.0f}x)",
        ],
    ]
    print_table(["A pair of 1,000 rows", "Time"], rows)


def long_pair(_: argparse.Namespace) -> None:
    x, y = wave(2**25)
    rows = []
    for name, other in [("A wave", y), ("Independent", y[::-1].copy())]:
        naming = seconds(partial(covary.shape, x, other, threads=1))
        binned = seconds(partial(covary.measure, x, other, "dcor_binned", threads=1))
        theirs = seconds(partial(np.histogram2d, x, other, 16))
        times = [f"{time:.3f} s" for time in [naming, binned, theirs]]
        rows.append([name, *times, f"{theirs / (naming + binned):.1f}x"])
    print_table(["2^25 rows", "`shape`", "`dcor_binned`", "`numpy.histogram2d`", "Ratio"], rows)


def training(options: argparse.Namespace, recipe: Path, steps: int, every: int) -> None:
    arguments = ["--steps", str(steps), "--report-every", str(every), "--threads", "1"]
    log = train(recipe, *arguments)[1][1:]
    ours = min(entry["step_seconds"] for entry in log)
    theirs = in_torch(options.torch, recipe, "train", max(2, steps // 4))
    row = [recipe.name, f"{ours * 1e3:,.1f} ms", f"{theirs * 1e3:,.1f} ms", f"{ours / theirs:.2f}"]
    print_table(["A training step", "Covary", "PyTorch", "Ratio"], [row])
    print("losses:", *(f"{entry['loss']:.3f}" for entry in log), "\n")


def process(options: argparse.Namespace) -> None:
    command = ["covary", "scan", str(options.data / "explore" / "penguins.csv.gz")]
    time = seconds(partial(subprocess.run, command, check=True, capture_output=True), 1)
    print(f"covary scan penguins.csv.gz: {time * 1e3:.1f} ms\n")


def table3(_: argparse.Namespace) -> None:
    """Redo the paper's Table 3. Each method runs up to the power of two beside it."""
    methods: dict[str, tuple[int, Callable[[Vector, Vector], object]]] = {
        "Direct (`dcor`)": (13, partial(dcor.distance_correlation, method="naive")),
        "Fast (`dcor`)": (21, partial(dcor.distance_correlation, method="mergesort")),
        "Fast (Covary)": (25, partial(covary.measure, measure="dcor", threads=1)),
        "Binned (Covary)": (25, partial(covary.measure, measure="dcor_binned", threads=1)),
        "Network": (25, MODEL.correlations),
    }

    def row(power: int) -> list[str]:
        x, y = wave(2**power)
        times = (
            f"{seconds(partial(method, x, y), 0.1) * 1e3:,.3f}" if power <= limit else ""
            for limit, method in methods.values()
        )
        return [f"2^{power}", *times]

    print_table(["Rows (times in ms)", *methods], [row(power) for power in range(7, 26, 2)])


PARTS: dict[str, Callable[[argparse.Namespace], None]] = {
    "prediction": prediction,
    "long-pair": long_pair,
    "small-training": partial(training, recipe=SMALL, steps=200, every=20),
    "full-training": partial(training, recipe=FULL, steps=6, every=1),
    "process": process,
    "table3": table3,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds explore/")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--torch", default=sys.executable, help="a Python that has torch")
    options = parser.parse_args()
    for part in options.only:
        PARTS[part](options)


if __name__ == "__main__":
    main()
