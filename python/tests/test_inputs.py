"""Every kind of column and table gives the same answer."""

import datetime as dt
import decimal
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import covary

X = [1, 3, 4, 8, 9, 12]
Y = [5, 2, 7, 6, 11, 9, 100]
GAPPY = [*X, None]
BIG = [x + 1_700_000_000_000_000_000 for x in X]
DAYS = [dt.date(2024, 1, x) for x in X]
NUMERIC = [
    "i1",
    "u2",
    "i4",
    "i8",
    "u8",
    "f2",
    "f4",
    "f8",
    "g",
    ">f8",
    ">i8",
    "m8[h]",
    "M8[D]",
    "M8[10ms]",
]

NUMBER_COLUMNS = {
    **{dtype: np.array(X).astype(dtype) for dtype in NUMERIC},
    "strided": np.array(X, float).repeat(3)[::3],
    "reversed": np.array(X[::-1], float)[::-1],
    "unaligned": np.frombuffer(b"\0" + np.array(X, float).tobytes(), float, offset=1),
    "one of two dimensions": np.array(X)[:, None],
    "masked floats": np.ma.masked_equal([*X, 0.0], 0),
    "masked integers": np.ma.masked_equal([*BIG, 0], 0),
    "not a time": np.array([*DAYS, None], "M8[D]"),
    "list": GAPPY,
    "list of big integers": [*BIG, float("nan")],
    "generator": X,
    "text": [*map(str, X), "n/a"],
    "decimals": [decimal.Decimal(x) / 8 for x in X],
    "dates": [*DAYS, None],
    "durations": [dt.timedelta(days=x) for x in X],
    "pandas": pd.Series(X, index=Y[:6]),
    "pandas index": pd.Index(X),
    "pandas array": pd.array([*BIG, None], "Int64"),
    "pandas nullable": pd.Series(GAPPY, dtype="Float32"),
    "pandas sparse": pd.Series([*X, np.nan], dtype="Sparse[float]"),
    "pandas objects": pd.Series([*X, pd.NA], dtype=object),
    "pandas zoned": pd.Series(pd.to_datetime([*DAYS, None]).tz_localize("UTC")),
    "pandas periods": pd.Series(pd.to_datetime([*DAYS, None]).to_period("D")),
    "pandas durations": pd.Series(pd.to_timedelta(GAPPY, "s")),
    "pandas on Arrow": pd.Series(GAPPY, dtype="int16[pyarrow]"),
    "polars": pl.Series(GAPPY),
    "polars wide integers": pl.Series(BIG, dtype=pl.Int128),
    "polars dates": pl.Series([*DAYS, None]),
    "polars decimals": pl.Series(GAPPY).cast(pl.Decimal(10, 2)),
    "Arrow slice": pa.array([0.5, *GAPPY])[1:],
    "Arrow chunks": pa.chunked_array([BIG[:2], [*BIG[2:], None]]),
}

WORDS = ["b", "a", "b", "c", "a", "c", None]
LEVEL_COLUMNS = {
    "NumPy": np.array(WORDS[:6]),
    "bytes": np.array(WORDS[:6], "S"),
    "pandas": pd.Series(WORDS),
    "pandas without Arrow": pd.Series(WORDS, dtype="string[python]"),
    "pandas category": pd.Series(WORDS, dtype="category"),
    "pandas numbered category": pd.Series([2, 1, 2, 3, 1, 3, None], dtype="category"),
    "polars": pl.Series(WORDS),
    "polars category": pl.Series(WORDS, dtype=pl.Categorical),
    "Arrow numbered dictionary": pa.array([2, 1, 2, 3, 1, 3, None]).dictionary_encode(),
}


@pytest.mark.parametrize("kind", NUMBER_COLUMNS)
def test_numbers(kind):
    x = NUMBER_COLUMNS[kind]
    found = covary.measure(iter(x) if kind == "generator" else x, Y[: len(x)], "pearson")
    assert found == pytest.approx(0.7231920159, abs=1e-9)


@pytest.mark.parametrize("kind", LEVEL_COLUMNS)
def test_levels(kind):
    x = LEVEL_COLUMNS[kind]
    assert covary.measure(x, Y[: len(x)], "dcor") == pytest.approx(covary.measure(WORDS, Y, "dcor"))
    assert np.isnan(covary.measure(x, Y[: len(x)], "pearson"))


def test_an_enum_has_a_direction():
    x = pl.Series(WORDS, dtype=pl.Enum(["z", "c", "b", "a"]))
    expected = covary.measure(x.to_physical(), Y, "pearson")
    assert covary.measure(x, Y, "pearson") == pytest.approx(expected)


def test_true_is_one():
    flags = [True, False, True, True, False, True, None]
    expected = np.corrcoef(flags[:6], Y[:6])[0, 1]
    for x in (flags, np.array(flags[:6]), pd.Series(flags, dtype="boolean"), pl.Series(flags)):
        assert covary.measure(x, Y[: len(x)], "pearson") == pytest.approx(expected)


def test_every_kind_of_table_scans_alike(example, tmp_path):
    frame = pd.read_csv(example, parse_dates=["date"])
    frame.to_parquet(tmp_path / "bikes.parquet")
    frame.to_feather(tmp_path / "bikes.feather")
    expected = covary.scan(example, top=25)
    tables = [
        frame,
        frame.convert_dtypes(),
        frame.astype(object),
        frame.astype({"weather": "category"}),
        frame.to_dict("list"),
        frame.to_records(index=False),
        pl.read_csv(example, null_values="n/a", try_parse_dates=True),
        pa.Table.from_pandas(frame),
        str(tmp_path / "bikes.parquet"),
        tmp_path / "bikes.feather",
    ]
    for table in tables:
        found = covary.scan(table, top=25)
        assert found.skipped == expected.skipped
        pd.testing.assert_frame_equal(found.to_pandas(), expected.to_pandas(), atol=1e-5, rtol=0)


