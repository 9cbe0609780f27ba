"""The invariants of one batch, each intermediate result computed on first use and then kept."""

from collections.abc import Callable
from functools import cached_property, partial

import jax.numpy as jnp
from jax import Array

from cem_jax.folds import product, stored
from cem_jax.invariants import bits, distances, independence, matching, spectra
from cem_jax.invariants.batches import Graphs, Quotients
from cem_jax.invariants.tridiagonal import Tridiagonal, lanczos, start_vector, tridiagonalise

# Each matrix as (a, b) in a D + b A, for the degrees D and the adjacency matrix A.
MATRICES = {"adjacency": (0, 1), "laplacian": (1, -1), "signless": (1, 1)}


class QuotientMeasures:
    """What a quotient determines. A cell plays the part of a vertex."""

    directed = False

    def __init__(self, quotients: Quotients) -> None:
        self.counts, sizes, self.doubled = quotients
        self.vertices = jnp.where(self.doubled, 2 * sizes, sizes)  # [K, B]: how many each cell stands for
        self.arcs = self.counts * self.vertices[:, None]  # [K, K, B]: likewise, an edge being two arcs
        self.n = self.vertices.sum(0)
        self.d = self.counts.sum(1)
        self.m = product(self.counts.swapaxes(0, 1), self.d) / self.d

    def largest_eigenvalue(self, matrix: str) -> Array:
        """[B]. For the Laplacian it is only a lower bound, unless the graph is doubled and so bipartite."""
        a, b = MATRICES[matrix]
        links = jnp.where(self.doubled, 1, b) * jnp.sqrt(self.counts * self.counts.swapaxes(0, 1))
        times = _combined((a, 1), self.d, partial(product, links))
        start = start_vector(self.vertices > 0)
        return spectra.largest(lanczos(times, start, len(links), _spare_steps(matrix, len(links))))


class GraphMeasures:
    """Everything that is measured on whole graphs. Invariants are [B], and NaN where undefined."""

    def __init__(self, graphs: Graphs, directed: bool) -> None:
        self.graphs, self.directed = graphs, directed
        self.arcs, self.order = graphs
        size, _, batch = self.arcs.shape
        self.used = jnp.broadcast_to(jnp.arange(size)[:, None] < self.order, (size, batch))
        self.vertices = self.used.astype(jnp.float32)
        self.n = jnp.full(batch, self.order, jnp.float32)
        self.rows = bits.bit_rows(self.arcs)
        self.d = stored(bits.cardinality(self.rows).astype(jnp.float32))
        self._tridiagonals: dict[str, Tridiagonal] = {}

    @cached_property
    def m(self) -> Array:
        return stored(bits.neighbour_sums(self.rows, self.d) / self.d)

    def largest_eigenvalue(self, matrix: str) -> Array:
        if self.directed:
            return spectra.perron_root(self.arcs, self.order)
        if matrix == "distance":
            times: Callable[[Array], Array] = partial(product, self._distance_matrix)
        else:
            times = _combined(MATRICES[matrix], self.d, partial(bits.neighbour_sums, self.rows))
        start = start_vector(self.used, centred=matrix == "laplacian")
        reduced = lanczos(times, start, self.order, _spare_steps(matrix, len(start)))
        return self._defined(matrix, spectra.largest(reduced))

    def eigenvalue(self, matrix: str, k: Array) -> Array:
        """The k-th largest, or for negative k the -k-th smallest; k is [..., B] and so is the result."""
        ranks = jnp.where(k > 0, self.n - k, -k - 1)
        values = spectra.eigenvalues(self._tridiagonal(matrix), self.order, ranks)
        valid = (k == jnp.round(k)) & (k != 0) & (jnp.abs(k) <= self.n)
        return self._defined(matrix, jnp.where(valid, values, jnp.nan))

    def energy(self) -> Array:
        k = jnp.arange(1.0, len(self.used) + 1, dtype=jnp.float32)[:, None]
        return jnp.where(self.used, jnp.abs(self.eigenvalue("adjacency", k)), 0).sum(0)

    def diameter(self) -> Array:
        return self._over_vertices(jnp.max, self._distance_matrix.max(1))

    def distance_excess(self, limit: Array) -> Array:
        """The mean over the vertices of how far their distances, in sum, exceed the limit."""
        return jnp.maximum(self._distance_matrix - limit, 0).sum((0, 1)) / self.n

    def radius(self) -> Array:
        return self._over_vertices(jnp.min, self._distance_matrix.max(1))

    def wiener(self) -> Array:
        return self._over_vertices(jnp.sum, self._transmissions) / (1 if self.directed else 2)

    def proximity(self) -> Array:
        return self._over_vertices(jnp.min, self._transmissions) / (self.n - 1)

    def remoteness(self) -> Array:
        return self._over_vertices(jnp.max, self._transmissions) / (self.n - 1)

    def girth(self) -> Array:
        return distances.girth(self._distances)

    def matching_number(self) -> Array:
        return matching.matching_number(self.arcs).astype(jnp.float32)

    def independence_number(self) -> Array:
        return independence.independence_number(self.arcs, self.order).astype(jnp.float32)

    def clique_number(self) -> Array:
        return independence.clique_number(self.arcs, self.order).astype(jnp.float32)

    @cached_property
    def _distances(self) -> Array:
        return distances.distances(self.graphs)

    @cached_property
    def _distance_matrix(self) -> Array:
        return jnp.where(self.used[:, None] & self.used, self._distances, 0).astype(jnp.float32)

    @cached_property
    def _transmissions(self) -> Array:
        return self._distance_matrix.sum(1)

    @cached_property
    def _connected(self) -> Array:
        return self._distance_matrix.max((0, 1)) < distances.FAR

    def _over_vertices(self, reduce: Callable[..., Array], values: Array) -> Array:
        """Reduces [N, B] distances or sums of them."""
        initial = jnp.inf if reduce is jnp.min else 0.0
        return self._defined("distance", reduce(values, 0, where=self.used, initial=initial))

    def _defined(self, matrix: str, values: Array) -> Array:
        return jnp.where(self._connected, values, jnp.nan) if matrix == "distance" else values

    def _tridiagonal(self, matrix: str) -> Tridiagonal:
        if matrix not in self._tridiagonals:
            if matrix == "distance":
                entries = self._distance_matrix
            else:
                a, b = MATRICES[matrix]
                entries = jnp.where(jnp.eye(len(self.d), dtype=bool)[..., None], a * self.d, b * self.arcs)
            # A new dictionary, because copies of this object must not see what is traced after the copy.
            self._tridiagonals = self._tridiagonals | {matrix: tridiagonalise(entries, self.order)}
        return self._tridiagonals[matrix]


def _spare_steps(matrix: str, size: int) -> int:
    """A dense graph's Laplacian has its 0 far from the rest, and Lanczos finds that again and again."""
    return 2 + size // 8 if matrix == "laplacian" else 0


def _combined(
    weights: tuple[int, int], d: Array, times: Callable[[Array], Array]
) -> Callable[[Array], Array]:
    """The product by a D + b A, given the product by A."""
    a, b = weights
    return lambda vector: a * d * vector + b * times(vector)
