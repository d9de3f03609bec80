"""Simulate the adjusted tests and the notes of a scan, and print Markdown tables.

    python bench/explanations.py [--only given|time|cluster|notes] [--gapminder FILE] [--tables N]

Each table has many columns that are independent by construction, so all its pairs are null cases.
A planted table has the same columns, with a link between each and its neighbour.
"""

import argparse
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import covary

Array = NDArray[np.float64]
# Makes the columns to pair, linked two by two or not, and the columns that the options name.
Maker = Callable[[bool], tuple[Array, dict[str, Any]]]

COLUMNS = 24
CURVES: list[Callable[[Array], Array]] = [
    lambda z: z**2,
    lambda z: np.sin(2 * z),
    lambda z: np.tanh(2 * z),
    lambda z: np.exp(z / 2),
    lambda z: np.abs(z),
    lambda z: np.cos(3 * z),
]
rng = np.random.default_rng(0)


def noise(rows: int, linked: bool, link: float = 0.3) -> Array:
    """Return standard normal columns; if `linked`, each odd one follows the one before."""
    values = rng.normal(size=(rows, COLUMNS))
    if linked:
        values[:, 1::2] = link * values[:, ::2] + np.sqrt(1 - link**2) * values[:, 1::2]
    return values


def curves(z: Array) -> Array:
    """Return a curve of `z` for each column, with variance 1."""
    values = np.stack([CURVES[at](z) for at in rng.integers(len(CURVES), size=COLUMNS)], axis=1)
    scaled: Array = values / values.std(axis=0)
    return scaled


def given_cases(rows: int) -> Iterator[tuple[str, Maker]]:
    def case(kind: str, scale: float) -> Maker:
        def make(linked: bool) -> tuple[Array, dict[str, Any]]:
            z, w, group = rng.normal(size=rows), rng.normal(size=rows), rng.integers(6, size=rows)
            errors, labels = scale * noise(rows, linked), group.astype(str).astype(object) + "g"
            if kind == "two":
                return curves(z) + curves(w) + errors, {"z": z, "w": w}
            if kind == "groups":
                return curves(z) + rng.normal(size=(6, COLUMNS))[group] + errors, {
                    "z": z,
                    "g": labels,
                }
            values = curves(z) + errors * (0.2 + np.abs(z[:, None]) if kind == "fan" else 1)
            if kind == "flags":
                values = (values > np.quantile(values, 0.9, axis=0)).astype(float)
            if kind == "gaps":
                values[rng.random(values.shape) < 0.3 * (z[:, None] > 0)] = np.nan
            return values, {"z": z}

        return make

    for scale in (1.0, 0.3, 0.1):
        yield f"Curves of z, noise {scale}", case("curves", scale)
    yield "Noise that grows with z", case("fan", 0.5)
    yield "Flags on a tenth of the rows", case("flags", 1.0)
    yield "Gaps that depend on z", case("gaps", 0.5)
    yield "Curves of two given columns", case("two", 0.5)
    yield "Curves of z, and six given groups", case("groups", 0.5)


def time_cases(rows: int) -> Iterator[tuple[str, Maker]]:
    def case(memory: float, extra: Callable[[Array], Array] = lambda values: values) -> Maker:
        def make(linked: bool) -> tuple[Array, dict[str, Any]]:
            values = noise(rows + 100, linked, 0.4)
            for row in range(1, len(values)):
                values[row] += memory * values[row - 1]
            return extra(values[100:]), {"t": np.arange(rows, dtype=float)}

        return make

    steps = np.arange(rows)[:, None]
    yield "Random walks", case(1.0)
    yield "AR(1), 0.9", case(0.9)
    yield "AR(1), 0.5", case(0.5)
    yield "Walks with drift", case(1.0, lambda values: values + 0.2 * steps)
    yield "Walks seen through noise", case(1.0, lambda values: values + noise(rows, False))
    yield "Signs of AR(1), 0.9", case(0.9, np.sign)


