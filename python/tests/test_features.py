import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import estimator_checks
from sklearn.utils.estimator_checks import parametrize_with_checks

from covary import FeatureGenerator

METHODS = ["auto", "learned", "autolearn"]


def curved(rows=300):
    """Return a table whose class is the side of a curve in `x` that `y` lies on."""
    x, noise, other = np.random.default_rng(0).normal(size=(3, rows))
    frame = pd.DataFrame({"x": x, "y": np.cos(2.5 * x) + 0.3 * noise, "other": other})
    return frame, noise + 0.4 * x > 0


def mixed():
    frame, y = curved()
    frame.loc[::17, "other"] = np.nan
    frame.index += 1000
    return frame.assign(kind=np.where(y & (frame.x > 0), "oak", ["elm", None] * 150)), y


@parametrize_with_checks([FeatureGenerator(method) for method in METHODS])
def test_scikit_learn_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "check",
    [
        "check_set_output_transform",
        "check_set_output_transform_pandas",
        "check_global_set_output_transform_polars",
        "check_transformer_get_feature_names_out",
        "check_transformer_get_feature_names_out_pandas",
    ],
)
def test_names_and_set_output(check):
    getattr(estimator_checks, check)("FeatureGenerator", FeatureGenerator("autolearn"))


def test_features_are_scikit_learns_regressions():
    frame, y = curved()
    frame["twin"] = frame.x + 0.3 * frame.other + 0.3 * y
    generator = FeatureGenerator("autolearn", passthrough=False).set_output(transform="pandas")
    found, scores = generator.fit_transform(frame, y), frame.apply(scale)
    for regression, x, of in [(KernelRidge(kernel="rbf"), "x", "y"), (Ridge(), "x", "twin")]:
        expected = scores[of] - regression.fit(scores[[x]], scores[of]).predict(scores[[x]])
        np.testing.assert_allclose(found[f"residual({of} ~ {x})"], expected, atol=1e-5)


@pytest.mark.parametrize("method", METHODS)
def test_a_pipeline_gains_for_classes_and_for_numbers(method):
    frame, classes = curved()
    quantity = frame.y - np.cos(2.5 * frame.x) + 0.15 * frame.x
    for model, y in [(LogisticRegression(), classes), (Ridge(), quantity)]:
        pipeline = make_pipeline(FeatureGenerator(method), StandardScaler(), model)
        without, with_them = (cross_val_score(m, frame, y, cv=3).mean() for m in [model, pipeline])
        assert with_them > without + 0.1


@pytest.mark.parametrize("method", METHODS)
def test_noise_stays_at_chance(method):
    rng = np.random.default_rng(1)
    x, y = rng.normal(size=(60, 500)), np.arange(60) % 2
    pipeline = make_pipeline(FeatureGenerator(method), StandardScaler(), LogisticRegression())
    assert cross_val_score(pipeline, x, y).mean() < 0.68


@pytest.mark.parametrize("method", METHODS)
def test_a_row_is_transformed_alike_alone_reordered_pickled_and_on_any_threads(method):
    frame, y = mixed()
    generator = FeatureGenerator(method, threads=1).fit(frame, y)
    batch = generator.transform(frame)
    assert generator.features_
    assert list(batch) == list(generator.get_feature_names_out())
    pd.testing.assert_frame_equal(batch[list(frame)], frame)
    alone = pickle.loads(pickle.dumps(generator)).transform(frame.iloc[[17], ::-1])
    pd.testing.assert_frame_equal(alone, batch.iloc[[17]], rtol=0, atol=1e-9)
    threaded = FeatureGenerator(method, threads=2).fit(frame, y).transform(frame)
    pd.testing.assert_frame_equal(threaded, batch, check_exact=True)
    from_polars = generator.transform(pl.from_pandas(frame))
    np.testing.assert_array_equal(from_polars[:, 4:], batch.iloc[:, 4:])


@pytest.mark.parametrize("method", METHODS)
def test_extreme_and_unseen_values_give_finite_features(method):
    frame, y = mixed()
    extremes = np.array([0, 1e-30, 95, 3e19, -4, 7])
    frame = frame.assign(wild=np.resize(extremes, 300) + y, flag=1 * (y ^ (frame.x > 1)))
    generator = FeatureGenerator(method, passthrough=False)
    assert np.isfinite(generator.fit_transform(frame, y)).all()
    new = frame[:6].assign(x=extremes * 1e280, y=-extremes, flag=[0, 2, 5, 1, 1, 1], kind="yew")
    found = generator.transform(new)
    assert found.size > 0
    assert np.isfinite(found.astype(np.float32)).all()


