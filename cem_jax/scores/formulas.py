"""The score of a claim or an objective in the claim language: a claim's margin, or the objective's value."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from jax import Array, lax

from cem_jax.invariants import costs
from cem_jax.invariants.arcs import HostEvaluator
from cem_jax.invariants.expressions import ROUNDING_32, Evaluator
from cem_jax.invariants.measures import BATCHED, measures_of
from cem_jax.notation import vocabulary
from cem_jax.notation.definitions import expand
from cem_jax.notation.invariants import Invariant
from cem_jax.notation.records import Call, Comparison, Expression, GraphProblem
from cem_jax.programs import Devices
from cem_jax.scores import slopes
from cem_jax.scores.score import Score, Scores, compress, reaching, told_apart
from cem_jax.scores.stepwise import HostMeasures

FAILS_AT_EQUALITY = ("<", ">", "!=")
_SAFETY = 8  # values within this many times their estimated error are taken to be equal
_GIRTH = Call("girth")


def _expanded(comparison: Comparison) -> Comparison:
    return Comparison(expand(comparison.left), comparison.operator, expand(comparison.right))


@dataclass(frozen=True)
class FormulaScore(Score):
    problem: GraphProblem
    siblings: tuple[GraphProblem, ...] = field(default=(), compare=False)  # in a sweep, this one included

    @cached_property
    def subject(self) -> Comparison | Expression:
        stated: Any = self.problem.subject
        return _expanded(stated) if isinstance(stated, Comparison) else expand(stated)

    @cached_property
    def flat(self) -> bool:
        """Whether scores are whole numbers, less a fraction that breaks ties."""
        return not isinstance(self.subject, Comparison) and slopes.is_flat(self.subject, self.problem.sign)

    @cached_property
    def _scored(self) -> Expression:
        """A claim's left side less its right, or the objective."""
        if isinstance(self.subject, Comparison):
            return _gap(self.subject)
        return slopes.tie_broken(self.subject, self.problem.sign) if self.flat else self.subject

    @cached_property
    def _constraints(self) -> list[tuple[Comparison, Expression]]:
        """Each with its excess."""
        return [(limit, slopes.excess(limit)) for limit in map(_expanded, self.problem.constraints)]

    @cached_property
    def _expressions(self) -> tuple[Expression, ...]:
        return (
            self._scored,
            *(part for limit, excess in self._constraints for part in (_gap(limit), excess)),
        )

    @cached_property
    def invariants(self) -> list[Invariant]:
        return vocabulary.invariants_in(*self._expressions)

    @cached_property
    def _about_girth(self) -> bool:
        return _GIRTH in vocabulary.parts(self._scored)

    def cost(self, space: Any) -> float:
        return self.cost_at(space.encoding.size) + space.encoding.cost

    def host_cost(self, space: Any) -> float:
        return costs.host_cost(self._expressions, space.encoding.size)

    def cost_at(self, size: int) -> float:
        """Refuses what is too costly at this padded order."""
        return costs.cost(self._expressions, size)

    def __call__(self, batch: Any) -> Scores:
        return self._score(Evaluator(measures_of(batch, self.problem.graphs.directed)))

    @cached_property
    def peers(self) -> tuple[Score, ...]:
        return tuple(map(FormulaScore, self.siblings)) or (self,)

    def among(self, peers: tuple[Any, ...], which: Array, batch: Any) -> Scores:
        """An invariant that several of them name is compiled once, and is computed whichever is chosen."""
        value = Evaluator(measures_of(batch, self.problem.graphs.directed))
        named = Counter(invariant for peer in peers for invariant in peer.invariants)
        for invariant, count in named.items():
            if count > 1 and not invariant.argument:
                value(Call(invariant.name))
        branches = [lambda peer=peer: peer._on_any_graph(value.branch()) for peer in peers]
        return self._in_class(lax.switch(which, branches), value)

    def on_host(self, batches: Any, devices: Devices) -> Scores:
        measures = HostMeasures(batches, self.problem.graphs.directed, devices)
        with np.errstate(all="ignore"):
            return Scores(
                *(part.reshape(measures.models, -1) for part in self._score(HostEvaluator(measures)))
            )

    def fuses(self, sample: Callable[[], tuple[Any, Devices]]) -> bool:
        if any(invariant.name not in BATCHED for invariant in self.invariants):
            return False
        batches, devices = sample()
        value: Any = HostEvaluator(HostMeasures(batches, self.problem.graphs.directed, devices))
        with np.errstate(all="ignore"):
            return all(
                told_apart(value(part), _SAFETY * value.error(part), _SAFETY * value.error(part, ROUNDING_32))
                for part in (self._scored, *(_gap(limit) for limit, _ in self._constraints))
            )

    def _score(self, value: Evaluator) -> Scores:
        return self._in_class(self._on_any_graph(value), value)

    def _in_class(self, scores: Scores, value: Evaluator) -> Scores:
        return (
            scores.connected(value.measures.unreached()) if self.problem.graphs.connected else scores
        ).finite()

    def _on_any_graph(self, value: Evaluator) -> Scores:
        xp, violation = value.xp, value.measures.oversize()
        score = self._margin(value) if isinstance(self.subject, Comparison) else self._objective(value)
        for limit, excess in self._constraints:
            margin = _margin(limit, value)
            broken = xp.maximum(margin, 0) + (margin == 0) * (limit.operator in FAILS_AT_EQUALITY)
            violation = violation + broken + xp.where(broken > 0, xp.nan_to_num(value(excess)), 0)
        return Scores(xp.broadcast_to(compress(score), violation.shape), violation)

    def _margin(self, value: Evaluator) -> Array:
        assert isinstance(self.subject, Comparison)
        margin = _margin(self.subject, value)
        if self._about_girth:  # a forest refutes no claim about the girth
            return value.xp.where(value.xp.isinf(value(_GIRTH)), np.nan, margin)
        return margin

    def _objective(self, value: Evaluator) -> Array:
        score = self.problem.sign * value(self._scored)
        score = value.xp.where(value.xp.isinf(score), np.nan, score)
        if self.problem.target is None or self.flat:
            return score
        target: Fraction = self.problem.sign * self.problem.target
        return reaching(score, float(target), _SAFETY * value.error(self._scored))


def _gap(comparison: Comparison) -> Expression:
    return Call("-", (comparison.left, comparison.right))


def _margin(comparison: Comparison, value: Evaluator) -> Array:
    """By how much the comparison fails."""
    xp, gap = value.xp, value(_gap(comparison))
    equal = (xp.abs(gap) < _SAFETY * value.error(_gap(comparison))) | (
        value(comparison.left) == value(comparison.right)
    )
    gap = xp.where(equal, 0, gap)
    return {"<": gap, "<=": gap, ">": -gap, ">=": -gap, "==": xp.abs(gap), "!=": -xp.abs(gap)}[
        comparison.operator
    ]
