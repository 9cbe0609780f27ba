"""The invariants of graphs of different orders, on the host and in 64 bits. Nothing here compiles XLA.

Shapes are those of the device, with B last. Each value is computed when it is first asked for, and kept.
"""

import contextlib
import functools
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from cem_jax import clock, threads
from cem_jax.invariants.forms import MATRICES, entry
from cem_jax.invariants.host_forms import FAR, HOST
from cem_jax.invariants.own import own_values
from cem_jax.kernels import registry
from cem_jax.notation import vocabulary
from cem_jax.notation.invariants import Invariant
from cem_jax.notation.records import Own, Pattern
from cem_jax.rows import from_bits, pack, reached, to_bits, unpack

__all__ = ["ArcList", "HostGraphs", "pack", "unpack"]

BUDGET = 3e6  # nanoseconds that one kernel may take on one graph
_SLICE = 2e8  # and the most between two looks at the clock
_NOISE = 2e-13  # of an eigenvalue, relative to the largest
_THREADED = 48  # vertices from which BLAS starts threads, which gain nothing here and take a core

# Nanoseconds that NumPy takes for each pair of vertices, and for each arc.
_PASS, _DERIVING, _EIGENVALUES, _ARC = 1, 4, 45, 40


class ArcList(NamedTuple):
    """[E] each, for all the arcs of a batch. The two ends are places in a flattened [N, B]."""

    graph: np.ndarray
    tail: np.ndarray
    head: np.ndarray
    weight: Any  # how many arcs each stands for


