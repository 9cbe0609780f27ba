"""Says in words how a graph is built, if it is a template: a few cells of twins, and paths between them."""

import itertools
import string
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from cem_jax.spaces.evolving import CELLS
from cem_jax.spaces.naming import multipartite_name, name_of, part_sizes


class _Path(NamedTuple):
    """Vertices of degree at most 2, between one or two others."""

    ends: list[int]
    length: int


def describe(matrix: np.ndarray) -> dict[str, Any]:
    """The graph's `name`, and a `description` that determines it, where it has them.

    >>> describe(nx.to_numpy_array(nx.lollipop_graph(20, 98)))
    {'name': 'the kite Ki(118,20)', 'description': 'K20 with a path of 98 vertices attached'}
    """
    facts = {"name": name_of(matrix != 0), "description": _description(matrix)}
    return {key: words for key, words in facts.items() if words}


def _description(matrix: np.ndarray) -> str:
    """The graph in words; empty unless they are much shorter than its list of edges."""
    cells = _cells(matrix != 0)
    lone = [v for v, *twins in cells if not twins and 0 < matrix[v].sum() <= 2]
    cells = [cell for cell in cells if cell[0] not in lone]
    if len(cells) > CELLS:
        return ""
    graph = nx.from_numpy_array(matrix)
    paths = [
        _Path([u for v in inner for u in graph[v] if u not in inner], len(inner))
        for inner in nx.connected_components(graph.subgraph(lone))
    ]
    if not all(path.ends for path in paths):
        whole = len(paths) == 1 and not cells
        return f"{'C' if graph.size() == len(graph) else 'P'}{len(graph)}" if whole else ""
    words = _as_multipartite(matrix != 0) or _as_cliques(graph.subgraph(set(graph) - set(lone)), paths)
    if not words and 2 * (len(cells) + len(paths)) <= len(matrix):
        words = _as_cells(graph, cells, paths)
    return words


def _cells(joined: np.ndarray) -> list[list[int]]:
    """The classes of twins."""
    real = joined.astype(float)
    twins = real.sum(1)[:, None] + real.sum(1) == 2 * (real @ real + real)
    return [np.flatnonzero(twins[v]).tolist() for v in np.unique(twins.argmax(1))]


def _path(count: int) -> str:
    return "a path of 1 vertex" if count == 1 else f"a path of {count} vertices"


def _as_multipartite(joined: np.ndarray) -> str:
    """The name of a complete multipartite graph that is not a clique; else empty."""
    sizes = part_sizes(joined)
    return multipartite_name(sizes) if sizes and sizes[-1] > 1 else ""


def _as_cliques(core: nx.Graph, paths: list[_Path]) -> str:
    """A clique, a lollipop or a barbell."""
    parts = sorted(nx.connected_components(core), key=len, reverse=True)
    if any(core.degree[v] < len(part) - 1 for part in parts for v in part):
        return ""
    names = [f"K{len(part)}" for part in parts]
    match names, paths:
        case [clique], []:
            return clique
        case [clique], [_Path([_], count)]:
            return f"{clique} with {_path(count)} attached"
        case [one, other], [_Path([u, v], count)] if (u in parts[0]) != (v in parts[0]):
            return f"{one} and {other}, linked by {_path(count)}"
    return ""


def _as_cells(graph: nx.Graph, cells: list[list[int]], paths: list[_Path]) -> str:
    letter = {v: name for name, cell in zip(string.ascii_uppercase, cells) for v in cell}

    def kind(cell: list[int]) -> str:
        if len(cell) == 1:
            return "a vertex"
        return f"K{len(cell)}" if graph.has_edge(*cell[:2]) else f"{len(cell)} independent vertices"

    def placed(path: _Path) -> str:
        one, *others = sorted({letter[v] for v in path.ends})
        if len(path.ends) == 1:
            return f"{_path(path.length)} attached to {one}"
        if not others and len(set(path.ends)) == 2:  # its one vertex is joined to both of a cell
            return f"a vertex joined to {one}"
        return f"{_path(path.length)} from {one} to {others[0] if others else one}"

    pairs = [
        letter[a[0]] + letter[b[0]] for a, b in itertools.combinations(cells, 2) if graph.has_edge(a[0], b[0])
    ]
    clauses = [", ".join(f"{letter[cell[0]]} = {kind(cell)}" for cell in cells)]
    clauses += [f"all edges between {', '.join(pairs)}"] if pairs else []
    return "; ".join([*clauses, *sorted(map(placed, paths))])
