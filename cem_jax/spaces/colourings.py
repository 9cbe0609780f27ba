"""Orbit words as colourings, held as rows of bits for each colour: [Q, W, N, B] uint32.

A move recolours one orbit with a few masks, so local search never decodes a word.
"""

import functools
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from cem_jax import backend
from cem_jax.invariants.bits import WORD, bit_rows
from cem_jax.spaces.graphs import symbols_at
from cem_jax.spaces.orbits import OrbitTables
from cem_jax.spaces.space import Coding


class MaskedTables(NamedTuple):
    orbits: OrbitTables
    masks: Array  # [W, N, moves] the pairs that each move recolours, as rows of bits


def _prepare(tables: OrbitTables, colours: int) -> MaskedTables:
    size = len(tables.position)
    vertices = np.arange(size)
    masks = jnp.zeros((-(-size // WORD), size, tables.ends.shape[1]), jnp.uint32)
    bits = (1 << vertices % WORD).astype(np.uint32)
    masks = masks.at[vertices // WORD, vertices[:, None], tables.position].add(bits, mode="drop")
    spare = ((0, 0), (0, 0), (0, backend.CPU.walkers))  # so that the last run of moves is whole
    return MaskedTables(tables, jnp.pad(jnp.repeat(masks, colours - 1, -1), spare))


def _enter(tables: MaskedTables, words: Array, colours: int) -> Array:
    matrix = symbols_at(words, tables.orbits.position, absent=-1)
    return jnp.stack([bit_rows(matrix == colour) for colour in range(colours)])


def _leave(tables: MaskedTables, rows: Array) -> Array:
    i, j = tables.orbits.ends.astype(jnp.uint32)
    bits = (rows[:, j // WORD, i] >> (j % WORD)[:, None] & 1).astype(jnp.int32)
    return (bits * jnp.arange(len(rows))[:, None, None]).sum(0)


def _neighbours(tables: MaskedTables, rows: Array, first: Array, count: int, apply: Array) -> Array:
    """Move m adds m % (Q - 1) + 1 to the colour of orbit m // (Q - 1). Without `apply`, nothing changes."""
    choices = len(rows) - 1
    masks = jnp.where(apply, lax.dynamic_slice_in_dim(tables.masks, first, count, -1), 0)
    if choices == 1:
        return rows ^ masks
    shift = (first + jnp.arange(count)) % choices + 1
    shifted = jnp.select(
        [shift == s for s in range(1, len(rows))], [jnp.roll(rows, s, 0) for s in range(1, len(rows))]
    )
    return rows & ~masks | shifted & masks


@functools.cache
def colouring_coding(size: int, colours: int) -> Coding:
    enter, prepare = (functools.partial(function, colours=colours) for function in (_enter, _prepare))
    return Coding(
        size * (size - 1) // 2, colours, lambda _, rows: rows, None, _neighbours, enter, _leave, prepare
    )
