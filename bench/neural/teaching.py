"""Teach five new shapes from ten examples each, 20 times, and measure what is gained and lost.

Every pair has 100 to 5,000 rows. The shipped shapes come from the second generator.
"""

import time
from collections.abc import Callable

import new_shapes
import numpy as np
import second_generator
from common import SHAPES, print_table
from second_generator import Pair

import covary

DRAWS, EXAMPLES, FRESH = 20, 10, 100
Draw = Callable[[str, int, np.random.Generator], Pair]


def pairs(draw: Draw, shape: str, count: int, rng: np.random.Generator) -> list[Pair]:
    sizes = np.exp(rng.uniform(np.log(100), np.log(5000), count)).round().astype(int)
    return [draw(shape, n, rng) for n in sizes]


def share_right(model: covary.DependenceModel, cases: dict[str, list[Pair]]) -> float:
    """Return the percentage that `covary.shape` names rightly; `unclear` and `none` are wrong."""
    labels = [covary.shape(*p, model=model).label == s for s, some in cases.items() for p in some]
    return 100 * float(np.mean(labels))


def main() -> None:
    rng, shipped = np.random.default_rng(0), covary.DependenceModel.default()
    old = {shape: pairs(second_generator.draw, shape, FRESH, rng) for shape in SHAPES}
    before, names = share_right(shipped, old), list(new_shapes.MAKERS)
    # For each draw and shape: the recall and the fall when taught alone, and when taught together.
    figures, seconds = np.zeros((DRAWS, len(names), 4)), []
    for draw in figures:
        examples = {name: pairs(new_shapes.draw, name, EXAMPLES, rng) for name in names}
        together = shipped.teach(examples)
        draw[:, 3] = before - share_right(together, old)
        for name, row in zip(names, draw, strict=True):
            start = time.process_time()
            alone = shipped.teach({name: examples[name]})
            seconds.append(time.process_time() - start)
            fresh = {name: pairs(new_shapes.draw, name, FRESH, rng)}
            row[0], row[2] = share_right(alone, fresh), share_right(together, fresh)
            row[1] = before - share_right(alone, old)

    means = [*figures.mean(axis=0), figures.mean(axis=(0, 1))]
    rows = ([n, *(f"{v:.1f}" for v in m)] for n, m in zip([*names, "Mean"], means, strict=True))
    print_table(["Shape", "Recall, alone", "Fall", "Recall, together", "Fall"], rows)
    print(f"shipped shapes right before teaching: {before:.1f}%")
    print(
        f"lowest recall {figures[..., ::2].min():.0f}%, worst fall {figures[..., 1::2].max():.1f}"
    )
    print(f"median CPU time to teach one shape: {np.median(seconds):.2f} s")


if __name__ == "__main__":
    main()
