"""Functions of a whole table."""

import json
import os
import sys
import warnings
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from . import _inputs, _native
from ._report import Reporter
from ._results import Embedding, Matrix, Pairs, Scan

_MEASURES = ("pearson", "spearman", "dcor")
_Model = _native.DependenceModel | str | os.PathLike[str] | None
_Types = Mapping[Any, str | Sequence[Any]]
_FILE_OPTIONS = ("delimiter", "decimal", "dates", "encoding", "header", "sheet", "transpose")


def scan(
    data: Any,
    target: Hashable = None,
    measures: str | Iterable[str] | None = _MEASURES,
    top: int | None = 1000,
    threads: int | None = None,
    seed: int = 0,
    *,
    fdr: float = 0.05,
    distinct: bool = False,
    given: str | int | Iterable[str | int] | None = None,
    cluster: Hashable = None,
    time: Hashable = None,
    missing: bool = True,
    memory: int | str | None = None,
    model: _Model = None,
    columns: Iterable[str | int] | None = None,
    exclude: Iterable[str | int] | None = None,
    types: _Types | None = None,
    progress: bool | None = None,
    **reading: Any,
) -> Scan:
    """Test every pair of columns for any kind of dependence, and return the best first.

    Args:
        data: A pandas or polars DataFrame, an Arrow table, a 2D array, a dict of columns, or the
            path of a CSV, TSV, Parquet, Arrow or Excel file or of a folder. Rows are observations.
        target: Test only the pairs that hold this column, which is then their `y`.
        measures: The measures to compute for the pairs returned, from `covary.MEASURES`.
        top: How many pairs to return; None returns all.
        threads: The number of threads; None uses every core. It never changes the result.
        seed: Seeds permutations and random features.
        fdr: The false discovery rate at which a pair counts as found.
        distinct: Return each fact once, leaving out the findings that repeat an earlier one.
        given: Give strengths and p-values after adjusting for these columns.
        cluster: Allow for repeated measures: rows with the same value in this column.
        time: Allow for series: rows that are near in this column, or in the table if it is "row".
        missing: Whether to test where columns have gaps, as `missing(COL)`.
        memory: A file that would need more, in bytes or as in "2GB", is streamed. By default most
            of the machine's.
        model: The `DependenceModel` that names shapes, or its path; by default the one built in.
        columns: Use only these columns.
        exclude: Leave out these columns.
        types: The columns whose type is given, not inferred: "numeric", "categorical", or a list
            of levels from lowest to highest. They are never taken for identifiers.
        progress: Whether long work shows a bar; by default, in a terminal or a notebook.
        **reading: `delimiter`, `decimal`, `dates`, `encoding`, `header`, `sheet` and `transpose`,
            as for the command.

    Raises:
        ValueError: The data or an option is unusable; the message names the cause.
        TypeError: `data` is not a table.
        OSError: The file cannot be opened.
    """
    arguments = dict(locals())
    return result(_native.scan(_inputs.table(data), request(arguments)), arguments)


def request(asked: dict[str, Any]) -> dict[str, Any]:
    """Return the arguments of `scan` as the native module takes them."""
    options = {name: asked[name] for name in ("top", "fdr", "model")}
    options |= {name: bool(asked[name]) for name in ("distinct", "missing")}
    measures = _MEASURES if asked["measures"] is None else asked["measures"]
    options |= {"given": _inputs.names(asked["given"]), "measures": _inputs.names(measures)}
    for role in ("target", "cluster", "time", "memory"):
        if not isinstance(label := asked[role], Hashable):
            raise TypeError(f"{role} must be a column's name, not {type(label).__name__}")
        options[role] = None if label is None else str(label)
    options["reading"] = _reading(*(asked[n] for n in ("columns", "exclude", "types", "reading")))
    return options | {"running": _running(asked)}


def _running(asked: dict[str, Any]) -> tuple[int | None, int, bool | None]:
    return asked["threads"], asked["seed"], asked["progress"]


def result(found: dict[str, Any], asked: dict[str, Any]) -> Scan:
    """Label what the native module found for these arguments of `scan`."""
    remarks: dict[str, list[str]] = {}
    for name, remark in found["remarks"]:
        remarks.setdefault(name, []).append(remark)
    tested, untestable, discoveries = found["counts"]
    reporter = Reporter.of(found["draft"], asked["data"], asked["model"], _running(asked))
    explained = (
        json.loads(found["explanations"]),
        found["repeats"],
        found["facts"],
        found["groups"],
    )
    return Scan(*_pairs(found, 5), tested, untestable, discoveries, remarks, *explained, reporter)


