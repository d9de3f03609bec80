"""Measure `covary.shape` on the second generator: 300 pairs of each shape, of 100 to 5,000 rows."""

import numpy as np
import second_generator
from common import SHAPES, print_table, report_labels

import covary


def main() -> None:
    rng = np.random.default_rng(0)
    truth = np.repeat(SHAPES, 300)
    sizes = np.exp(rng.uniform(np.log(100), np.log(5000), len(truth))).round().astype(int)
    pairs = (second_generator.draw(shape, n, rng) for shape, n in zip(truth, sizes, strict=True))
    found = [covary.shape(x, y) for x, y in pairs]
    report_labels(truth.tolist(), found)

    right = truth == np.array([shape.label for shape in found])
    bands = [(100, 199), (200, 499), (500, 1499), (1500, 5000)]
    shares = [f"{right[(low <= sizes) & (sizes <= high)].mean():.1%}" for low, high in bands]
    print_table(["Rows", *(f"{low:,} to {high:,}" for low, high in bands)], [["Right", *shares]])


if __name__ == "__main__":
    main()
