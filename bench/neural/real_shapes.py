"""Compare `covary.shape` with the model-labelled real pairs in real_shapes.csv."""

from pathlib import Path

import pandas as pd
from common import complete, data_folder, print_table, report_labels

import covary


def main() -> None:
    data = data_folder(__doc__)
    pairs = pd.read_csv(Path(__file__).with_suffix(".csv"), dtype=str)
    clear = pairs.dropna(subset="shape")
    print(f"{len(clear)} of {len(pairs)} pairs are clear")
    tables = {name: pd.read_csv(data / name) for name in set(clear.table)}
    found = [covary.shape(*complete(tables[p.table], p.x, p.y)) for p in clear.itertuples()]
    report_labels(clear["shape"].tolist(), found)

    diamonds, penguins, dozen = (
        pd.read_csv(data / "explore" / f"{name}.csv.gz")
        for name in ["diamonds", "penguins", "datasaurus_dozen"]
    )
    known = {
        "diamonds: carat, price": (diamonds.carat, diamonds.price),
        "penguins: flipper length, mass": (penguins.flipper_length_mm, penguins.body_mass_g),
        **{f"Datasaurus: {name}": (rows.x, rows.y) for name, rows in dozen.groupby("dataset")},
    }
    shapes = {name: covary.shape(x, y) for name, (x, y) in known.items()}
    rows = ([name, shape.label, f"{shape.confidence:.2f}"] for name, shape in shapes.items())
    print_table(["Pair", "Label", "Confidence"], rows)


if __name__ == "__main__":
    main()
