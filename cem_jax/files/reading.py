"""Reads graphs and colourings as people have them. docs/files.md lists the forms.

Each line is a whole graph (graph6 and its relatives, or a line of results.jsonl), rows of numbers, or a
remark. What might be a damaged graph is never passed over as a remark: "every graph in the file is a witness"
would then be false.
"""

import json
import os
import re
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from cem_jax import limits
from cem_jax.checks.matrices import matrix_fault, order_fault
from cem_jax.errors import InputError
from cem_jax.files.rows import as_data, line_error, tables
from cem_jax.files.tables import graphs_in
from cem_jax.notation.graph6 import from_digraph6, from_graph6, from_sparse6

# A spreadsheet's `#REF!` or `#N/A` is a damaged cell, not a comment.
_COMMENT = re.compile(
    r"(?:^|(?<=\s))(?:#(?![A-Z/0]+[!?]|N/A)|%|//).*|^\s*c(?:\s.*)?$|\(\*[^()]*[A-Za-z]{2}.*\*\)|^```[a-z0-9]*$"
)
_HEADER = re.compile(r"^>>(?:graph|sparse|digraph)6<<")
_ENTRIES = 2 * limits.FILE_BYTES  # of all matrices together: a few bytes of sparse6 can ask for millions


class _Line(NamedTuple):
    number: int
    kind: str  # graph, data or remark
    content: Any


def read_graphs(
    path: str | os.PathLike[str], directed: bool = False, plain: bool = False
) -> list[np.ndarray]:
    """The matrices [n, n] in a file, or on standard input if the path is `-`. See `parse_graphs`."""
    name = "standard input" if path == "-" else os.fspath(path)
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
        if len(data) > limits.FILE_BYTES:
            raise InputError(f"the file is larger than the limit of {limits.FILE_BYTES >> 20} MiB")
        return parse_graphs(data.decode("utf-8-sig"), directed, plain)
    except OSError as error:
        raise InputError(f"Cannot read {name[:200]}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}: line {line}: this is not UTF-8 text; save the file as UTF-8.") from None
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def parse_graphs(text: str, directed: bool = False, plain: bool = False) -> list[np.ndarray]:
    """The matrices [n, n] in a text, with zero diagonal and colours from 0.

    `plain` asks for graphs, not colourings: an entry above 1 is then refused. Digraphs are always plain.
    """
    graphs, entries = [], 0
    for line, matrix in _graphs(text, directed, plain or directed):
        try:
            graphs.append(_checked(matrix, directed, plain))
        except InputError as error:
            raise line_error(line, str(error)) from None
        entries += matrix.size
        if entries > _ENTRIES:
            raise line_error(line, f"the graphs so far have over {_ENTRIES} entries in all; split the file")
    if not graphs:
        raise InputError("no graph found: expected graph6, sparse6, a matrix or an edge list")
    return graphs


def as_matrices(graphs: Any, directed: bool = False, plain: bool = False) -> list[np.ndarray]:
    """The matrices [n, n] of a path, a matrix, a networkx graph, or a list of those.

    Colours in a matrix count from 0. A networkx graph gives its edges, without their attributes.
    """
    if isinstance(graphs, str | os.PathLike):
        return read_graphs(graphs, directed, plain)
    if hasattr(graphs, "adj"):
        import networkx as nx  # slow to import, and already loaded by whoever has such a graph

        if fault := order_fault(len(graphs)):
            raise InputError(fault)
        return [_checked(nx.to_numpy_array(graphs, weight=None), directed, plain)]
    if hasattr(graphs, "__array__") and np.ndim(graphs) != 3:
        return [_checked(graphs, directed, plain)]
    try:
        items = list(graphs)
    except TypeError:
        raise InputError(f"Expected a path, a matrix or a networkx graph, not {graphs!r:.40}.") from None
    if not items:
        raise InputError("The list of graphs is empty.")
    if _is_row(items[0]):
        return [_checked(items, directed, plain)]
    return [matrix for item in items for matrix in as_matrices(item, directed, plain)]


def _is_row(item: Any) -> bool:
    if isinstance(item, list | tuple):
        return all(isinstance(entry, int | float | np.number | np.bool_) for entry in item)
    return getattr(item, "ndim", None) == 1


