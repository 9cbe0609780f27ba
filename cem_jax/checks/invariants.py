"""The exact form of each invariant of the registry, for one graph. Irrational values are enclosed."""

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property, partial
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from cem_jax import clock
from cem_jax.checks import classes, subgraphs
from cem_jax.checks.intervals import INFINITY, ZERO, Interval, Undecided, Undefined, apply, point, total
from cem_jax.checks.spectra import Spectrum, largest_eigenvalue, perron_root
from cem_jax.functions import as_networkx
from cem_jax.notation.invariants import INVARIANTS
from cem_jax.notation.records import Pattern

_LARGE = 500  # vertices from which one eigenvalue is much cheaper than all


class Ratios(NamedTuple):
    """A vertex invariant, as whole numbers, [n] each. It is undefined where the denominator is 0."""

    numerators: np.ndarray
    denominators: np.ndarray


class Graph:
    """One graph, and what its invariants share. In a digraph, neighbours are the outgoing ones."""

    def __init__(self, adjacency: np.ndarray, directed: bool):
        self.adjacency = adjacency.astype(np.int64)
        self.directed = directed
        self.n = len(adjacency)
        self.degrees = self.adjacency.sum(axis=1)
        self.sharp = False  # whether integer eigenvalues are proved exactly, which is slow and seldom needed
        self._spectra: dict[str, Spectrum] = {}

    def value(self, name: str, *args: Interval | Pattern) -> Interval:
        """Of a graph invariant or a predicate. May raise Undefined or Undecided."""
        value = EXACT[name](self, *args)
        return (
            value if isinstance(value, Interval) else point(value if type(value) is Fraction else int(value))
        )

    def at_vertices(self, name: str) -> Ratios:
        values = EXACT[name](self)
        return values if isinstance(values, Ratios) else Ratios(values, np.ones_like(values))

    @cached_property
    def networkx(self) -> nx.Graph:
        return as_networkx(self.adjacency, self.directed)

    @cached_property
    def distances(self) -> np.ndarray:
        if not classes.is_connected(self.adjacency, self.directed):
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

    def eigenvalue(self, kind: str, index: int) -> Interval:
        """Counted from 0, the largest, or from -1, the smallest."""
        if kind not in self._spectra:
            self._spectra[kind] = Spectrum(self.matrix(kind))
        return self._spectra[kind].enclosure(index, self.sharp)


EXACT: dict[str, Callable[..., Any]] = {}


def exact(function: Callable[..., Any]) -> Callable[..., Any]:
    """Attaches the function to the invariant of its name.

    It takes a Graph and any argument. It gives a number or an Interval; at vertices, whole numbers or Ratios.
    """
    EXACT[INVARIANTS[function.__name__].name] = function
    return function


@exact
def n(graph: Graph) -> int:
    return graph.n


@exact
def edges(graph: Graph) -> int:
    return int(graph.degrees.sum()) // (1 if graph.directed else 2)


@exact
def d(graph: Graph) -> np.ndarray:
    return graph.degrees


@exact
def m(graph: Graph) -> Ratios:
    return Ratios(graph.adjacency @ graph.degrees, graph.degrees)


@exact
def eccentricity(graph: Graph) -> np.ndarray:
    return graph.distances.max(axis=1)


@exact
def transmission(graph: Graph) -> np.ndarray:
    return graph.distances.sum(axis=1)


@exact
def triangles(graph: Graph) -> np.ndarray:
    return np.array(list(nx.triangles(graph.networkx).values()))


@exact
def wiener(graph: Graph) -> int:
    return graph.distances.sum() // (1 if graph.directed else 2)


@exact
def distance_excess(graph: Graph, limit: Interval) -> Interval:
    lengths, counts = np.unique(graph.distances[~np.eye(graph.n, dtype=bool)], return_counts=True)
    excesses = (apply("max", ZERO, apply("-", point(length), limit)) for length in lengths.tolist())
    shares = (point(Fraction(count, graph.n)) for count in counts.tolist())
    return total(map(partial(apply, "*"), shares, excesses))


@exact
def copies(graph: Graph, pattern: Pattern) -> int:
    return subgraphs.count_copies(graph.adjacency, pattern)


@exact
def girth(graph: Graph) -> int | Interval:
    length = nx.girth(graph.networkx)
    return length if isinstance(length, int) else INFINITY


@exact
def matching_number(graph: Graph) -> int:
    return len(nx.max_weight_matching(graph.networkx, maxcardinality=True))


@exact
def independence_number(graph: Graph) -> int:
    if classes.is_bipartite(graph.adjacency):  # König's theorem spares large trees a long search
        return graph.n - matching_number(graph)
    return subgraphs.clique_number(graph.adjacency == 0)


@exact
def clique_number(graph: Graph) -> int:
    return subgraphs.clique_number(graph.adjacency)


@exact
def is_planar(graph: Graph) -> bool:
    return nx.is_planar(graph.networkx)


@exact
def energy(graph: Graph) -> Interval:
    return total(apply("abs", graph.eigenvalue("adjacency", index)) for index in range(graph.n))


def _eigenvalue(kind: str, graph: Graph, k: Interval) -> Interval:
    if not k.exact and k.holds_integer():
        raise Undecided("an eigenvalue's index cannot be told from an integer")
    if not k.holds_integer() or not 1 <= abs(k.low) <= graph.n:
        raise Undefined(f"a graph of order {graph.n} has no eigenvalue number {float(k.middle):g}")
    return _radius(kind, graph) if k.low == 1 else graph.eigenvalue(kind, int(k.low) - (k.low > 0))


def _radius(kind: str, graph: Graph) -> Interval:
    if graph.directed:
        return perron_root(graph.adjacency)
    quick = graph.n >= _LARGE and not graph.sharp
    return (quick and largest_eigenvalue(graph.matrix(kind))) or graph.eigenvalue(kind, 0)


for _kind in ("adjacency", "laplacian", "signless", "distance"):
    _record = INVARIANTS[f"{_kind}_eigenvalue"]
    EXACT[_record.name], EXACT[_record.first] = partial(_eigenvalue, _kind), partial(_radius, _kind)
