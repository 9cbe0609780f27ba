"""What every space provides: the host's view of its words, and an encoding for the device."""

import math
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from jax import Array


class Encoding(Protocol):
    """The device's side of all the spaces of one kind and padded order, as a hashable record.

    The spaces differ only in their `tables`, which are data, so one compiled program serves them all.
    Words are [L, B] int32, with symbols below Q.
    """

    size: int  # N, the padded order
    symbols: int  # Q

    @property
    def cost(self) -> float:
        """Rough nanoseconds to move and decode one word."""
        return 0.3 * self.size**2

    def decode(self, tables: Any, words: Array) -> Any:
        """The batch that a score takes. Any word decodes."""


class MovingEncoding(Encoding, Protocol):
    """An encoding with random moves, for annealing. Moved words may need tidying before anything else."""

    def move(self, tables: Any, words: Array, key: Array) -> Array:
        """A random neighbour of each word."""

    def decode_moved(self, tables: Any, words: Array) -> Any:
        return self.decode(tables, words)

    def tidy(self, words: np.ndarray) -> np.ndarray:
        """On the host: one space's moved words, without padding, as ordinary words of the same graphs."""
        return words


class Decoder(Protocol):
    """All that the judge needs of a space."""

    order: int  # of its graphs; where that varies, the largest

    def graph(self, word: np.ndarray) -> np.ndarray:
        """The matrix of a word's graph or colouring."""

    def structure(self, word: np.ndarray) -> dict[str, Any]:
        """What the space knows of a word's graph, as JSON. `parts` lists its orbits or cells."""


class Space(Decoder, Protocol):
    """The host's side. Words are uint8 here, and have exactly `length` symbols."""

    name: str
    length: int
    capacity: int  # the length to which the device pads its words
    encoding: Any
    listed: bool = False  # whether one turn looks at all its graphs

    @property
    def log_size(self) -> float:
        """The logarithm of the number of its words."""
        return self.length * math.log(self.encoding.symbols)

    def tables(self, capacity: int) -> Any:
        """The arrays that the encoding needs, for words padded to this length."""

    def sample(self, rng: np.random.Generator, count: int) -> np.ndarray:
        """[L, count]: varied words to start from."""

    def adopt(self, matrix: np.ndarray, rng: np.random.Generator) -> np.ndarray | None:
        """A word whose graph is this one or is near it, if there is any sense in that."""
        return None

    def relaxed(self) -> Sequence["Space"]:
        """Spaces with less symmetry, which hold all of these graphs."""
        return ()


class HostSpace(Space):
    """A space that no device sees. Its graphs differ in order, and `order` is the largest."""

    encoding = None

    @property
    def log_size(self) -> float:
        """Roughly, of the number of its graphs up to isomorphism."""
        return math.comb(self.order, 2) * math.log(2) - math.lgamma(self.order + 1)

    def tables(self, capacity: int) -> None:
        return None


def pad(words: np.ndarray, capacity: int) -> np.ndarray:
    """[L, ...] -> [capacity, ...]."""
    padded = np.zeros((capacity, *words.shape[1:]), words.dtype)
    padded[: len(words)] = words
    return padded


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
