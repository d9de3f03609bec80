import itertools
import math
import pickle

import numpy as np
import pytest

import covary

RNG = np.random.default_rng(0)
X, U = RNG.random((2, 600))
NOISE = RNG.normal(size=600)
SIDE = np.where(U > 0.5, 1, -1)
PAIRS = {
    "linear": (X, X + 0.2 * NOISE),
    "monotone": (X, np.exp(4 * X) + 2 * NOISE),
    "u-shape": (X, (X - 0.5) ** 2 + 0.02 * NOISE),
    "wave": (X, np.sin(15 * X) + 0.2 * NOISE),
    "step": (X, (X > 0.4) + 0.1 * NOISE),
    "fan": (X, X * NOISE),
    "ring": (np.cos(2 * np.pi * X) + 0.2 * U, np.sin(2 * np.pi * X) + 0.05 * NOISE),
    "cross": (X, SIDE * (X - 0.5) + 0.03 * NOISE),
    "clusters": (4 * SIDE + NOISE, 4 * SIDE + NOISE[::-1]),
    "boundary": (X, X * U),
    "other": (X * np.cos(14 * X), X * np.sin(14 * X) + 0.02 * NOISE),
}


@pytest.mark.parametrize("label", PAIRS)
def test_each_shape_keeps_its_name_when_turned_rescaled_and_reordered(label):
    x, y = PAIRS[label]
    plain = covary.shape(x, y)
    assert (plain.label, plain.confidence) == (label, plain.probabilities[label])
    assert sum(plain.probabilities.values()) == pytest.approx(1, abs=1e-5)
    for a, b, order in itertools.product([1e-170, -3], [1e170, -1], [1, -1]):
        turned = covary.shape(*[a * x[::-1], b * y[::-1] + 5][::order])
        assert turned.label == label
        assert turned.confidence == pytest.approx(plain.confidence, abs=1e-3)


def test_gaps_are_dropped_and_outliers_ignored():
    x, y = PAIRS["ring"]
    assert covary.shape([*x, np.nan, 1], [*y, 2, np.inf]) == covary.shape(x, y)
    assert covary.shape([*x, 1e9], [*y, -999]).label == "ring"


@pytest.mark.parametrize(
    ("x", "y"), [(X, NOISE[::-1]), (X, 0 * X), ([1, 2, 4], [3, 1, 2]), ([], [])]
)
def test_no_discovery_is_none(x, y):
    found = covary.shape(x, y)
    assert found.label == "none"
    assert math.isnan(found.confidence)


def test_a_handful_of_rows_is_unclear():
    assert covary.shape(range(9), range(9)).label == "unclear"


def test_two_values_make_groups_whose_levels_are_compared():
    found = covary.shape(NOISE + SIDE, SIDE)
    assert found.label == "groups"
    assert {(level.name, level.difference) for level in found.levels} == {
        ("1", "higher"),
        ("-1", "lower"),
    }


def test_a_long_sorted_pair_is_named_from_all_of_its_range():
    x = np.linspace(-1, 1, 300_000)
    assert covary.shape(x, x**2).label == "u-shape"


def test_vectors_keep_direction_and_do_not_depend_on_the_batch():
    x, y = PAIRS["linear"]
    rising = covary.embed(x, y)
    distance = [np.linalg.norm(rising - covary.embed(x, z)) for z in [X + 0.2 * NOISE[::-1], -y]]
    assert distance[1] > 2 * distance[0]
    batch = covary.DependenceModel.default().vectors([*PAIRS.values()] * 4)
    np.testing.assert_array_equal(batch[33], rising)
    with pytest.raises(ValueError, match="categorical"):
        covary.embed(x, SIDE.astype(str).astype(object) + "!")
    with pytest.raises(ValueError, match="equally long"):
        covary.embed(x, y[1:])


def test_the_correlation_heads_are_close_and_symmetric():
    model, (x, y) = covary.DependenceModel.default(), PAIRS["linear"]
    found = model.correlations(x, y)
    assert found.pearson == pytest.approx(np.corrcoef(x, y)[0, 1], abs=0.02)
    assert found.dcor == pytest.approx(covary.measure(x, y, "dcor_sq_unbiased") ** 0.5, abs=0.02)
    assert model.correlations(-y, x) == pytest.approx((found.dcor, -found.pearson), abs=1e-5)
    assert np.isnan(model.correlations(x, 0 * x)).all()
    assert model.predict([(x, y)])["pearson"].tolist() == [found.pearson]


def test_a_model_survives_saving_and_pickling_but_not_damage(tmp_path):
    model, path = covary.DependenceModel.default(), tmp_path / "model.safetensors"
    model.save(path)
    assert covary.DependenceModel.load(path).id == pickle.loads(pickle.dumps(model)).id == model.id
    assert covary.shape(*PAIRS["fan"], model=path) == covary.shape(*PAIRS["fan"])
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(ValueError, match="damaged or truncated"):
        covary.scan({"x": X, "u": U}, model=path)
    with pytest.raises(FileNotFoundError):
        covary.DependenceModel.load(tmp_path / "absent.safetensors")


def test_a_table_gives_the_vectors_and_look_alikes_of_its_pairs():
    table = {"x": X, **{name: PAIRS[name][1] for name in ["linear", "wave", "fan"]}, "side": SIDE}
    table["ripple"] = np.sin(14 * X) + 0.2 * NOISE[::-1]
    found = covary.embed_pairs(table)
    assert (len(found), list(found.skipped)) == (10, ["side"])
    assert found.model == covary.DependenceModel.default().id
    for row, vector in zip(found, found.vectors, strict=True):
        np.testing.assert_array_equal(vector, covary.embed(table[row["x"]], table[row["y"]]))
    frame = found.to_pandas()
    assert frame.model[0] == found.model
    np.testing.assert_array_equal(frame.filter(like="z_"), found.vectors)
    best = next(iter(covary.similar(table, "x", "wave", top=3)))
    assert (best["x"], best["y"], best["shape_label"]) == ("x", "ripple", "wave")