class HostGraphs:
    """`rows` are as in rows.py, and are not changed afterwards. `orders` are [B].

    Where a kernel's `budget` runs out its value is NaN, or if `lenient` the bound that it reached.
    With `connected`, the caller promises that every graph is.
    `work` holds the rough nanoseconds spent on each graph so far. No clock is read for it, so runs repeat.

    >>> from cem_jax.notation.invariants import INVARIANTS
    >>> HostGraphs(*pack([1 - np.eye(3), 1 - np.eye(5)])).measure(INVARIANTS["energy"])
    array([4., 8.])
    """

    rounding = 1e-11

    def __init__(
        self,
        rows: np.ndarray,
        orders: np.ndarray,
        budget: float = BUDGET,
        lenient: bool = False,
        connected: bool = False,
        directed: bool = False,
    ):
        self.orders = np.ascontiguousarray(orders, np.int64)
        self.rows, self.size = np.ascontiguousarray(rows), rows.shape[1]
        self.budget, self.lenient, self.connected, self.directed = budget, lenient, connected, directed
        self.n = self.orders.astype(np.float64)
        self.used = np.arange(self.size)[:, None] < self.orders
        self.vertices = self.used.astype(np.float64)
        self.work = _PASS * self.n**2
        self._kept: dict[Hashable, np.ndarray] = {}
        self._derived: dict[str, HostGraphs] = {}

    @property
    def graphs(self) -> "HostGraphs":
        return self

    def take(self, indices: Any) -> "HostGraphs":
        """Some of the graphs, by their numbers or a mask, with what is known of them and their work."""
        return self._taken(indices, self.work[indices].copy())

    def _taken(self, indices: Any, work: np.ndarray) -> "HostGraphs":
        orders = self.orders[indices]
        part = self._alike(self.rows[indices, : orders.max(initial=1)], orders, self.connected, work)
        for key, values in self._kept.items():
            corner = values[(slice(part.size),) * (values.ndim - 1)]
            # A matrix for each graph stays in one piece of memory.
            part._kept[key] = np.moveaxis(np.moveaxis(corner, -1, 0)[indices], 0, -1)
        part._derived = {name: graphs._taken(indices, work) for name, graphs in self._derived.items()}
        return part

    def _alike(self, rows: np.ndarray, orders: np.ndarray, connected: bool, work: np.ndarray) -> "HostGraphs":
        other = HostGraphs(rows, orders, self.budget, self.lenient, connected, self.directed)
        other.work = work
        return other

    def _keep(self, key: Hashable, compute: Callable[[], np.ndarray]) -> np.ndarray:
        if key not in self._kept:
            self._kept[key] = compute()
        return self._kept[key]

    def charge(self, nanoseconds_a_pair: float) -> None:
        self.work += nanoseconds_a_pair * self.n**2

    def measure(self, invariant: Invariant, *args: Any) -> np.ndarray:
        if args and not isinstance(args[0], Pattern):  # it depends on a formula, so it is not kept
            return HOST[invariant.name](self, *args)
        return self._keep((invariant.name, *args), lambda: self._compute(invariant, *args))

    def _compute(self, invariant: Invariant, pattern: Pattern | None = None) -> np.ndarray:
        if pattern:
            embeddings = self.kernel(invariant.name, _pattern_rows(pattern))
            return np.maximum(np.round(embeddings / _symmetries(pattern)), embeddings > 0)
        if invariant.name in HOST:
            with np.errstate(all="ignore"):
                return np.asarray(HOST[invariant.name](self), np.float64)
        if invariant.scope == "predicate":
            return 1 - np.sign(self.defect(invariant))
        return self.kernel(invariant.name)

    def defect(self, predicate: Invariant) -> np.ndarray:
        """0 where it holds, and elsewhere more the further the graph is from the class."""
        return self._keep(("defect", predicate.name), lambda: self.kernel(predicate.name))

    def kernel(self, name: str, argument: Any = None) -> np.ndarray:
        """What the kernel of this name writes: [B], [N, B] at vertices, or [N, N, B] short integers."""
        from cem_jax.kernels.compiling import run  # Numba takes a while to import

        kernel, width = registry.kernel(name), registry.width(name, self.size)
        at_pairs = name in registry.AT_PAIRS
        values = np.empty((len(self.orders), width), np.int16 if at_pairs else np.float64)
        step = max(1, int(_SLICE / max(self.budget, BUDGET)))
        for part in (slice(first, first + step) for first in range(0, len(values), step)):
            clock.poll()
            out, left = run(kernel, self.rows[part], self.orders[part], self.budget, argument, width)
            if not self.lenient and left.min() < 0:
                out[left < 0] = np.nan
            values[part] = np.minimum(out, FAR, out=out) if at_pairs else out
            self.work[part] += self.budget - left
        if at_pairs:
            return values.reshape(-1, self.size, self.size).transpose(1, 2, 0)
        return np.ascontiguousarray(values.T if name in registry.AT_VERTICES else values[:, 0])

    def own(self, invariant: Own, wanted: Any) -> np.ndarray:
        """The user's invariant. It is NaN on the graphs that were never wanted, or had no time left."""
        values = self._keep(invariant, lambda: np.full_like(self.n, np.nan))
        if len(due := np.flatnonzero(wanted & np.isnan(values) & (self.orders > 0))):
            values[due] = own_values(invariant.function, self.adjacency[due], self.orders[due], self.directed)
            self.work[due] += vocabulary.invariant_of(invariant).cost[0].coefficient  # type: ignore[union-attr]
        return np.where(np.isinf(values), np.nan, values)

    @cached_property
    def adjacency(self) -> np.ndarray:
        """[B, N, N] bool."""
        return to_bits(self.rows, self.size)

    @property
    def arcs(self) -> np.ndarray:
        return self.adjacency.transpose(1, 2, 0)

    @cached_property
    def arc_list(self) -> ArcList:
        places, count = np.flatnonzero(self.adjacency), len(self.orders)
        row = places // self.size
        graph = row // self.size
        self.work += _ARC * self.degrees.sum(0)
        tail, head = row - graph * self.size, places - row * self.size
        return ArcList(graph, tail * count + graph, head * count + graph, 1)

    @cached_property
    def degrees(self) -> np.ndarray:
        words = (self.rows[:, :, word].T for word in range(-(-self.size // 64)))
        return sum(np.bitwise_count(word).astype(np.float64, order="C") for word in words)  # type: ignore[return-value]

    def oversize(self) -> np.ndarray:
        return np.zeros_like(self.n)

    def unreached(self) -> np.ndarray:
        return np.zeros_like(self.n) if self.connected else self._keep("unreached", self._unreached)

    def _unreached(self) -> np.ndarray:
        if "distances" in self._kept and not self.directed:
            return (self.distances[0] == FAR).sum(0) + 1 - self.vertices[0]
        self.charge(_DERIVING)
        ways = [self.rows, from_bits(self.adjacency.swapaxes(1, 2))] if self.directed else [self.rows]
        return np.sum([np.abs(self.n - reached(rows)) for rows in ways], 0)

    def if_connected(self, values: np.ndarray) -> np.ndarray:
        return values if self.connected else np.where(self.unreached() == 0, values, np.nan)

    @property
    def distances(self) -> np.ndarray:
        """[N, N, B] int16; 0 on the padding, and FAR between components."""
        return self._keep("distances", lambda: self.kernel("distances"))

    def spectrum(self, matrix: str) -> np.ndarray:
        """[N, B], the largest first; 0 on the padding. What is a whole number up to rounding is made one."""
        return self._keep(("spectrum", matrix), lambda: self._spectrum(matrix))

    def _spectrum(self, matrix: str) -> np.ndarray:
        if matrix == "distance":
            entries, (a, b) = self.distances.transpose(2, 0, 1), (0, 1)
        else:
            entries, (a, b) = self.adjacency, MATRICES[matrix]
        values = np.zeros_like(self.vertices)
        with _one_thread(self.size):
            for n, group in self._by_order():
                matrices = entries[group, :n, :n] * float(b)
                if a:
                    matrices.reshape(len(group), -1)[:, :: n + 1] = self.degrees[:n, group].T
                values[:n, group] = np.linalg.eigvalsh(matrices).T[::-1]
        self.charge(_EIGENVALUES)
        whole = np.round(values)
        return np.where(np.abs(values - whole) <= _NOISE * values[0], whole, values)

    def _by_order(self) -> Iterator[tuple[int, np.ndarray]]:
        """Each order but 0 with the numbers of its graphs, in slices between which the clock is read."""
        ranked, start = np.argsort(self.orders, kind="stable"), 0
        for n, stop in enumerate(np.bincount(self.orders).cumsum().tolist()):
            if n and start < stop:
                step = int(_SLICE / (_EIGENVALUES * n * n))
                for first in range(start, stop, step):
                    clock.poll()
                    yield n, ranked[first : min(first + step, stop)]
            start = stop

    def eigenvalue(self, matrix: str, k: Any) -> np.ndarray:
        """The k-th largest, or for negative k the -k-th smallest; k is [..., B] and so is the result."""
        values = entry(self.spectrum(matrix), np.where(k < 0, self.n + 1 + k, k), self.n)
        return self.if_connected(values) if matrix == "distance" else values

    def radius(self, matrix: str) -> np.ndarray:
        if self.directed:
            self.charge(_EIGENVALUES)
            return np.abs(np.linalg.eigvals(self.adjacency.astype(np.float64))).max(1)
        return self.eigenvalue(matrix, 1)

    def derived(self, name: str) -> "HostGraphs":
        """The complements, or the squares. Their work counts as that of these graphs."""
        if name not in self._derived:
            self.charge(_DERIVING)
            if name == "square":
                walks = self.adjacency.astype(np.float32)
                with _one_thread(self.size):
                    joined = walks @ walks + walks > 0
            else:
                joined = ~self.adjacency & self.used.T[:, None] & self.used.T[:, :, None]
            rows = from_bits(joined & ~np.eye(self.size, dtype=bool))
            connected = self.connected and name == "square"
            self._derived[name] = self._alike(rows, self.orders, connected, self.work)
        return self._derived[name]

    def induced(self, members: np.ndarray) -> "HostGraphs":
        """The graphs that these vertices, [N, B] bool, induce."""
        self.charge(_DERIVING)
        orders, graph = members.sum(0), np.arange(len(self.orders))[:, None]
        chosen = np.argsort(~members.T, kind="stable")[:, : orders.max(initial=1)]
        inside = self.adjacency & members.T[:, None] & members.T[:, :, None]
        rows = from_bits(inside[graph, chosen].swapaxes(1, 2)[graph, chosen])
        return self._alike(rows, orders, False, self.work)


@functools.cache
def _pattern_rows(pattern: Pattern) -> np.ndarray:
    return from_bits(pattern.matrix)


@functools.cache
def _symmetries(pattern: Pattern) -> float:
    """Its embeddings in itself."""
    rows = _pattern_rows(pattern)
    return HostGraphs(rows[None], np.array([pattern.order]), _SLICE).kernel("induced_copies", rows)[0]


def _one_thread(size: int) -> Any:
    return threads.one_blas_thread() if size >= _THREADED else contextlib.nullcontext()
