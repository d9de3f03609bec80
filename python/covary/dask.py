"""Scans and classifiers on a Dask cluster. Install them with `pip install covary[dask]`.

The workers run the same Rust code as `covary.scan`. Each task can be computed again from its
inputs, so a worker may die at any time.
"""

from __future__ import annotations

import copy
import functools
import inspect
import os
import warnings
from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, Any

from . import _inputs, _native, _tables
from ._native import Summary
from ._results import Scan

if TYPE_CHECKING:
    from ._mcr import MCRClassifier

try:
    import dask
    import distributed
except ImportError as error:
    raise ImportError("covary.dask needs Dask; run: pip install 'covary[dask]'") from error

__all__ = ["fit", "scan"]

# More shares even out the workers' loads and lose less to a death, but each sorts every column.
_SHARES_A_THREAD = 4
_MERGED_AT_ONCE = 4
_SAMPLE_ROWS = 100_000


def scan(data: Any, *arguments: Any, client: Any = None, **options: Any) -> Scan:
    """Do as `covary.scan`, on the workers of a `distributed.Client`; by default the current one.

    A table in memory, or the path of one file, is taken as wide: each worker holds all of it and
    tests a share of the pairs, and the result is that of `covary.scan`.

    A Dask DataFrame, a folder or a list of paths is taken as long: each partition or file is
    summarised where it lies, and the result is that of a streamed scan. `memory` is then what one
    task may use, by default 1 GB.

    Paths must be the same on every worker. `threads` is that of one task, by default 1.
    """
    client = client or distributed.get_client()
    bound = inspect.signature(_tables.scan).bind(data, *arguments, **options)
    bound.apply_defaults()
    asked = bound.arguments | {"threads": bound.arguments["threads"] or 1, "progress": False}
    request, partitions = _tables.request(asked), _partitions(data)
    if partitions is None:
        found = _scan_wide(data, request, client)
    else:
        found = _scan_long(partitions, request, client)
    return _tables.result(found.result(), bound.arguments)


def fit(model: MCRClassifier, data: Any, target: Hashable, *, client: Any = None) -> MCRClassifier:
    """Return a copy of `model`, fitted to a Dask DataFrame by merging its partitions' moments.

    With `features="linear"` the result is that of one fit to all the rows. Any other feature map is
    fitted to a random 100,000 rows, and the classifier then to all. Rows without a target are left
    out.
    """
    client = client or distributed.get_client()
    if not _inputs.is_a(data, "dask.dataframe", "DataFrame"):
        raise TypeError(f"data must be a Dask DataFrame, not {type(data).__name__}")
    data = data.dropna(subset=[target])
    rows = client.compute(data.shape[0]).result()
    if rows == 0:
        raise ValueError(f"no row has a value in {target!r}")
    sample = data.sample(frac=min(1.0, _SAMPLE_ROWS / rows), random_state=model.seed)
    blank = type(model)(**model.get_params())
    template = _task(
        _start, _Held(blank), sample.repartition(npartitions=1).to_delayed()[0], target
    )
    parts = [_task(_fit_alike, template, part, target) for part in data.to_delayed()]
    fitted: MCRClassifier = client.compute(_reduce(_merge_models, parts)).result()
    return fitted


def _partitions(data: Any) -> list[Any] | None:
    if _inputs.is_a(data, "dask.dataframe", "DataFrame"):
        # Each pass computes a partition anew, so none stays in memory.
        return list(data.to_delayed())
    if _is_path(data) and os.path.isdir(os.path.expanduser(data)):
        data = [data]
    if not (isinstance(data, (list, tuple)) and data and all(map(_is_path, data))):
        return None
    return [file for path in data for file in _native.files(_absolute(path))]


def _scan_wide(data: Any, request: Any, client: Any) -> Any:
    with warnings.catch_warnings():
        # In the graph, unlike scattered data, the table outlives the workers that hold it.
        warnings.filterwarnings("ignore", "Sending large graph")
        table = client.submit(
            _first, _Held(_absolute(data) if _is_path(data) else data), pure=False
        )
    count = _SHARES_A_THREAD * max(1, sum(client.nthreads().values()))
    screens = [_task(_screen, table, request, index, count) for index in range(count)]
    return client.compute(_task(_scan, _reduce(_merge, screens), table, request))


def _scan_long(partitions: list[Any], request: Any, client: Any) -> Any:
    first = _task(_survey, partitions[0], request, 0, None)
    others = [_task(_survey, own, request, at, first) for at, own in enumerate(partitions) if at]
    survey = client.compute(_reduce(_merge, [first, *others]))
    tested = []
    for tile in range(client.submit(_call, "tiles", survey, request).result()):
        counts = [
            _task(_count, survey, own, request, at, tile) for at, own in enumerate(partitions)
        ]
        tested.append(_task(_call, "test", survey, request, _reduce(_merge, counts)))
    return client.compute(_task(_call, "finish", survey, request, _reduce(_merge, tested)))


class _Held:
    """Keeps Dask from searching a value for tasks, as it would a list or a dict."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _task(function: Callable[..., Any], *arguments: Any) -> Any:
    return dask.delayed(function, pure=False, traverse=False)(*arguments)


def _reduce(merge: Callable[..., Any], parts: Sequence[Any]) -> Any:
    while len(parts) > 1:
        starts = range(0, len(parts), _MERGED_AT_ONCE)
        parts = [_task(merge, *parts[at : at + _MERGED_AT_ONCE]) for at in starts]
    return parts[0]


def _is_path(value: Any) -> bool:
    return isinstance(value, (str, os.PathLike))


def _absolute(path: Any) -> str:
    return os.path.abspath(os.path.expanduser(os.fsdecode(path)))


def _has_rows(partition: Any) -> bool:
    return _is_path(partition) or len(partition) > 0


def _first(held: _Held) -> Any:
    return held.value


def _screen(data: Any, request: Any, index: int, count: int) -> Summary:
    return Summary.screen(_inputs.table(data), request, index, count)


def _scan(screen: Summary, data: Any, request: Any) -> dict[str, Any]:
    return screen.scan(_inputs.table(data), request)


def _survey(partition: Any, request: Any, number: int, earlier: Summary | None) -> Summary:
    if not _has_rows(partition):
        return Summary.empty()
    return Summary.survey(_inputs.table(partition), request, number, earlier)


def _count(survey: Summary, partition: Any, request: Any, number: int, tile: int) -> Summary:
    source = _inputs.table(partition) if _has_rows(partition) else None
    return survey.count(source, request, number, tile)


def _call(method: str, survey: Summary, *arguments: Any) -> Any:
    return getattr(survey, method)(*arguments)


def _merge(*parts: Summary) -> Summary:
    return functools.reduce(Summary.merged, parts)


def _start(blank: _Held, sample: Any, target: Hashable) -> MCRClassifier:
    model: MCRClassifier = copy.copy(blank.value)
    return model.partial_fit(sample.drop(columns=[target]), sample[target])


def _fit_alike(template: MCRClassifier, frame: Any, target: Hashable) -> MCRClassifier | None:
    return template.fit_alike(frame.drop(columns=[target]), frame[target]) if len(frame) else None


def _merge_models(*parts: MCRClassifier | None) -> MCRClassifier | None:
    # Copies, since a task that runs twice must find its inputs unchanged.
    models = [copy.copy(part) for part in parts if part is not None]
    return functools.reduce(lambda all, more: all.merge(more), models) if models else None