@pytest.mark.parametrize("rows", [5, 300, 20_001])
def test_every_layout_gives_numpys_matrix(rows, rng):
    array = rng.integers(0, 1000, (rows, 4)).astype(float)
    frame = pd.DataFrame(array)
    layouts = [array, np.asfortranarray(array), array.repeat(2, axis=1)[:, ::2], array[::-1]]
    others = [array.astype(int), array.astype("f4"), array.tolist(), frame, frame.astype({1: int})]
    for data in layouts + others:
        np.testing.assert_allclose(covary.matrix(data, "pearson"), np.corrcoef(array.T), atol=1e-9)


def test_an_odd_column_does_not_stop_a_scan():
    tables = [
        pl.DataFrame({"x": X, "y": Y[:6], "odd": [[None]] * 6, "none": [None] * 6}),
        pd.DataFrame({"x": X, "y": Y[:6], "odd": np.ones(6, complex), "none": None}),
    ]
    for table in tables:
        with pytest.warns(UserWarning, match="'odd': no measure takes"):
            found = covary.scan(table)
        assert (found.tested, found.skipped["none"]) == (1, "empty")


def test_float_columns_are_not_copied_by_python(rng):
    x, y = rng.random((2, 1 << 18))
    frame = pd.DataFrame({"x": x, "y": y})
    covary.matrix(frame, "pearson")
    tracemalloc.start()
    covary.measure(x, frame["y"], "pearson")
    covary.matrix(frame, "pearson")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < x.nbytes / 4


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: covary.measure(X, Y, "dcor"), ValueError, "6 rows"),
        (lambda: covary.measure(X, X, "dcorr"), ValueError, "dcor_sq_unbiased"),
        (lambda: covary.measure("abc", X, "dcor"), TypeError, "not str"),
        (lambda: covary.measure(3.0, X, "dcor"), TypeError, "not float"),
        (lambda: covary.measure(np.ones((6, 2)), X, "dcor"), ValueError, r"\(6, 2\)"),
        (lambda: covary.measure(np.ones(6, complex), X, "dcor"), ValueError, "complex"),
        (lambda: covary.measure(pd.Series([[1]] * 6), X, "dcor"), ValueError, "type list"),
        (lambda: covary.measure(X, X, "dcor", threads=0), ValueError, "threads"),
        (lambda: covary.measure(X, X, "dcor", seed=-1), ValueError, "seed"),
        (lambda: covary.scan({"x": X, "y": X}, target=X), TypeError, "name, not list"),
        (lambda: covary.scan(None), TypeError, "NoneType"),
        (lambda: covary.scan(pd.Series(X)), TypeError, "Series"),
        (lambda: covary.scan(X), ValueError, "rows and columns"),
        (lambda: covary.scan([[1, 2], [3]]), ValueError, "differ in length"),
        (lambda: covary.scan(np.ones((0, 3))), ValueError, "no rows"),
        (lambda: covary.scan(np.ones((3, 0))), ValueError, "two columns"),
        (lambda: covary.scan(pd.DataFrame()), ValueError, "two columns"),
        (lambda: covary.scan({"x": X, "y": Y}), ValueError, "'y' has 7 rows"),
        (lambda: covary.scan({"mass": X, "y": X}, target="mas"), ValueError, "nearest: 'mass'"),
        (lambda: covary.scan({"x": X, "y": X}, top=-1), ValueError, "top"),
        (lambda: covary.scan({"x": X, "y": X}, types={"x": "int"}), ValueError, "numeric"),
        (lambda: covary.scan({"x": X, "y": X}, trget="x"), TypeError, "trget"),
        (lambda: covary.scan("absent.csv"), FileNotFoundError, "absent.csv"),
    ],
)
def test_bad_input_names_its_cause(call, error, cause):
    with pytest.raises(error, match=cause):
        call()


@pytest.mark.parametrize("order", [["low", "high"], ["high", "low"], ["low", "unused", "high"]])
def test_two_ordered_levels_take_their_sign_from_the_declared_order(order, tmp_path):
    words, y = ["high", "low"] + ["low"] * 8 + ["high"] * 10, np.arange(20.0)
    expected = pytest.approx(np.corrcoef([order.index(word) for word in words], y)[0, 1])
    frame = pd.DataFrame({"x": pd.Categorical(words, order, ordered=True), "y": y})
    enum = pl.DataFrame({"x": pl.Series(words, dtype=pl.Enum(order)), "y": y})
    arrow = pa.table(frame)
    for column in frame["x"], frame["x"].array, enum["x"], arrow["x"], arrow["x"].chunk(0):
        assert covary.measure(column, y, "pearson") == expected
    pq.write_table(arrow, tmp_path / "whole.parquet")
    pq.write_table(arrow, tmp_path / "groups.parquet", row_group_size=7)
    frame.to_feather(tmp_path / "pandas.arrow")
    enum.write_ipc(tmp_path / "polars.arrow")
    enum.write_parquet(tmp_path / "polars.parquet")
    for table in frame, enum, arrow, *sorted(tmp_path.iterdir()):
        assert covary.scan(table)["pearson"][0] == expected, table