def matrix(
    data: Any,
    measure: str,
    threads: int | None = None,
    seed: int = 0,
    *,
    columns: Iterable[str | int] | None = None,
    exclude: Iterable[str | int] | None = None,
    types: _Types | None = None,
    progress: bool | None = None,
    **reading: Any,
) -> Any:
    """Compute `measure` between every two columns, on the rows where both have a value.

    Takes the same data and options as `scan`. A row of the result is the measure's x, and NaN is an
    undefined value. Identifiers and unreadable columns are left out, with a warning.

    Returns:
        A pandas or polars DataFrame for one of those, an array for an array or a list of rows, and
        otherwise a `Matrix`.
    """
    source, how = _inputs.table(data), _reading(columns, exclude, types, reading)
    flat, names, skipped = _native.matrix(source, how, measure, (threads, seed, progress))
    _warn([(name, reason) for name, reason, _ in skipped])
    values, labels = flat.reshape(len(names), len(names)), source[1]
    everything = not how["columns"] and not how["exclude"]

    if _inputs.is_a(data, "pandas", "DataFrame"):
        pandas, index = sys.modules["pandas"], data.columns
        if skipped or not everything or not index.is_unique:
            by_name = {str(label): label for label in labels}
            index = pandas.Index([by_name.get(name, name) for name in names])
        return pandas.DataFrame(values, index=index, columns=index, copy=False)
    if _inputs.is_a(data, "polars", "DataFrame"):
        # Several times as fast as the DataFrame constructor, which makes each column in Python.
        return sys.modules["polars"].Series(values).arr.to_struct(fields=names).struct.unnest()
    if not isinstance(data, (list, tuple, np.ndarray)) or not isinstance(labels[0], int):
        return Matrix(values, names)
    if skipped:
        # With no labels, a position is all that tells a column, so the skipped keep theirs.
        asked = [n for n in how["columns"] or map(str, labels) if n not in how["exclude"]]
        kept = [asked.index(name) for name in names]
        values, found = np.full((len(asked), len(asked)), np.nan), values
        values[np.ix_(kept, kept)] = found
    return values


def embed_pairs(
    data: Any,
    top: int | None = 10_000,
    *,
    tsne: bool = True,
    model: _Model = None,
    threads: int | None = None,
    seed: int = 0,
    columns: Iterable[str | int] | None = None,
    exclude: Iterable[str | int] | None = None,
    types: _Types | None = None,
    progress: bool | None = None,
    **reading: Any,
) -> Embedding:
    """Return a vector for each pair of numeric columns, with PCA and t-SNE coordinates.

    Takes the same data and options as `scan`, and embeds the `top` pairs of a scan; None embeds
    all. Most of the time goes to t-SNE, which `tsne=False` leaves out.
    """
    source, how = _inputs.table(data), _reading(columns, exclude, types, reading)
    found = _native.embed_pairs(source, how, (top, tsne, model), (threads, seed, progress))
    return Embedding(*_pairs(found), found["vectors"], found["model"])


def similar(
    data: Any,
    x: str | int,
    y: str | int,
    top: int | None = 20,
    *,
    among: int | None = 100_000,
    model: _Model = None,
    threads: int | None = None,
    seed: int = 0,
    columns: Iterable[str | int] | None = None,
    exclude: Iterable[str | int] | None = None,
    types: _Types | None = None,
    progress: bool | None = None,
    **reading: Any,
) -> Pairs:
    """Return the `top` pairs whose scatter plots look most like that of the columns `x` and `y`.

    Takes the same data and options as `scan`, and compares the `among` best pairs of a scan; None
    compares all. The result's columns are `x, y, n, strength, shape_label, similarity`, where
    `similarity` is the cosine between the vectors.
    """
    source, how = _inputs.table(data), _reading(columns, exclude, types, reading)
    running = (threads, seed, progress)
    return Pairs(
        *_pairs(_native.similar(source, how, str(x), str(y), (top, among, model), running))
    )


def _pairs(found: dict[str, Any], depth: int = 4) -> tuple[dict[str, Any], dict[str, str], str]:
    """Return the fields of `Pairs`, and warn of any column that could not be read."""
    _warn([(name, reason) for name, reason, unreadable in found["skipped"] if unreadable], depth)
    skipped = {name: reason for name, reason, _ in found["skipped"]}
    return found["columns"], skipped, found["summary"]


def _reading(
    columns: Any, exclude: Any, types: _Types | None, given: dict[str, Any]
) -> dict[str, Any]:
    for keyword in given.keys() - _FILE_OPTIONS:
        raise TypeError(f"unexpected keyword argument {keyword!r}")
    chosen = _inputs.names(columns)
    if columns is not None and not chosen:
        raise ValueError("columns is empty; pass None to use them all")
    kinds, ordinals = [], []
    for label, kind in dict(types or {}).items():
        if not isinstance(kind, str):
            if not isinstance(kind, Iterable) or isinstance(kind, (set, frozenset)):
                raise TypeError(f"the type of {label!r} must be a word or a list of levels")
            ordinals.append((str(label), _inputs.names(kind)))
        elif kind.startswith("ordinal:"):
            ordinals.append((str(label), kind.removeprefix("ordinal:").split(",")))
        else:
            kinds.append((str(label), kind))
    return {
        **dict.fromkeys(_FILE_OPTIONS),
        **given,
        "sheet": None if given.get("sheet") is None else str(given["sheet"]),
        "transpose": bool(given.get("transpose")),
        "columns": chosen,
        "exclude": _inputs.names(exclude),
        "types": kinds,
        "ordinals": ordinals,
    }


def _warn(skipped: list[tuple[str, str]], stacklevel: int = 3) -> None:
    if skipped:
        reasons = "; ".join(f"{name!r}: {reason}" for name, reason in skipped[:5])
        more = f"; and {len(skipped) - 5} more" if len(skipped) > 5 else ""
        warnings.warn(f"skipped {reasons}{more}", stacklevel=stacklevel)
