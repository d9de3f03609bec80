import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks
from test_mcr import command, mixed

from covary import MCRClassifier

SAMPLED = {"check_sample_weight_equivalence_on_dense_data": "batches and folds are made of rows"}


def small(**options):
    return MCRClassifier("network", **{"hidden": (32,), "epochs": 40} | options)


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks([small(epochs=10)], expected_failed_checks=lambda _: SAMPLED)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("loss", ["joint", "one-sided", "softmax"])
def test_each_loss_learns_an_interaction(loss):
    X = np.random.default_rng(0).normal(size=(800, 2))
    y = X[:, 0] * X[:, 1] > 0
    assert small(loss=loss).fit(X[:400], y[:400]).score(X[400:], y[400:]) > 0.85


def test_a_network_that_has_learned_noise_by_heart_is_not_sure():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(60, 500)), rng.integers(2, size=60)
    assert small(epochs=None).fit(X, y).predict_proba(rng.normal(size=(50, 500))).max() < 0.85


def test_weights_count():
    X, y = np.repeat([[0.0], [1.0]], 100, axis=0), np.tile([0, 1], 100)
    weights = np.where(X[:, 0] == y, 9, 1)
    chances = small().fit(X, y, weights).predict_proba([[0.0], [1.0]])
    assert np.diag(chances).min() > 0.85


def test_the_command_fits_the_same_model_on_any_threads(tmp_path):
    frame, y = mixed()
    frame.assign(y=y).to_csv(table := tmp_path / "trees.csv", index=False)
    options = ["--features=network", "--loss=softmax", "--hidden=32", "--epochs=40", "--threads=1"]
    command("fit", table, "--target", "y", *options, "-o", tmp_path / "model")
    loaded, own = MCRClassifier.load(tmp_path / "model"), small(loss="softmax").fit(frame, y)
    assert loaded.get_params() == own.get_params()
    assert loaded.predict_proba(frame[:1]) == pytest.approx(own.predict_proba(frame)[:1], abs=1e-3)
    judged = json.loads(command("evaluate", table, "--model", tmp_path / "model", "--format=json"))
    assert judged[0]["accuracy"] > 0.85
    assert loaded.partial_fit(frame[:20], np.full(20, "new")).predict_proba(frame).shape == (240, 4)
    with pytest.raises(ValueError, match="cross-validate"):
        own.leave_one_out(frame, y)


@pytest.mark.parametrize("bad", [{"loss": "hinge"}, {"hidden": 8}, {"hidden": [0]}, {"epochs": 0}])
def test_a_bad_option_is_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        small(**bad).fit(*mixed())


def test_a_network_of_format_1_predicts_what_it_always_has():
    """The file and the values date from the first release, and must never be regenerated."""
    model = MCRClassifier.load(Path(__file__).parent / "mcr-1" / "network.mcr")
    assert model.predict_proba(mixed(30)[0][:1])[0] == pytest.approx(
        [0.28777, 0.41995, 0.29229], abs=1e-4
    )
