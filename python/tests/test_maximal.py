"""`MaximalCorrelation`."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import covary


def test_a_gaussian_pair_gives_the_powers_of_r(rng):
    x, noise = rng.normal(size=(2, 100_000))
    found = covary.MaximalCorrelation(3).fit(x, 0.7 * x + np.sqrt(0.51) * noise)
    assert found.correlations_ == pytest.approx([0.7, 0.49, 0.343], abs=0.02)


def test_a_contingency_table_gives_its_singular_values():
    counts = np.array([[30, 10, 5, 20], [8, 40, 12, 10], [6, 9, 50, 15]])
    rows, columns = (np.repeat(at.ravel(), counts.ravel()) for at in np.indices(counts.shape))
    found = covary.MaximalCorrelation(5).fit(
        np.array(list("abc"))[rows], np.array(list("wxyz"))[columns]
    )
    scaled = counts / np.sqrt(np.outer(counts.sum(1), counts.sum(0)))
    assert found.correlations_ == pytest.approx(
        np.linalg.svd(scaled, compute_uv=False)[1:], abs=1e-9
    )


def test_the_transformations_hold_on_new_values_and_after_pickling(rng):
    x = rng.uniform(-1, 1, 4000)
    y = x**2 + rng.normal(0, 0.05, 4000)
    fitted = covary.MaximalCorrelation(2).fit(x[:2000], y[:2000])
    f, g = fitted.transform(x[2000:], y[2000:])
    assert f.shape == g.shape == (2000, 2)
    assert np.corrcoef(f[:, 0], g[:, 0])[0, 1] == pytest.approx(fitted.correlations_[0], abs=0.01)
    again = pickle.loads(pickle.dumps(fitted)).transform_x([x[2000], None])
    np.testing.assert_array_equal(again, [f[0], [np.nan] * 2])


def test_new_values_are_read_as_the_fitted_ones_were():
    x, y = ["1", "2", "many"] * 20, np.arange(60) % 3 + np.arange(60) / 100
    fitted = covary.MaximalCorrelation(1).fit(x, y)
    np.testing.assert_array_equal(fitted.transform_x(["2"]), fitted.transform_x(x)[1:2])
    assert np.isnan(fitted.transform_y(["n/a"])).all()


DAYS = pd.date_range("2024-01-01", periods=40)
COLUMNS = {
    "NA as a level": ["EU", "NA", "AF"] * 10,
    "NA as a gap": ["EU", "NA", "Asia", "AF"] * 10,
    "truths among words": ["True", "False", "maybe"] * 10,
    "truths": [True, False, None] * 10,
    "declared levels": pd.Series(["null", " a", "a", ""] * 10, dtype="category"),
    "numbered levels": pd.Series([1.0, 2.0, 2.5] * 10, dtype="category"),
    "ordered levels": pd.Series(pd.Categorical(["low", "high"] * 10, ["low", "high"], True)),
    "day first": list(DAYS.strftime("%d/%m/%Y")),
    "month first": list(DAYS.strftime("%m/%d/%Y")),
    "decimal commas": ["1,5", "1,250", "2.000", "3", "7,25"] * 6,
    "thousands": ["1,250", "950.5", "12", "2,000"] * 6,
    "units and a slip": [f"{at}kg" for at in range(30)] + ["n/a"],
    "numbers and a slip": [*map(str, range(30)), "X412"],
}


@pytest.mark.parametrize("name", COLUMNS)
def test_a_row_s_output_does_not_depend_on_its_batch(name):
    x = COLUMNS[name]
    y = pd.factorize(pd.Series(x))[0] + np.arange(len(x)) / 1000
    fitted = covary.MaximalCorrelation(1).fit(x, y)
    f, g = (scores[:, 0] for scores in fitted.transform(x, y))
    seen = ~np.isnan(f)
    assert np.corrcoef(f[seen], g[seen])[0, 1] == pytest.approx(fitted.correlations_[0])
    for model in fitted, pickle.loads(pickle.dumps(fitted)):
        np.testing.assert_allclose([model.transform_x([cell])[0, 0] for cell in x], f)
        np.testing.assert_allclose([model.transform_x([cell, None])[0, 0] for cell in x], f)


def test_a_date_whose_order_the_fit_did_not_show_is_refused_in_any_batch():
    fitted = covary.MaximalCorrelation(1).fit(DAYS, np.arange(40))
    assert fitted.transform_x(["2024-01-06"]) == pytest.approx(fitted.transform_x(DAYS[5:6]))
    for batch in ["06/01/2024"], ["06/01/2024", "13/01/2024"]:
        with pytest.raises(ValueError, match="write it as year-month-day"):
            fitted.transform_x(batch)


def test_a_pickle_from_the_first_release_still_opens():
    fitted = pickle.loads((Path(__file__).parent / "maximal-0.1.pickle").read_bytes())
    assert fitted.transform_x(["b", "a", "new"])[:, 0] == pytest.approx([1, -1, 0])
    assert [*fitted.transform_y([1])[0], *fitted.correlations_] == pytest.approx([0.6**0.5] * 2)


def test_misuse_names_its_cause():
    with pytest.raises(ValueError, match="not fitted"):
        covary.MaximalCorrelation().transform([1.0])
    with pytest.raises(ValueError, match="n_components"):
        covary.MaximalCorrelation().set_params(n_components=0).fit([1, 2, 3], [3, 1, 2])
