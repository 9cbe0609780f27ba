"""The invariants of one graph, exactly or as enclosures. Each is computed when first asked for."""

from fractions import Fraction
from functools import cached_property

import networkx as nx
import numpy as np

from cem_jax.checks.intervals import INFINITY, Interval, Undecided, Undefined, apply, point, total
from cem_jax.checks.spectra import Spectrum, largest_eigenvalue, perron_root

_LARGE = 500  # vertices from which one eigenvalue is much cheaper than all


class Invariants:
    """In a digraph, degrees and neighbours are the outgoing ones."""

    def __init__(self, adjacency: np.ndarray, directed: bool):
        self.adjacency = adjacency  # int64
        self.directed = directed
        self.n = len(adjacency)
        self.degrees = adjacency.sum(axis=1)
        self._spectra: dict[str, Spectrum] = {}

    def value(self, name: str, sharpen: bool) -> Interval:
        if name == "energy":
            spectrum = self._spectrum("adjacency_eigenvalue")
            return total(apply("abs", spectrum.enclosure(k, sharpen)) for k in range(self.n))
        if name == "girth":
            girth = nx.girth(self._graph)
            return point(girth) if isinstance(girth, int) else INFINITY
        return point(self._rational(name))

    def eigenvalue(self, name: str, k: Interval, sharpen: bool) -> Interval:
        if not k.exact and k.holds_integer():
            raise Undecided("an eigenvalue's index cannot be told from an integer")
        if not k.holds_integer() or not 1 <= abs(k.low) <= self.n:
            raise Undefined(f"a graph of order {self.n} has no eigenvalue number {float(k.middle):g}")
        if self.directed:  # the parser admits no other eigenvalue
            return perron_root(self.adjacency)
        if (
            k.low == 1
            and self.n >= _LARGE
            and not sharpen
            and (top := largest_eigenvalue(self._matrix(name)))
        ):
            return top
        return self._spectrum(name).enclosure(int(k.low) - (k.low > 0), sharpen)

    @cached_property
    def connected(self) -> bool:
        """Strongly, for a digraph."""
        return _reaches_all(self.adjacency) and (not self.directed or _reaches_all(self.adjacency.T))

    def _rational(self, name: str) -> int | Fraction:
        match name:
            case "n":
                return self.n
            case "edges":
                return int(self.degrees.sum()) // (1 if self.directed else 2)
            case "min_degree":
                return int(self.degrees.min())
            case "max_degree":
                return int(self.degrees.max())
            case "average_degree":
                return Fraction(int(self.degrees.sum()), self.n)
            case "diameter":
                return int(self._distances.max())
            case "radius":
                return int(self._distances.max(axis=1).min())
            case "wiener":
                return int(self._distances.sum()) // (1 if self.directed else 2)
            case "proximity" | "remoteness":
                if self.n == 1:
                    raise Undefined("one vertex has no mean distance")
                sums = self._distances.sum(axis=1)
                return Fraction(int(sums.min() if name == "proximity" else sums.max()), self.n - 1)
            case "matching_number":
                return self._matching_number
            case "independence_number":
                if nx.is_bipartite(self._graph):  # König's theorem spares large trees a long search
                    return self.n - self._matching_number
                return _clique_number(nx.complement(self._graph))
            case "clique_number":
                return _clique_number(self._graph)
        raise KeyError(name)

    @cached_property
    def _graph(self) -> nx.Graph:
        graph = nx.empty_graph(self.n)
        graph.add_edges_from(np.argwhere(np.triu(self.adjacency)).tolist())
        return graph

    @cached_property
    def _matching_number(self) -> int:
        return len(nx.max_weight_matching(self._graph, maxcardinality=True))

    @cached_property
    def _distances(self) -> np.ndarray:
        if not self.connected:
            raise Undefined("a disconnected graph has no distances")
        distances = np.where(self.adjacency, 1, self.n).astype(np.int16)
        np.fill_diagonal(distances, 0)
        for k in range(self.n):  # Floyd and Warshall
            np.minimum(distances, distances[:, k, None] + distances[k], out=distances)
        return distances.astype(np.int64)

    def _spectrum(self, name: str) -> Spectrum:
        if name not in self._spectra:
            self._spectra[name] = Spectrum(self._matrix(name))
        return self._spectra[name]

    def _matrix(self, name: str) -> np.ndarray:
        if name == "distance_eigenvalue":
            return self._distances
        if name == "adjacency_eigenvalue":
            return self.adjacency
        return np.diag(self.degrees) + (1 if name == "signless_eigenvalue" else -1) * self.adjacency


def _reaches_all(adjacency: np.ndarray) -> bool:
    frontier = seen = np.arange(len(adjacency)) == 0
    while frontier.any():
        frontier = adjacency[frontier].any(axis=0) & ~seen
        seen = seen | frontier
    return bool(seen.all())


def _clique_number(graph: nx.Graph) -> int:
    try:
        return nx.max_weight_clique(graph, weight=None)[1]
    except RecursionError:
        raise Undecided("a clique or independent set is too large to search for") from None
