"""Numbers that trip tools of this kind, for every measure."""

import math

import numpy as np
import pytest

import covary

X = np.array([1, 3, 4, 8, 9, 12])
Y = np.array([5, 2, 7, 6, 11, 9])


def same(value, name=""):
    return pytest.approx(value, abs=1e-5 if name == "hgr" else 1e-9, nan_ok=True)


def test_reference_values():
    found = [covary.measure(X, Y, name) for name in ("dcor", "pearson", "spearman", "kendall")]
    assert found == same([0.7974790573, 0.7231920159, 0.8285714286, 0.6])


def test_offsets_and_scales_change_nothing(name):
    big = X + 1_700_000_000_000_000_000
    pairs = [
        (X + 7e12, Y + 9e14),
        (X * 1e-170, Y),
        (X * 1e170, Y),
        (big, Y),
        (big.view("M8[ns]"), Y),
    ]
    for x, y in pairs:
        assert covary.measure(x, y, name) == same(covary.measure(X, Y, name), name)


def test_heavy_ties_do_not_overflow():
    x, y = np.int32([2, 5, 9, 14]).repeat(50_000), np.int32([30, 70, 10, 50]).repeat(50_000)
    assert covary.measure(x, y, "dcor") == same(0.6172273964)


@pytest.mark.parametrize(
    ("x", "y", "dcor"), [([1, 2], [5, 3], 1), ([1, 2, 4], [3, 1, 2], 0.7621991222)]
)
def test_two_or_three_rows_are_never_a_discovery(x, y, dcor, name):
    assert covary.measure(x, y, "dcor") == same(dcor)
    assert not covary.independence_test(x, y, name).p_value <= 0.05
    assert covary.scan({"x": x, "y": y}).discoveries == 0


@pytest.mark.parametrize("gap", [None, math.nan, math.inf])
def test_gaps_drop_only_their_own_pairs_rows(gap, name):
    table = {"x": [1, 2, gap, 4, 5], "y": [2, 1, 9, 7, 6], "z": [None, 3, 4, None, None]}
    complete = covary.measure([1, 2, 4, 5], [2, 1, 7, 6], name)
    assert covary.matrix(table, name)["x", "y"] == same(complete, name)
    assert covary.independence_test(table["x"], table["y"], name).n == 4
    assert covary.matrix(table, "pearson")["x", "y"] == same(0.8682431421)
    assert ("1 infinite cell" in covary.scan(table).summary) == (gap == math.inf)


def test_a_constant_column_is_undefined_and_not_tested(name):
    assert math.isnan(covary.measure(X, np.ones(6), name))
    found = covary.scan({"x": X, "y": Y, "flat": np.ones(6)}, measures=name)
    assert (found.tested, found.skipped) == (1, {"flat": "constant"})


def test_the_order_of_tied_rows_invents_nothing(name, rng):
    halves, counts = np.arange(40) // 20, np.arange(40) % 20
    order = rng.permutation(40)
    forward = covary.measure(halves, counts, name)
    assert covary.measure(halves[order], counts[order], name) == same(forward, name)
    if name == "xi":
        assert (forward, covary.measure(counts, halves, name)) == pytest.approx(
            (-0.03, -0.48), abs=0.01
        )
    if name in ("xi", "mi"):
        assert abs(covary.measure(np.arange(2000), rng.integers(0, 2, 2000), name)) < 0.06


@pytest.mark.filterwarnings("ignore:mic.* is slow")
def test_long_sorted_columns_finish_either_way_round(name):
    x = np.arange(1, 80_001)
    rising = covary.measure(x, x % 2, name)
    assert math.isfinite(rising)
    assert covary.measure(x[::-1], x[::-1] % 2, name) == same(rising, name)


def test_values_one_rounding_error_apart_give_a_number(name):
    x = [1, 1 + 1e-15, 1 + 2e-15] * 30 + [0, 50]
    assert math.isfinite(covary.measure(x, np.arange(92) * 37 % 92, name))


def test_one_shared_outlier_is_no_more_than_one_in_a_thousand(name):
    spike = (np.arange(1000) == 400).astype(float)
    test = covary.independence_test(spike, spike, name)
    assert not test.p_value < 0.001 - 1e-12
    assert name != "dcor_sq_unbiased" or math.isnan(test.statistic)


def test_gaps_set_by_a_group_make_no_discovery(name, rng):
    group = np.arange(900) % 3
    x, y = (np.where(group == lost, np.nan, 5 * group + rng.random(900)) for lost in (0, 1))
    assert covary.independence_test(x, y, name).p_value > 0.001
    assert covary.scan({"x": x, "y": y}, fdr=0.001, missing=False).discoveries == 0


def test_shuffled_columns_seldom_make_a_discovery(rng):
    table = rng.lognormal(size=(300, 1)) * rng.poisson(0.5, size=(300, 30))
    assert covary.scan(table).discoveries > 0
    assert (
        sum(covary.scan(rng.permuted(table, axis=0), top=1).discoveries > 0 for _ in range(20)) <= 3
    )


def test_every_route_to_a_pair_gives_the_same_value(name, rng):
    x, noise = rng.random((2, 150))
    y = np.where(np.arange(150) % 11, np.round(np.sin(6 * x) + noise, 1), np.nan)
    table = np.column_stack([x.round(2), noise, y])
    expected = same(covary.measure(table[:, 0], y, name), name)
    assert covary.independence_test(table[:, 0], y, name).statistic == expected
    for data in (table, rng.permutation(table)):
        for threads in (1, 8):
            assert covary.matrix(data, name, threads=threads)[0, 2] == expected
            for target in (None, 2):
                found = covary.scan(data, target, name, threads=threads)
                [row] = [row for row in found if (row["x"], row["y"]) == ("0", "2")]
                assert row[name] == expected
                assert row["strength"] == same(covary.strength(table[:, 0], y), "hgr")
