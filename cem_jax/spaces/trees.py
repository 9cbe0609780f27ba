"""Trees. Symbol i names the parent of vertex i + 1, modulo i + 1, so parents come before children.

A move may give a vertex any parent that keeps it a tree rooted at 0. Walkers renumber it when they stop.
"""

from dataclasses import dataclass
from typing import Any

import jax.numpy as jnp
import networkx as nx
import numpy as np
from jax import Array, lax

from cem_jax import backend, noise
from cem_jax.invariants.batches import Graphs
from cem_jax.spaces.space import MovingEncoding, Space, resize


@dataclass(frozen=True)
class Moves:
    """The upper end of each move's share of the steps. The rest put v on the edge above u."""

    flock: float = 0.1  # all the leaves beside v move to u
    hang: float = 0.35  # v hangs from u
    hang_beside: float = 0.85  # v hangs from u's parent, which favours hubs
    alone: float = 0.5  # apart from those: the share in which v leaves its subtree with its old parent


MOVES = Moves()


def _at(array: Array, index: Array) -> Array:
    return jnp.take_along_axis(array, index.reshape(-1, array.shape[1]), 0).reshape(index.shape)


def _parents(words: Array) -> Array:
    """[N, B]; the root is its own."""
    return jnp.pad(words, ((1, 0), (0, 0)))


def _descends(parents: Array, u: Array, v: Array) -> Array:
    """[B]: whether u lies in the subtree of v."""
    if backend.tracing().wide:
        ancestors = jnp.where(jnp.arange(len(parents))[:, None] == v, v, parents)
        for _ in range(len(parents).bit_length()):
            ancestors = _at(ancestors, ancestors)
        return _at(ancestors, u) == v
    top = lax.while_loop(
        lambda top: ((top != 0) & (top != v)).any(), lambda top: jnp.where(top == v, v, _at(parents, top)), u
    )
    return top == v


def _move(order: Array, parents: Array, key: Array) -> Array:
    """One of MOVES, for random vertices u and v."""
    batch = parents.shape[1]
    vertices = jnp.arange(len(parents))[:, None]
    v = 1 + noise.below(key, 0, order - 1, (batch,))
    u = noise.below(key, 1, order, (batch,))
    u = jnp.where(u == v, _at(parents, v), u)
    kind, alone = noise.uniform(key, 2, (2, batch))
    stays = (alone < MOVES.alone) | _descends(parents, u, v)
    parents = jnp.where((parents == v) & stays, _at(parents, v), parents)
    moved = jnp.where(vertices == v, jnp.where(kind < MOVES.hang, u, _at(parents, u)), parents)
    moved = jnp.where((vertices == u) & (u > 0) & (kind > MOVES.hang_beside), v, moved)
    leaves = (vertices > 0) & (vertices < order) & (vertices != parents[:, None]).all(0)
    flock = leaves & (parents == _at(parents, v)) & (vertices != u)
    return jnp.where(kind < MOVES.flock, jnp.where(flock, u, parents), moved)


@dataclass(frozen=True)
class TreeEncoding(MovingEncoding):
    """Its tables are the order."""

    size: int

    @property
    def symbols(self) -> int:  # type: ignore[override]
        return self.size

    def decode(self, tables: Array, words: Array) -> Graphs:
        return self.decode_moved(tables, words % jnp.arange(1, self.size)[:, None])

    def decode_moved(self, tables: Array, words: Array) -> Graphs:
        vertices = jnp.arange(self.size)
        up = (_parents(words)[:, None] == vertices[:, None]) & ((vertices > 0) & (vertices < tables))[
            :, None, None
        ]
        return Graphs((up | up.swapaxes(0, 1)).astype(jnp.float32), tables)

    def move(self, tables: Array, words: Array, key: Array) -> Array:
        return _move(tables, _parents(words), key)[1:]

    def tidy(self, words: np.ndarray) -> np.ndarray:
        """Numbers the vertices by depth, in the trees where some vertex comes before its parent."""
        words, untidy = words.copy(), (words > np.arange(len(words))[:, None]).any(0)
        parents = np.pad(words[:, untidy].T, ((0, 0), (1, 0)))
        roots = np.arange(0, parents.size, parents.shape[1])[:, None]
        parents = ancestors = parents + roots  # as places in the flattened array, which are quick to take
        depth = np.ones(parents.shape, np.uint8)
        depth[:, 0] = 0
        while (further := depth.take(ancestors)).any():
            depth, ancestors = depth + further, ancestors.take(ancestors)
        by_depth = np.argsort(depth, kind="stable") + roots
        number = np.empty(parents.size, np.uint8)
        number[by_depth] = np.arange(parents.shape[1])
        words[:, untidy] = number.take(parents.take(by_depth))[:, 1:].T
        return words


class TreeSpace(Space):
    def __init__(self, size: int, order: int):
        self.name, self.order, self.length = f"trees n={order}", order, order - 1
        self.encoding, self.capacity = TreeEncoding(size), size - 1

    def tables(self, capacity: int) -> np.int32:
        return np.int32(self.order)

    def sample(self, rng: np.random.Generator, count: int) -> np.ndarray:
        """A trunk of any size, from a path to a bush. The other vertices are leaves, at up to three hubs."""
        children = np.arange(1, self.order)[:, None]
        trunk = np.exp(rng.uniform(0, np.log(2 * self.order), count)).astype(int).clip(max=self.order)
        straight = rng.random((self.length, count)) < rng.uniform(0, 1.5, count)
        in_trunk = np.where(straight, children - 1, rng.integers(children, size=straight.shape))
        hub = rng.integers(rng.integers(1, 4, count), size=straight.shape)
        leaves = rng.integers(trunk, size=(3, count))[hub, np.arange(count)]
        return np.where(children < trunk, in_trunk, leaves).astype(np.uint8)

    def graph(self, word: np.ndarray) -> np.ndarray:
        children = np.arange(1, self.order)
        matrix = np.zeros((self.order, self.order), int)
        matrix[children, word % children] = 1
        return matrix + matrix.T

    def adopt(self, matrix: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """A spanning tree, whose other components hang from the root."""
        word = np.zeros(self.length, np.uint8)
        graph = nx.from_numpy_array(resize(matrix, self.order, rng))
        number = {vertex: i for i, vertex in enumerate(nx.dfs_preorder_nodes(graph))}
        for parent, child in nx.dfs_edges(graph):
            word[number[child] - 1] = number[parent]
        return word

    def structure(self, word: np.ndarray) -> dict[str, Any]:
        return {"space": "trees"}
