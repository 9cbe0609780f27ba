"""Trees. Symbol i names the parent of vertex i + 1, modulo i + 1, so parents come before children.

Walkers hold the array of parents, [N, B], in any numbering rooted at 0, and renumber it when they stop.
"""

import functools
from typing import Any

import jax.numpy as jnp
import networkx as nx
import numpy as np
from jax import Array, lax

from cem_jax import noise
from cem_jax.invariants.batches import Graphs
from cem_jax.spaces.space import Coding, resize


def _at(array: Array, index: Array) -> Array:
    return jnp.take_along_axis(array, index.reshape(-1, array.shape[1]), 0).reshape(index.shape)


def _enter(order: Array, words: Array) -> Array:
    vertices = jnp.arange(1, len(words) + 1)[:, None]
    return jnp.pad(jnp.where(vertices < order, words % vertices, 0), ((1, 0), (0, 0)))


def _leave(order: Array, parents: Array) -> Array:
    vertices = jnp.arange(len(parents))[:, None]

    def jump(_: Array, carry: tuple[Array, Array]) -> tuple[Array, Array]:
        depth, ancestors = carry
        return depth + _at(depth, ancestors), _at(ancestors, ancestors)

    steps = jnp.broadcast_to(jnp.minimum(vertices, 1), parents.shape)
    depth, _ = lax.fori_loop(0, len(parents).bit_length(), jump, (steps, parents))
    by_depth = jnp.argsort(jnp.where(vertices < order, depth, len(parents)), axis=0)
    return _at(jnp.argsort(by_depth, axis=0), _at(parents, by_depth))[1:]


def _decode(order: Array, parents: Array) -> Graphs:
    vertices = jnp.arange(len(parents))
    up = (parents[:, None] == vertices[:, None]) & ((vertices > 0) & (vertices < order))[:, None, None]
    return Graphs((up | up.swapaxes(0, 1)).astype(jnp.float32), order)


def _move(order: Array, parents: Array, key: Array) -> Array:
    """Hangs v from u, or from u's parent, which favours hubs; or puts v on the edge above u.

    The subtree of v comes along, or else stays behind with v's parent. Or all leaves beside v move to u.
    """
    batch = parents.shape[1]
    vertices = jnp.arange(len(parents))[:, None]
    v = 1 + noise.below(key, 0, order - 1, (batch,))
    u = noise.below(key, 1, order, (batch,))
    u = jnp.where(u == v, _at(parents, v), u)
    kind, alone = noise.uniform(key, 2, (2, batch))
    top = lax.while_loop(
        lambda top: ((top != 0) & (top != v)).any(), lambda top: jnp.where(top == v, v, _at(parents, top)), u
    )
    parents = jnp.where((parents == v) & ((alone < 0.5) | (top == v)), _at(parents, v), parents)
    moved = jnp.where(vertices == v, jnp.where(kind < 0.35, u, _at(parents, u)), parents)
    moved = jnp.where((vertices == u) & (u > 0) & (kind > 0.85), v, moved)
    leaves = (vertices > 0) & (vertices < order) & (vertices != parents[:, None]).all(0)
    flock = leaves & (parents == _at(parents, v)) & (vertices != u)
    return jnp.where(kind < 0.1, jnp.where(flock, u, parents), moved)


@functools.cache
def tree_coding(size: int) -> Coding:
    return Coding(size - 1, size, _decode, _move, enter=_enter, leave=_leave)


class TreeSpace:
    def __init__(self, size: int, order: int):
        self.name, self.order, self.length = f"trees n={order}", order, order - 1
        self.coding, self.tables = tree_coding(size), np.int32(order)

    def sample(self, rng: np.random.Generator, count: int) -> np.ndarray:
        """A trunk of any size, from a path to a bush. The other vertices are leaves, at up to three hubs."""
        children = np.arange(1, self.order)[:, None]
        trunk = np.exp(rng.uniform(0, np.log(2 * self.order), count)).astype(int).clip(max=self.order)
        straight = rng.random((self.length, count)) < rng.uniform(0, 1.5, count)
        in_trunk = np.where(straight, children - 1, rng.integers(children, size=straight.shape))
        hub = rng.integers(rng.integers(1, 4, count), size=straight.shape)
        leaves = rng.integers(trunk, size=(3, count))[hub, np.arange(count)]
        words = np.where(children < trunk, in_trunk, leaves).astype(np.uint8)
        return np.pad(words, ((0, self.coding.length - self.length), (0, 0)))

    def graph(self, word: np.ndarray) -> np.ndarray:
        children = np.arange(1, self.order)
        matrix = np.zeros((self.order, self.order), int)
        matrix[children, word[: self.length] % children] = 1
        return matrix + matrix.T

    def adopt(self, matrix: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """A spanning tree, whose other components hang from the root."""
        word = np.zeros(self.coding.length, np.uint8)
        graph = nx.from_numpy_array(resize(matrix, self.order, rng))
        number = {vertex: i for i, vertex in enumerate(nx.dfs_preorder_nodes(graph))}
        for parent, child in nx.dfs_edges(graph):
            word[number[child] - 1] = number[parent]
        return word

    def structure(self, word: np.ndarray) -> dict[str, Any]:
        return {"space": "trees"}
