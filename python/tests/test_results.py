"""What `scan`, `matrix` and `independence_test` return."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import covary

TABLE = {"a": [1.0, 3, 4, 8, 9, 12], "b": [5, 2, 7, 6, 11, 9], "flat": [1] * 6}
HEADER = "x y n strength p_value q_value shape_label shape_confidence note pearson spearman dcor"


def test_a_scan_converts_and_pickles(example):
    found = pickle.loads(pickle.dumps(covary.scan(example, top=None)))
    assert list(found.to_pandas()) == found.to_polars().columns == HEADER.split()
    assert len(found) == found.tested == 102
    assert found.discoveries == (found["q_value"] <= 0.05).sum()
    assert found.to_polars()["pearson"].null_count() == np.isnan(found["pearson"]).sum() > 0
    assert list(found.skipped) == ["day_id", "city"]
    assert found.remarks == {"depot_kwh": ["21 cells read as missing ('n/a')"]}
    assert found["x"][0] in repr(found).splitlines()[1]
    assert len(covary.scan(example, top=0).to_polars()) == 0


def test_options_choose_columns(example):
    found = covary.scan(
        example, "rentals", "kendall", columns=["day_id", "repairs"], types={"day_id": "numeric"}
    )
    assert (set(found["x"]), set(found["y"])) == ({"day_id", "repairs"}, {"rentals"})
    assert list(found.columns)[-2:] == ["note", "kendall"]
    assert covary.scan(example, exclude="date", missing=False).tested == 66


def test_a_matrix_is_labelled_like_its_input():
    frame = pd.DataFrame(TABLE).set_axis([("a", 1), 2, "flat"], axis=1)
    expected = frame.corr("spearman")
    pd.testing.assert_frame_equal(covary.matrix(frame, "spearman"), expected)
    pd.testing.assert_frame_equal(
        covary.matrix(frame, "spearman", exclude=["flat"]), expected.iloc[:2, :2]
    )
    for data, kind in [
        (pl.DataFrame(TABLE), pl.DataFrame),
        (pa.table(TABLE), covary.Matrix),
        (TABLE, covary.Matrix),
        (frame.to_numpy(), np.ndarray),
    ]:
        found = covary.matrix(data, "spearman")
        assert isinstance(found, kind)
        np.testing.assert_allclose(np.asarray(found), expected)
    assert list(covary.matrix(TABLE, "dcor").to_pandas().index) == list(TABLE)


def test_a_skipped_column_warns_and_keeps_its_place_in_an_array():
    frame = pd.DataFrame({"name": list("uvwxyz"), **TABLE})
    with pytest.warns(UserWarning, match="'name': an identifier"):
        assert list(covary.matrix(frame, "dcor")) == list(TABLE)
    with pytest.warns(UserWarning, match="'0': an identifier"):
        assert covary.matrix(frame.to_numpy(), "kendall")[1, 2] == pytest.approx(0.6)


def test_an_ambiguous_column_warns_until_an_option_settles_it():
    table = {"day": [f"0{day}/02/2024" for day in range(1, 7)], **TABLE}
    with pytest.warns(UserWarning, match="set `dates`"):
        assert "day" in covary.scan(table).skipped
    assert "day" not in covary.scan(table, dates="day-first").skipped


def test_a_test_is_the_scans_by_default(rng):
    x = rng.normal(size=200)
    y = x**2 + rng.normal(size=200)
    test = pickle.loads(pickle.dumps(covary.independence_test(x, y)))
    assert test == covary.independence_test(x, y, "hgr")
    assert test.n == 200
    assert test.p_value == pytest.approx(
        covary.scan({"x": x, "y": y})["p_value"][0], rel=1e-3, abs=0
    )
