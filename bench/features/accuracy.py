"""Redo Tables 5 to 9 of Kim and Kim (2020): seven classifiers, with and without generated features.

Each fold of each arm is saved in RESULTS and never run again; `tables.py` prints them. A generator
sees the training rows alone, as they are. Its features and the encoded columns are then scaled
alike. Everything runs on one thread, and times are CPU times.
"""

import argparse
import json
import subprocess
import tempfile
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import Matrix, encode, read
from sklearn.ensemble import (
    AdaBoostClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

import covary

PEERS = ["autofeat", "openfe"]
ARMS = ["none", "autolearn", "learned", "random-gate", "auto", *PEERS]
FOLDS, REPEATS = 5, 3
CLASSIFIERS = {
    "KNN": KNeighborsClassifier,
    "LR": LogisticRegression,
    "SVM-L": lambda: SVC(kernel="linear"),
    "SVM-P": lambda: SVC(kernel="poly"),
    "RF": lambda: RandomForestClassifier(random_state=0),
    "AB": lambda: AdaBoostClassifier(random_state=0),
    "DT": lambda: DecisionTreeClassifier(random_state=0),
}
BOOSTING = {"HGB": lambda: HistGradientBoostingClassifier(random_state=0)}

# The features of the training rows and of the test rows, and the seconds that fitting took.
Generated = tuple[Matrix, Matrix, float]


def from_covary(method: str, train: pd.DataFrame, y: Any, test: pd.DataFrame) -> Generated:
    if method == "none":
        return np.empty((len(train), 0)), np.empty((len(test), 0)), 0.0
    generator = covary.FeatureGenerator(method, task="classification", passthrough=False, threads=1)
    start = time.process_time()
    fitted = generator.fit_transform(train, y)
    seconds = time.process_time() - start
    return np.asarray(fitted), np.asarray(generator.transform(test)), seconds


def from_peer(peer: str, train: Matrix, y: Any, test: Matrix, args: Any) -> Generated | None:
    """Run a peer in its own environment; None if it fails or runs out of time."""
    script = Path(__file__).resolve().with_name("peer.py")
    with tempfile.TemporaryDirectory() as folder:
        np.savez(Path(folder, "in.npz"), train=train, y=y, test=test)
        command = [args.peer_python, script, peer, str(args.limit)]
        run = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if run.returncode != 0:
            print(f"{peer} ended with {run.returncode}: {run.stderr[-300:]}")
            return None
        with np.load(Path(folder, "out.npz")) as out:
            return out["train"], out["test"], float(out["seconds"])


def run_fold(arm: str, x: pd.DataFrame, y: Any, rows: Any, known: Any, args: Any) -> dict[str, Any]:
    """Return one arm's record for one fold. `known` is that of the arm without features."""
    (train, test), (y_train, y_test) = [x.iloc[part] for part in rows], [y[part] for part in rows]
    plain = encode(train, test)
    if arm in PEERS:
        generated = from_peer(arm, plain[0], y_train, plain[1], args)
    else:
        generated = from_covary(arm, train, y_train, test)
    if generated is None:
        return {"unfinished": args.limit}
    first, second = (np.hstack(parts) for parts in zip(plain, generated[:2], strict=True))
    scaler = StandardScaler().fit(first)
    first, second = scaler.transform(first), scaler.transform(second)
    record = {"features": generated[0].shape[1], "seconds": generated[2]}
    for name, make in (BOOSTING if args.boosting else CLASSIFIERS).items():
        # The classifiers are seeded, so without new features they would repeat themselves.
        same = record["features"] == 0 and name in known
        record[name] = known[name] if same else make().fit(first, y_train).score(second, y_test)
    return record


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, help="a folder of tables with a column `class`")
    parser.add_argument("results", type=Path, help="the folder that keeps the results")
    parser.add_argument("--arms", nargs="+", choices=ARMS, default=ARMS[:5])
    parser.add_argument("--folds", type=int, default=FOLDS * REPEATS, help="run the first so many")
    parser.add_argument("--only", nargs="+", metavar="TABLE", help="run these tables alone")
    parser.add_argument("--boosting", action="store_true", help="gradient boosting, not the seven")
    parser.add_argument("--peer-python", help="a Python that has autofeat and OpenFE")
    parser.add_argument("--limit", type=int, default=60, help="a peer's CPU seconds for one fit")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    threadpool_limits(1)
    folder = args.results / ("boosting" if args.boosting else "seven")
    folder.mkdir(parents=True, exist_ok=True)

    def saved(table: str, arm: str, fold: int) -> dict[str, Any]:
        path = folder / f"{table}.{arm}.{fold}.json"
        return json.loads(path.read_text()) if path.exists() else {}

    paths = {path.name.split(".")[0]: path for path in sorted(args.tables.glob("*.csv*"))}
    tables = {name: read(paths[name]) for name in args.only or paths}
    splitter = RepeatedStratifiedKFold(n_splits=FOLDS, n_repeats=REPEATS, random_state=0)
    splits = {name: list(splitter.split(x, y)) for name, (x, y) in tables.items()}
    for fold in range(min(args.folds, FOLDS * REPEATS)):
        for name, (x, y) in tables.items():
            for arm in args.arms:
                if saved(name, arm, fold) or "unfinished" in saved(name, arm, 0):
                    continue
                start = time.process_time()
                record = run_fold(arm, x, y, splits[name][fold], saved(name, "none", fold), args)
                (folder / f"{name}.{arm}.{fold}.json").write_text(json.dumps(record))
                made = f"{record.get('features')} features in {record.get('seconds', 0):.2f} s"
                print(fold, name, arm, made, f"of {time.process_time() - start:.1f} s", flush=True)


if __name__ == "__main__":
    main()
