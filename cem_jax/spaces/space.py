"""What every space provides: a coding for the device, and the host's view of its words."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from jax import Array

Tables = Any  # arrays that tell apart the spaces of one coding; they are data, so none needs compiling
Form = Any  # a batch of words as moves and scores like to have them, each array with B last


def unchanged(tables: Tables, words: Array) -> Array:
    return words


@dataclass(frozen=True, eq=False)
class Coding:
    """The device's side of a family of spaces. Words are [L, B] int32, with symbols below Q."""

    length: int
    symbols: int
    decode: Callable[[Tables, Form], Any]  # to what a score takes
    # One of these two: a random neighbour of each word, given a key, for annealing; or, for tabu search,
    # a run of one word's neighbours, numbered by position and then by new symbol.
    move: Callable[[Tables, Form, Array], Form] | None = None
    neighbours: Callable[[Tables, Form, Array, int, Array], Form] | None = None
    enter: Callable[[Tables, Array], Form] = unchanged
    leave: Callable[[Tables, Form], Array] = unchanged
    prepare: Callable[[Tables], Tables] = lambda tables: tables  # work that is hoisted out of the loops


class Space(Protocol):
    """The host's side. Words are uint8 here, and only their first `length` symbols matter."""

    name: str
    order: int  # of its graphs; where that varies, the largest
    length: int
    coding: Coding
    tables: Tables

    def sample(self, rng: np.random.Generator, count: int) -> np.ndarray:
        """[L, count]: varied words to start from."""

    def graph(self, word: np.ndarray) -> np.ndarray:
        """The matrix of a word's graph or colouring."""

    def adopt(self, matrix: np.ndarray, rng: np.random.Generator) -> np.ndarray | None:
        """A word whose graph is this one or is near it, if there is any sense in that."""

    def structure(self, word: np.ndarray) -> dict[str, Any]:
        """What the space knows of a word's graph, as JSON. `parts` lists its orbits or cells."""


def resize(matrix: np.ndarray, order: int, rng: np.random.Generator) -> np.ndarray:
    """Deletes random vertices, or adds twins of random vertices, until the graph has this order."""
    n = len(matrix)
    if order <= n:
        keep = np.sort(rng.permutation(n)[:order])
        return matrix[np.ix_(keep, keep)]
    source = np.concatenate([np.arange(n), rng.integers(n, size=order - n)])
    grown = matrix[np.ix_(source, source)]
    twins = (source[:, None] == source) & ~np.eye(order, dtype=bool)
    return np.where(twins, rng.integers(matrix.max() + 1), grown)
