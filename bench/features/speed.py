"""Time feature generation on one thread beside `reference.py`, and measure its memory.

Times are CPU times. `accuracy.py` times `auto` beside autofeat and OpenFE.
"""

import argparse
import multiprocessing
import resource
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from common import print_table, read

import covary

LARGE = [("auto", 100_000), ("autolearn", 40_000), ("learned", 40_000)]


def timed(work: Callable[[], Any], runs: int) -> tuple[float, Any]:
    """Return the least time of some runs, and the result."""
    times = []
    for _ in range(runs):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return min(times), result


def against_reference(tables: Path) -> None:
    import reference
    from threadpoolctl import threadpool_limits

    threadpool_limits(1)
    # So that Numba's compilation of `dcor` is not timed.
    reference.by_dcor(np.random.default_rng(0).normal(size=(200, 2)))
    rows = []
    for table in ["sonar", "vehicle"]:
        x, y = read(tables / f"{table}.csv.gz")
        for method in ["autolearn", "learned"]:
            generator = covary.FeatureGenerator(method, threads=1)
            ours, _ = timed(partial(generator.fit, x, y), 5)
            names = {feature.name for feature in generator.features_}
            rows.append([table, method, f"{1000 * ours:.0f} ms"])
            for batched in [False, True]:
                fit = partial(reference.fit, method, x.to_numpy(float), y, list(x), batched)
                theirs, features = timed(fit, 1)
                rows[-1].append(f"{theirs:.1f} s ({theirs / ours:.0f}×)")
            rows[-1].append(f"{len(names)}, {len(features)}, {len(names & set(features))}")
    header = ["Table", "Method", "Covary", "A fit for each pair", "A fit for each x"]
    print_table([*header, "Features: Covary, reference, both"], rows)


def fit_large(method: str, rows: int) -> list[object]:
    """Fit 100 correlated columns, and return the peak memory of this whole process."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, 10)) @ rng.normal(size=(10, 100)) / np.sqrt(10)
    x += rng.normal(size=x.shape)
    y = x[:, 0] * x[:, 1] + np.abs(x[:, 2]) + x[:, 3:].mean(axis=1) + rng.normal(size=rows) > 1
    generator = covary.FeatureGenerator(method, passthrough=False, threads=1)
    seconds, features = timed(partial(generator.fit_transform, x, y), 1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    return [method, f"{rows:,}", features.shape[1], f"{seconds:.1f} s", f"{peak:.2f} GB"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, help="the folder of the paper's 13 tables")
    parser.add_argument("--only", choices=["reference", "large"])
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    if args.only != "reference":
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
            rows = pool.starmap(fit_large, LARGE, chunksize=1)
        print_table(["Method", "Rows of 100 columns", "Features", "Time", "Peak memory"], rows)
    if args.only != "large":
        against_reference(args.tables)


if __name__ == "__main__":
    main()
