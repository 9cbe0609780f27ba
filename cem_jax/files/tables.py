"""From rows of cells to graphs: a table is matrices, one edge list or one adjacency list."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby, pairwise

import numpy as np

from cem_jax.checks.matrices import order_fault
from cem_jax.errors import InputError
from cem_jax.files.neighbours import WRITE_CIRCULANT, from_neighbours
from cem_jax.files.rows import MARK, Row, Table, at_line, line_error

_MARKED = -1
_DECLARE = "start each edge list with the line 'p edge VERTICES EDGES'"


def graphs_in(table: Table, directed: bool, alone: bool) -> Iterator[tuple[int, np.ndarray]]:
    """Each graph of the table with its first line, the colours being as written.

    `alone` says that nothing else in the file could be a part of this table.
    """
    rows = table.rows
    if table.declaration:
        yield table.declaration.line, edge_list(table.declaration, rows, directed)
        return
    if _may_be_distances(rows):
        cause = f"these may be a circulant's distances or edges; {WRITE_CIRCULANT}, or {_DECLARE}"
        raise line_error(rows[0].line, cause)
    # Short rows are edges, or else those of a tiny matrix, which as edges would loop or repeat.
    not_edges = None
    second = rows[min(1, len(rows) - 1)]
    if len(second.cells) in (2, 3) and 1 not in second.gaps:
        try:
            yield rows[0].line, _undeclared_edge_list(table, directed, alone)
            return
        except InputError as error:
            not_edges = error
    try:
        yield from list(_matrices(rows, directed))
    except InputError:
        if _is_adjacency_list(rows):
            with at_line(rows[0].line):
                yield rows[0].line, from_neighbours({row.cells[0]: row.cells[1:] for row in rows}, directed)
        elif not_edges and any(max(_values(row)) > 1 for row in rows):
            raise not_edges from None
        else:
            raise


def from_zero(matrix: np.ndarray) -> np.ndarray:
    """Colours count from 1 if no pair has colour 0, unless all have colour 1: that is a complete graph."""
    pairs = ~np.eye(len(matrix), dtype=bool)
    return matrix - pairs if matrix[pairs].all() and matrix.max() > 1 else matrix


def _may_be_distances(rows: Sequence[Row]) -> bool:
    """Whether, perhaps below an order, each row could be the distances of one colour or of one circulant."""
    if not all(re.fullmatch("[1-9][0-9]{0,3}", cell) for row in rows for cell in row.cells):
        return False
    first, *rest = map(_values, rows)
    numbers = [number for row in rest for number in row]
    if rest and len(first) <= 2 and max(numbers) < first[0] and first[1:] in ([], [len(rest)]):
        is_short = 2 * max(numbers) <= first[0] and all(row == sorted(set(row)) for row in rest)
        return is_short or len(set(numbers)) == len(numbers)
    return len(first + numbers) == len({*first, *numbers}) > 1


def _is_adjacency_list(rows: Sequence[Row]) -> bool:
    """Whether the rows start with the vertices in turn. Rows of two could be edges, the last one cut off."""
    heads = [row.cells[0] for row in rows]
    in_turn = heads in ([str(first + index) for index in range(len(rows))] for first in (0, 1))
    distinct = all(len(set(row.cells)) == len(row.cells) for row in rows)
    return in_turn and distinct and 2 < max(len(row.cells) for row in rows) <= len(rows)


def _matrices(rows: Sequence[Row], directed: bool) -> Iterator[tuple[int, np.ndarray]]:
    """Each run of rows of one length holds whole matrices, after a header such as `n` or `n k`, if any."""
    runs = [list(run) for _, run in groupby(_unlabelled(rows), key=lambda row: len(_spread(row).cells))]
    stated = None
    for run, following in zip(runs, [*runs[1:], []]):
        if len(run) == 1 and len(run[0].cells) <= 3 and following:
            width = len(_spread(following[0]).cells)
            if run[0].cells[0] in (str(width), str(width + 1)):
                stated = int(run[0].cells[0])
                continue
        run = [_spread(row) for row in run]
        width = len(run[0].cells)
        _check_order(run[0].line, width)
        if width == 1:
            raise line_error(run[0].line, "a lone number is not a graph, nor the order of a matrix below it")
        # Rows are one short where the diagonal is blank.
        blank = len(run) > 1 and (1 in run[1].gaps or (len(run) % width > 0 and len(run) % (width + 1) == 0))
        n = stated or width + blank
        if len(run) % n and following:
            length = len(_spread(following[0]).cells)
            cause = f"a row of {length} entries follows one of {width}: one is cut off or has a stray entry"
            raise line_error(following[0].line, cause)
        if len(run) % n:
            cause = f"the matrix is cut off or not square: it ends after {len(run)} rows of {width} entries"
            raise line_error(run[-1].line, cause)
        for start in range(0, len(run), n):
            yield run[start].line, _matrix(run[start : start + n], directed)
        stated = None


def _spread(row: Row) -> Row:
    """A row without separators has one character for each cell."""
    return replace(row, cells=list(row.cells[0])) if len(row.cells) == 1 else row


def _unlabelled(rows: Sequence[Row]) -> Sequence[Row]:
    """The rows, without the numbers that a spreadsheet puts above the columns and before the rows."""
    labels, body = rows[0].cells, rows[1:]
    n = len(body)
    if n < 4 or labels not in ([str(first + index) for index in range(n)] for first in (0, 1)):
        return rows
    if [row.cells[0] for row in body if len(row.cells) > 1] == labels:
        return [Row(row.line, row.cells[1:], frozenset(gap - 1 for gap in row.gaps if gap)) for row in body]
    return body if all(row.cells[index : index + 1] == ["0"] for index, row in enumerate(body)) else rows


def _matrix(rows: Sequence[Row], directed: bool) -> np.ndarray:
    n = len(rows)
    matrix = np.zeros((n, n), dtype=np.int32)
    for index, row in enumerate(rows):
        values = _values(row)
        if stray := row.gaps - {0, len(values), index if len(values) < n else 0}:
            raise line_error(row.line, f"the cell after entry {min(stray)} is blank, but off the diagonal")
        if len(values) < n:
            values.insert(index, 0)
        if values[index] > 0:
            raise line_error(
                row.line, f"the diagonal entry is {values[index]}; it must be 0, a mark or blank"
            )
        values[index] = 0
        if _MARKED in values:
            raise line_error(row.line, f"entry {values.index(_MARKED) + 1} is off the diagonal but no colour")
        matrix[index] = values
    if not directed and (matrix != matrix.T).any():
        i, j = np.argwhere(matrix != matrix.T)[0].tolist()
        raise line_error(
            rows[i].line,
            f"the matrix is not symmetric: row {i + 1}, column {j + 1} is {matrix[i, j]}, "
            f"but row {j + 1}, column {i + 1} (line {rows[j].line}) is {matrix[j, i]}",
        )
    return matrix


def _undeclared_edge_list(table: Table, directed: bool, alone: bool) -> np.ndarray:
    """An edge list with no `p` line, if it is surely one list and whole."""
    if not (alone or table.bounded):
        cause = "the text beside this edge list may be a damaged edge, or part two lists"
        raise line_error(table.rows[0].line, f"{cause}; start a comment with #, and {_DECLARE}")
    header, rows = _split_header(table.rows)
    is_counted = header and len(header.cells) > 1
    if not (table.bounded or is_counted) and (row := _second_list(rows)):
        raise line_error(row.line, f"a second edge list may start here; close up one list, or {_DECLARE}")
    return edge_list(header, rows, directed)


def _second_list(rows: Sequence[Row]) -> Row | None:
    """The row after a break in the lines, or after as many edges as a first row `n m` would announce."""
    steps = [row.line - before.line for before, row in pairwise(rows)]
    spacing = max(1, min(steps)) if len(steps) > 1 else 1  # a whole file may be double-spaced
    for row, step in zip(rows[1:], steps):
        if step > spacing:
            return row
    starts = [0]
    while starts[-1] < len(rows) and len(rows[starts[-1]].cells) == 2:
        n, m = _values(rows[starts[-1]])
        if m < 1 or any(max(_values(row)) > n for row in rows[starts[-1] + 1 :][:m]):
            return None
        starts.append(starts[-1] + 1 + m)
    return rows[starts[1]] if len(starts) > 2 and starts[-1] == len(rows) else None


def _split_header(rows: Sequence[Row]) -> tuple[Row | None, Sequence[Row]]:
    """Parts a first row such as `n` or `n m` from the edges."""
    first, rest = rows[0], rows[1:]
    if not rest or first.gaps:
        return None, rows
    if len(first.cells) < len(rest[0].cells) or (len(first.cells) == 3 and len(set(first.cells[:2])) == 1):
        return first, rest
    ends = {end for row in rest for end in _values(row)[:2]}
    if len(first.cells) != 2 or _values(first)[1] != len(rest) or _values(first)[0] < max(ends):
        return None, rows
    n, m = _values(first)
    ends |= {n, m}
    if n != m and len(ends) > max(ends) - min(ends):
        raise line_error(first.line, f"'{n} {m}' may be an edge or the graph's size; {_DECLARE}")
    return first, rest


def edge_list(header: Row | None, rows: Sequence[Row], directed: bool) -> np.ndarray:
    """Rows `u v` are the edges of a graph. Rows `u v colour` must colour every pair, or all say 1."""
    edges: dict[tuple[int, int], tuple[int, int]] = {}  # ends: colour, line
    width = 2 if all(row.cells[2:] == [MARK] for row in rows) else None  # Sage's (u, v, None)
    for row in rows:
        values = _values(row)[:width]
        if len(row.cells) != len(rows[0].cells) or len(values) not in (2, 3) or _MARKED in values:
            cause = "is cut off or is no edge: every row must be 'u v', or every row 'u v colour'"
            raise line_error(row.line, f"{' '.join(row.cells)[:40]!r} {cause}")
        u, v, colour = [*values, 1][:3]
        if u == v:
            raise line_error(row.line, f"the edge {u} {v} is a loop")
        if (u, v) in edges:
            raise line_error(row.line, f"the edge {u} {v} is also on line {edges[u, v][1]}")
        if not directed and edges.get((v, u), (colour,))[0] != colour:
            raise line_error(row.line, f"the edge {u} {v} has another colour on line {edges[v, u][1]}")
        edges[u, v] = colour, row.line

    ends = {end for edge in edges for end in edge}
    first = 0 if 0 in ends else 1
    last_line = (rows[-1] if rows or header is None else header).line
    n = _values(header)[0] if header else max(ends) + 1 - first
    _check_order(header.line if header else last_line, n)
    # Isolated vertices change most invariants, so they count only when the order is stated.
    if not header and len(ends) < n:
        absent = min(set(range(first, first + n)) - ends)
        raise line_error(
            last_line, f"the list ends with no edge at vertex {absent}; if it is whole, {_DECLARE}"
        )
    matrix = np.full((n, n), -1, dtype=np.int32)
    for (u, v), (colour, line) in edges.items():
        if max(u, v) >= first + n:
            raise line_error(line, f"vertex {max(u, v)} is beyond the {n} stated, counted from {first}")
        matrix[u - first, v - first] = colour
    if not directed:
        matrix = np.maximum(matrix, matrix.T)
    np.fill_diagonal(matrix, 0)

    if rows and len(rows[0].cells[:width]) == 3 and matrix.min() >= 0:
        return matrix
    if any(colour != 1 for colour, _ in edges.values()):
        u, v = (np.argwhere(matrix < 0)[0] + first).tolist()
        raise line_error(last_line, f"the colouring is cut off or incomplete: the pair {u} {v} has no colour")
    matrix = matrix.clip(0)
    # Some DIMACS files count each edge in both directions.
    counts = (len(edges),) if directed else (len(edges), matrix.sum() // 2, matrix.sum())
    if header and len(header.cells) > 1 and (stated := _values(header)[-1]) not in counts:
        cause = f"the list has {len(edges)} edges but line {header.line} states {stated}; is it cut off?"
        raise line_error(last_line, cause)
    return matrix


def _check_order(line: int, n: int) -> None:
    if fault := order_fault(n):
        raise line_error(line, fault)


def _values(row: Row) -> list[int]:
    try:
        return list(map(_value, row.cells))
    except InputError as error:
        raise line_error(row.line, str(error)) from None


@lru_cache(4096)
def _value(cell: str) -> int:
    if not cell.strip("*-."):
        return _MARKED
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]*)?(e[+-]0*[0-9])?", cell):
        number = float(cell)
        if number.is_integer() and number < 2**31:
            return int(number)
    raise InputError(f"{cell[:20]!r} is not a colour or a vertex: those are small whole numbers from 0")
