import io
import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.covariance import ledoit_wolf
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

import covary
from covary import MCRClassifier

HERE = Path(__file__).parent
MAPS = ["linear", "basis", "kernel"]


def command(*arguments, text=None):
    line = [sys.executable, "-m", "covary", "mcr", *map(str, arguments)]
    return subprocess.run(line, input=text, capture_output=True, text=True, check=True).stdout


def mixed(rows=240):
    """Return numbers with gaps, levels, dates and flags, and labels that depend on them."""
    step = np.arange(rows)
    size, kind = np.sin(step * 1.7) * 3, np.array(["oak", "elm", "ash"])[step % 3]
    frame = pd.DataFrame(
        {
            "size": np.where(step % 11 == 0, np.nan, size),
            "kind": np.where(step % 13 == 0, None, kind),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(step * 7 % 300, "D"),
            "flag": step % 5 == 0,
        }
    )
    return frame, np.where(size > 1.5, "tall", np.where(kind == "oak", "broad", "slim"))


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks([MCRClassifier(features) for features in MAPS])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_no_shrinkage_gives_least_squares_and_discriminant_analysis():
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=200)
    X = rng.normal(size=(200, 4)) + np.eye(4)[y]
    model = MCRClassifier(shrinkage=0).fit(np.c_[X + 1e9, X[:, 0] + 1e9, np.ones(200)], y)
    raw = model.predict_raw(np.c_[X + 1e9, X[:, 0] + 1e9, np.ones(200)])
    assert raw == pytest.approx(LinearRegression().fit(X, np.eye(3)[y]).predict(X), abs=1e-6)
    ours = MCRClassifier(shrinkage=0).fit_transform(X, y)
    theirs = LinearDiscriminantAnalysis().fit_transform(X, y)
    assert np.abs(np.diag(np.corrcoef(ours.T, theirs.T), 2)) == pytest.approx(1)


def test_the_h_score_is_its_formula_plain_and_with_ledoit_and_wolfs_covariance():
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=60)
    X = rng.normal(size=(60, 8)) @ rng.normal(size=(8, 8)) + np.eye(8)[y]
    Z = (X - X.mean(0)) / X.std(0)
    between = np.cov(np.array([Z[y == label].mean(0) for label in y]).T, bias=True)
    plain = np.trace(np.linalg.solve(np.cov(Z.T, bias=True), between)) / 2
    shrunk, share = ledoit_wolf(Z)
    assert covary.h_score(X, y) == pytest.approx(plain)
    expected = (1 - share) * np.trace(np.linalg.solve(shrunk, between)) / 2
    assert covary.h_score(X, y, shrinkage=True) == pytest.approx(expected)
    assert covary.h_score([0, 0, 1, 1], list("aabb")) == pytest.approx(0.5)


@pytest.mark.parametrize("features", MAPS)
def test_wide_noise_is_near_chance(features):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(60, 500)), rng.integers(2, size=60)
    assert abs(cross_val_score(MCRClassifier(features), X, y).mean() - 0.5) < 0.2
    assert MCRClassifier(features).fit(X, y).predict_proba(rng.normal(size=(50, 500))).max() < 0.85


def test_each_map_finds_what_the_one_before_cannot():
    X = np.random.default_rng(0).normal(size=(600, 2))
    for y, first in [(np.abs(X[:, 0]) > 0.7, 1), (X[:, 0] * X[:, 1] > 0, 2)]:
        found = [cross_val_score(MCRClassifier(name), X, y, cv=2).mean() > 0.9 for name in MAPS]
        assert found.index(True) == first


def test_batches_and_merges_with_new_levels_and_classes_give_the_whole_fit():
    frame, y = mixed()
    order = np.argsort(y, kind="stable")
    whole, batched = MCRClassifier().fit(frame, y), MCRClassifier()
    parts = np.array_split(order, 5)
    for rows in parts:
        batched.partial_fit(frame.iloc[rows], y[rows])
    merged = MCRClassifier().partial_fit(frame.iloc[parts[0]], y[parts[0]])
    for rows in parts[1:]:
        merged.merge(MCRClassifier().partial_fit(frame.iloc[rows], y[rows]))
    for model in batched, merged:
        assert list(model.classes_) == ["broad", "slim", "tall"]
        assert model.shrinkage_ == whole.shrinkage_
        assert model.predict_proba(frame) == pytest.approx(whole.predict_proba(frame), abs=1e-10)


def test_only_models_with_one_map_merge():
    frame, y = mixed()
    first = MCRClassifier("kernel").fit(frame[:100], y[:100])
    before = first.predict_proba(frame)
    with pytest.raises(ValueError, match="feature maps differ"):
        first.merge(MCRClassifier("kernel").fit(frame[100:], y[100:]))
    assert (first.predict_proba(frame) == before).all()
    assert first.merge(first.fit_alike(frame[100:], y[100:])).score(frame, y) > 0.9


