"""The report of a scan, and the plot of a pair."""

from __future__ import annotations

import html
import os
from dataclasses import dataclass
from typing import Any

from . import _native


class Report(str):
    """A report's HTML. It is a string that shows itself in a notebook."""

    __slots__ = ()

    def _repr_html_(self) -> str:
        return _native.Draft.framed(self)

    def __repr__(self) -> str:
        return f"<covary.Report of {len(self):,} characters of HTML>"


@dataclass(frozen=True, repr=False, eq=False)
class Reporter:
    """What a scan keeps in order to make its report later."""

    draft: _native.Draft
    title: str | None
    model: _native.DependenceModel | None
    running: tuple[int | None, int, bool | None]

    @classmethod
    def of(
        cls,
        draft: _native.Draft,
        data: Any,
        model: Any,
        running: tuple[int | None, int, bool | None],
    ) -> Reporter:
        name = os.path.basename(os.fsdecode(data)) if isinstance(data, (str, os.PathLike)) else None
        # A model's file, like the data, may have gone by the time it is needed.
        if isinstance(model, (str, os.PathLike)):
            model = _native.DependenceModel.load(model)
        return cls(draft, name and name.encode(errors="replace").decode(), model, running)

    def report(self, path: str | os.PathLike[str] | None, title: str | None) -> Report | None:
        drawing = (title or self.title, self.model, self.running)
        if path is None:
            return Report(self.draft.page(False, drawing))
        self.draft.save(os.path.expanduser(path), drawing)
        return None

    def preview(self, summary: str) -> str:
        """Return a brief report for a notebook, and the summary for viewers that drop frames."""
        page = self.draft.page(True, (self.title, self.model, self.running))
        counts = html.escape(summary.partition("\n")[0])
        return f"{_native.Draft.framed(page)}<p>{counts}</p>"


def plot(x: Any, y: Any) -> _native.Plot:
    """Plot two columns: as points or their density, or as boxes or a mosaic for categories.

    Takes what `covary.measure` takes, and labels the axes with the columns' names if they have any.
    The result shows as SVG in a notebook, prints as text, and has `save("out.svg")`.

    Raises:
        ValueError: The columns differ in length, or no row has a value in both.
    """
    from ._tables import _reading

    names = [getattr(column, "name", None) for column in (x, y)]
    labels = [axis if name in (None, "") else name for name, axis in zip(names, "xy", strict=True)]
    return _native.plot(("columns", labels, [x, y]), _reading(None, None, None, {}))
