"""Drawings of a connected planar graph without crossings."""

from collections import Counter
from collections.abc import Iterator

import networkx as nx
import numpy as np
from networkx.algorithms.planar_drawing import triangulate_embedding

from cem_jax.drawing.circles import on_circle

_LEAST_SPINDLE = 7  # vertices; springs do as well with fewer


def spread_tree(tree: nx.Graph) -> np.ndarray:
    """Each branch keeps to a wedge of its own, as wide as it has leaves: the equal-angle layout."""
    leaves = _leaves_below(tree, 0)
    # From this root no wedge is wider than a half plane.
    root = min(reversed(list(leaves)), key=lambda vertex: 2 * leaves[vertex] <= leaves[0])
    leaves = _leaves_below(tree, root)
    points, free = np.zeros(len(tree), complex), {root: 0.0}
    for parent, child in nx.bfs_edges(tree, root):
        wedge = leaves[child] / leaves[root]
        free[child] = free[parent]
        free[parent] += wedge
        length = max(1, 0.12 / wedge) if tree.degree[parent] > 2 else 1
        points[child] = points[parent] + length * on_circle(np.array(free[child] + wedge / 2))
    return points


def _leaves_below(tree: nx.Graph, root: int) -> dict[int, int]:
    """The number of leaves at or below each vertex. Parents come before their children."""
    edges = list(nx.bfs_edges(tree, root))
    leaves = {vertex: int(tree.degree[vertex] == 1) for vertex in (root, *(child for _, child in edges))}
    for parent, child in reversed(edges):
        leaves[parent] += leaves[child]
    return leaves


def spindle(graph: nx.Graph) -> list[np.ndarray]:
    """Two hubs above and below a row of paths, if the graph is such, as books and K_{2,n} are."""
    top, bottom = sorted(graph, key=graph.degree)[-2:]
    rest = nx.restricted_view(graph, [top, bottom], [])
    if len(graph) < _LEAST_SPINDLE or len(graph[top]) < 0.8 * len(rest):
        return []
    ends = [vertex for vertex, degree in rest.degree if degree < 2]
    row = list(dict.fromkeys(v for end in ends for v in nx.dfs_preorder_nodes(rest, end)))
    if len(row) < len(rest) or max(degree for _, degree in rest.degree) > 2:
        return []
    points, middle = np.zeros(len(graph), complex), len(row) / 2
    points[row] = np.arange(len(row))
    if graph.has_edge(top, bottom):  # it needs a gap in the row
        gaps = [0, *(place for place in range(1, len(row)) if row[place] not in rest[row[place - 1]])]
        middle = min(gaps, key=lambda place: abs(place - len(row) / 2))
        points[row] += np.where(points[row].real < middle, -0.5, 0.5)
    points[[top, bottom]] = middle - 0.5 + np.array([0.45j, -0.45j]) * len(row)
    return [points]


def embed(graph: nx.Graph) -> nx.PlanarEmbedding | None:
    """An embedding that puts many vertices on one large face. None if the graph is not planar."""
    if graph.size() > 3 * len(graph) or not (embedding := nx.check_planarity(graph)[1]):
        return None
    blocks = list(nx.biconnected_components(graph))
    weights = Counter(vertex for block in blocks for vertex in block)
    around: dict[int, list[int]] = {vertex: [] for vertex in graph}
    for block in blocks:
        own = {v: [u for u in embedding.neighbors_cw_order(v) if u in block] for v in sorted(block)}
        # At a cut vertex the blocks follow each other, each opened at its largest face there.
        for face in sorted(_faces(own), key=lambda face: -sum(weights[vertex] for vertex, _ in face)):
            for vertex, place in face:
                neighbours = own.pop(vertex, [])
                around[vertex] += neighbours[place:] + neighbours[:place]
    embedding = nx.PlanarEmbedding()
    embedding.set_data(around)
    return embedding


def _faces(around: dict[int, list[int]]) -> list[list[tuple[int, int]]]:
    """Each face as its corners: a vertex, and the place in its list before which the face lies."""
    faces, seen = [], set()
    for corner in ((vertex, place) for vertex in around for place in range(len(around[vertex]))):
        face = []
        while corner not in seen:
            seen.add(corner)
            face.append(corner)
            following = around[corner[0]][corner[1]]
            corner = following, (around[following].index(corner[0]) + 1) % len(around[following])
        faces += [face] if face else []
    return faces


def drawings(embedding: nx.PlanarEmbedding) -> Iterator[np.ndarray]:
    """Straight-line drawings, the more even first. Only Chrobak and Payne's, the last, never collapses."""
    triangulation, outer = triangulate_embedding(embedding, fully_triangulate=False)
    if min(degree for _, degree in embedding.out_degree) >= 3:
        yield _barycentric(embedding, outer)
    yield _barycentric(triangulation, outer)
    places = nx.combinatorial_embedding_to_pos(embedding)
    yield np.array([places[vertex] for vertex in range(len(places))]) @ [1, 1.7j]


def _barycentric(embedding: nx.PlanarEmbedding, outer: list[int]) -> np.ndarray:
    """Tutte's: the outer face is a regular polygon, and each other vertex the mean of its neighbours."""
    n = len(embedding)
    system, fixed = np.zeros((n, n)), np.zeros(n, complex)
    system[tuple(np.array(embedding.edges).T)] = -1
    system[outer] = 0
    np.fill_diagonal(system, np.maximum(1, -system.sum(axis=1)))
    fixed[outer] = on_circle(np.arange(len(outer)) / len(outer))
    return np.linalg.solve(system, np.stack([fixed.real, fixed.imag], axis=1)) @ [1, 1j]
