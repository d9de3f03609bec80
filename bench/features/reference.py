"""AutoLearn and its learned gate, written plainly with scikit-learn and `dcor`, for numeric tables.

scikit-learn no longer has `RandomizedLasso`, so stability selection calls `lars_path` as it did.
"""

from itertools import combinations, permutations
from typing import Any

import dcor
import numpy as np
from common import Matrix
from sklearn.feature_selection import mutual_info_classif
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge, lars_path
from sklearn.preprocessing import scale

import covary

REGRESSIONS = {"ridge": Ridge, "kernel_ridge": lambda: KernelRidge(kernel="rbf", gamma=1)}
Choices = dict[tuple[int, int], str]


def by_dcor(x: Matrix) -> Choices:
    choices = {}
    for i, j in combinations(range(x.shape[1]), 2):
        found = dcor.distance_correlation(x[:, i], x[:, j], method="mergesort")
        if found > 0:
            choices[i, j] = choices[j, i] = "ridge" if found >= 0.7 else "kernel_ridge"
    return choices


def by_network(x: Matrix) -> Choices:
    """Borrow Covary's network, since scikit-learn has none that reads these weights."""
    pairs, columns = list(permutations(range(x.shape[1]), 2)), np.ascontiguousarray(x.T)
    model = covary.DependenceModel.usefulness()
    heads = model.predict([(columns[i], columns[j]) for i, j in pairs])
    choices = {}
    for name in REGRESSIONS:
        choices |= {pair: name for pair, p in zip(pairs, heads[name], strict=True) if p > 0.2}
    return choices


def stability(candidates: Matrix, y: Any) -> Matrix:
    """Return the share of 200 randomised lassos that use each candidate."""
    (rows, width), rng = candidates.shape, np.random.default_rng(0)
    x, y = scale(candidates) / np.sqrt(rows), scale(y.astype(float))
    alphas, _, path = lars_path(x, y, method="lasso")
    aic = ((y[:, None] - x @ path) ** 2).sum(axis=0) + 2 * np.count_nonzero(path, axis=0)
    alpha, counts = alphas[aic.argmin()], np.zeros(width)
    for _ in range(200):
        taken = rng.permutation(rows)[: int(np.ceil(0.75 * rows))]
        weak = (x[taken] - x[taken].mean(axis=0)) * rng.choice([0.5, 1.0], width)
        options = {"alpha_min": alpha, "method": "lasso", "return_path": False}
        counts += lars_path(weak, y[taken] - y[taken].mean(), **options)[2] != 0
    return counts / 200


def fit(method: str, x: Matrix, y: Any, names: list[str], batched: bool) -> dict[str, Matrix]:
    """Return the chosen features by name. Without `batched`, each pair is fitted on its own."""
    kept = np.flatnonzero(mutual_info_classif(x, y, random_state=0) > 0)
    x, names = scale(x[:, kept]), [names[at] for at in kept]
    choices = by_dcor(x) if method == "autolearn" else by_network(x)
    features = {}
    for i in range(len(names)):
        for kind, make in REGRESSIONS.items():
            partners = [j for j in range(len(names)) if choices.get((i, j)) == kind]
            for group in [partners] if batched and partners else [[j] for j in partners]:
                fitted = make().fit(x[:, [i]], x[:, group]).predict(x[:, [i]]).reshape(len(x), -1)
                for j, forecast in zip(group, fitted.T, strict=True):
                    features[f"forecast({names[j]} ~ {names[i]})"] = forecast
                    features[f"residual({names[j]} ~ {names[i]})"] = x[:, j] - forecast
    scores = stability(np.column_stack(list(features.values())), y)
    stable = [name for name, score in zip(features, scores, strict=True) if score > 0.1]
    values = np.column_stack([features[name] for name in stable])
    gains = mutual_info_classif(values, y, random_state=0)
    return {name: features[name] for name, gain in zip(stable, gains, strict=True) if gain > 0}
