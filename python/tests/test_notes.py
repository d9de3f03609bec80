"""What lies behind findings, and the options that allow for it."""

import numpy as np
import pandas as pd
import pytest

import covary


@pytest.fixture
def paradox():
    rng = np.random.default_rng(0)
    group, x = rng.integers(3, size=600), rng.normal(size=600)
    y = x + rng.normal(size=600) - 4 * group
    kind = pd.Categorical.from_codes(group, ["low", "mid", "high"])
    return pd.DataFrame({"x": x + 4 * group, "y": y, "kind": kind, "twice": 2 * y})


def find(found, x, y):
    return next(at for at, row in enumerate(found) if (row["x"], row["y"]) == (x, y))


def test_notes_are_words_and_dicts_and_frames_keep_every_row(paradox):
    found = covary.scan(paradox)
    at = find(found, "x", "y")
    assert found["note"][at] == "reverses within kind"
    (reversal,) = found.explanations[at]
    assert (reversal["kind"], reversal["column"]) == ("reversed_within", "kind")
    assert found.groups == [["y", "twice"]]
    assert found.repeats[find(found, "x", "twice")] is not None
    assert (
        len(found.to_pandas()) == 6 > len(found.facts) == len(covary.scan(paradox, distinct=True))
    )


def test_given_gives_the_strength_within_groups(paradox):
    found = covary.scan(paradox, given="kind")
    assert "kind" not in {*found["x"], *found["y"]}
    assert found["strength"][find(found, "x", "y")] == pytest.approx(0.5**0.5, abs=0.07)


def test_each_way_to_order_levels_gives_the_same_correlation(paradox):
    ordered = paradox.assign(kind=paradox["kind"].cat.as_ordered())
    expected = np.corrcoef(paradox["x"], paradox["kind"].cat.codes)[0, 1]
    assert covary.measure(ordered["x"], ordered["kind"], "pearson") == pytest.approx(expected)
    for frame, kind in [
        (ordered, None),
        (paradox, ["low", "mid", "high"]),
        (paradox, "ordinal:low,mid,high"),
    ]:
        found = covary.scan(frame, types=kind and {"kind": kind})
        assert found["pearson"][find(found, "x", "kind")] == pytest.approx(expected)


def test_clusters_are_noted_with_the_keyword_that_allows_for_them():
    rng = np.random.default_rng(1)
    values = rng.normal(size=(40, 2)).repeat(25, axis=0) + 0.1 * rng.normal(size=(1000, 2))
    frame = pd.DataFrame(values, columns=["x", "y"]).assign(
        site=[f"s{n // 25}" for n in range(1000)]
    )
    plain = covary.scan(frame)
    assert plain["note"][find(plain, "x", "y")].endswith("(pass `cluster`: site)")
    assert covary.scan(frame, cluster="site").discoveries == 0
