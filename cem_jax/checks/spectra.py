"""Rigorous enclosures of the eigenvalues of integer matrices. LAPACK supplies guesses and is not trusted."""

import math
from fractions import Fraction
from functools import cached_property
from itertools import pairwise

import flint
import networkx as nx
import numpy as np

from cem_jax.checks.intervals import ZERO, Interval, Undecided, apply, around, point

EXACT_ORDER = 100  # up to which integer eigenvalues are proved exactly; the cost grows as n**4 or faster
_LANCZOS_STEPS = 100
_ROUNDING = 2.0**-52  # twice float64's unit roundoff


class Spectrum:
    """The eigenvalues of a symmetric integer matrix M, largest first.

    For any V and diagonal W, the sorted eigenvalues of M and W differ by at most
    sqrt(2) |MV - VW| / (V's least singular value), by a theorem of Kahan. The rounding of the products is
    bounded a priori, for any order of summation.
    """

    def __init__(self, matrix: np.ndarray):
        self.matrix = matrix
        self._integers: dict[int, bool] = {}
        real, n = matrix.astype(np.float64), len(matrix)
        values, vectors = np.linalg.eigh(real)
        # Frobenius norms bound the spectral ones. This test makes the least singular value above 0.99.
        if not np.linalg.norm(vectors.T @ vectors - np.eye(n)) < 1e-3:
            raise Undecided("the eigenvectors are too inaccurate")
        scale = np.abs(real).sum(axis=1).max(initial=0) + np.abs(values).max(initial=0)
        rounding = (n + 2) * _ROUNDING * scale * math.sqrt(n)
        self.radius = 2 * float(np.linalg.norm(real @ vectors - vectors * values) + rounding)
        self.centres = values[::-1]

    def enclosure(self, index: int, sharpen: bool) -> Interval:
        """Encloses one eigenvalue. With `sharpen`, one that is an integer comes back exact."""
        interval = around(self.centres[index], self.radius)
        nearest = round(self.centres[index])
        if sharpen and interval.low <= nearest <= interval.high and self._accounts_for_cluster(nearest):
            return point(nearest)
        return interval

    @cached_property
    def inertia(self) -> tuple[int, int]:
        """How many eigenvalues are positive, and how many negative."""
        positive, negative = (int(np.sum(sign * self.centres > self.radius)) for sign in (1, -1))
        exact = flint.fmpz_mat(self.matrix.tolist()) if positive + negative < len(self.matrix) else None
        if exact is None or (rank := exact.rank()) == positive + negative:
            return positive, negative
        # Some eigenvalue is tiny. All roots are real, so Descartes' rule of signs counts them exactly.
        signs = [coefficient > 0 for coefficient in exact.charpoly().coeffs() if coefficient]
        positive = sum(a != b for a, b in pairwise(signs))
        return positive, rank - positive

    def _accounts_for_cluster(self, value: int) -> bool:
        """Whether the value's multiplicity is that of the enclosures near it, so that they all equal it."""
        n = len(self.matrix)
        if value not in self._integers and n <= EXACT_ORDER:
            near = np.count_nonzero(np.abs(self.centres - value) <= 2 * self.radius)
            shifted = self.matrix - value * np.eye(n, dtype=np.int64)
            self._integers[value] = n - flint.fmpz_mat(shifted.tolist()).rank() == near
        return self._integers.get(value, False)


def largest_eigenvalue(matrix: np.ndarray) -> Interval | None:
    """A wider enclosure than Spectrum's at a third of the cost; None if the guess was not good enough.

    A Rayleigh quotient bounds it below. If tI - M = FF' + E, then t + |E| bounds it above.
    """
    real, n = matrix.astype(np.float64), len(matrix)
    x = np.rint(_lanczos_vector(real) * 2**30).astype(np.int64)
    exact = x.astype(object)
    low = Fraction(exact @ (matrix @ x).astype(object), exact @ exact)
    trial = math.ceil(low * (2**30 + 1) + 1) / 2**30  # so few bits that tI - M is formed exactly
    shifted = trial * np.eye(n) - real
    try:
        factor = np.linalg.cholesky(shifted)
    except np.linalg.LinAlgError:
        return None
    error = np.linalg.norm(shifted - factor @ factor.T) + n * _ROUNDING * np.linalg.norm(factor) ** 2
    return Interval(low, Fraction(trial) + Fraction(2 * float(error)))


def _lanczos_vector(real: np.ndarray) -> np.ndarray:
    """A guess at the top unit eigenvector."""
    basis = np.zeros((_LANCZOS_STEPS, len(real)))
    images = np.zeros_like(basis)
    vector = np.random.default_rng(0).normal(size=len(real))
    for step in range(_LANCZOS_STEPS):
        basis[step] = vector / np.linalg.norm(vector)
        vector = images[step] = real @ basis[step]
        for _ in range(2):
            vector = vector - basis @ vector @ basis
        if np.linalg.norm(vector) < 1e-8:
            break
    basis, images = basis[: step + 1], images[: step + 1]
    return np.linalg.eigh(basis @ images.T)[1][:, -1] @ basis


def perron_root(adjacency: np.ndarray) -> Interval:
    """A digraph's spectral radius, which is the largest of its strong components'."""
    components = nx.strongly_connected_components(nx.from_numpy_array(adjacency, create_using=nx.DiGraph))
    blocks = (adjacency[np.ix_(cell, cell)] for cell in map(list, components) if len(cell) > 1)
    return apply("max", ZERO, *map(_irreducible_root, blocks))


def _irreducible_root(adjacency: np.ndarray) -> Interval:
    """Collatz and Wielandt: for any positive x, the root lies between the least and largest (Ax)_i / x_i."""
    real = adjacency.astype(np.float64)
    values, vectors = np.linalg.eig(real)
    vector = np.abs(vectors[:, np.argmax(values.real)])
    for _ in range(len(real)):  # mends the tiny entries, which LAPACK gives with no relative accuracy
        vector = real @ vector + vector
        vector = np.maximum(vector / vector.max(), 1e-280)
    # The second scale rounds to the exact eigenvector if that has small whole entries.
    enclosures = []
    for scale in (2**53, 720720):
        x = np.array([round(entry) for entry in vector / vector.min() * scale], dtype=object)
        ratios = [Fraction(x[row > 0].sum(), entry) for row, entry in zip(adjacency, x)]
        enclosures.append(Interval(min(ratios), max(ratios)))
    return Interval(max(x.low for x in enclosures), min(x.high for x in enclosures))
