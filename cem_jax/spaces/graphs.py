"""Orbit words as adjacency matrices, with the moves that suit graphs and digraphs."""

from dataclasses import dataclass

import jax
import jax.numpy as jnp
from jax import Array, lax

from cem_jax import backend, noise
from cem_jax.folds import at, stored, stored_bytes
from cem_jax.invariants.batches import Graphs
from cem_jax.spaces.orbits import OrbitTables
from cem_jax.spaces.space import MovingEncoding


@dataclass(frozen=True)
class Moves:
    """The upper end of each move's share of the steps, given random edges ab and cd and a random vertex w.

    The rest make one vertex a twin of another.
    """

    delete: float = 0.15  # ab
    add: float = 0.3  # any edge
    rewire: float = 0.5  # ab becomes aw
    follow: float = 0.6  # ab becomes ac, which favours hubs
    switch: float = 0.8  # ab and cd become ad and cb
    close: float = 0.85  # adds ac


MOVES = Moves()


def symbols_at(words: Array, position: Array, absent: int = 0) -> Array:
    length = len(words)
    return jnp.where((position < length)[..., None], words[jnp.minimum(position, length - 1)], absent)


def _move(tables: OrbitTables, words: Array, key: Array, directed: bool) -> Array:
    """One of MOVES for each word."""
    length, batch = words.shape
    positions = jnp.arange(length)[:, None]
    kind = noise.uniform(key, 0, (batch,))
    # The first edge after a random position is nearly a uniform edge, at the cost of one reduction.
    offsets = stored(noise.below(key, 1, tables.length, (3, batch)))

    def nearer(position: Array, gap: Array) -> Array:
        ahead = position - offsets[:2]
        ahead = jnp.where(ahead < 0, ahead + tables.length, ahead)
        return jnp.where(at(words, position) > 0, jnp.minimum(gap, ahead), gap)

    gap = jnp.full((2, batch), tables.length - 1)
    if backend.tracing().wide:
        gaps = jax.vmap(nearer, (0, None))(positions[:, 0], gap)
        gap = jnp.where(positions[:, None] < tables.length, gaps, gap).min(0)
    else:
        gap = lax.fori_loop(0, tables.length, nearer, gap)
    edges = offsets[:2] + gap
    edges = jnp.where(edges < tables.length, edges, edges - tables.length)
    end = 0 if directed else noise.below(key, 2, 2, (2, batch))
    (a, c), (b, d) = tables.ends[end, edges], tables.ends[1 - end, edges]
    w = noise.below(key, 3, tables.order, (batch,))

    switch = (kind >= MOVES.follow) & (kind < MOVES.switch)
    partner = jnp.where(kind < MOVES.rewire, w, jnp.where(switch, d, c))
    added = jnp.where(
        kind < MOVES.delete, -1, jnp.where(kind < MOVES.add, offsets[2], tables.position[a, partner])
    )
    deleted = jnp.where((kind < MOVES.delete) | (kind >= MOVES.add) & (kind < MOVES.switch), edges[0], -1)
    also_added, also_deleted = jnp.where(switch, jnp.stack([tables.position[c, b], edges[1]]), -1)
    changes = stored((added, also_added, deleted, also_deleted))
    hits = [positions == change for change in changes]
    edited = jnp.where(hits[0] | hits[1], 1, jnp.where(hits[2] | hits[3], 0, words))

    # Vertex v becomes a twin of u. All walkers share the pair, so this moves whole rows of the batch.
    u, v = noise.below(key, 4, tables.order, (2,))
    i, j = jnp.where(tables.ends == v, u, tables.ends)
    source, between, joined, clones = stored((tables.position[i, j], i == j, w & 1, kind >= MOVES.close))
    return stored_bytes(
        jnp.where(clones, jnp.where(between[:, None], joined, symbols_at(words, source)), edited)
    )


@dataclass(frozen=True)
class GraphEncoding(MovingEncoding):
    size: int
    directed: bool = False
    symbols = 2

    def decode(self, tables: OrbitTables, words: Array) -> Graphs:
        return Graphs(stored_bytes(symbols_at(words, tables.position).astype(jnp.float32)), tables.order)

    def move(self, tables: OrbitTables, words: Array, key: Array) -> Array:
        return _move(tables, words, key, self.directed)
