"""Reads graphs and colourings as people have them. docs/files.md lists the forms."""

import gzip
import io
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from itertools import groupby
from typing import Any, BinaryIO, TypeVar

import networkx as nx
import numpy as np

from cem_jax import limits
from cem_jax.checks.matrices import matrix_fault, order_fault
from cem_jax.errors import InputError
from cem_jax.files.batches import BATCH, Batch
from cem_jax.files.documents import markup_graphs, record_graphs
from cem_jax.files.lines import Line, classified
from cem_jax.files.neighbours import WRITE_CIRCULANT, adjacency_lists, circulant
from cem_jax.files.rows import at_line, line_error, tables
from cem_jax.files.tables import from_zero, graphs_in
from cem_jax.notation.graph6 import from_string

Parsed = TypeVar("Parsed")
LONG_LIST = 1000  # graphs, from which it pays to take them in batches
_TITLE_LINES = 20
_ENTRIES = 2 * limits.FILE_BYTES  # of all matrices together: a few bytes of sparse6 can ask for millions


def read_graphs(
    path: str | os.PathLike[str], directed: bool = False, plain: bool = False
) -> list[np.ndarray]:
    """The matrices [n, n] in a file, or on standard input if the path is `-`. See `parse_graphs`."""
    return read_file(path, lambda text: parse_graphs(text, directed, plain))


def read_file(path: str | os.PathLike[str], parse: Callable[[str], Parsed]) -> Parsed:
    """Parses the text of a file, or of standard input if the path is `-`."""
    with _opened(path) as file:
        return parse(_text(file.read(limits.FILE_BYTES + 1)))


def stream_graphs(
    path: str | os.PathLike[str], directed: bool = False, plain: bool = False
) -> Iterator[Batch | list[np.ndarray]]:
    """Like `read_graphs`. But a long list of graph6 of one order comes in batches, and has no limit."""
    with _opened(path) as file:
        data = file.read(limits.FILE_BYTES + 1)
        width, first = data.find(b"\n") + 1, None
        if len(data) > limits.FILE_BYTES and width:
            data += file.read(-len(data) % width)
        if plain and not directed and 0 < width * LONG_LIST <= len(data):
            with suppress(ValueError):
                first = Batch.from_lines(data)
        if first is None:
            yield parse_graphs(_text(data), directed, plain)
            return
        parse_graphs(_text(data[: width * _TITLE_LINES]))  # refuses a title that is graph6 by chance
        yield from (first.take(slice(start, start + BATCH)) for start in range(0, len(first), BATCH))
        count = len(first)
        while data := file.read(width * BATCH):
            try:
                batch = Batch.from_lines(data)
            except ValueError:
                cause = f"a line after line {count} is not graph6 of order {first.n}"
                raise InputError(f"{cause}, as all must be beyond {limits.FILE_BYTES >> 20} MiB") from None
            count += len(batch)
            yield batch


@contextmanager
def _opened(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Errors inside get the file's name."""
    name = "standard input" if path == "-" else os.fspath(path)
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else open(os.path.expanduser(path), "rb") as file:
            yield file
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(f"{name}: the gzip file is cut off or damaged") from None
    except OSError as error:
        raise InputError(f"Cannot read {name[:200]}: {error.strerror}.") from None
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _text(data: bytes) -> str:
    from bs4 import UnicodeDammit  # slow to import

    if data.startswith(b"\x1f\x8b") and len(data) <= limits.FILE_BYTES:
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limits.FILE_BYTES + 1)
    if len(data) > limits.FILE_BYTES:
        raise InputError(f"the file, unpacked, is larger than the limit of {limits.FILE_BYTES >> 20} MiB")
    if not data:
        raise InputError("the file is empty")
    # A byte-order mark decides first. Latin-1 takes any bytes, so nothing is left to statistical guessing.
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "latin-1"]).unicode_markup or ""


def cleaned(text: str) -> str:
    """The text with Unix line ends and no byte-order marks. Binary data is refused."""
    if re.search(r"[\0-\x08]", text):
        raise InputError("this is binary data, or UTF-16 with no byte-order mark; save it as UTF-8 text")
    return re.sub(r"\r\n?", "\n", text).replace("\ufeff", "")  # joined files keep their byte-order marks


def parse_graphs(text: str, directed: bool = False, plain: bool = False) -> list[np.ndarray]:
    """The matrices [n, n] in a text, with zero diagonal and colours from 0.

    `plain` asks for graphs, not colourings: an entry above 1 is then refused. Digraphs are always plain.
    """
    graphs, entries = [], 0
    for line, matrix in _graphs(cleaned(text), directed, plain or directed):
        graphs.append(matrix)
        entries += matrix.size
        if entries > _ENTRIES:
            raise line_error(line, f"the graphs so far have over {_ENTRIES} entries in all; split the file")
    if not graphs:
        raise InputError(
            f"no graph found: expected graph6, a matrix, or lists of edges or neighbours; {WRITE_CIRCULANT}"
        )
    return graphs