@pytest.mark.parametrize("method", METHODS)
def test_degenerate_tables_give_a_result(method):
    frame, y = curved(90)
    x = frame.to_numpy()
    lone = np.where(np.arange(90) == 0, 2, y)
    for table, target in [(np.tile(x, 3), y), (x + y[:, None], y), (x * 0, y), (x[:, :1], lone)]:
        generator = FeatureGenerator(method)
        found = generator.fit_transform(table, target)
        assert found.shape == (90, len(set(generator.get_feature_names_out())))
        np.testing.assert_array_equal(found[:, : table.shape[1]], table)


def test_auto_adds_named_features_only_where_there_is_a_gain():
    frame, y = curved()
    generator = FeatureGenerator().fit(frame, np.where(y, "above 0", "below 0"))
    names = [feature.name for feature in generator.features_]
    assert names == ["p(y=below 0)", "predicted(y=below 0)"]
    assert FeatureGenerator().fit(frame, frame.x * frame.other).features_[0].name == "predicted(y)"
    assert FeatureGenerator().fit(frame, np.exp(2 * frame.x + frame.other)).features_
    assert FeatureGenerator().fit(frame, np.random.default_rng(0).permutation(y)).features_ == []


@pytest.mark.parametrize("values", [2, 6, 10**6])
def test_a_tree_cannot_read_a_rows_own_class_from_cross_fitted_features(values):
    rng = np.random.default_rng(0)
    x = rng.integers(values, size=(600, 2)) / (values - 1)
    y = rng.random(600) < 0.2 + 0.6 * x[:, 0]
    found = FeatureGenerator().fit_transform(x, y)
    assert found.shape[1] > 2
    assert cross_val_score(DecisionTreeClassifier(random_state=0), found, y).mean() < 0.84


def test_a_plan_of_format_1_gives_what_it_always_has():
    """The file and the values date from the first release, and must never be regenerated."""
    generator = FeatureGenerator.load(Path(__file__).with_name("auto-1.plan"))
    assert generator.transform(mixed()[0][:2]).iloc[:, 4].tolist() == pytest.approx(
        [0.979545489, 0.241836321]
    )


def test_a_copy_of_the_target_is_named():
    frame, y = curved()
    with pytest.warns(UserWarning, match="leak: 'refund'"):
        generator = FeatureGenerator("autolearn").fit(frame.assign(refund=5 - y), y)
    assert generator.leaks_ == ["refund"]


def test_unnamed_columns_take_the_names_given():
    frame, y = curved()
    generator = FeatureGenerator("autolearn").fit(frame.to_numpy(), y)
    assert generator.features_[0][:2] == ("residual(x1 ~ x0)", ("x0", "x1"))
    assert generator.get_feature_names_out(["a", "b", "c"])[3] == "residual(b ~ a)"


def test_the_command_and_python_share_plans(tmp_path):
    frame, y = mixed()
    table, plan, rows = (tmp_path / name for name in ["table.csv", "plan", "rows.parquet"])
    frame.to_csv(table, index=False)
    generator = FeatureGenerator("learned", passthrough=False).fit(table, y)
    generator.save(plan)
    command = [sys.executable, "-m", "covary", "features", "apply", table, "--plan", plan]
    subprocess.run([*command, "-o", rows], check=True)
    loaded = FeatureGenerator.load(plan)
    assert (loaded.method, loaded.features_) == ("learned", generator.features_)
    expected = pd.read_parquet(rows).iloc[:, 4:]
    np.testing.assert_array_equal(generator.transform(table), expected)
    np.testing.assert_array_equal(loaded.transform(table)[:, 4:].astype(float), expected)


@pytest.mark.parametrize(
    ("options", "y", "message"),
    [
        ({"method": "best"}, [0, 1, 0], "method is"),
        ({"task": "regression"}, ["a", "b", "a"], "numeric for a regression"),
        ({}, [1, 1, 1], "constant"),
        ({}, [0, 1], "equally long"),
    ],
)
def test_bad_input_is_named(options, y, message):
    with pytest.raises(ValueError, match=message):
        FeatureGenerator(**{"method": "autolearn", **options}).fit(np.eye(3), y)


def test_one_wild_target_value_does_not_hide_a_curve():
    random = np.random.default_rng(0)
    X = random.normal(size=(1000, 3))
    y = X[:, 0] ** 2 + 0.3 * random.normal(size=1000)
    y[5] = 9999
    made = FeatureGenerator(passthrough=False).fit(X, y).transform(X)
    assert np.corrcoef(made[:, 0], X[:, 0] ** 2)[0, 1] > 0.9
