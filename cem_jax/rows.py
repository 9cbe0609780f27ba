"""The host's graphs as bits: uint64 [B, N, 4], in which bit j of row i is set if i is joined to j."""

from collections.abc import Sequence

import numpy as np

WORDS = 4


def from_bits(bits: np.ndarray) -> np.ndarray:
    """[..., N] bool -> [..., 4] uint64."""
    packed = np.zeros((*bits.shape[:-1], 8 * WORDS), np.uint8)
    packed[..., : -(-bits.shape[-1] // 8)] = np.packbits(bits, -1, bitorder="little")
    return packed.view(np.uint64)


def to_bits(sets: np.ndarray, size: int) -> np.ndarray:
    """[..., 4] uint64 -> [..., size] bool."""
    return np.unpackbits(sets.view(np.uint8), -1, size, bitorder="little").view(bool)


def pack(matrices: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The rows and the orders of these adjacency matrices.

    >>> rows, orders = pack([np.array([[0, 1], [1, 0]]), np.zeros((3, 3))])
    >>> unpack(rows[0], orders[0]).tolist()
    [[0, 1], [1, 0]]
    """
    orders = np.array([len(matrix) for matrix in matrices], np.int64)
    rows = np.zeros((len(orders), orders.max(initial=1), WORDS), np.uint64)
    for own, matrix in zip(rows, matrices):
        own[: len(matrix)] = from_bits(np.asarray(matrix) != 0)
    return rows, orders


def unpack(rows: np.ndarray, n: int) -> np.ndarray:
    """One graph's rows, [N, 4] -> its adjacency matrix."""
    return to_bits(rows, len(rows))[:n, :n].astype(np.int64)


def reached(rows: np.ndarray) -> np.ndarray:
    """[B, N, 4] -> [B]: the vertices that vertex 0 reaches, by breadth-first search."""
    count, size, _ = rows.shape
    words = np.ascontiguousarray(rows[:, :, : -(-size // 64)].transpose(2, 0, 1))
    seen = np.zeros((count, WORDS), np.uint64)
    seen[:, 0] = 1
    while True:
        found = np.bitwise_or.reduce(words * to_bits(seen, size), -1).T & ~seen[:, : len(words)]
        if not found.any():
            return np.bitwise_count(seen).sum(1, np.int64)
        seen[:, : len(words)] |= found
