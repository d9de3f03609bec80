"""Time every feature through Rust, the command and Python, on six kinds of table at two sizes.

    python bench/everything.py [--rows N] [--only WORD] [--every-kind]

All on one thread. The command's time includes starting it, reading Parquet and writing the result.
Growth is that of Rust's time and of the command's peak memory for ten times the rows.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import covary

ROOT = Path(__file__).parents[1]
KINDS = ["long", "wide", "tied", "gappy", "categorical", "sorted"]
# Reports a command's peak memory from a small parent, since a child starts with its parent's peak.
PEAK = "import os,subprocess as s,sys,time;t=time.perf_counter();p=s.Popen(sys.argv[1:],stdout=-3,stderr=-3);_,e,u=os.wait4(p.pid,0);print(time.perf_counter()-t,u.ru_maxrss/1024);sys.exit(e>0)"  # noqa: E501
Feature = tuple[str, list[str], Callable[[pd.DataFrame, Path], Any]]


def draw(kind: str, rows: int) -> pd.DataFrame:
    """Return curves of three hidden factors, and a class. A wide table trades rows for columns."""
    rng = np.random.default_rng(7)
    rows, width = (rows // 25, 60) if kind == "wide" else (rows, 10)
    hidden = rng.normal(size=(rows, 3))
    curves = [np.positive, np.abs, np.exp, np.sin]
    cells = [curves[at % 4](hidden[:, at % 3]) + 0.5 * rng.normal(size=rows) for at in range(width)]
    frame = pd.DataFrame(np.column_stack(cells)).add_prefix("c")
    frame["c2"] = (frame["c2"] * 40).round()
    if kind == "tied":
        frame = frame.round()
    elif kind == "gappy":
        frame = frame.mask(rng.random(frame.shape) < 0.2)
    elif kind == "categorical":
        for name in frame.columns[3:]:
            frame[name] = pd.Categorical("level " + (frame[name] * 3).round().astype(str))
    score = hidden[:, 0] + hidden[:, 1] * hidden[:, 2] + rng.normal(size=rows)
    frame["class"] = pd.Categorical(
        np.array(["low", "middle", "high"])[np.digitize(score, [-1, 1])]
    )
    return frame.sort_values("c0", ignore_index=True) if kind == "sorted" else frame


def features() -> Iterator[Feature]:
    """Yield each feature's name, its command and its Python call."""

    def scan(**options: Any) -> Callable[[pd.DataFrame, Path], Any]:
        return lambda frame, _: covary.scan(frame, threads=1, **options)

    def fit(model: Any) -> Callable[[pd.DataFrame, Path], Any]:
        return lambda frame, _: model.fit(frame.iloc[:, :-1], frame["class"])

    yield "scan", ["scan", "FILE"], scan()
    for role, name in {"target": "class", "given": "c0", "time": "row", "cluster": "c2"}.items():
        yield f"scan {role}", ["scan", "FILE", f"--{role}", name], scan(**{role: name})
    yield (
        "scan report",
        ["scan", "FILE", "--report", "out.html"],
        lambda *own: scan()(*own).report(),
    )
    streamed = ["scan", "FILE", "--memory", "1kB"]
    yield "scan streamed", streamed, lambda _, path: covary.scan(path, threads=1, memory="1kB")
    shape = ["pair", "FILE", "c0", "c1", "--measures", "pearson"]
    yield "shape", shape, lambda frame, _: covary.shape(frame.c0, frame.c1, threads=1)
    yield "embed", ["embed", "FILE"], lambda frame, _: covary.embed_pairs(frame, threads=1)
    similar = ["similar", "FILE", "c0", "c1"]
    yield "similar", similar, lambda frame, _: covary.similar(frame, "c0", "c1", threads=1)
    for name in covary.MEASURES:
        command = ["matrix", "FILE", "--measure", name]
        yield f"matrix {name}", command, lambda frame, _, m=name: covary.matrix(frame, m, threads=1)
    target = ["FILE", "--target", "class"]
    for name in "linear", "basis", "kernel", "network":
        command = ["mcr", "fit", *target, "--features", name, "-o", "out.mcr"]
        yield f"mcr {name}", command, fit(covary.MCRClassifier(name, threads=1))
    for name in "auto", "learned", "autolearn":
        command = ["features", "fit", *target, "--method", name, "--plan", "out.plan"]
        yield f"features {name}", command, fit(covary.FeatureGenerator(name, threads=1))
    yield "select", ["select", *target], fit(covary.FeatureSelector(threads=1))


def measure(feature: Feature, frame: pd.DataFrame, folder: Path, programs: Path) -> list[float]:
    """Return the seconds through Rust, the command and Python, and the command's peak megabytes."""
    name, command, call = feature
    frame.to_parquet(path := folder / "table.parquet")
    times = []
    while len(times) < 5 and sum(times) < 0.1:
        start = time.perf_counter()
        call(frame, path)
        times.append(time.perf_counter() - start)
    rust = subprocess.check_output([programs / "examples" / "timing", name, path, str(len(times))])
    line = [
        programs / "covary",
        *(path if own == "FILE" else own for own in command),
        "--threads=1",
    ]
    seconds, peak = subprocess.check_output(
        [sys.executable, "-Sc", PEAK, *line], cwd=folder
    ).split()
    return [float(rust), float(seconds), min(times), float(peak)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=40_000, help="the rows of the larger tables")
    parser.add_argument("--only", default="", help="time the features whose names hold this")
    parser.add_argument("--every-kind", action="store_true", help="print a row for each table")
    parser.add_argument("--built", action="store_true", help="take target/release as it is")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    if not args.built:
        build = ["cargo", "build", "--release", "--workspace", "--bins", "--examples"]
        subprocess.run(build, cwd=ROOT, check=True)
    programs = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "release"
    print("| Feature | Table | Rust, ms | Command | Python | Time grows | Memory grows |")
    print("| --- | --- | ---: | ---: | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as folder:
        for feature in (own for own in features() if args.only in own[0]):
            # These two take minutes otherwise.
            rows = args.rows // (20 if "mic" in feature[0] or "network" in feature[0] else 1)
            found = {}
            for kind in KINDS:
                sizes = [draw(kind, own) for own in (rows // 10, rows)]
                small, large = (measure(feature, own, Path(folder), programs) for own in sizes)
                found[kind] = [*large[:3], large[0] / small[0], large[3] / small[3]]
            slowest, most = (
                max(found, key=lambda kind: found[kind][0]),
                np.max([*found.values()], 0),
            )
            for kind in KINDS if args.every_kind else [slowest]:
                cells = [f"{1000 * own:,.1f}" for own in found[kind][:3]]
                cells += [f"{own:.1f}×" for own in (found[kind] if args.every_kind else most)[3:]]
                print(f"| {feature[0]} | {kind} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
