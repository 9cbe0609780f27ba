"""The invariants that have a batched form in JAX. Values are float32, and NaN where undefined."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import jax.numpy as jnp
from jax import Array

from cem_jax.folds import product, stored
from cem_jax.invariants import bits, connectivity, distances, independence, matching, spectra, subgraphs
from cem_jax.invariants.batches import Graphs, Quotients
from cem_jax.invariants.expressions import ROUNDING_32
from cem_jax.invariants.forms import MATRICES, SHARED, SHORT_CYCLES, attaching
from cem_jax.invariants.tridiagonal import Tridiagonal, lanczos, start_vector, tridiagonalise
from cem_jax.notation.invariants import Invariant
from cem_jax.notation.records import Pattern

BATCHED = dict(SHARED)
batched = attaching(BATCHED)


class _Attached:
    rounding = ROUNDING_32

    def measure(self, invariant: Invariant, *args: Any) -> Array:
        return BATCHED[invariant.name](self, *args).astype(jnp.float32)


class GraphMeasures(_Attached):
    """What the invariants of one batch share, each part computed on first use and then kept."""

    def __init__(self, graphs: Graphs, directed: bool) -> None:
        self.graphs, self.directed = graphs, directed
        self.arcs, self.order = graphs
        size, _, batch = self.arcs.shape
        self.used = jnp.broadcast_to(jnp.arange(size)[:, None] < self.order, (size, batch))
        self.vertices = self.used.astype(jnp.float32)
        self.n = jnp.full(batch, self.order, jnp.float32)
        self.rows = bits.bit_rows(self.arcs)
        self.degrees = stored(bits.cardinality(self.rows).astype(jnp.float32))
        self._tridiagonals: dict[str, Tridiagonal] = {}

    def neighbour_sums(self, values: Array) -> Array:
        return bits.neighbour_sums(self.rows, values)

    def unreached(self) -> Array:
        return connectivity.unreached(self.graphs, self.directed)

    def oversize(self) -> Array:
        return jnp.zeros_like(self.n)

    @cached_property
    def lengths(self) -> Array:
        return distances.distances(self.graphs)

    @cached_property
    def distances(self) -> Array:
        """[N, N, B], 0 on the padding."""
        return jnp.where(self.used[:, None] & self.used, self.lengths, 0).astype(jnp.float32)

    def if_connected(self, values: Array) -> Array:
        return jnp.where(self._connected, values, jnp.nan)

    @cached_property
    def _connected(self) -> Array:
        return self.distances.max((0, 1)) < distances.FAR

    def radius(self, matrix: str) -> Array:
        if self.directed:
            return spectra.perron_root(self.arcs, self.order)
        if matrix == "distance":
            times: Callable[[Array], Array] = partial(product, self.distances)
        else:
            times = _combined(MATRICES[matrix], self.degrees, self.neighbour_sums)
        start = start_vector(self.used, centred=matrix == "laplacian")
        values = spectra.largest(lanczos(times, start, self.order, _spare_steps(matrix, len(start))))
        return self.if_connected(values) if matrix == "distance" else values

    def eigenvalue(self, matrix: str, k: Array) -> Array:
        """The k-th largest, or for negative k the -k-th smallest; k is [..., B] and so is the result."""
        ranks = jnp.where(k > 0, self.n - k, -k - 1)
        values = spectra.eigenvalues(self._tridiagonal(matrix), self.order, ranks)
        values = jnp.where((k == jnp.round(k)) & (k != 0) & (jnp.abs(k) <= self.n), values, jnp.nan)
        return self.if_connected(values) if matrix == "distance" else values

    def spectrum(self, matrix: str) -> Array:
        k = jnp.arange(1.0, len(self.used) + 1, dtype=jnp.float32)[:, None]
        return jnp.where(self.used, self.eigenvalue(matrix, k), 0)

    def _tridiagonal(self, matrix: str) -> Tridiagonal:
        if matrix not in self._tridiagonals:
            if matrix == "distance":
                entries = self.distances
            else:
                (a, b), diagonal = MATRICES[matrix], jnp.eye(len(self.used), dtype=bool)[..., None]
                entries = jnp.where(diagonal, a * self.degrees, b * self.arcs)
            # A new dictionary, because copies of this object must not see what is traced after the copy.
            self._tridiagonals = self._tridiagonals | {matrix: tridiagonalise(entries, self.order)}
        return self._tridiagonals[matrix]


class QuotientMeasures(_Attached):
    """The part of GraphMeasures that a quotient determines. A cell plays the part of a vertex."""

    directed = False

    def __init__(self, quotients: Quotients) -> None:
        self.counts, sizes, self.doubled, self._largest = quotients
        self.vertices = jnp.where(self.doubled, 2 * sizes, sizes)
        self.arcs = self.counts * self.vertices[:, None]
        self.n = self.vertices.sum(0)
        self.degrees = self.counts.sum(1)

    def neighbour_sums(self, values: Array) -> Array:
        return product(self.counts.swapaxes(0, 1), values)

    def unreached(self) -> Array:
        return jnp.zeros_like(self.n)  # every word of the space is connected

    def oversize(self) -> Array:
        return jnp.where(self.n > self._largest, jnp.log(self.n / self._largest), 0)

    def radius(self, matrix: str) -> Array:
        """For the Laplacian it is only a lower bound, unless the graph is doubled and so bipartite."""
        a, b = MATRICES[matrix]
        links = jnp.where(self.doubled, 1, b) * jnp.sqrt(self.counts * self.counts.swapaxes(0, 1))
        times = _combined((a, 1), self.degrees, partial(product, links))
        start = start_vector(self.vertices > 0)
        return spectra.largest(lanczos(times, start, len(links), _spare_steps(matrix, len(links))))


def measures_of(batch: Graphs | Quotients, directed: bool) -> GraphMeasures | QuotientMeasures:
    return QuotientMeasures(batch) if isinstance(batch, Quotients) else GraphMeasures(batch, directed)


def _spare_steps(matrix: str, size: int) -> int:
    """A dense graph's Laplacian has its 0 far from the rest, and Lanczos finds that again and again."""
    return 2 + size // 8 if matrix == "laplacian" else 0


def _combined(
    weights: tuple[int, int], d: Array, times: Callable[[Array], Array]
) -> Callable[[Array], Array]:
    """The product by a D + b A, given the product by A."""
    a, b = weights
    return lambda vector: a * d * vector + b * times(vector)


@batched
def m(batch: GraphMeasures) -> Array:
    return stored(batch.neighbour_sums(batch.degrees) / batch.degrees)


@batched
def triangles(batch: GraphMeasures) -> Array:
    common = bits.cardinality(batch.rows[:, :, None] & batch.rows[:, None])
    return (batch.arcs * common).sum(1) / 2


@batched
def components(batch: GraphMeasures) -> Array:
    return (batch.used & distances.first_in_component(batch.lengths)).sum(0)


@batched
def copies(batch: GraphMeasures, pattern: Pattern) -> Array:
    return subgraphs.count(pattern, batch.rows, batch.order)


@batched
def girth(batch: GraphMeasures) -> Array:
    return distances.girth(batch.lengths)


@batched
def matching_number(batch: GraphMeasures) -> Array:
    return matching.matching_number(batch.arcs)


@batched
def independence_number(batch: GraphMeasures) -> Array:
    return independence.independence_number(batch.arcs, batch.order)


@batched
def clique_number(batch: GraphMeasures) -> Array:
    return independence.clique_number(batch.arcs, batch.order)


BATCHED[SHORT_CYCLES.name] = lambda batch, k: distances.closing_edges(batch.lengths, k) / batch.n
