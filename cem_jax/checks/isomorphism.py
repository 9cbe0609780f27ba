"""Telling witnesses apart up to isomorphism. Colours are never exchanged."""

import numpy as np

from cem_jax.checks.symmetries import isomorphic


def fingerprint(matrix: np.ndarray) -> int:
    """A hash that is equal for isomorphic graphs, and seldom for others.

    It counts short walks from each vertex. They tell most regular graphs apart, which degrees cannot.
    """
    real = matrix.astype(np.float64)
    square = real @ real
    walks = np.sort((square * square) @ real * 1024 + square * 16 + real, axis=1)
    return hash(tuple(sorted(row.tobytes() for row in walks)))


class IsomorphismClasses:
    def __init__(self) -> None:
        self._alike: dict[int, list[np.ndarray]] = {}

    def __contains__(self, matrix: np.ndarray) -> bool:
        return any(isomorphic(matrix, other) for other in self._alike.get(fingerprint(matrix), ()))

    def add(self, matrix: np.ndarray) -> bool:
        """Whether the graph, digraph or colouring is the first of its class."""
        if matrix in self:
            return False
        self._alike.setdefault(fingerprint(matrix), []).append(matrix.astype(np.uint8))
        return True
