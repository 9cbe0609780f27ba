"""Graphs of any order up to a limit, which the host changes by the moves of cem_jax/moves."""

from typing import Any

import numpy as np

from cem_jax import moves
from cem_jax.rows import WORDS, pack, unpack
from cem_jax.spaces.space import HostSpace

CELLS = 14  # of a template
LARGEST = moves.ROOM - moves.SPARE


class EvolvingSpace(HostSpace):
    """A word is the order, then the rows of bits. With `templates`, a graph has at most CELLS cells.

    Several spaces may hold the same graphs and differ in `variant`, so as to be searched in different ways.
    """

    def __init__(self, order: int, templates: bool, variant: int):
        self.order, self.templates, self.variant = order, templates, variant
        self._kind = "templates" if templates else "graphs of any order"
        self.name = f"{self._kind} n<={order} variant {variant}"
        self.length = self.capacity = 1 + 8 * WORDS * order

    def words(self, rows: np.ndarray, orders: np.ndarray) -> np.ndarray:
        """[B, N, WORDS] and [B] -> [L, B]."""
        words, rows = np.zeros((len(orders), self.length), np.uint8), rows[:, : self.order]
        words[:, 0] = orders
        words[:, 1 : 1 + 8 * WORDS * rows.shape[1]] = rows.view(np.uint8).reshape(len(orders), -1)
        return words.T

    def rows(self, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The reverse of `words`."""
        rows = np.ascontiguousarray(words[1:].T).view(np.uint64)
        return rows.reshape(-1, self.order, WORDS), words[0].astype(int)

    def sample(self, rng: np.random.Generator, count: int) -> np.ndarray:
        return self.words(*pack([self._random(rng) for _ in range(count)]))

    def _random(self, rng: np.random.Generator) -> np.ndarray:
        """A random tree with more edges, of any density. For a template, each vertex then becomes a cell."""
        n = int(rng.integers(2, 1 + min(self.order, CELLS // 2 if self.templates else self.order)))
        matrix = rng.random((n, n)) < rng.random() ** 3
        matrix[np.arange(1, n), rng.integers(np.arange(1, n))] = True
        matrix = np.tril(matrix, -1)
        matrix |= matrix.T | np.diag(rng.random(n) < 0.5)
        sizes = (self.order // n) ** (rng.random(n) * rng.random()) if self.templates else np.ones(n)
        cell = np.repeat(np.arange(n), sizes.astype(int))
        return matrix[np.ix_(cell, cell)] & ~np.eye(len(cell), dtype=bool)

    def graph(self, word: np.ndarray) -> np.ndarray:
        rows, orders = self.rows(word[:, None])
        return unpack(rows[0], orders[0])

    def structure(self, word: np.ndarray) -> dict[str, Any]:
        return {"space": self._kind}

    def adopt(self, matrix: np.ndarray, rng: np.random.Generator) -> np.ndarray | None:
        return self.words(*pack([matrix[: self.order, : self.order]]))[:, 0]
