"""Isomorphisms, automorphisms and orbits, by individualising vertices and refining (McKay and Piperno).

Hashes only suggest a map. It counts once it has been confirmed on every entry of the matrix.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from cem_jax import clock

_SAMPLES = 12  # random automorphisms, which nearly always generate the group; a subgroup is only slower
_REFINEMENTS = 3000  # that one sample may take
_ODD = np.uint64(0x9E3779B97F4A7C15)


def isomorphic(one: np.ndarray, other: np.ndarray) -> bool:
    """Tests two graphs, digraphs or colourings of one order. Colours are never exchanged."""
    return any(image is not None for image in _Matcher(one, other).attempts())


def automorphisms(matrix: np.ndarray) -> list[np.ndarray]:
    """Some automorphisms, each as the image of every vertex. A proof rests only on the test here."""
    vertices, images = list(range(len(matrix))), _sampled(matrix)
    return [i for i in images if sorted(i.tolist()) == vertices and np.array_equal(matrix[i][:, i], matrix)]


def _sampled(matrix: np.ndarray) -> list[np.ndarray]:
    matcher, found = _Matcher(matrix, matrix), {}
    for _ in range(_SAMPLES):
        image = next((image for image in islice(matcher.attempts(), _REFINEMENTS) if image is not None), None)
        if image is None:
            break
        if (image != np.arange(len(matrix))).any():
            found[image.tobytes()] = image
    return list(found.values())


def vertex_orbits(n: int, generators: list[np.ndarray]) -> np.ndarray:
    """The least vertex in the orbit of each."""
    return _least(np.arange(n), generators)


def pair_orbits(n: int, generators: list[np.ndarray]) -> np.ndarray:
    """For each unordered pair [n, n], the least u n + v among the pairs in its orbit."""
    pairs = np.arange(n * n).reshape(n, n)
    moves = [(image[:, None] * n + image).ravel() for image in generators]
    return _least(np.minimum(pairs, pairs.T).ravel(), moves).reshape(n, n)


def _least(labels: np.ndarray, moves: list[np.ndarray]) -> np.ndarray:
    """The least member of each place's orbit. A label stays in its orbit, and falls until none can."""
    while True:
        before = labels
        for move in moves:
            clock.poll()
            labels = np.minimum(labels, labels[move])
            labels = labels[labels]
        if np.array_equal(before, labels):
            return labels


class _Matcher:
    """Singles out vertices of `one` in a fixed order, and tries their possible images in a random order."""

    def __init__(self, one: np.ndarray, other: np.ndarray):
        self._one, self._other = one, other
        self._weights = [_mixed((m.astype(np.int64) * 64 + m.T).astype(np.uint64)) for m in (one, other)]
        start, self._root = (_refined(weights, np.zeros(len(one), np.uint64)) for weights in self._weights)
        self._path = [start]  # the labels of `one`, after each vertex that is singled out
        self._hopeless: set[tuple[int, ...]] = set()
        self._random = np.random.default_rng(0)

    def attempts(self) -> Iterator[np.ndarray | None]:
        """After each refinement, an isomorphism or None. If there is an isomorphism, one comes."""
        stack: list[tuple[tuple[int, ...], np.ndarray]] = [((), self._root)]
        while stack:
            chosen, labels = stack.pop()
            if chosen in self._hopeless:
                continue
            if chosen:
                labels = _refined(self._weights[1], labels, chosen[-1])
            own = self._labels(len(chosen))
            if not np.array_equal(np.sort(own), np.sort(labels)):
                self._hopeless.add(chosen)
                yield None
                continue
            # Where only twins are still alike, any map that keeps the labels will do.
            shuffled, image = self._random.permutation(len(own)), np.empty(len(own), int)
            image[np.argsort(own)] = shuffled[np.argsort(labels[shuffled], kind="stable")]
            yield image if np.array_equal(self._other[image][:, image], self._one) else None
            if (vertex := _next_vertex(own)) is not None:
                cell = shuffled[labels[shuffled] == own[vertex]]
                stack += [((*chosen, target), labels) for target in cell.tolist()]

    def _labels(self, depth: int) -> np.ndarray:
        if depth == len(self._path):
            self._path.append(_refined(self._weights[0], self._path[-1], _next_vertex(self._path[-1])))
        return self._path[depth]


def _next_vertex(labels: np.ndarray) -> int | None:
    """A vertex of the largest cell; None if all vertices are told apart."""
    _, firsts, sizes = np.unique(labels, return_index=True, return_counts=True)
    return int(firsts[sizes.argmax()]) if sizes.max() > 1 else None


def _refined(weights: np.ndarray, labels: np.ndarray, single: int | None = None) -> np.ndarray:
    """Hashes each vertex's label with those around it, until that tells no more vertices apart."""
    labels, cells = labels + (np.arange(len(labels)) == single), 0
    while cells < (cells := len(set(labels.tolist()))) < len(labels):
        clock.poll()
        labels = _mixed(labels + weights @ _mixed(labels))
    return labels


def _mixed(values: np.ndarray) -> np.ndarray:
    for _ in range(2):
        values = (values + _ODD) * _ODD
        values ^= values >> np.uint64(29)
    return values
