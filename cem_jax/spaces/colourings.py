"""Orbit words as colourings for the networks, held as rows of bits for each colour: [Q, W, N, B] uint32."""

import functools
from dataclasses import dataclass
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array

from cem_jax.invariants.batches import Colourings, Orbits
from cem_jax.invariants.bits import bit_rows
from cem_jax.spaces import constructions
from cem_jax.spaces.graphs import symbols_at
from cem_jax.spaces.orbits import OrbitSpace, OrbitTables
from cem_jax.spaces.space import Encoding


@dataclass(frozen=True)
class ColouringEncoding(Encoding):
    size: int
    symbols: int
    directed = False

    def decode(self, tables: OrbitTables, words: Array) -> Colourings:
        matrix = symbols_at(words, tables.position, absent=-1)
        rows = jnp.stack([bit_rows(matrix == colour) for colour in range(self.symbols)])
        return Colourings(rows, tables.order, Orbits(tables.first, tables.last))


class ColouringSpace(OrbitSpace):
    @functools.cached_property
    def representatives(self) -> np.ndarray:
        """The last vertex of each orbit, as the device numbers them."""
        return np.unique(self._tables.last[: self.order])

    def sample(self, rng: np.random.Generator, count: int) -> np.ndarray:
        return rng.integers(self.encoding.symbols, size=(self.length, count), dtype=np.uint8)

    def structure(self, word: np.ndarray) -> dict[str, Any]:
        lines = constructions.by_symmetry(self.graph(word), self.symmetry)
        return super().structure(word) | ({"construction": lines} if lines else {})
