"""Time a recipe's DenseNet in PyTorch, on one thread, and print the result as JSON.

It needs only torch, so `speed.py` can run it with another interpreter.
"""

import argparse
import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import tomllib
import torch
from torch import Tensor, nn


class Grow(nn.Sequential):
    """Appends its output to its input."""

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([x, super().forward(x)], 1)


def build(size: dict[str, Any], channels: int, dropout: float, outputs: int) -> nn.Sequential:
    """Make the same layers as Covary, in the same order."""

    def unit(inputs: int, width: int, window: int, *between: nn.Module) -> list[nn.Module]:
        convolution = nn.Conv2d(inputs, width, window, padding=window // 2, bias=False)
        norm = nn.BatchNorm2d(inputs)
        return [norm, nn.ReLU(inplace=True), *between, convolution, nn.Dropout(dropout)]

    stride, width, growth = size["stem_stride"], size["stem"], size["growth"]
    layers: list[nn.Module] = [nn.Conv2d(channels, width, stride + 2, stride, 1, bias=False)]
    for block, depth in enumerate(size["blocks"]):
        if block:
            kept = int(width * size.get("compression", 1))
            layers += unit(width, kept, 1, nn.AvgPool2d(2))
            width = kept
        for _ in range(depth):
            narrow = size.get("bottleneck", 0) * growth
            first = unit(width, narrow, 1) if narrow else []
            layers.append(Grow(*first, *unit(narrow or width, growth, 3)))
            width += growth
    layers += [nn.BatchNorm2d(width), nn.ReLU(inplace=True), nn.AdaptiveAvgPool2d(1), nn.Flatten()]
    for hidden in size["hidden"]:
        layers += [nn.Linear(width, hidden), nn.ReLU()]
        width = hidden
    return nn.Sequential(*layers, nn.Linear(width, outputs))


def best_seconds(work: Callable[[], object], repeats: int) -> float:
    """Return the shortest of several runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipe", type=Path, help="a recipe with the paper's picture")
    parser.add_argument("job", choices=["predict", "train"])
    parser.add_argument("repeats", type=int)
    options = parser.parse_args()
    recipe = tomllib.loads(options.recipe.read_text())
    training, classes = recipe["training"], len(recipe["target"][0]["classes"])
    torch.set_num_threads(1)
    batch = training["batch_size"]

    def seconds(layout: torch.memory_format) -> float:
        network = build(recipe["network"], 1, training["dropout"], classes).to(memory_format=layout)
        pictures = torch.rand(batch, 1, 16, 16).to(memory_format=layout)
        labels = torch.randint(classes, (batch,))
        adam = torch.optim.Adam(network.parameters(), 2.5e-5, weight_decay=1e-4, fused=True)

        def step() -> None:
            adam.zero_grad()
            nn.functional.cross_entropy(network(pictures), labels).backward()
            adam.step()

        if options.job == "train":
            return best_seconds(step, options.repeats)
        with torch.inference_mode():
            return best_seconds(lambda: network.eval()(pictures[:8]), options.repeats) / 8

    fastest = min(seconds(layout) for layout in [torch.contiguous_format, torch.channels_last])
    print(json.dumps({"seconds": fastest, "version": torch.__version__}))


if __name__ == "__main__":
    main()
