import io
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks
from sklearn.utils.estimator_checks import parametrize_with_checks

from covary import FeatureSelector


def planted(rows=1200):
    """Return a table whose class follows a turn, a level, a gap and the XOR of two columns."""
    rng = np.random.default_rng(4)
    frame = pd.DataFrame(rng.normal(size=(rows, 6)), columns=["turn", "gappy", *"abcd"])
    frame["kind"] = rng.choice(["oak", "elm", "ash"], rows)
    frame["twin"] = frame.turn * 2
    frame.loc[rng.random(rows) < 0.3, "gappy"] = np.nan
    score = frame.turn.abs() + (frame.kind == "elm") + frame.gappy.isna() + (frame.a * frame.c > 0)
    return frame, score + 0.3 * rng.normal(size=rows) > 2


@parametrize_with_checks([FeatureSelector(), FeatureSelector(2)])
def test_scikit_learn_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "check",
    [
        "check_set_output_transform",
        "check_transformer_get_feature_names_out",
        "check_transformer_get_feature_names_out_pandas",
    ],
)
def test_names_and_set_output(check):
    getattr(estimator_checks, check)("FeatureSelector", FeatureSelector())


def test_it_finds_each_fact_once_on_any_threads():
    frame, y = planted()
    selector = FeatureSelector(threads=1).fit(frame, y)
    assert list(selector.get_feature_names_out()) == ["turn", "gappy", "a", "c", "kind"]
    assert {"a", "c"} in map(set, selector.interactions_)
    assert selector.scores_[2] > 0.03 > selector.scores_alone_[2]
    assert selector.scores_[7] < 0.003 < selector.scores_alone_[7]
    assert (FeatureSelector(threads=2).fit(frame, y).scores_ == selector.scores_).all()
    assert len(FeatureSelector(7).fit(frame, y).selected_) == 7


def test_the_kept_columns_come_back_unchanged_in_any_container():
    frame, y = planted()
    selector = pickle.loads(pickle.dumps(FeatureSelector().fit(frame, y)))
    names, turned = list(selector.get_feature_names_out()), frame.iloc[:9, ::-1]
    pd.testing.assert_frame_equal(selector.transform(turned), turned[names])
    assert selector.transform(pl.from_pandas(turned)).columns == names
    assert selector.transform(pa.table(turned)).column_names == names
    assert list(selector.transform(dict(turned))) == names
    assert selector.transform(frame.to_numpy()).shape == (1200, 5)
    with pytest.raises(ValueError, match="kind"):
        selector.transform(frame.drop(columns="kind"))


def test_noise_stays_at_chance_and_a_leak_is_named():
    x, y = np.random.default_rng(1).normal(size=(60, 500)), np.arange(60) % 2
    for selector in FeatureSelector(), FeatureSelector(40):
        assert cross_val_score(make_pipeline(selector, LogisticRegression()), x, y).mean() < 0.68
    frame, y = planted()
    with pytest.warns(UserWarning, match="leak: 'refund'"):
        assert FeatureSelector().fit(frame.assign(refund=5 - y), y).selected_ == ["refund"]
    with pytest.raises(ValueError, match="k must be"):
        FeatureSelector(0).fit(frame, y)


def test_the_command_chooses_what_python_does():
    frame, y = planted()
    line = [sys.executable, "-m", "covary", "select", "-", "--target=y", "--all", "--format=csv"]
    text = frame.assign(y=y).to_csv(index=False)
    run = subprocess.run(line, input=text, capture_output=True, text=True, check=True)
    listed = pd.read_csv(io.StringIO(run.stdout))
    assert list(listed.column[listed.selected == 1]) == FeatureSelector().fit(frame, y).selected_
    assert len(listed) == 8
    assert "5 of 8 columns selected" in run.stderr


def test_a_renamed_column_is_matched_or_refused_but_never_guessed():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)), columns=["Unit Price", "n"])
    selector = FeatureSelector(1).fit(X, X["Unit Price"] + 0.5 * X["n"] > 0)
    assert list(selector.transform(X.set_axis(["n", "unit_price"], axis=1))) == ["unit_price"]
    with pytest.raises(ValueError, match="lacks the fitted column"):
        selector.transform(X.set_axis(["a", "b"], axis=1))
