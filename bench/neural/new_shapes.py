"""Five shapes that no training source draws, for measuring how well a new shape is taught.

They were fixed before teaching was built, and nothing is tuned on them.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from second_generator import Pair, disguise

Points = NDArray[np.complex128]


def draw(shape: str, n: int, rng: Generator) -> Pair:
    """Return `n` blurred rows of the shape, in a random orientation and in random units."""
    z = MAKERS[shape](n, rng)
    x, y = (v / v.std() + rng.uniform(0.02, 0.1) * rng.normal(size=n) for v in (z.real, z.imag))
    return disguise((x, y), rng)


def _hysteresis(n: int, rng: Generator) -> Points:
    """Two S-curves that part in the middle and meet at both ends."""
    x, side = rng.uniform(-1, 1, n), rng.choice([-1, 1], n)
    return x + 1j * np.tanh(rng.uniform(3, 7) * (x + side * rng.uniform(0.15, 0.35)))


def _staircase(n: int, rng: Generator) -> Points:
    """Four to six plateaus of uneven lengths and heights."""
    count, x = rng.integers(4, 7), rng.random(n)
    edges, heights = np.cumsum(rng.uniform(0.7, 1.3, (2, count)), axis=1)
    return x + 1j * heights[np.searchsorted(edges, x * edges[-1])]


def _heart(n: int, rng: Generator) -> Points:
    """A closed outline with two lobes and a point."""
    t = rng.uniform(0, 2 * np.pi, n)
    return np.sin(t) + 1j * (np.cos(t) + rng.uniform(0.8, 1.3) * np.abs(np.sin(t)) ** 0.7)


def _arches(n: int, rng: Generator) -> Points:
    """Two or three arcs, one inside another."""
    radius = rng.choice(np.linspace(rng.uniform(0.35, 0.6), 1, rng.integers(2, 4)), n)
    return radius * np.exp(1j * (np.pi / 2 + rng.uniform(1.2, 1.7) * rng.uniform(-1, 1, n)))


def _comet(n: int, rng: Generator) -> Points:
    """A round clump with a thin, slightly bent tail."""
    head = rng.uniform(0.08, 0.14) * (rng.normal(size=n) + 1j * rng.normal(size=n))
    t = rng.random(n)
    tail = (t + 1j * rng.uniform(-0.25, 0.25) * t**2) * np.exp(1j * rng.uniform(0.5, 1.1))
    return np.where(rng.random(n) < rng.uniform(0.4, 0.6), head, tail)


MAKERS: dict[str, Callable[[int, Generator], Points]] = {
    "hysteresis": _hysteresis,
    "staircase": _staircase,
    "heart": _heart,
    "arches": _arches,
    "comet": _comet,
}
