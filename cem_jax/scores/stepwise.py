"""The invariants of every model's batch, fetched to the host. Each is a program that any formula can use."""

from functools import cached_property
from typing import Any

import numpy as np
from jax import Array

from cem_jax import clock
from cem_jax.checks.intervals import Undecided, Undefined, point
from cem_jax.checks.invariants import Graph
from cem_jax.invariants.batches import Graphs, Quotients
from cem_jax.invariants.measures import BATCHED, measures_of
from cem_jax.notation.invariants import INVARIANTS, Invariant
from cem_jax.notation.records import Pattern
from cem_jax.programs import Devices

# These cost next to nothing and every batch has them, so one program gives them all.
_BASIC = [record for record in INVARIANTS.values() if record.quotients and not record.cost]


def _basics(directed: bool, batch: Graphs | Quotients) -> tuple:
    measures = measures_of(batch, directed)
    values = {invariant.name: measures.measure(invariant) for invariant in _BASIC}
    return measures.vertices, measures.unreached(), measures.oversize(), values


def _measure(invariant: Invariant, patterns: tuple, directed: bool, batch: Any, *args: Array) -> Array:
    return measures_of(batch, directed).measure(invariant, *patterns, *args)


class HostMeasures:
    """Like GraphMeasures, in NumPy and float64. The models' batches lie end to end along the last axis."""

    def __init__(self, batches: Graphs | Quotients, directed: bool, devices: Devices):
        self._batches, self.directed, self._devices = batches, directed, devices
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

    def measure(self, invariant: Invariant, *args: Any) -> np.ndarray:
        if invariant.name in self._basic:
            return _joined(self._basic[invariant.name])
        if invariant.name not in BATCHED:
            return self._one_by_one(invariant, *args)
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

    def _one_by_one(self, invariant: Invariant, *args: np.ndarray) -> np.ndarray:
        """A host-only invariant has just its exact form."""
        orders = self.vertices.sum(0).astype(int)
        values = np.full(self.vertices.shape if invariant.scope == "vertex" else orders.shape, np.nan)
        for i, n in enumerate(orders):
            clock.poll()
            graph = Graph(self.arcs[:n, :n, i], self.directed)
            arguments = [np.broadcast_to(argument, orders.shape)[i] for argument in args]
            try:
                if invariant.scope == "vertex":
                    values[:n, i] = np.divide(*graph.at_vertices(invariant.name))
                elif np.isfinite(arguments).all():
                    values[i] = graph.value(invariant.name, *map(point, arguments)).middle
            except (Undefined, Undecided):
                continue
        return values


def _joined(array: Array, dtype: type = np.float64) -> np.ndarray:
    """[M, ..., B] on the devices -> [..., M B]."""
    last = array.ndim - 1
    values: np.ndarray = np.asarray(array).transpose(*range(1, last), 0, last).astype(dtype, order="C")
    return values.reshape(*values.shape[:-2], -1)
