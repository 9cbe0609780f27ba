"""Clears most graphs of a batch without the exact check, by a ceiling on each one's margin.

The margin is that of checks/rulings.py. Its ceiling is -inf for a graph that is proved to break a constraint,
and inf where nothing is known. A long stream first passes a compiled sieve in 32 bits.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import jax.numpy as jnp
import numpy as np

from cem_jax import backend, clock
from cem_jax.checks.own import functions_in
from cem_jax.checks.rulings import as_claim
from cem_jax.exhaustive.enclosures import Enclosures
from cem_jax.exhaustive.measured import COMPILED, Measured
from cem_jax.files.batches import BATCH, Batch, bit_places
from cem_jax.folds import stored
from cem_jax.functions import Function
from cem_jax.invariants import own
from cem_jax.invariants.batches import Graphs
from cem_jax.invariants.host import HostGraphs
from cem_jax.invariants.measures import GraphMeasures
from cem_jax.notation import vocabulary
from cem_jax.notation.definitions import expand
from cem_jax.notation.records import Call, Comparison, Expression, GraphProblem
from cem_jax.programs import Devices
from cem_jax.rows import from_bits
from cem_jax.scores.formulas import compiles
from cem_jax.scores.margins import FAILS_AT_EQUALITY

BELOW_ZERO = -math.ulp(0)
_LANES = 256  # graphs that the compiled sieve takes at once, which stay in the cache
_SLICE = 256  # and that NumPy does, at first
_PADDING = 2  # vertices that a graph may be padded by, to share the program of the last order


@dataclass(frozen=True)
class _Formulas:
    """All are expanded. The margin is at most the largest of `gaps`, or the least if `any_gap`."""

    constraints: tuple[Expression, ...]
    gaps: tuple[tuple[Expression, Expression], ...]  # each the first less the second
    any_gap: bool = False

    def ceilings(self, enclose: Enclosures) -> Any:
        xp = enclose.xp
        # A difference keeps its sign when it is rounded, and one from 0, as for an objective, is exact.
        gaps = [enclose(left).high - enclose(right).low for left, right in self.gaps] or [np.inf]
        ceiling = (xp.minimum if self.any_gap else xp.maximum)(gaps[0], gaps[-1])
        ceiling = xp.where(xp.isnan(ceiling), np.inf, ceiling) + xp.zeros_like(enclose.measures.batch.n)
        for constraint in self.constraints:
            ceiling = xp.where(enclose(constraint).high == 0, -np.inf, ceiling)
        return ceiling


def _formulas(problem: GraphProblem) -> _Formulas:
    constraints = tuple(expand(Call(c.operator, (c.left, c.right))) for c in problem.constraints)
    subject = as_claim(problem) or problem.subject
    if isinstance(subject, Function):
        return _Formulas(constraints, ())
    if not isinstance(subject, Comparison):
        subject = Comparison(subject, "<" if problem.sign > 0 else ">", Fraction(0))
    sides = (expand(subject.left), expand(subject.right))
    gaps = {"<": (sides,), ">": (sides[::-1],)}.get(subject.operator[0], (sides, sides[::-1]))
    return _Formulas(constraints, gaps, subject.operator == "!=")


def _compiled_ceilings(formulas: _Formulas, size: int, codes: Any, order: Any) -> Any:
    """`codes` are [bytes, B]: the six bits of each character of graph6."""
    characters, shifts = bit_places(size)
    bits = (codes.astype(jnp.int32)[characters] >> shifts[..., None].astype(np.int32)) & 1
    graphs = Graphs(stored(bits.astype(jnp.float32)), order)
    return formulas.ceilings(Enclosures(Measured(GraphMeasures(graphs, directed=False))))


def witness_bar(problem: GraphProblem) -> float:
    """A graph whose margin is at most this is no witness."""
    claim = as_claim(problem)
    return -math.inf if claim is None else BELOW_ZERO if claim.operator in FAILS_AT_EQUALITY else 0.0


class Sieve:
    """For simple graphs. `largest` is the last order to come, if that is known."""

    def __init__(self, problem: GraphProblem, largest: int = 0):
        self._formulas, self._largest = _formulas(problem), largest
        self._witness_bar = witness_bar(problem)
        for function in functions_in(problem):  # a proof rests on no guess that a copy of it is the same
            if not function.parallel and function is not problem.subject:
                own.caller(function, directed=False).stay_here()
        self._connected = problem.graphs.connected
        constraints, gaps = self._formulas.constraints, self._formulas.gaps
        # To leave a formula out only raises the ceilings.
        self._quick = replace(
            self._formulas,
            constraints=tuple(limit for limit in constraints if compiles([limit], COMPILED)),
            gaps=gaps if gaps and compiles(gaps[0], COMPILED) else (),
        )
        self._compiled_sizes: set[int] = set()

    def possible_witnesses(self, batch: Batch) -> Iterator[int]:
        """The numbers of the graphs that may be witnesses. The batch need not lie in the class."""
        return self.contenders(batch, lambda: self._witness_bar, in_class=False)

    def contenders(self, batch: Batch, bar: Callable[[], float], in_class: bool) -> Iterator[int]:
        """The numbers of the graphs whose margin may be above the bar, which may rise meanwhile."""
        rough = self._rough_ceilings(batch)
        waiting = np.flatnonzero(rough > bar())
        waiting, size = waiting[np.argsort(-rough[waiting], kind="stable")], _SLICE
        while len(waiting := waiting[rough[waiting] > bar()]):
            clock.poll()
            numbers, waiting = waiting[:size], waiting[size:]
            ceilings = self._fine_ceilings(batch.take(numbers), in_class)
            for place in np.argsort(-ceilings, kind="stable"):
                if not ceilings[place] > bar():
                    break
                yield int(numbers[place])
            size = min(2 * size, max(_SLICE, 2**17 // batch.n**2))

    def _rough_ceilings(self, batch: Batch) -> np.ndarray:
        size = self._largest if 0 <= self._largest - batch.n <= _PADDING else batch.n
        # A full batch is a sign of more to come, which repay compiling.
        if len(batch) == BATCH and (self._quick.constraints or self._quick.gaps):
            self._compiled_sizes.add(size)
        if size not in self._compiled_sizes:
            return np.full(len(batch), np.inf)
        # An accelerator would wait for nauty, and rounds in its own way.
        cores = backend.host().devices
        devices = Devices(cores[: 1 << min(BATCH // _LANES, len(cores)).bit_length() - 1], wide=False)
        codes = batch.padded(size, BATCH).reshape(BATCH // _LANES, _LANES, -1).swapaxes(1, 2)
        arguments = (np.ascontiguousarray(codes),), (np.int32(batch.n),)
        ceilings = devices.run(_compiled_ceilings, (self._quick, size), *arguments)
        return np.asarray(ceilings, np.float64).ravel()[: len(batch)]

    @np.errstate(all="ignore")
    def _fine_ceilings(self, batch: Batch, in_class: bool) -> np.ndarray:
        """Each formula is taken only on the graphs that those before it have left, and the user's last."""
        orders = np.full(len(batch), batch.n)
        graphs = HostGraphs(from_bits(batch.matrices()), orders, connected=self._connected and in_class)
        alive = np.flatnonzero(graphs.unreached() == 0) if self._connected else np.arange(len(batch))
        graphs, ceilings = graphs.take(alive), np.full(len(batch), -np.inf)
        for limit in sorted(self._formulas.constraints, key=lambda limit: bool(vocabulary.own_in(limit))):
            if len(alive):
                kept = np.broadcast_to(Enclosures(Measured(graphs))(limit).high != 0, alive.shape)
                graphs, alive = graphs.take(kept), alive[kept]
        if len(alive):
            ceilings[alive] = replace(self._formulas, constraints=()).ceilings(Enclosures(Measured(graphs)))
        return ceilings