def _array(entries: Any) -> np.ndarray:
    try:
        return np.asarray(entries)
    except ValueError:
        raise InputError("the rows of the matrix differ in length") from None


def _checked(entries: Any, directed: bool, plain: bool) -> np.ndarray:
    matrix = _array(entries)
    if fault := matrix_fault(matrix, 2 if plain or directed else limits.COLOURS, directed):
        raise InputError(fault)
    return matrix.astype(np.int32, copy=False)


def _graphs(text: str, directed: bool, plain: bool) -> Iterator[tuple[int, np.ndarray]]:
    runs = [(kind, list(run)) for kind, run in groupby(_classified(text), key=lambda line: line.kind)]
    kinds = Counter(kind for kind, _ in runs)
    beside_data = (line for kind, run in runs if kind == "remark" for line in (run[0], run[-1]))
    alone = kinds["data"] == 1 and not any(_resembles_edge(line.content) for line in beside_data)
    for kind, run in runs:
        if kind == "graph":
            yield from ((line.number, _whole_graph(line)) for line in run)
        elif kind == "data":
            for table in tables((line.number, line.content) for line in run):
                for number, matrix in graphs_in(table, directed, alone):
                    yield number, matrix if plain else _from_zero(matrix)
        elif "graph" in kinds or "data" not in kinds:
            for line in run:
                _refuse_damaged_string(line)


def _classified(text: str) -> Iterator[_Line]:
    follows_data = False
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if re.match(r'\s*\{\s*"\w+"\s*:', line):
            yield _Line(number, "graph", line.strip())
            continue
        line = _COMMENT.sub("", line)
        word = _HEADER.sub("", line.strip())
        if not word:
            follows_data = False
        elif word != line.strip() or _is_string(word):
            yield _Line(number, "graph", word)
        elif (data := as_data(number, line, follows_data)) is None:
            yield _Line(number, "remark", word)
        elif data:
            follows_data = True
            yield _Line(number, "data", data)


def _resembles_edge(remark: str) -> bool:
    cells = re.findall(r"[^\s,;]+", remark)
    return len(cells) <= 3 and any(map(str.isdigit, cells)) and not re.search("[=:]", remark)


def _is_string(word: str) -> bool:
    """Whether this is a graph6 string, or is meant as a sparse6 or digraph6 one."""
    if re.fullmatch(r"[:&][?-~]+", word) and not word.startswith(("&\\\\", "&\\end")):
        return True
    if re.fullmatch(r"[?-~]+", word):
        with suppress(InputError):
            return from_graph6(word).size > 0
    return False


def _refuse_damaged_string(line: _Line) -> None:
    """Among graph6 strings, a remark must be plainly words."""
    words = line.content.split()
    if len(words) > 1 or line.content.endswith(":"):
        mended = ("".join(words), "?".join(words), line.content[:-1] + "?", *words)
        if not re.search(r"[?@`~]\S", line.content) and not any(map(_is_string, mended)):
            return
    try:
        _whole_graph(line)
    except InputError as error:
        raise InputError(f"{error} (if the line is a comment, start it with #)") from None
    raise line_error(line.number, "the graph has no vertex")


def _whole_graph(line: _Line) -> np.ndarray:
    try:
        if line.content.startswith("{") and '"' in line.content:
            return _result(line.content)
        return {":": from_sparse6, "&": from_digraph6}.get(line.content[0], from_graph6)(line.content)
    except InputError as error:
        raise line_error(line.number, str(error)) from None


def _result(text: str) -> np.ndarray:
    try:
        record = json.loads(text)
    except (ValueError, RecursionError):
        raise InputError("the JSON record is cut off or damaged") from None
    if record.get("matrix") is not None:
        return _array(record["matrix"])
    if isinstance(record.get("graph6"), str):
        return from_graph6(record["graph6"])
    raise InputError("the JSON record has neither 'graph6' nor 'matrix'")


def _from_zero(matrix: np.ndarray) -> np.ndarray:
    """Colours count from 1 if no pair has colour 0, unless all have colour 1: that is a complete graph."""
    pairs = ~np.eye(len(matrix), dtype=bool)
    return matrix - pairs if matrix[pairs].all() and matrix.max() > 1 else matrix
