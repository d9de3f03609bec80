"""What the benchmarks of the dependence model share."""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from numpy.typing import NDArray
from PIL import Image

import covary

Vector = NDArray[np.float64]
ROOT = Path(__file__).resolve().parents[2]
SHAPES = [name for name in covary.DependenceModel.default().heads["shape"] if name != "none"]


def data_folder(description: str | None) -> Path:
    """Return the folder named on the command line, which holds `explore` and `paper13`."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds explore/ and paper13/")
    return parser.parse_args().data


def continuous(path: Path) -> pd.DataFrame:
    """Return a table's numeric columns of ten or more distinct values, without `class`."""
    table = pd.read_csv(path).drop(columns="class", errors="ignore").select_dtypes("number")
    return table.loc[:, table.nunique() >= 10].astype(float)


def complete(table: pd.DataFrame, x: str, y: str) -> tuple[Vector, Vector]:
    """Return the rows where both columns have a value."""
    first, second = table[x].to_numpy(float), table[y].to_numpy(float)
    kept = np.isfinite(first) & np.isfinite(second)
    return first[kept], second[kept]


def train(recipe: Path, *options: str) -> tuple[covary.DependenceModel, list[dict[str, Any]]]:
    """Run `covary train`, and return the model and the log."""
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model.safetensors")
        command = ["covary", "train", str(recipe), "-o", str(model), "--log", *options]
        log = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        return covary.DependenceModel.load(model), [json.loads(line) for line in log.splitlines()]


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table."""
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()


def report_labels(truth: Sequence[str], found: Sequence[covary.Shape]) -> None:
    """Print the accuracy, the confusion matrix and the calibration of shape labels."""
    cases = pd.DataFrame(
        {
            "truth": truth,
            "label": [shape.label for shape in found],
            "confidence": [shape.confidence for shape in found],
            "likeliest": [next((s for s in f.probabilities if s != "none"), "") for f in found],
        }
    )
    right = cases.truth == cases.label
    print(f"right: {right.sum()} of {len(cases)}, {right.mean():.1%}\n")
    counts = pd.crosstab(cases.truth, cases.label).reindex(
        index=[shape for shape in SHAPES if shape in set(truth)],
        columns=[*SHAPES, "unclear", "none"],
        fill_value=0,
    )
    rows = ([shape, *(count or "" for count in row)] for shape, row in counts.iterrows())
    print_table(["True shape", *counts.columns], rows)
    cases["hit"] = cases.truth == cases.likeliest
    bands = cases.groupby(pd.cut(cases.confidence, [0, 0.5, 0.7, 0.9, 1]), observed=True)
    rows = ([at, len(b), f"{b.confidence.mean():.2f}", f"{b.hit.mean():.2f}"] for at, b in bands)
    print_table(["Confidence", "Pairs", "Mean confidence", "Likeliest shape right"], rows)


def save(figure: Figure, name: str) -> None:
    """Save a figure in the docs, with a small palette to keep it light."""
    path = ROOT / "docs" / "figures" / f"{name}.png"
    figure.savefig(path, dpi=80)
    with Image.open(path) as image:
        small = image.convert("RGB").quantize(64, Image.Quantize.FASTOCTREE)
    small.save(path, optimize=True)
