"""What `shape` and `DependenceModel.correlations` return."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Level(NamedTuple):
    """How one level of a grouping column compares with all the other rows.

    Attributes:
        name: The level.
        n: Its number of complete rows.
        median: The median of the other column, or NaN if that holds categories or times.
        difference: "higher", "lower", "wider", "narrower", or "more often" and a level.
        p_value: That difference's p-value, corrected for the number of comparisons.
    """

    name: str
    n: int
    median: float
    difference: str
    p_value: float


@dataclass(frozen=True)
class Shape:
    """The shape of a pair.

    Attributes:
        label: A shape; "unclear" if none is likely; "groups" for a dependent pair with a
            categorical or two-valued column; or "none" if the pair may be independent (p > 0.05).
        confidence: The probability of the likeliest shape. It is NaN for "none" and "groups",
            which come from the test and not from the model.
        probabilities: The model's probability for each class, the likeliest first. It is empty
            for a pair with a categorical or two-valued column.
        levels: For "groups", how each level differs, the most different first.
    """

    label: str
    confidence: float
    probabilities: dict[str, float] = field(repr=False)
    levels: list[Level] = field(repr=False)


class Correlations(NamedTuple):
    """The network's estimates for the rows that are not outliers. An undefined one is NaN."""

    dcor: float
    pearson: float


def _shape(
    label: str,
    confidence: float,
    probabilities: list[tuple[str, float]],
    levels: list[tuple[str, int, float, str, float]],
) -> Shape:
    return Shape(label, confidence, dict(probabilities), [Level(*level) for level in levels])
