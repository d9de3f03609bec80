"""Measure the usefulness heads against Algorithm 2's labels, on tables they were not trained on."""

import argparse
import io
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
from common import print_table
from sklearn.metrics import roc_auc_score

HEADS = ["ridge", "kernel_ridge"]
THRESHOLD = 0.2


def label(path: Path, pairs: int) -> pd.DataFrame:
    command = ["covary", "features", "label", str(path), "--target", "class", "--format", "csv"]
    command += ["--task", "classification", "--pairs", str(pairs), "--seed", "1"]
    text = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return pd.read_csv(io.StringIO(text)).assign(table=path.name)


def describe(pairs: pd.DataFrame, head: str) -> list[str]:
    def auc(part: pd.DataFrame) -> float:
        return roc_auc_score(part[head], part[f"predicted_{head}"])

    within = pd.Series(
        [auc(part) for _, part in pairs.groupby("table") if part[head].nunique() > 1]
    )
    shares = [pairs[head].mean(), (pairs[f"predicted_{head}"] > THRESHOLD).mean()]
    spread = f"{within.mean():.2f} ± {within.sem():.2f}"
    return [*(f"{share:.0%}" for share in shares), f"{auc(pairs):.2f}", spread]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds corpus/ and paper13/")
    parser.add_argument("--pairs", type=int, default=200, help="the labels for each table")
    args = parser.parse_args()
    held_out = {
        "Every eighth of the corpus": sorted(args.data.glob("corpus/*.gz"))[7::8],
        "The paper's 13": sorted(args.data.glob("paper13/*.gz")),
    }
    rows = []
    for name, paths in held_out.items():
        pairs = pd.concat([found for path in paths if len(found := label(path, args.pairs))])
        rows += [[name, head, *describe(pairs, head)] for head in HEADS]
        passed = np.mean((pairs[[f"predicted_{head}" for head in HEADS]] > THRESHOLD).any(axis=1))
        print(f"{name}: {pairs.table.nunique()} tables, {passed:.0%} of {len(pairs)} pairs pass")
    print_table(["Tables", "Head", "Useful", "Passed", "AUC, pooled", "AUC within a table"], rows)


if __name__ == "__main__":
    main()
