"""A table whose parts differ, for the tests of streams and of Dask."""

import numpy as np
import pandas as pd
import pytest


def drifting(rows=24_000):
    """Return sorted, tied, gappy and late columns, with levels that come and go."""
    rng, t = np.random.default_rng(0), np.arange(rows) / rows
    noise = rng.normal(size=(5, rows))
    sizes = pd.cut(t + 0.2 * noise[0], [-9, 0.3, 0.6, 9], labels=["small", "medium", "large"])
    return pd.DataFrame(
        {
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta((t * 900).astype(int), "D"),
            "wave": np.sin(20 * t) + 0.3 * noise[1],
            "tied": np.round(3 * t + noise[2]),
            "gappy": np.where(noise[3] > 1 - t, np.nan, np.exp(t + 0.5 * noise[2])),
            "late": pd.Series(np.where(noise[4] > t, "oak", "elm")).mask(t < 0.45),
            "batch": [f"batch {at}" for at in (t * 12).astype(int)],
            "size": sizes,
            "key": [f"k{at}" for at in range(rows)],
            "same": 1.0,
            "row": np.arange(rows),
        }
    )


def save_parts(frame, folder, ending, count):
    paths = [folder / f"part-{at}.{ending}" for at in range(count)]
    for path, rows in zip(paths, np.array_split(np.arange(len(frame)), count), strict=True):
        part = frame.iloc[rows]
        if ending == "parquet":
            part.to_parquet(path, index=False, row_group_size=3000)
        else:
            part.to_csv(path, index=False)
    return paths


def assert_alike(found, whole):
    """Check a streamed scan against the same table's scan in memory."""
    assert (found.tested, found.untestable) == (whole.tested, whole.untestable)
    found, whole = (scan.to_pandas().set_index(["x", "y"]).sort_index() for scan in (found, whole))
    assert found.index.equals(whole.index)
    assert (found.n == whole.n).all()
    within = {"strength": 0.01, "pearson": 1e-9, "spearman_binned": 1e-3, "dcor_binned": 0.01}
    for name, tolerance in within.items():
        expected = whole[name.removesuffix("_binned")].to_numpy()
        assert found[name].to_numpy() == pytest.approx(expected, abs=tolerance, nan_ok=True), name
