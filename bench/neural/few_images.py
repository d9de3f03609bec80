"""Train the MNIST network of Xu and Huang (2020) on the first n images, by MCR and by softmax.

Prints their Table 1 and draws their Figure 3.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from common import ROOT, print_table, save
from matplotlib.figure import Figure
from sklearn.manifold import TSNE

SIZES = [200, 400, 800, 1000, 1600, 2000]
LOSSES = {"joint": "MCR", "softmax": "Softmax"}
MAPPED_SIZE, MAPPED_IMAGES = 1000, 3000


def classify_test_set(data: Path, seed: int, changes: dict[str, object]) -> pd.DataFrame:
    """Train the paper's recipe with these changes. Return the test images' classes and features."""
    [images], [labels] = data.glob("t10k-images-*"), data.glob("t10k-labels-*")
    settings = [f"--set={key}={value}" for key, value in changes.items()]
    with tempfile.TemporaryDirectory() as folder:
        model, result = Path(folder, "model.safetensors"), Path(folder, "result.parquet")
        train = ["train", ROOT / "recipes" / "mnist.toml", "--data", data, "--seed", seed]
        for command in (
            [*train, *settings, "--report-every", 10**9, "-o", model],
            ["classify", model, images, "--labels", labels, "--with-features", "-o", result],
        ):
            subprocess.run(["covary", *map(str, command)], check=True)
        return pd.read_parquet(result)


def draw_maps(results: dict[str, pd.DataFrame]) -> None:
    figure = Figure((9, 4.8), layout="constrained")
    for panel, (title, result) in zip(figure.subplots(1, 2), results.items(), strict=True):
        points = TSNE(random_state=0).fit_transform(result.filter(like="f_"))
        for digit in range(10):
            panel.scatter(*points[result.label == digit].T, s=5, linewidths=0, label=digit)
        panel.set(title=title, xticks=[], yticks=[])
    legend = figure.axes[0].get_legend_handles_labels()
    figure.legend(*legend, loc="outside lower center", ncols=10, markerscale=3)
    save(figure, "mnist-features")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of MNIST's IDX files")
    parser.add_argument("--epochs", type=int, default=100)
    parser.add_argument("--seeds", type=int, default=10)
    arguments = parser.parse_args()
    rows, mapped = [], {}
    for size in SIZES:
        rows.append([f"{size:,}"])
        for loss, title in LOSSES.items():
            changes = {"loss": loss, "training.epochs": arguments.epochs, "images.first": size}
            # Only the last model is measured, by `covary classify`.
            changes |= {"images.hold_out": 2, "images.for_reports": 2}
            found = [classify_test_set(arguments.data, s, changes) for s in range(arguments.seeds)]
            right = [100 * (result.label == result.predicted).mean() for result in found]
            rows[-1].append(f"{np.mean(right):.2f} ± {np.std(right, ddof=1):.2f}")
            if size == MAPPED_SIZE:
                mapped[title] = found[0][:MAPPED_IMAGES]
    print_table(["Images", *LOSSES.values()], rows)
    draw_maps(mapped)


if __name__ == "__main__":
    main()
