"""Orbit words as colourings, held as rows of bits for each colour: [Q, W, N, B] uint32.

A move recolours one orbit with a few masks, so local search never decodes a word.
"""

import functools
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array

from cem_jax import noise
from cem_jax.invariants.bits import WORD, bit_rows
from cem_jax.spaces.orbits import OrbitTables
from cem_jax.spaces.space import Coding


class MaskedTables(NamedTuple):
    orbits: OrbitTables
    masks: Array  # [L, W, N] the pairs of each orbit, as rows of bits


def _prepare(tables: OrbitTables) -> MaskedTables:
    size = len(tables.position)
    vertices = np.arange(size)
    masks = jnp.zeros((tables.ends.shape[1], -(-size // WORD), size), jnp.uint32)
    bits = (1 << vertices % WORD).astype(np.uint32)
    return MaskedTables(
        tables, masks.at[tables.position, vertices // WORD, vertices[:, None]].add(bits, mode="drop")
    )


def _enter(tables: MaskedTables, words: Array, colours: int) -> Array:
    position = tables.orbits.position
    matrix = jnp.where((position < len(words))[..., None], words[jnp.minimum(position, len(words) - 1)], -1)
    return jnp.stack([bit_rows(matrix == colour) for colour in range(colours)])


def _leave(tables: MaskedTables, rows: Array) -> Array:
    i, j = tables.orbits.ends.astype(jnp.uint32)
    bits = (rows[:, j // WORD, i] >> (j % WORD)[:, None] & 1).astype(jnp.int32)
    return (bits * jnp.arange(len(rows))[:, None, None]).sum(0)


def _move(tables: MaskedTables, rows: Array, key: Array) -> Array:
    """All walkers try the same orbit, and shift its colour by the same amount."""
    colours = len(rows)
    mask = tables.masks[noise.below(key, 0, tables.orbits.length)][..., None]
    if colours == 2:
        return rows ^ mask
    shifted = rows[(jnp.arange(colours) + 1 + noise.below(key, 1, colours - 1)) % colours]
    return rows & ~mask | shifted & mask


@functools.cache
def colouring_coding(size: int, colours: int) -> Coding:
    enter = functools.partial(_enter, colours=colours)
    return Coding(size * (size - 1) // 2, colours, _move, lambda _, rows: rows, enter, _leave, _prepare)
