"""Orbit words as adjacency matrices, with the moves that suit graphs and digraphs."""

import functools

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from cem_jax import noise
from cem_jax.folds import at, stored
from cem_jax.invariants.batches import Graphs
from cem_jax.spaces.orbits import OrbitTables
from cem_jax.spaces.space import Coding

# Given random edges ab and cd and a random vertex w, the upper end of each move's share of the steps.
_DELETE, _ADD, _REWIRE, _FOLLOW, _SWITCH, _CLOSE = np.cumsum([0.15, 0.15, 0.2, 0.1, 0.2, 0.05])


def symbols_at(words: Array, position: Array, absent: int = 0) -> Array:
    length = len(words)
    return jnp.where((position < length)[..., None], words[jnp.minimum(position, length - 1)], absent)


def _decode(tables: OrbitTables, words: Array) -> Graphs:
    return Graphs(stored(symbols_at(words, tables.position).astype(jnp.float32)), tables.order)


def _move(tables: OrbitTables, words: Array, key: Array, directed: bool) -> Array:
    """Deletes ab; adds any edge; turns ab into aw, or ac; switches to ad and cb; adds ac; or clones."""
    length, batch = words.shape
    positions = jnp.arange(length)[:, None]
    kind = noise.uniform(key, 0, (batch,))
    # The first edge after a random position is nearly a uniform edge, at the cost of one reduction.
    offsets = stored(noise.below(key, 1, tables.length, (3, batch)))

    def nearer(position: Array, gap: Array) -> Array:
        ahead = position - offsets[:2]
        ahead = jnp.where(ahead < 0, ahead + tables.length, ahead)
        return jnp.where(at(words, position) > 0, jnp.minimum(gap, ahead), gap)

    gap = lax.fori_loop(0, tables.length, nearer, jnp.full((2, batch), tables.length - 1))
    edges = offsets[:2] + gap
    edges = jnp.where(edges < tables.length, edges, edges - tables.length)
    end = 0 if directed else noise.below(key, 2, 2, (2, batch))
    (a, c), (b, d) = tables.ends[end, edges], tables.ends[1 - end, edges]
    w = noise.below(key, 3, tables.order, (batch,))

    switch = (kind >= _FOLLOW) & (kind < _SWITCH)
    partner = jnp.where(kind < _REWIRE, w, jnp.where(switch, d, c))
    added = jnp.where(kind < _DELETE, -1, jnp.where(kind < _ADD, offsets[2], tables.position[a, partner]))
    deleted = jnp.where((kind < _DELETE) | (kind >= _ADD) & (kind < _SWITCH), edges[0], -1)
    also_added, also_deleted = jnp.where(switch, jnp.stack([tables.position[c, b], edges[1]]), -1)
    changes = stored((added, also_added, deleted, also_deleted))
    hits = [positions == change for change in changes]
    edited = jnp.where(hits[0] | hits[1], 1, jnp.where(hits[2] | hits[3], 0, words))

    # Vertex v becomes a twin of u. All walkers share the pair, so this moves whole rows of the batch.
    u, v = noise.below(key, 4, tables.order, (2,))
    i, j = jnp.where(tables.ends == v, u, tables.ends)
    source, between, joined, clones = stored((tables.position[i, j], i == j, w & 1, kind >= _CLOSE))
    return stored(jnp.where(clones, jnp.where(between[:, None], joined, symbols_at(words, source)), edited))


@functools.cache
def graph_coding(size: int, directed: bool) -> Coding:
    length = size * (size - 1) // (1 if directed else 2)
    return Coding(length, 2, _decode, functools.partial(_move, directed=directed))
