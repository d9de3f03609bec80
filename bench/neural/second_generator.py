"""Pairs of known shape that share no code with the training generator.

Its formulas, marginals and noise are mostly ones that training never uses. It is for measuring
only: nothing is tuned on it.
"""

from collections.abc import Callable

import numpy as np
from common import Vector
from numpy.random import Generator
from scipy import special

Pair = tuple[Vector, Vector]


def draw(shape: str, n: int, rng: Generator) -> Pair:
    """Return `n` rows of the shape, in a random orientation and in random units."""
    return disguise(_MAKERS[shape](n, rng), rng)


def disguise(pair: Pair, rng: Generator) -> Pair:
    """Turn and rescale a pair at random, and sometimes round it or add outliers."""
    columns, n = list(pair), len(pair[0])
    for axis, values in enumerate(columns):
        values = values / values.std()
        if rng.random() < 0.2:
            values = np.floor(values * rng.integers(5, 20))
        columns[axis] = values * rng.choice([-1, 1]) * 10 ** rng.uniform(-3, 4) + rng.normal(0, 99)
    if rng.random() < 0.15:
        wild = rng.choice(n, max(1, n // 200), replace=False)
        columns[1][wild] += 3 * columns[1].std() * rng.standard_cauchy(len(wild))
    first = rng.integers(2)
    return columns[first], columns[1 - first]


def _margin(n: int, rng: Generator) -> Vector:
    """Values that span [0, 1]."""
    values = [
        lambda: rng.triangular(0, rng.uniform(0.2, 0.8), 1, n),
        lambda: rng.beta(rng.uniform(0.8, 2.5), rng.uniform(0.8, 2.5), n),
        lambda: rng.random(n) + 0.4 * rng.random(n),
        lambda: special.logit(rng.uniform(0.04, 0.96, n)),
        lambda: np.sqrt(-np.log(rng.uniform(0.02, 1, n))),
        lambda: rng.permutation(n) + 0.0,
    ][rng.integers(6)]()
    return (values - values.min()) / np.ptp(values)


def _noise(n: int, rng: Generator) -> Vector:
    values = [
        lambda: rng.logistic(size=n),
        lambda: rng.standard_t(7, n),
        lambda: rng.triangular(-1, 0, 1, n),
        lambda: rng.gumbel(size=n),
        lambda: rng.normal(size=n) * np.where(rng.random(n) < 0.08, 2.5, 1),
    ][rng.integers(5)]()
    return (values - values.mean()) / values.std()


def _curves(noisiest: float, *formulas: Callable[[Vector, float], Vector]) -> Callable[..., Pair]:
    """Make a generator of curves. Each formula takes x and a parameter from [0, 1]."""

    def make(n: int, rng: Generator) -> Pair:
        x = _margin(n, rng)
        y = formulas[rng.integers(len(formulas))](x, rng.random())
        return x, y + y.std() * rng.uniform(0.05, noisiest) * _noise(n, rng)

    return make


def _fan(n: int, rng: Generator) -> Pair:
    x = _margin(n, rng)
    width = [0.06 + x, np.sinh(2 * x) / 3.6 + 0.05, np.log1p(3 * x) / 1.4 + 0.03][rng.integers(3)]
    return x, rng.choice([0, 0.5, 3]) * x + width * _noise(n, rng)


def _ring(n: int, rng: Generator) -> Pair:
    angle = rng.vonmises(rng.uniform(-3, 3), rng.uniform(0, 0.8), n)
    radius = np.exp(rng.uniform(0.03, 0.16) * _noise(n, rng))
    radius *= 1 + rng.uniform(0, 0.2) * np.cos(angle)
    return radius * np.cos(angle), radius * np.sin(angle + rng.uniform(-0.6, 0.6))


def _cross(n: int, rng: Generator) -> Pair:
    t, branch = 2 * _margin(n, rng) - 1, rng.random(n) < rng.uniform(0.35, 0.65)
    z = [
        np.where(branch, t + 1j * np.sinh(t), t - 1j * np.arctan(1.5 * t)),
        t * np.exp(1j * (rng.uniform(0, np.pi) + branch * rng.uniform(0.9, 1.57))),
        t + 1j * np.where(branch, 1, -1) * special.erfc(-2 * t - 0.3) ** 2 / 4,
    ][rng.integers(3)]
    blur = rng.uniform(0.02, 0.08)
    return z.real + blur * _noise(n, rng), z.imag + blur * _noise(n, rng)


def _clusters(n: int, rng: Generator) -> Pair:
    count = rng.integers(2, 6)
    # Two centres lie on a diagonal, since side by side they would leave x and y independent.
    start = rng.uniform(0.5, 1.1) if count != 4 else rng.uniform(0, 0.4)
    centres = np.exp(1j * (start + 2 * np.pi * np.arange(count) / count))
    centres *= rng.uniform(0.8, 1.3, count)
    member = rng.choice(count, n, p=rng.dirichlet(np.full(count, 8)))
    mixing = (np.eye(2) + rng.normal(0, 0.25, (count, 2, 2))) * rng.uniform(0.07, 0.2)
    offsets = np.einsum("nij,jn->in", mixing[member], [_noise(n, rng), _noise(n, rng)])
    return centres[member].real + offsets[0], centres[member].imag + offsets[1]


def _boundary(n: int, rng: Generator) -> Pair:
    if rng.random() < 0.3:
        shares = rng.dirichlet([1, 1, rng.uniform(1, 1.6)], n)
        return shares[:, 0], shares[:, 1]
    x = _margin(n, rng)
    top = [np.sin(np.pi * x / 2), np.tan(1.2 * x), 1 / (1 + 6 * x) - 0.1][rng.integers(3)]
    return x, top * rng.beta(rng.uniform(0.8, 1.1), rng.uniform(0.9, 1.8), n)


def _other(n: int, rng: Generator) -> Pair:
    t = rng.uniform(0, 2 * np.pi, n)
    z = [
        np.exp((0.13 + 1j) * 2.2 * t),
        np.cos(4 * t) * np.exp(1j * t) if rng.random() < 0.5 else np.sin(5 * t) * np.exp(1j * t),
        np.cos(t) * (1 + 1j * np.sin(t)) / (1 + np.sin(t) ** 2),
        t + 1j * np.mod(t * 0.35 + rng.integers(3, size=n) / 3 + 0.08 * rng.random(n), 1),
    ][rng.integers(4)]
    blur = rng.uniform(0.01, 0.05)
    x, y = z.real / z.real.std(), z.imag / z.imag.std()
    return x + blur * _noise(n, rng), y + blur * _noise(n, rng)


_MAKERS: dict[str, Callable[[int, Generator], Pair]] = {
    "linear": _curves(1.2, lambda x, _: x),
    "monotone": _curves(
        0.35,
        lambda x, a: x / (0.05 + 0.2 * a + x),
        lambda x, a: np.arcsinh((10 + 40 * a) * x),
        lambda x, a: np.tan((1.3 + 0.15 * a) * x),
        lambda x, a: special.gamma(2 + (2 + a) * x),
        lambda x, a: special.erf((2 + a) * x),
    ),
    "u-shape": _curves(
        0.6,
        lambda x, a: np.cosh(4 * (x - 0.4 - 0.2 * a)),
        lambda x, a: 1 / (1 + (5 * (x - 0.35 - 0.3 * a)) ** 2),
        lambda x, a: special.entr(x) + special.entr(1 - x) + 0.2 * a * x,
        lambda x, a: x**2 * np.exp(-(4.5 + a) * x**1.5),
    ),
    "wave": _curves(
        0.5,
        lambda x, a: special.j0(3 + (11 + 14 * a) * x),
        lambda x, a: special.ellipj((14 + 20 * a) * x, 0.8)[0],
        lambda x, a: special.airy(-(7 + 4 * a) * x - 1)[0],
        lambda x, a: special.eval_legendre(5 + int(3 * a), 1.9 * x - 0.95),
    ),
    "step": _curves(
        0.4,
        lambda x, a: (x > np.quantile(x, 0.3 + 0.4 * a)) + 0.0,
        lambda x, a: np.exp(-np.exp(-70 * (x - np.quantile(x, 0.3 + 0.4 * a)))),
        lambda x, a: np.clip(25 * (x - np.quantile(x, 0.3 + 0.4 * a)), 0, 1),
    ),
    "fan": _fan,
    "ring": _ring,
    "cross": _cross,
    "clusters": _clusters,
    "boundary": _boundary,
    "other": _other,
}
