"""Print the results that `accuracy.py` saved, as Markdown.

Gains are in points of accuracy, paired by fold. The standard error for one table allows for the
folds' shared rows (Nadeau and Bengio, 2003). That of a mean over tables combines those of the
tables, and so speaks of these tables; "across tables" is the spread from table to table.
"""

import argparse
import json
from pathlib import Path

import numpy as np
import pandas as pd
from accuracy import ARMS, CLASSIFIERS, FOLDS, PEERS
from common import print_table

SEVEN = list(CLASSIFIERS)


def load(folder: Path) -> pd.DataFrame:
    """Return a row for each arm, table and fold, with accuracies in percent."""
    records = []
    for path in sorted(folder.glob("*.json")):
        table, arm, fold = path.stem.split(".")
        keys = {"arm": arm, "table": table, "fold": int(fold)}
        records.append(keys | json.loads(path.read_text()))
    results = pd.DataFrame(records).set_index(["arm", "table", "fold"]).sort_index()
    scores = results.columns.intersection([*SEVEN, "HGB"])
    results[scores] *= 100
    return results.assign(mean=results[scores].mean(axis=1))


def gains(scores: pd.Series, arm: str, base: str = "none") -> pd.DataFrame:
    """Return each table's mean gain and its standard error, on the folds that both arms have."""
    by_table = (scores[arm] - scores[base]).dropna().groupby("table")
    error = by_table.std() * np.sqrt(1 / by_table.count() + 1 / (FOLDS - 1))
    return pd.DataFrame({"gain": by_table.mean(), "error": error})


def overall(found: pd.DataFrame) -> str:
    return f"{found.gain.mean():+.2f} ± {np.sqrt((found.error**2).sum()) / len(found):.2f}"


def one(found: pd.DataFrame, table: str) -> str:
    return f"{found.gain[table]:+.1f} ± {found.error[table]:.1f}" if table in found.index else ""


def summary(results: pd.DataFrame, boosting: pd.DataFrame | None, arms: list[str]) -> None:
    means = results.groupby(["arm", "table"]).mean()
    # Each arm's own best, and the classifier that is best without features.
    best = means[SEVEN].max(axis=1)
    strongest = means.loc["none", SEVEN].idxmax(axis=1)
    fixed = results.apply(lambda row: row[strongest[row.name[1]]], axis=1)
    boosted = set() if boosting is None else set(boosting.index.unique("arm"))
    rows = {
        "Folds a table": lambda arm: results.loc[arm].groupby("table").size().min(),
        "Mean accuracy": lambda arm: f"{means.loc[arm, 'mean'].mean():.2f}",
        "Gain": lambda arm: overall(gains(results["mean"], arm)),
        "Error across tables": lambda arm: f"{gains(results['mean'], arm).gain.sem():.2f}",
        **{name: lambda arm, name=name: f"{means.loc[arm, name].mean():.1f}" for name in SEVEN},
        "Gain of the classifier best without features": lambda arm: overall(gains(fixed, arm)),
        "Best classifier of each table": lambda arm: f"{best[arm].mean():.2f}",
        "Gain of gradient boosting": lambda arm: (
            overall(gains(boosting["HGB"], arm)) if arm in boosted else ""
        ),
        "Features a table": lambda arm: f"{means.loc[arm, 'features'].mean():.1f}",
        "CPU seconds a fit": lambda arm: f"{means.loc[arm, 'seconds'].mean():.2f}",
    }
    print_table(["", *arms], ([name, *map(cell, arms)] for name, cell in rows.items()))
    for arm, base in [("auto", "autolearn"), ("learned", "autolearn"), ("learned", "random-gate")]:
        if arm in arms and base in arms:
            print(f"{arm} less {base}: {overall(gains(results['mean'], arm, base))}")
    print()


def by_table(results: pd.DataFrame, arms: list[str]) -> None:
    means = results.groupby(["arm", "table"]).mean()
    found = {arm: gains(results["mean"], arm) for arm in arms}
    rows = []
    for table in means.loc["none"].index:
        rows.append([table, f"{means.loc[('none', table), 'mean']:.1f}"])
        for arm in arms:
            made = means.loc[arm, table]
            rows[-1] += [one(found[arm], table), f"{made.features:.0f}, {made.seconds:.2f} s"]
    print_table(["Table", "none", *(text for arm in arms for text in [arm, "Features"])], rows)


def by_classifier(results: pd.DataFrame, arms: list[str]) -> None:
    means = results.groupby(["table", "arm"])[SEVEN].mean()
    cell = lambda table, name: " ".join(f"{means.loc[(table, arm), name]:.1f}" for arm in arms)  # noqa: E731
    print(f"Each cell: {', '.join(arms)}\n")
    tables = means.index.unique("table")
    print_table(["Table", *SEVEN], ([t, *(cell(t, name) for name in SEVEN)] for t in tables))


def peers(results: pd.DataFrame) -> None:
    """Compare each peer with `auto`, on the folds that the peer finished."""
    rows = []
    for (peer, table), runs in results.groupby(["arm", "table"]):
        if peer not in PEERS:
            continue
        done = runs.dropna(subset="mean").index.get_level_values("fold")
        rows.append([table, peer, f"{len(done)} of {len(runs)}"])
        for arm in [peer, "auto"]:
            if done.empty:
                rows[-1] += ["", ""]
                continue
            own, plain = (results.loc[name, table].loc[done] for name in [arm, "none"])
            made = f"{own.features.mean():.0f}, {own.seconds.mean():.3f} s"
            rows[-1] += [f"{(own['mean'] - plain['mean']).mean():+.1f}", made]
    header = ["Table", "Peer", "Folds finished", "Its gain", "Features", "auto's gain", "Features"]
    print_table(header, sorted(rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the folder that accuracy.py filled")
    folder = parser.parse_args().results
    results = load(folder / "seven")
    boosting = load(folder / "boosting") if (folder / "boosting").exists() else None
    present = results.index.unique("arm")
    arms = [arm for arm in ARMS if arm in present and arm not in PEERS]
    own = results.loc[arms]
    summary(own, boosting, arms)
    by_table(own, arms[1:])
    by_classifier(own, [arm for arm in arms if arm != "random-gate"])
    if "auto" in present:
        peers(results)


if __name__ == "__main__":
    main()
