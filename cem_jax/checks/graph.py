"""One graph under check: what its invariants share, and the table of their exact forms."""

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from cem_jax import clock
from cem_jax.checks import bitsets, classes
from cem_jax.checks.intervals import Interval, Undefined, point
from cem_jax.checks.spectra import Spectrum
from cem_jax.functions import as_networkx
from cem_jax.notation.invariants import INVARIANTS

EXACT: dict[str, Callable[..., Any]] = {}


def exact(function: Callable[..., Any]) -> Callable[..., Any]:
    """Attaches the function to the invariant of its name.

    It takes a Graph and any argument: an Interval, a Pattern, or a set as booleans [n].
    It gives a number or an Interval; at vertices, whole numbers or Ratios.
    """
    EXACT[INVARIANTS[function.__name__].name] = function
    return function


class Ratios(NamedTuple):
    """A vertex invariant, as whole numbers, [n] each. It is undefined where the denominator is 0."""

    numerators: np.ndarray
    denominators: np.ndarray


class Graph:
    """A graph or digraph, which may have no vertices. In a digraph, neighbours are the outgoing ones."""

    def __init__(self, adjacency: np.ndarray, directed: bool = False, sharp: bool = False):
        self.adjacency = adjacency.astype(np.int64)
        self.directed = directed
        self.n = len(adjacency)
        self.degrees = self.adjacency.sum(axis=1)
        # Whether to prove integer eigenvalues and stubborn optima: slow, and seldom needed.
        self.sharp = sharp
        self._spectra: dict[str, Spectrum] = {}
        self._solved: dict[tuple[str, bool], Any] = {}

    def value(self, name: str, *args: Any) -> Interval:
        """The value of a graph invariant or a predicate. May raise Undefined or Undecided."""
        value = self._compute(name, *args)
        if isinstance(value, Interval):
            return value
        return point(value if type(value) is Fraction else int(value))

    def at_vertices(self, name: str) -> Ratios:
        values = self._compute(name)
        return values if isinstance(values, Ratios) else Ratios(values, np.ones_like(values))

    def _compute(self, name: str, *args: Any) -> Any:
        """An NP-hard invariant is kept, so that several formulas share one solve."""
        if not INVARIANTS[name].budgeted:
            return EXACT[name](self, *args)
        if (name, self.sharp) not in self._solved:
            value = self._solved[name, self.sharp] = EXACT[name](self)
            if not isinstance(value, Interval) or value.exact:
                self._solved[name, True] = value
        return self._solved[name, self.sharp]

    def induced(self, vertices: Any) -> "Graph":
        return Graph(self.adjacency[np.ix_(vertices, vertices)], sharp=self.sharp)

    def complement(self) -> "Graph":
        return Graph(1 - self.adjacency - np.eye(self.n, dtype=np.int64), sharp=self.sharp)

    def square(self) -> "Graph":
        real = self.adjacency.astype(np.float64)  # for a fast product, which is still exact
        return Graph((real + real @ real > 0) & ~np.eye(self.n, dtype=bool), sharp=self.sharp)

    @cached_property
    def rows(self) -> list[int]:
        return bitsets.bit_rows(self.adjacency)

    @cached_property
    def networkx(self) -> nx.Graph:
        return as_networkx(self.adjacency, self.directed)

    @cached_property
    def distances(self) -> np.ndarray:
        if self.n and not classes.is_connected(self.adjacency, self.directed):
            raise Undefined("a disconnected graph has no distances")
        distances = np.where(self.adjacency, 1, self.n).astype(np.int16)
        np.fill_diagonal(distances, 0)
        for k in range(self.n):  # Floyd and Warshall
            clock.poll()
            np.minimum(distances, distances[:, k, None] + distances[k], out=distances)
        return distances.astype(np.int64)

    def matrix(self, kind: str) -> np.ndarray:
        if kind in ("laplacian", "signless"):
            return np.diag(self.degrees) + (1 if kind == "signless" else -1) * self.adjacency
        return self.distances if kind == "distance" else self.adjacency

    def spectrum(self, kind: str) -> Spectrum:
        if kind not in self._spectra:
            self._spectra[kind] = Spectrum(self.matrix(kind))
        return self._spectra[kind]

    def eigenvalue(self, kind: str, index: int) -> Interval:
        """The index counts from 0, the largest eigenvalue, or from -1, the smallest."""
        return self.spectrum(kind).enclosure(index, self.sharp)
