import pickle
from pathlib import Path

import numpy as np
import pytest

import covary

SHIPPED = covary.DependenceModel.default()


def figure_of_eight(rng):
    angle = rng.uniform(0, 2 * np.pi, rng.integers(200, 600))
    return np.sin([angle, 2 * angle]) + rng.normal(0, rng.uniform(0.02, 0.08), (2, len(angle)))


def test_a_taught_shape_is_named_after_pickling_and_in_a_scan():
    rng = np.random.default_rng(0)
    taught = SHIPPED.teach({"eight": [figure_of_eight(rng) for _ in range(10)]})
    taught = pickle.loads(pickle.dumps(taught))
    x, y = figure_of_eight(rng)
    assert covary.shape(-y, x, model=taught).label == "eight" != covary.shape(x, y).label
    found = covary.scan({"x": x, "y": y}, model=taught).to_pandas()
    assert list(found.shape_label) == ["eight"]
    assert taught.heads["shape"] == (*SHIPPED.heads["shape"], "eight")
    assert taught.predict([(x, y)])["shape"].sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("examples", "cause"),
    [
        ({}, "at least one"),
        ({"eight": []}, "one or more"),
        ({"eight": [([1, 2, 3], [3, 1, 2])]}, "example 1: a shape needs 10"),
        ({"eight": [(["a", "b"] * 9, range(18))]}, "cannot be used"),
    ],
)
def test_bad_examples_name_their_cause(examples, cause):
    with pytest.raises(ValueError, match=cause):
        SHIPPED.teach(examples)


def test_a_taught_model_of_format_2_predicts_what_it_always_has():
    """The file holds a network that was never shipped. It must never be regenerated."""
    model = covary.DependenceModel.load(Path(__file__).parent / "taught-2.safetensors")
    angle = np.arange(300) * 0.37
    chances = covary.shape(np.sin(angle), np.sin(2 * angle), model=model).probabilities
    assert chances["spiral"] == pytest.approx(0.55370, abs=1e-4)
