"""Time Covary beside its peers, in one run, on one thread each, and print Markdown tables.

    python bench/speed.py [--jobs pearson,dcor,...] [--only matrix|pair|scan] [--wide FILE]

Times are the best of several rounds of CPU time, after a warm-up, on rotating inputs. A peer that
has no matrix function is looped over a sample of the pairs.
"""

import os

# The peers read these once, when they are imported.
os.environ.update({f"{pool}_THREADS": "1" for pool in ("OMP_NUM", "OPENBLAS_NUM", "NUMBA_NUM")})
os.environ["POLARS_MAX_THREADS"] = "1"

import argparse
import itertools
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from peers import JOBS, Job, Table

import covary

TABLES = [(200, 500), (1_000, 100), (100_000, 20)]
PAIR_ROWS = [2**7, 2**10, 2**20]
# Seconds spent on each timing, unless one call takes longer.
BUDGET = 0.25


def seconds(calls: Sequence[Callable[[], Any]], clock: Callable[[], float]) -> float:
    """Return the best time of one call, over rounds that make each of the calls in turn."""

    def one_round() -> float:
        start = clock()
        for call in calls:
            call()
        return (clock() - start) / len(calls)

    warm_up = one_round()
    # A first call may compile, so it counts only if no second one is affordable.
    rounds = 1 if warm_up * len(calls) > 1 else 3
    times = [one_round() for _ in range(rounds)]
    while sum(times) * len(calls) < BUDGET and len(times) < 200:
        times.append(one_round())
    return min(times)


cpu_seconds = partial(seconds, clock=time.process_time)


def draw(rows: int, columns: int, missing: float = 0.0, seed: int = 0) -> np.ndarray:
    """Return normal columns that share a factor to varying degrees."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(rows, columns))
    values += rng.normal(size=(rows, 1)) * rng.uniform(-1, 1, size=columns)
    values[rng.random(values.shape) < missing] = np.nan
    return values


def looped(function: Callable[..., Any], values: np.ndarray) -> float:
    """Return a pair function's time on a sample of a table's pairs."""
    columns = [np.ascontiguousarray(column) for column in values.T[:40]]
    calls = [partial(function, x, y) for x, y in itertools.pairwise(columns)]
    calls[0]()
    affordable = int(BUDGET / max(cpu_seconds(calls[:1]), 1e-9))
    return cpu_seconds(calls[: max(affordable, 2)])


def report(label: str, size: str, ours: float, theirs: dict[str, float]) -> None:
    peer = min(theirs, key=lambda name: theirs[name])
    times = [f"{float(f'{1e6 * t:.3g}'):,.10g}" for t in (ours, theirs[peer])]
    cells = [label, size, times[0], f"{times[1]} {peer}", f"{theirs[peer] / ours:.1f}"]
    print("|", " | ".join(cells), "|", flush=True)


def header(size: str) -> None:
    print(f"\n| Job | {size} | Covary, µs a pair | Fastest peer | Ratio |")
    print("| --- | --- | ---: | ---: | ---: |")


def time_matrices(label: str, job: Job) -> None:
    for rows, columns in TABLES:
        if rows > job.longest:
            continue
        table = Table(draw(rows, columns, job.missing))
        pairs = columns * (columns - 1) / (1 if job.measure == "xi" else 2)
        ours = cpu_seconds([partial(covary.matrix, table.pandas, job.measure, threads=1)]) / pairs
        theirs = {name: looped(function, table.numpy) for name, function in job.pair.items()}
        for name, function in job.matrix.items():
            part = Table(table.numpy[:, : columns // 4]) if job.slow_peers else table
            width = part.numpy.shape[1]
            theirs[name] = cpu_seconds([partial(function, part)]) / (width * (width - 1) / 2)
        report(label, f"{rows:,}×{columns}", ours, theirs)


def time_pairs(label: str, job: Job) -> None:
    for rows in PAIR_ROWS:
        if rows > job.longest or job.missing:
            continue
        count = min(200, max(1, 2**17 // rows))
        pairs = [np.ascontiguousarray(draw(rows, 2, seed=seed).T) for seed in range(count)]
        pairs = [(x, y) for x, y in pairs]
        # Short pairs never use a second thread, and are timed as users would call them.
        options = {"threads": 1} if rows > 2**12 else {}
        ours = cpu_seconds(
            [partial(covary.measure, x, y, job.measure, **options) for x, y in pairs]
        )
        theirs = {
            name: cpu_seconds([partial(function, x, y) for x, y in pairs])
            for name, function in job.pair.items()
        }
        report(label, f"{rows:,}", ours, theirs)


def time_scans() -> None:
    rng = np.random.default_rng(0)
    tables = {"related": draw(1000, 1000), "independent": rng.normal(size=(1000, 1000))}
    scaling = []
    for name, values in tables.items():
        frame = pd.DataFrame(values)
        one, two = (
            seconds([partial(covary.scan, frame, threads=threads)], time.perf_counter)
            for threads in (1, 2)
        )
        theirs = {peer: looped(function, values) for peer, function in JOBS["dcor"].pair.items()}
        report(f"scan, {name} columns", "1,000×1,000", one / 499_500, theirs)
        scaling.append(f"{name}: {one:.2f} s on one thread, {two:.2f} s on two ({one / two:.2f}×)")
    print("", *scaling, sep="\n")


def measure_memory(path: str) -> None:
    start = time.perf_counter()
    command = [sys.executable, "-m", "covary", "scan", path]
    usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)[2]
    print(f"\n{time.perf_counter() - start:.1f} s, at most {usage.ru_maxrss / 1024:.0f} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", default=",".join(JOBS))
    parser.add_argument("--only", choices=["matrix", "pair", "scan"])
    parser.add_argument("--wide", metavar="FILE", help="only measure a scan's time and memory")
    options = parser.parse_args()
    if options.wide:
        return measure_memory(options.wide)
    for part, size, timer in [("matrix", "Table", time_matrices), ("pair", "Rows", time_pairs)]:
        if options.only in (None, part):
            header(size)
            for label in options.jobs.split(","):
                timer(label, JOBS[label])
    if options.only in (None, "scan"):
        header("Table")
        time_scans()


if __name__ == "__main__":
    main()
