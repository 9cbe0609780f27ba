"""The invariants of every model's batch, fetched to the host. Each is a program that any formula can use."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import jax
import numpy as np
from jax import Array

from cem_jax import clock
from cem_jax.invariants.batches import Graphs, Quotients
from cem_jax.invariants.expressions import ROUNDING_32
from cem_jax.invariants.host import ArcList, HostGraphs
from cem_jax.invariants.measures import BATCHED, measures_of
from cem_jax.notation.invariants import INVARIANTS, Invariant
from cem_jax.notation.records import Pattern
from cem_jax.programs import Devices
from cem_jax.rows import from_bits
from cem_jax.scores.score import Scores

# These cost next to nothing and every batch has them, so one program gives them all.
_BASIC = [record for record in INVARIANTS.values() if record.quotients and not record.cost]


# On graphs padded beyond this order, a CPU steps with the kernels of these faster than it runs them fused.
_SEARCHES, _SEARCHED_ORDER = ("matching_number", "independence_number", "clique_number"), 32


def prefers_kernel(invariant: Invariant, size: int) -> bool:
    return invariant.name in _SEARCHES and size > _SEARCHED_ORDER


def _basics(directed: bool, batch: Graphs | Quotients) -> tuple:
    measures = measures_of(batch, directed)
    values = {invariant.name: measures.measure(invariant) for invariant in _BASIC}
    return measures.vertices, measures.unreached(), measures.oversize(), values


def _measure(invariant: Invariant, patterns: tuple, directed: bool, batch: Any, *args: Array) -> Array:
    return measures_of(batch, directed).measure(invariant, *patterns, *args)


class HostMeasures:
    """Like GraphMeasures, in NumPy and float64. The models' batches lie end to end along the last axis.

    What has no batched form comes from `graphs`. For `lenient`, see HostGraphs.
    """

    rounding = ROUNDING_32

    def __init__(self, batches: Graphs | Quotients, directed: bool, devices: Devices, lenient: bool = True):
        self._batches, self.directed, self._devices, self._lenient = batches, directed, devices, lenient
        vertices, self._unreached, self._oversize, self._basic = devices.run(_basics, (directed,), (batches,))
        self.vertices, self.models = _joined(vertices), len(vertices)

    def unreached(self) -> np.ndarray:
        return _joined(self._unreached)

    def oversize(self) -> np.ndarray:
        return _joined(self._oversize)

    @cached_property
    def arcs(self) -> np.ndarray:
        if isinstance(self._batches, Quotients):
            return _joined(self._batches.counts) * self.vertices[:, None]
        return _joined(self._batches.adjacency, bool)

    @cached_property
    def arc_list(self) -> ArcList:
        places, (size, count) = np.flatnonzero(self.arcs > 0), self.vertices.shape
        tail = places // (size * count)
        head = places - tail * (size * count)
        graph = head - head // count * count
        weight = self.arcs.take(places) if isinstance(self._batches, Quotients) else 1
        return ArcList(graph, tail * count + graph, head, weight)

    @cached_property
    def graphs(self) -> HostGraphs:
        assert isinstance(self._batches, Graphs)
        return host_graphs(self._batches, self.directed, self._lenient)

    def defect(self, predicate: Invariant) -> np.ndarray:
        return self.graphs.defect(predicate)

    def measure(self, invariant: Invariant, *args: Any) -> np.ndarray:
        if invariant.name in self._basic:
            return _joined(self._basic[invariant.name])
        if invariant.name not in BATCHED or prefers_kernel(invariant, len(self.vertices)):
            return self.graphs.measure(invariant, *args)
        clock.poll()
        patterns = tuple(argument for argument in args if isinstance(argument, Pattern))
        arrays = [self._by_model(argument) for argument in args if not isinstance(argument, Pattern)]
        static = (invariant, patterns, self.directed)
        return _joined(self._devices.run(_measure, static, (self._batches, *arrays)))

    def _by_model(self, values: np.ndarray) -> np.ndarray:
        """The reverse of `_joined`."""
        leading = np.shape(values)[:-1]
        values = np.broadcast_to(values, (*leading, self.vertices.shape[-1])).astype(np.float32)
        return np.moveaxis(values.reshape(*leading, self.models, -1), -2, 0)


def host_graphs(batches: Graphs, directed: bool, lenient: bool) -> HostGraphs:
    """The batch of one model, or those of all models end to end."""
    adjacency = np.moveaxis(np.asarray(batches.adjacency) != 0, -1, -3)
    rows, orders = from_bits(adjacency), np.repeat(np.asarray(batches.order), adjacency.shape[-3])
    return HostGraphs(rows.reshape(-1, *rows.shape[-2:]), orders, lenient=lenient, directed=directed)


def called_back(
    score: Callable[[HostGraphs], Scores], batch: Graphs, directed: bool, lenient: bool
) -> Scores:
    """For a user's own compiled loop, with a score that only the host can give."""

    def on_host(adjacency: Any, order: Any) -> np.ndarray:
        with np.errstate(all="ignore"):
            return np.array(score(host_graphs(Graphs(adjacency, order), directed, lenient)), np.float32)

    shape = jax.ShapeDtypeStruct((2, batch.adjacency.shape[-1]), np.float32)
    return Scores(*jax.pure_callback(on_host, shape, *batch, vmap_method="sequential"))


def _joined(array: Array, dtype: type = np.float64) -> np.ndarray:
    """[M, ..., B] on the devices -> [..., M B]."""
    last = array.ndim - 1
    values: np.ndarray = np.asarray(array).transpose(*range(1, last), 0, last).astype(dtype, order="C")
    return values.reshape(*values.shape[:-2], -1)