@pytest.mark.parametrize("features", MAPS)
def test_a_row_is_the_same_alone_reordered_and_in_any_container(features):
    frame, y = mixed()
    model = MCRClassifier(features).fit(frame, y)
    expected = model.predict_proba(frame)
    for same in frame.iloc[:, ::-1].assign(extra=1), pl.from_pandas(frame), frame.to_numpy():
        assert model.predict_proba(same) == pytest.approx(expected, abs=1e-12)
    for row in 0, 13, 20:
        assert model.predict_proba(frame[row : row + 1])[0] == pytest.approx(expected[row])
    with pytest.warns(UserWarning, match="not seen in fitting"):
        assert np.isfinite(model.predict_proba(frame.assign(kind="yew"))).all()
    with pytest.raises(ValueError, match="size"):
        model.predict(frame.drop(columns="size"))
    with pytest.raises(ValueError, match=r"size.*holds text"):
        model.predict(frame.assign(size="large"))


@pytest.mark.parametrize("labels", [[10, 9], [True, False], [0.5, 2.0], ["10", "9"], [2.0, -1.0]])
def test_labels_keep_their_type_through_a_file(labels, tmp_path):
    X, y = np.arange(8.0)[:, None], np.repeat(labels, 4)
    MCRClassifier().fit(X, y).save(tmp_path / "model")
    assert MCRClassifier.load(tmp_path / "model").predict(X).tolist() == y.tolist()


def test_leave_one_out_does_not_see_its_own_label():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(80, 60)), rng.integers(2, size=80)
    model = MCRClassifier(shrinkage=0.01).fit(X, y)
    assert model.score(X, y) > 0.9
    assert (model.leave_one_out(X, y).argmax(1) == y).mean() < 0.65


def test_the_command_and_python_read_each_others_models(tmp_path):
    frame, y = mixed()
    frame.assign(y=y).to_csv(table := tmp_path / "trees.csv", index=False)
    model = MCRClassifier("kernel").fit(frame, y)
    model.save(tmp_path / "python")
    listed = command("predict", table, "--model", tmp_path / "python", "--format", "csv")
    listed = pd.read_csv(io.StringIO(listed))
    assert listed.iloc[:, 1:].to_numpy() == pytest.approx(model.predict_proba(frame))
    judged = json.loads(command("evaluate", table, "--model", tmp_path / "python", "--format=json"))
    assert judged[0]["accuracy"] == pytest.approx(model.score(frame, y))

    command("fit", table, "--target", "y", "--features", "kernel", "-o", tmp_path / "command")
    loaded = MCRClassifier.load(tmp_path / "command")
    assert (loaded.features, list(loaded.feature_names_in_)) == ("kernel", list(frame))
    assert loaded.predict_proba(frame) == pytest.approx(model.predict_proba(frame))
    assert (pickle.loads(pickle.dumps(loaded)).predict(frame) == listed["prediction"]).all()


@pytest.mark.parametrize("features", MAPS)
def test_models_of_format_1_predict_what_they_always_have(features):
    """The files and the values date from the first release, and must never be regenerated."""
    expected = json.loads((HERE / "mcr-1" / "expected.json").read_text())[features]
    model = MCRClassifier.load(HERE / "mcr-1" / f"{features}.mcr")
    frame, y = mixed(30)
    assert model.predict_proba(frame[:3]) == pytest.approx(np.array(expected))
    assert model.partial_fit(frame, y).score(frame, y) > 0.8


def test_it_works_without_scikit_learn():
    script = """
import sys; sys.modules["sklearn"] = None
import covary
model = covary.MCRClassifier().set_params(shrinkage=0)
assert model.fit([[0], [1], [4], [5]], list("aabb")).score([[0], [5]], ["a", "b"]) == 1
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("features", ["basis", "kernel"])
def test_ordered_classes_get_honest_probabilities(features):
    random = np.random.default_rng(0)
    X = random.normal(size=(4000, 2))
    y = np.digitize(X[:, 0] + 0.3 * random.normal(size=4000), [-1.2, -0.4, 0.4, 1.2])
    model = MCRClassifier(features).fit(X[:2000], y[:2000])
    sure = model.predict_proba(X[2000:]).max(axis=1).mean()
    assert abs(sure - model.score(X[2000:], y[2000:])) < 0.05


def test_levels_match_by_value():
    y = np.arange(60) % 2
    for fitted, later in [
        (y == 1, y),
        (pd.Categorical(np.where(y, "007", "012")), np.where(y, 7, 12)),
        (pd.Categorical(np.where(y, 0.1, 0.3)), np.where(y, 0.1, 0.3).astype("f4")),
    ]:
        model = MCRClassifier().fit(pd.DataFrame({"a": fitted}), y)
        assert model.score(pd.DataFrame({"a": later}), y) == 1


def test_numbered_columns_match_by_number():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 2)))
    model = MCRClassifier().fit(X, X[0] > 0)
    assert (model.predict(X[[1, 0]]) == model.predict(X)).all()
