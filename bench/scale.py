"""Time large files beside polars and pandas, a streamed scan, and Dask. Prints Markdown.

    python bench/scale.py FOLDER [--only csv|stream|accuracy|dask]

The tables are written to FOLDER, which needs 10 GB, and are kept for the next run. Times are wall
times on every core, with the files in the page cache. First: cargo build --release --example timing
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
from everything import KINDS, PEAK, ROOT, draw

import covary

TIMING = ROOT / "target" / "release" / "examples" / "timing"


def related(rows: int, columns: int, seed: int = 0) -> pl.DataFrame:
    """Return columns that follow one factor to varying degrees, every third through a curve."""
    rng = np.random.default_rng(seed)
    factor = rng.standard_normal(rows, np.float32)
    weights, shapes = np.linspace(0, 1.5, columns), [factor, factor, np.abs(factor)]
    noise = rng.standard_normal((columns, rows), np.float32)
    return pl.DataFrame(
        {f"c{at}": noise[at] + weights[at] * shapes[at % 3] for at in range(columns)}
    )


def timed(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def command(*arguments: Any) -> tuple[float, float]:
    """Return the seconds and the peak mebibytes of the `covary` on the path."""
    line = [sys.executable, "-Sc", PEAK, "covary", *map(str, arguments)]
    seconds, peak = map(float, subprocess.check_output(line).split())
    return seconds, peak


def csv(folder: Path) -> None:
    print("| CSV file | Read | polars | `scan --top 100` | `scan` | pandas, read and Spearman |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    for rows, columns in (1_000_000, 10), (1_000_000, 100), (20_000, 1000):
        if not (path := folder / f"{rows}x{columns}.csv").exists():
            related(rows, columns).write_csv(path, float_precision=7)
        read = float(subprocess.check_output([TIMING, "read", path, "3"]))
        polars = min(timed(lambda path=path: pl.read_csv(path)) for _ in range(3))
        scans = [command("scan", path, *top)[0] for top in (["--top", 100], [])]
        pandas = timed(lambda path=path: pd.read_csv(path).corr("spearman"))
        cells = " | ".join(f"{own:.2f} s" for own in [read, polars, *scans, pandas])
        print(
            f"| {rows:,} × {columns:,}, {path.stat().st_size / 1e9:.2f} GB | {cells} |", flush=True
        )


def stream(folder: Path) -> None:
    (parts := folder / "long").mkdir(exist_ok=True)
    for at in range(10):
        if not (path := parts / f"{at}.parquet").exists():
            related(10_000_000, 10, at).write_parquet(path, compression="uncompressed")
    print("| Rows of 10 columns | `--memory` | Time | Peak memory |\n| ---: | --- | ---: | ---: |")
    for path, rows in (parts / "0.parquet", 10**7), (parts, 10**8):
        seconds, peak = command("scan", path, "--memory", "1GB")
        print(f"| {rows:,} | 1GB | {seconds:.1f} s | {peak * 1.048576:.0f} MB |", flush=True)


def accuracy(folder: Path) -> None:
    names = ["strength", "pearson", "spearman_binned", "dcor_binned"]
    print(f"| Table | {' | '.join(names)} |\n| --- |{' ---: |' * 4}")
    tables = {kind: draw(kind, 300_000) for kind in KINDS}
    drift = np.linspace(0, 1, 300_000)[:, None] * np.arange(10)
    tables["drifting"] = tables["long"].iloc[:, :10] + drift
    tables["heavy-tailed"] = np.exp(2 * tables["long"].iloc[:, [0, 3, 4, 7, 8]])
    for kind, frame in tables.items():
        frame.to_parquet(path := folder / "fits.parquet", row_group_size=50_000)
        found, whole = (
            covary.scan(path, top=None, memory=size).to_pandas().set_index(["x", "y"])
            for size in ("30MB", None)
        )
        errors = [(found[own] - whole[own.removesuffix("_binned")]).abs().max() for own in names]
        print(f"| {kind} | {' | '.join(f'{own:.1e}' for own in errors)} |", flush=True)


def dask(folder: Path) -> None:
    from distributed import Client, LocalCluster

    related(1000, 13_000).write_parquet(path := folder / "wide.parquet")
    times = []
    for workers in 1, 2:
        cluster = LocalCluster(
            n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        )
        with cluster, Client(cluster):
            times.append(timed(lambda: covary.dask.scan(path)))
    print(f"1,000 × 13,000: {times[0]:.1f} s, then {times[1]:.1f} s ({times[0] / times[1]:.2f}×)")


def main() -> None:
    parts = {part.__name__: part for part in (csv, stream, accuracy, dask)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=parts)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    for name, part in parts.items():
        if args.only in (None, name):
            part(args.folder)


if __name__ == "__main__":
    main()