def as_matrices(graphs: Any, directed: bool = False, plain: bool = False) -> list[np.ndarray]:
    """The matrices [n, n] of a path, a matrix, a networkx graph, or a list of those.

    Colours in a matrix count from 0. A networkx graph gives its edges, or their `colour` if they have one.
    """
    if isinstance(graphs, str | os.PathLike):
        return read_graphs(graphs, directed, plain)
    if isinstance(graphs, nx.Graph):
        if fault := order_fault(len(graphs)):
            raise InputError(fault)
        weight = "colour" if not plain and _is_colouring(graphs) else None
        return [_checked(nx.to_numpy_array(graphs, weight=weight), directed, plain)]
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


def _is_colouring(graph: nx.Graph) -> bool:
    """Whether it is in the form of `Result.graph`: a complete graph with a `colour` on every edge."""
    colours = [colour for *_, colour in graph.edges(data="colour") if colour is not None]
    whole = all(isinstance(colour, int | np.integer) for colour in colours)
    if colours and not (whole and 2 * len(colours) == len(graph) * (len(graph) - 1)):
        raise InputError("In a colouring, every pair needs an edge with a whole number as its colour.")
    return bool(colours)


def _is_row(item: Any) -> bool:
    if isinstance(item, list | tuple):
        return all(isinstance(entry, int | float | np.number | np.bool_) for entry in item)
    return getattr(item, "ndim", None) == 1


def _checked(entries: Any, directed: bool, plain: bool) -> np.ndarray:
    try:
        matrix = np.asarray(entries)
    except ValueError:
        raise InputError("the rows of the matrix differ in length") from None
    if fault := matrix_fault(matrix, 2 if plain or directed else limits.COLOURS, directed):
        raise InputError(fault)
    return matrix.astype(np.int32, copy=False)


def _graphs(text: str, directed: bool, plain: bool) -> Iterator[tuple[int, np.ndarray]]:
    """Each graph of the text, checked, with its first line."""
    if graphs := markup_graphs(text, directed):
        yield from ((1, graph) for graph in graphs)
        return
    runs = [list(run) for _, run in groupby(classified(text), key=lambda line: line.kind)]
    remarks = [line for run in runs if run[0].kind == "remark" for line in (run[0], run[-1])]
    alone = sum(run[0].kind == "data" for run in runs) == 1 and not any(map(_resembles_edge, remarks))
    for run in runs:
        if run[0].kind == "neighbours":
            yield from adjacency_lists(((line.number, line.text) for line in run), directed)
        elif run[0].kind == "data":
            for number, matrix in _table_graphs(run, remarks, directed, alone):
                with at_line(number):
                    yield number, _checked(matrix if plain else from_zero(matrix), directed, plain)
        elif run[0].kind != "remark":
            for line in run:
                with at_line(line.number):
                    yield from ((line.number, matrix) for matrix in _line_graphs(line, directed, plain))


def _line_graphs(line: Line, directed: bool, plain: bool) -> Iterator[np.ndarray]:
    if line.kind == "circulant":
        yield circulant(line.text, directed)
    elif line.kind == "record":
        for matrix in record_graphs(line.text, line.number, directed, plain):
            yield _checked(matrix, directed, plain)
    else:  # bare graph6 can only be a simple graph, and checking costs more than decoding
        matrix = from_string(line.text)
        yield _checked(matrix, directed, plain) if line.text[0] in ">:&" else matrix


def _table_graphs(
    run: list[Line], remarks: list[Line], directed: bool, alone: bool
) -> Iterator[tuple[int, np.ndarray]]:
    """If the rows make no graph, a remark that looks like the row beside it takes the blame."""
    try:
        for table in tables((line.number, line.text) for line in run):
            for number, matrix in graphs_in(table, directed, alone):
                is_edge_list = alone and all(len(row.cells) == 2 for row in table.rows)
                yield number, _with_stated_order(matrix, remarks) if is_edge_list else matrix
    except InputError:
        beside = {run[0].number - 1: run[0].text, run[-1].number + 1: run[-1].text}
        for remark in remarks:
            cells = _cells(remark.text)
            words = [cell for cell in cells if not cell.isdigit()]
            width = len(_cells(beside.get(remark.number, "")))
            if 0 < len(words) < len(cells) - len(words) <= width <= len(cells):
                cause = f"this row has {words[0][:20]!r} where a number belongs (start a comment with #)"
                raise line_error(remark.number, cause) from None
        raise


def _with_stated_order(matrix: np.ndarray, remarks: list[Line]) -> np.ndarray:
    """A remark such as `n = 8` beside an edge list counts its isolated vertices."""
    stated = (re.match(r"(?i)(?:n|order|vertices) *[=:] *([0-9]{1,9})\b", remark.text) for remark in remarks)
    n = max([len(matrix), *(int(match[1]) for match in stated if match)])
    if fault := order_fault(n):
        raise InputError(fault)
    return np.pad(matrix, (0, n - len(matrix)))


def _resembles_edge(remark: Line) -> bool:
    cells = _cells(remark.text)
    return len(cells) <= 3 and any(map(str.isdigit, cells)) and not re.search("[=:]", remark.text)


def _cells(text: str) -> list[str]:
    return re.findall(r"[^\s,;]+", text)