def cluster_cases(gapminder: str | None) -> Iterator[tuple[str, Maker]]:
    def case(clusters: int, size: int, within: float) -> Maker:
        def make(linked: bool) -> tuple[Array, dict[str, Any]]:
            names = np.repeat(np.arange(clusters), rng.integers(size // 2, size * 2, clusters))
            values = noise(clusters, linked, 0.5)[names] + within * noise(len(names), linked, 0.5)
            return values, {"id": names.astype(float)}

        return make

    yield "20 clusters of about 25", case(20, 20, 1.0)
    yield "100 clusters of about 10", case(100, 8, 1.0)
    yield "100 clusters, constant within", case(100, 8, 0.0)
    if gapminder is None:
        return
    table = pd.read_csv(gapminder).sort_values(["country", "year"])
    table["continent"] = table["continent"] == "Africa"
    years = table["year"].nunique()
    blocks = (
        table[["lifeExp", "gdpPercap", "pop", "continent"]].to_numpy(float).reshape(-1, years, 4)
    )

    def shuffled(linked: bool) -> tuple[Array, dict[str, Any]]:
        orders = [rng.permutation(len(blocks)) for _ in range(COLUMNS)]
        kinds = [at % (2 if linked else 4) for at in range(COLUMNS)]
        columns = [blocks[orders[at - at % 2 * linked], :, kinds[at]] for at in range(COLUMNS)]
        return np.stack([c.ravel() for c in columns], axis=1), {"id": table["country"].to_numpy()}

    yield "Gapminder, countries shuffled", shuffled


def scan(values: Array, others: dict[str, Any], **options: Any) -> pd.DataFrame:
    """Return the findings among the columns of `values`."""
    table = {f"c{at}": column for at, column in enumerate(values.T)} | others
    found = covary.scan(table, measures=[], top=None, threads=1, missing=False, **options)
    frame = found.to_pandas().assign(kinds=[{e["kind"] for e in row} for row in found.explanations])
    return frame[~frame["x"].isin(others) & ~frame["y"].isin(others)]


def row(name: str, make: Maker, option: str, tables: int) -> str:
    """Return the level, the power, and what a plain scan makes of the null pairs."""
    null, planted, plain = [], [], []
    for table in range(tables):
        values, others = make(False)
        asked = {option: list(others) if option == "given" else next(iter(others))}
        null.append(scan(values, others, **asked)["p_value"])
        if table % 4 == 0:
            plain.append(scan(values, others))
            found = scan(*make(True), **asked)
            x, y = (found[side].str[1:].astype(int) for side in "xy")
            planted.append(found["p_value"][(x % 2 == 0) & (y == x + 1)])
    p, unadjusted = pd.concat(null), pd.concat(plain)
    cells = [f"{(p <= level).mean() / level:.2f}" for level in (0.05, 0.005)]
    cells.append(f"{(pd.concat(planted) <= 0.05).mean():.0%}")
    cells.append(f"{(unadjusted['p_value'] <= 0.05).mean() / 0.05:.1f}")
    if option != "given":
        false = unadjusted["kinds"][unadjusted["q_value"] <= 0.05]
        cells.append(f"{false.map(lambda kinds: bool(kinds & {'series', 'blocks'})).mean():.0%}")
    return f"| {name} | {' | '.join(cells)} |"


def note_rates(tables: int) -> None:
    """Print the share of rows with a note, on columns that call for none."""
    shapes = [lambda x: x, lambda x: x**3, *CURVES]
    margins: dict[str, Callable[[Array], Any]] = {
        "Numbers": lambda v: v,
        "Skewed": lambda v: np.exp(v / v.std()),
        "Five-point scales": lambda v: np.digitize(v / v.std(), [-1.2, -0.4, 0.4, 1.2]).astype(
            float
        ),
        "Five levels": lambda v: np.array(list("caebd"))[np.argsort(np.argsort(v)) * 5 // len(v)],
    }
    print("| Columns | Rows | Independent | Related pairs |\n| --- | --- | --- | --- |")
    for name, margin in margins.items():
        for rows in (100, 1000, 10_000):
            noted: list[list[bool]] = [[], []]
            for _ in range(max(1, tables // 2)):
                for related in (False, True):
                    values = noise(rows, False)
                    for at in range(1, COLUMNS, 2) if related else ():
                        curve = shapes[rng.integers(len(shapes))](values[:, at - 1])
                        values[:, at] = curve / curve.std() + rng.uniform(0.1, 1) * values[:, at]
                    table = {f"c{at}": margin(column) for at, column in enumerate(values.T)}
                    found = covary.scan(table, measures=[], top=None, threads=1)
                    for x, y, note in zip(found["x"], found["y"], found["note"], strict=True):
                        if not related or int(x[1:]) // 2 == int(y[1:]) // 2:
                            noted[related].append(note is not None)
            print(f"| {name} | {rows:,} | {np.mean(noted[0]):.1%} | {np.mean(noted[1]):.1%} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["given", "time", "cluster", "notes"])
    parser.add_argument("--gapminder", help="a table with country, continent, year, lifeExp, ...")
    parser.add_argument("--tables", type=int, default=20, help="null tables for each case")
    args = parser.parse_args()
    sized = {"given": (given_cases, (500, 5000)), "time": (time_cases, (100, 1000))}
    cases = {
        option: [(f"{name}, n = {n:,}", make) for n in sizes for name, make in kinds(n)]
        for option, (kinds, sizes) in sized.items()
    }
    for option, named in (cases | {"cluster": list(cluster_cases(args.gapminder))}).items():
        if args.only in (None, option):
            headings = ["Case", "At 0.05", "At 0.005", "Planted found", f"Without `--{option}`"]
            headings += [] if option == "given" else ["Those noted"]
            print(f"| {' | '.join(headings)} |\n{'| --- ' * len(headings)}|")
            for name, make in named:
                print(row(name, make, option, args.tables), flush=True)
            print()
    if args.only in (None, "notes"):
        note_rates(args.tables)


if __name__ == "__main__":
    main()
