"""Many graphs of one order as graph6, decoded together."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cem_jax.notation.graph6 import from_graph6

BATCH = 2**16  # graphs in one that is full
LARGEST = 62  # the order up to which graph6 gives it in one character
_OFFSET = 63  # a character holds six bits, plus this


def characters_for(n: int) -> int:
    return -(-n * (n - 1) // 12)


@functools.cache
def bit_places(n: int) -> tuple[np.ndarray, np.ndarray]:
    """[n, n] each: the character that holds a pair, and its bit there. The diagonal has one that is 0."""
    high, low = np.maximum.outer(*[np.arange(n)] * 2), np.minimum.outer(*[np.arange(n)] * 2)
    characters, places = np.divmod(high * (high - 1) // 2 + low, 6)
    return np.where(high > low, characters, 0), np.where(high > low, 5 - places, 6).astype(np.uint8)


@dataclass(frozen=True)
class Batch:
    """Graphs of one order, from 2 to LARGEST.

    >>> Batch.from_lines(b"Bw\\nBW\\n").matrices().sum((1, 2))
    array([6, 4])
    """

    n: int
    codes: np.ndarray  # [B, characters] uint8: the six bits of each character after the order

    @staticmethod
    def from_lines(text: bytes) -> "Batch":
        """Raises ValueError unless every line is graph6 of the first one's order, and ends with a newline."""
        n = text[0] - _OFFSET
        if not 2 <= n <= LARGEST:
            raise ValueError
        lines = np.frombuffer(text, np.uint8).reshape(-1, characters_for(n) + 2)
        codes, spare = lines[:, 1:-1] - np.uint8(_OFFSET), (1 << -(n * (n - 1) // 2) % 6) - 1
        framed = (lines[:, 0] == text[0]).all() and (lines[:, -1] == ord("\n")).all()
        if not framed or codes.max() >= 64 or (codes[:, -1] & spare).any():
            raise ValueError
        return Batch(n, codes)

    @staticmethod
    def from_matrices(matrices: Sequence[np.ndarray] | np.ndarray) -> "Batch":
        """Only the lower triangles are read."""
        n = len(matrices[0])
        bits = np.asarray(matrices, bool)[:, np.tri(n, k=-1, dtype=bool)]
        sixes = np.pad(bits, ((0, 0), (0, -bits.shape[1] % 6))).reshape(len(bits), -1, 6)
        return Batch(n, np.packbits(sixes, -1)[..., 0] >> 2)

    @staticmethod
    def from_parents(parents: np.ndarray) -> "Batch":
        """Trees, from [B, n]: for each vertex but the first, its parent."""
        count, n = parents.shape
        codes, (characters, shifts) = np.zeros((count, characters_for(n)), np.uint8), bit_places(n)
        for vertex, parent in enumerate(parents.T[1:], 1):
            codes[np.arange(count), characters[vertex, parent]] |= 1 << shifts[vertex, parent]
        return Batch(n, codes)

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, numbers: np.ndarray | slice) -> "Batch":
        return Batch(self.n, self.codes[numbers])

    def padded(self, n: int, count: int) -> np.ndarray:
        """The codes, with isolated vertices up to that order, and empty graphs up to that count."""
        return np.pad(self.codes, ((0, count - len(self)), (0, characters_for(n) - self.codes.shape[1])))

    def matrices(self) -> np.ndarray:
        """[B, n, n] bool."""
        characters, shifts = bit_places(self.n)
        return (self.codes[:, characters] >> shifts & 1).view(bool)

    def matrix(self, number: int) -> np.ndarray:
        return from_graph6(chr(self.n + _OFFSET) + (self.codes[number] + _OFFSET).tobytes().decode())
