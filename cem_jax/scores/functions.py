"""The score of a user's own function. One record serves one call of the library, so none is ever stale."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from cem_jax import clock
from cem_jax.checks.rounding import RELATIVE_ERROR
from cem_jax.errors import InputError
from cem_jax.folds import namespace
from cem_jax.functions import NOT_IN_JAX, Function, as_float, jax_on_host
from cem_jax.invariants.arcs import HostEvaluator
from cem_jax.invariants.batches import Graphs
from cem_jax.invariants.calls import Caller
from cem_jax.invariants.host import HostGraphs
from cem_jax.notation.records import GraphProblem
from cem_jax.programs import Devices
from cem_jax.scores.formulas import FormulaScore, limits_of
from cem_jax.scores.score import WALL, Score, Scores, compress, reaching, told_apart
from cem_jax.scores.stepwise import called_back, host_graphs

_PYTHON_COST = 1e5  # nanoseconds
_ERROR_32 = 1e-5  # relative


@dataclass(frozen=True, eq=False)
class _FunctionScore(Score):
    problem: GraphProblem
    function: Function

    @cached_property
    def limits(self) -> FormulaScore:
        return limits_of(self.problem)

    def _cost_of_limits(self, space: Any) -> float:
        return self.limits.cost_at(space.encoding.size) if self.problem.constraints else 0.0

    def _scores(self, margin: Any, size: Any, limits: Scores, error: float) -> Scores:
        """Given the function's value or the difference of its sides, and the size of what it returned."""
        xp, problem = namespace(margin), self.problem
        score = problem.sign * margin
        if problem.role == "claim":
            score = xp.where(xp.abs(score) < error * size, 0, score)
        elif problem.target is not None:
            score = reaching(score, float(problem.sign * problem.target), error * size)
        # A graph on which the function fails becomes a candidate, whose check reports the failure.
        score = xp.where(xp.isnan(score), xp.where(limits.violation > 0, -WALL, WALL), compress(score))
        return Scores(xp.where(limits.score < 0, limits.score, score), limits.violation).finite()


class PythonScore(_FunctionScore):
    """A function in NumPy or networkx, called one graph at a time, and only where the constraints hold."""

    def cost(self, space: Any) -> float:
        return _PYTHON_COST + space.order**3 + self._cost_of_limits(space)

    def fuses(self, sample: Callable[[], tuple[Any, Devices]]) -> bool:
        return False

    def __call__(self, batch: Graphs) -> Scores:
        return called_back(self.of_graphs, batch, self.problem.graphs.directed, lenient=True)

    def on_host(self, batches: Graphs, devices: Devices) -> Scores:
        scores = self.of_graphs(host_graphs(batches, self.problem.graphs.directed, lenient=True))
        return Scores(*(part.reshape(len(batches.order), -1) for part in scores))

    @np.errstate(all="ignore")
    def of_graphs(self, graphs: HostGraphs) -> Scores:
        limits = Scores(np.zeros_like(graphs.n), self.limits.violation(HostEvaluator(graphs)))
        admitted = np.flatnonzero(limits.violation == 0)
        margins, sizes = np.full_like(graphs.n, np.nan), np.zeros_like(graphs.n)
        for i, sides in zip(admitted, self.caller(graphs.adjacency[admitted], graphs.orders[admitted])):
            if sides is None:  # there was no time left
                margins[i] = -self.problem.sign * np.inf
            elif not isinstance(sides, Exception):  # which the check will meet again, and report
                margins[i] = as_float(sides[0] - sum(sides[1:]))
                sizes[i] = sum(abs(side) for side in sides if isinstance(side, float))
        return self._scores(margins, np.nan_to_num(sizes, posinf=0), limits, RELATIVE_ERROR)

    @cached_property
    def caller(self) -> Caller:
        return Caller(self.function, self.problem.graphs.directed)


@dataclass(frozen=True, eq=False)
class JaxScore(_FunctionScore):
    """A function in JAX, on graphs of one order."""

    order: int
    _compiled: dict[tuple, Any] = field(default_factory=dict, compare=False)

    def cost(self, space: Any) -> float:
        return self.order**3 + space.encoding.cost + self._cost_of_limits(space)

    def __call__(self, batch: Graphs) -> Scores:
        margin, size = self._traced(batch.adjacency[: self.order, : self.order])
        return self._scores(margin, size, self.limits(batch), _ERROR_32)

    def on_host(self, batches: Graphs, devices: Devices) -> Scores:
        limits = self.limits.on_host(batches, devices)
        with np.errstate(all="ignore"):
            return self._scores(*self._call(batches, np.float64), limits, RELATIVE_ERROR)

    def fuses(self, sample: Callable[[], tuple[Any, Devices]]) -> bool:
        if self.problem.constraints and not self.limits.fuses(sample):
            return False
        batches, _ = sample()
        (margin, size), (rough, _) = (self._call(batches, dtype) for dtype in (np.float64, np.float32))
        with np.errstate(all="ignore"):
            return told_apart(margin, 1e-9 * size, 2 * np.abs(rough - margin) + _ERROR_32 * size)

    def _call(self, batches: Graphs, dtype: type) -> tuple[np.ndarray, np.ndarray]:
        adjacency: np.ndarray = np.asarray(batches.adjacency)[:, : self.order, : self.order].astype(dtype)
        key = (adjacency.shape, dtype)
        with jax_on_host(dtype):
            if key not in self._compiled:
                with clock.compiling():
                    self._compiled[key] = jax.jit(self._traced).lower(adjacency[0]).compile()
            values = []
            for graphs in adjacency:
                clock.poll()
                values.append(jax.device_get(self._compiled[key](graphs)))
        margins, sizes = np.array(values, np.float64).swapaxes(0, 1)
        return margins, sizes

    def _traced(self, adjacency: jax.Array) -> tuple[jax.Array, jax.Array]:
        name = self.function.name
        try:
            with jax.default_matmul_precision("highest"):
                returned = jax.vmap(lambda matrix: self.function.function(matrix), -1)(adjacency)
        except Exception as error:
            first_line = str(error).partition("\n")[0]
            message = f"Your function {name} raised {type(error).__name__}: {first_line}{NOT_IN_JAX}"
            raise InputError(message) from error
        pair = self.problem.role == "claim" and isinstance(returned, tuple) and len(returned) == 2
        sides = list(returned) if pair else [returned]
        if any(
            getattr(side, "shape", None) != adjacency.shape[-1:] or jnp.iscomplexobj(side) for side in sides
        ):
            shapes = jax.tree.map(lambda array: f"{array.dtype}{list(array.shape[1:])}", returned)
            raise InputError(f"Your function {name} returned {shapes}, not one real number.")
        sides = [side.astype(adjacency.dtype) for side in sides]
        return sides[0] - sum(sides[1:]), jnp.nan_to_num(sum(map(jnp.abs, sides)), posinf=0)
