"""Redo the paper's shape experiment, and draw its learning curve and maps (Figures 4 and 5)."""

import numpy as np
from common import ROOT, Vector, print_table, save, train
from matplotlib.figure import Figure
from sklearn.datasets import make_moons
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE

ROWS = 1000
CURVES = {
    "independent": np.zeros_like,
    "linear": lambda x: x,
    "quadratic": np.square,
    "sine": lambda x: np.sin(3 * x),
    "polynomial3": lambda x: x**3 - 2 * x,
    "polynomial4": lambda x: x**4 - 3 * x**2,
}


def fresh_pair(kind: str, rng: np.random.Generator) -> tuple[Vector, Vector]:
    """Draw a pair as the recipe's source does, from a generator that training never touches."""
    noise = rng.uniform(0.1, 0.4)
    if kind in CURVES:
        x = rng.normal(size=ROWS)
        return x, CURVES[kind](x) + rng.normal(0, noise, ROWS)
    angles = rng.uniform(0, 2 * np.pi, ROWS)
    clean = (
        make_moons(ROWS, shuffle=False)[0].T
        if kind == "moons"
        else [np.cos(angles), np.sin(angles)]
    )
    x, y = clean + rng.normal(0, noise / 3, (2, ROWS))
    return x, y


def main() -> None:
    model, log = train(ROOT / "recipes" / "paper-shapes.toml", "--report-every", "200")
    kinds, rng = model.heads["type"], np.random.default_rng(0)
    truth = np.tile(np.arange(len(kinds)), 800)
    pairs = [fresh_pair(kinds[kind], rng) for kind in truth]
    right = model.predict(pairs)["type"].argmax(axis=1) == truth
    steps = [entry["step"] for entry in log]
    accuracy = [entry["validation"]["type"]["accuracy"] for entry in log]
    reached = next(
        (step for step, share in zip(steps, accuracy, strict=True) if share >= 0.998), "never"
    )
    row = [f"{right.sum()} of {len(right)}", f"{accuracy[-1]:.2%}", reached]
    print_table(["Fresh pairs right", "Validation accuracy", "First step at 99.8%"], [row])

    figure = Figure((8, 6.4), layout="constrained")
    (losses, accuracies), maps = figure.subplots(2, 2, height_ratios=[2, 3])
    losses.plot(steps[1:], [entry["loss"] for entry in log[1:]], label="training")
    losses.plot(steps, [entry["validation"]["type"]["loss"] for entry in log], label="validation")
    losses.set(xlabel="step", ylabel="cross-entropy")
    losses.legend()
    accuracies.plot(steps, accuracy, color="C1")
    accuracies.set(xlabel="step", ylabel="validation accuracy")
    vectors = model.vectors(pairs[:1600])
    methods = {"t-SNE": TSNE(random_state=0), "PCA": PCA(2)}
    for panel, (title, method) in zip(maps, methods.items(), strict=True):
        points = method.fit_transform(vectors)
        for index, kind in enumerate(kinds):
            panel.scatter(*points[index :: len(kinds)].T, s=5, linewidths=0, label=kind)
        panel.set(title=title, xticks=[], yticks=[])
    figure.legend(
        *maps[0].get_legend_handles_labels(), loc="outside lower center", ncols=4, markerscale=3
    )
    save(figure, "paper-shapes")


if __name__ == "__main__":
    main()
