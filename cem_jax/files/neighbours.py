"""Graphs given by each vertex's neighbours: adjacency lists, and circulants."""

import re
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence

import numpy as np

from cem_jax.checks.matrices import order_fault
from cem_jax.errors import InputError
from cem_jax.files.rows import at_line

WRITE_CIRCULANT = "write a circulant as 'circulant 8: 1 4'"
STATED_ORDER = re.compile(r"(?:Graph [0-9]+, order )?([0-9]{1,9})\.?")


def from_neighbours(neighbours: Mapping[Hashable, Sequence[Hashable]], directed: bool) -> np.ndarray:
    """Numbered vertices are put in the order of their numbers. Others stay in the order given."""
    if fault := order_fault(len(neighbours)):
        raise InputError(fault)
    vertices = list(neighbours)
    if all(re.fullmatch("[0-9]{1,9}", str(vertex)) for vertex in vertices):
        vertices.sort(key=lambda vertex: int(str(vertex)))
    place = {vertex: index for index, vertex in enumerate(vertices)}
    matrix = np.zeros((len(place), len(place)), dtype=np.int32)
    for u, others in neighbours.items():
        for v in others:
            if v not in place:
                cause = f"vertex {v!s:.20} has no list of neighbours: is the file cut off?"
                raise InputError(f"{cause} (If these are distances, {WRITE_CIRCULANT}.)")
            if u == v or matrix[place[u], place[v]]:
                raise InputError(f"the edge {u!s:.20} {v!s:.20} is {'a loop' if u == v else 'repeated'}")
            matrix[place[u], place[v]] = 1
    if directed:
        return matrix
    # Each edge is listed at one end, or each at both. A mixture has lost something, or is a digraph.
    if (matrix & matrix.T).any() and (matrix != matrix.T).any():
        u, v = (vertices[index] for index in np.argwhere(matrix > matrix.T)[0])
        raise InputError(
            f"the lists are not symmetric: vertex {u!s:.20} lists {v!s:.20}, but not the reverse"
        )
    return matrix | matrix.T


def adjacency_lists(lines: Iterable[tuple[int, str]], directed: bool) -> Iterator[tuple[int, np.ndarray]]:
    """The graphs in rows `vertex: neighbours`. A stated order, or a vertex's second row, starts a new one."""
    graphs: list[tuple[int, int | None, dict[Hashable, list[str]]]] = []  # first line, stated order, lists
    for number, text in lines:
        if stated := STATED_ORDER.fullmatch(text):
            graphs.append((number, int(stated[1]), {}))
            continue
        vertex, others = map(str.strip, text.split(":", 1))
        if not graphs or vertex in graphs[-1][2]:
            graphs.append((number, None, {}))
        graphs[-1][2][vertex] = re.findall(r"[^\s,;\[\]{}]+", others)
    for number, order, lists in graphs:
        with at_line(number):
            if order not in (None, len(lists)):
                raise InputError(f"{order} vertices are stated, but {len(lists)} have a list of neighbours")
            yield number, from_neighbours(lists, directed)


def circulant(text: str, directed: bool) -> np.ndarray:
    """`circulant 8: 1 4` joins each vertex i to i + 1 and i + 4, modulo 8."""
    if not re.fullmatch(r"\w+\s+[0-9]{1,9}\s*:(?:[\s,]*[0-9]{1,9}\b)+", text):
        raise InputError(f"expected the order and the distances: {WRITE_CIRCULANT}")
    n, *distances = map(int, re.findall("[0-9]+", text))
    if fault := order_fault(n):
        raise InputError(fault)
    if not all(0 < distance < n for distance in distances):
        raise InputError(f"the distances of a circulant on {n} vertices must be from 1 to {n - 1}")
    matrix = np.isin((np.arange(n) - np.arange(n)[:, None]) % n, distances).astype(np.int32)
    return matrix if directed else matrix | matrix.T
