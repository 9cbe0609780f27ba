"""Orbit words as colourings, held as rows of bits for each colour: [Q, W, N, B] uint32.

A move recolours one orbit with a few masks, so local search never decodes a word.
"""

import functools
from dataclasses import dataclass
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from cem_jax import backend
from cem_jax.invariants.batches import Colourings, Orbits
from cem_jax.invariants.bits import WORD, bit_rows
from cem_jax.spaces import constructions
from cem_jax.spaces.graphs import symbols_at
from cem_jax.spaces.orbits import OrbitSpace, OrbitTables
from cem_jax.spaces.space import ListingEncoding

MOST_ORBITS = 2048  # in a space whose moves are listed
# One bad orbit holds many copies, so the counts of a larger group are forgiven, though not in full.
_FORGIVENESS = 0.7  # the power of the mean orbit's size by which they are divided


@dataclass(frozen=True)
class ColouringEncoding(ListingEncoding):
    size: int
    symbols: int
    directed = False

    def enter(self, tables: OrbitTables, words: Array) -> Array:
        matrix = symbols_at(words, tables.position, absent=-1)
        return jnp.stack([bit_rows(matrix == colour) for colour in range(self.symbols)])

    def leave(self, tables: OrbitTables, states: Array) -> Array:
        i, j = tables.ends.astype(jnp.uint32)
        bits = (states[:, j // WORD, i] >> (j % WORD)[:, None] & 1).astype(jnp.int32)
        return (bits * jnp.arange(self.symbols)[:, None, None]).sum(0)

    def view(self, tables: OrbitTables, states: Array) -> Colourings:
        return Colourings(states, tables.order, Orbits(tables.first, tables.last))

    def moves(self, tables: OrbitTables) -> Array:
        """[W, N, moves]: the pairs that each move recolours, as rows of bits."""
        vertices = np.arange(self.size)
        masks = jnp.zeros((-(-self.size // WORD), self.size, tables.ends.shape[1]), jnp.uint32)
        bits = (1 << vertices % WORD).astype(np.uint32)
        masks = masks.at[vertices // WORD, vertices[:, None], tables.position].add(bits, mode="drop")
        spare = ((0, 0), (0, 0), (0, backend.LANES))  # so that the last run of moves is whole
        return jnp.pad(jnp.repeat(masks, self.symbols - 1, -1), spare)

    def neighbours(self, moves: Array, state: Array, first: Array, count: int, apply: Array) -> Array:
        """Move m adds m % (Q - 1) + 1 to the colour of orbit m // (Q - 1)."""
        masks = jnp.where(apply, lax.dynamic_slice_in_dim(moves, first, count, -1), 0)
        if self.symbols == 2:
            return state ^ masks
        shift, shifts = (first + jnp.arange(count)) % (self.symbols - 1) + 1, range(1, self.symbols)
        shifted = jnp.select([shift == s for s in shifts], [jnp.roll(state, s, 0) for s in shifts])
        return state & ~masks | shifted & masks


class ColouringSpace(OrbitSpace):
    @functools.cached_property
    def representatives(self) -> np.ndarray:
        """The last vertex of each orbit, as the device numbers them."""
        return np.unique(self._tables.last[: self.order])

    @functools.cached_property
    def unit(self) -> float:  # type: ignore[override]
        return (self.order / len(self.representatives)) ** _FORGIVENESS

    def sample(self, rng: np.random.Generator, count: int) -> np.ndarray:
        return rng.integers(self.encoding.symbols, size=(self.length, count), dtype=np.uint8)

    def structure(self, word: np.ndarray) -> dict[str, Any]:
        lines = constructions.by_symmetry(self.graph(word), self.symmetry)
        return super().structure(word) | ({"construction": lines} if lines else {})
