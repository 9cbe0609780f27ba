"""The search's calls of a user's function: none twice for one graph, and on all cores where that is safe."""

import hashlib
import math
import weakref
from collections.abc import Sequence

import numpy as np

from cem_jax import backend, clock, workers
from cem_jax.functions import Function, as_float
from cem_jax.workers import Outcome

_REMEMBERED = 2**18  # graphs
_PROBES = 4  # the first so many of a series are tested by a second call, and then one at each doubling
_SLOW_CALL, _SLOW_START = 5e-4, 0.1  # seconds of a call, and of all so far, from which it is spread
_ROUND = 0.1  # seconds of calls for each core between two looks at the clock
_MEMORY = 0.98  # of the running mean of a call's time


def keys(graphs: np.ndarray, orders: np.ndarray, labelled: bool) -> list[bytes]:
    """Of padded matrices, [B, N, N]. Graphs with one key are equal, or unless `labelled` isomorphic."""
    if not labelled:
        from cem_jax.kernels.canonical import renumbered  # Numba is slow to import

        graphs = renumbered(graphs, orders)
    squares = (graph[:n, :n].astype(np.uint8).tobytes() for graph, n in zip(graphs, orders))
    return [hashlib.blake2b(square, digest_size=16, salt=bytes([labelled])).digest() for square in squares]


class Caller:
    """Unless the function is promised to be an `invariant`, a few calls test whether it is one."""

    def __init__(self, function: Function, directed: bool, invariant: bool = False):
        self._function, self._directed, self._invariant = function, directed, invariant
        self.labelled = False  # whether its value has been seen to depend on the numbering of the vertices
        self.seconds = 0.0  # of one call, lately
        self._known: dict[bytes, Outcome] = {}
        self._calls = self._graphs = self._rounds = 0  # with probes, without them, and of the workers
        self._workers: workers.Workers | None = None
        self._may_spread = function.parallel is not False
        self._state: bytes | None = None

    @property
    def wait(self) -> float:
        """The seconds for which one more call holds up the search."""
        return self.seconds / (self._workers.count if self._workers else 1)

    def __call__(self, graphs: np.ndarray, orders: np.ndarray) -> list[Outcome | None]:
        """For padded matrices, [B, N, N]. None for a graph that there was no time for."""
        if len(self._known) > _REMEMBERED:
            self._known.clear()
        names = keys(graphs, orders, self.labelled)
        due = {name: i for i, name in enumerate(names) if name not in self._known}
        matrices = [graphs[i, : orders[i], : orders[i]].astype(np.uint8) for i in due.values()]
        outcomes = self._pay(matrices)
        if not (self.labelled or self._invariant or all(map(self._ignores_labels, matrices, outcomes))):
            self.labelled = True
            self._known = dict(zip(keys(graphs[[*due.values()]], orders[[*due.values()]], True), outcomes))
            return self(graphs, orders)
        self._known.update(zip(due, outcomes))
        return list(map(self._known.get, names))

    def _ignores_labels(self, matrix: np.ndarray, outcome: Outcome) -> bool:
        """False if the function gives a renumbered copy another value. Only a few graphs are tried."""
        self._graphs += 1
        probes = [relabelled(matrix, self._graphs)] if _is_probed(self._graphs) else []
        return all(agree(outcome, other) for other in self._pay(probes))

    def _pay(self, matrices: Sequence[np.ndarray]) -> list[Outcome]:
        outcomes: list[Outcome] = []
        while (left := matrices[len(outcomes) :]) and clock.allows(bool(outcomes)):
            served, seconds = self._spread(left) or self._alone(left[0])
            weight = max(1 - _MEMORY ** len(served), len(served) / (self._calls + len(served)))
            self.seconds += weight * (seconds / len(served) - self.seconds)
            self._calls += len(served)
            outcomes += served
        return outcomes

    def _alone(self, matrix: np.ndarray) -> tuple[list[Outcome], float]:
        with clock.stopwatch() as seconds:
            return [workers.attempt(self._function, matrix, self._directed)], seconds()

    def _spread(self, matrices: Sequence[np.ndarray]) -> tuple[list[Outcome], float] | None:
        """Some of the first outcomes, if the workers can give them. A few are compared with our own."""
        if self._may_spread and self.seconds > _SLOW_CALL and self._calls * self.seconds > _SLOW_START:
            self._hire()
        if not (self._workers and self._workers.ready and len(matrices) > 1 and self.seconds > _SLOW_CALL):
            return None
        served = self._workers(matrices[: self._workers.count * math.ceil(_ROUND / self.seconds)])
        self._rounds += 1
        if served and _is_probed(self._rounds) and not self._function.parallel:
            served = served if agree(served[0][0], self._alone(matrices[0])[0][0]) else None
        if served is None:
            self.stay_here()
        return served

    def stay_here(self) -> None:
        """From now on, it is called only in this process."""
        if self._workers:
            self._dismiss()
        self._workers, self._may_spread = None, False

    def _hire(self) -> None:
        """A function that keeps a count or a cache, or cannot be sent, stays in this process."""
        before, self._state = self._state, workers.state_of(self._function)
        self._may_spread = bool(self._state) and before is None  # it is looked at before and after a call
        cores, promised = len(backend.host().devices), bool(self._function.parallel)
        if before and self._state and (promised or self._state == before) and cores > 1:
            self._workers = workers.Workers(self._state, not promised, self._directed, cores)
            self._dismiss = weakref.finalize(self, self._workers.close)


def _is_probed(count: int) -> bool:
    return count <= _PROBES or count.bit_count() == 1


def relabelled(matrix: np.ndarray, seed: int) -> np.ndarray:
    order = np.random.default_rng(seed).permutation(len(matrix))
    return matrix[np.ix_(order, order)]


def agree(one: Outcome, other: Outcome) -> bool:
    if isinstance(one, Exception) or isinstance(other, Exception):
        return type(one) is type(other)
    return all(math.isclose(as_float(a), as_float(b), rel_tol=1e-9, abs_tol=1e-9) for a, b in zip(one, other))
