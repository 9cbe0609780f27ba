"""The score of a claim or an objective in the claim language: a claim's margin, or the objective's value."""

from collections import Counter
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from jax import Array, lax

from cem_jax import backend
from cem_jax.invariants import costs
from cem_jax.invariants.arcs import HostEvaluator
from cem_jax.invariants.expressions import ROUNDING_32, SAFETY, Evaluator
from cem_jax.invariants.measures import BATCHED, measures_of
from cem_jax.notation import vocabulary
from cem_jax.notation.definitions import expand
from cem_jax.notation.invariants import Invariant
from cem_jax.notation.records import Call, Comparison, Expression, GraphProblem, Own
from cem_jax.programs import Devices
from cem_jax.scores import conditions, margins, slopes
from cem_jax.scores.margins import FAILS_AT_EQUALITY
from cem_jax.scores.score import WALL, Score, Scores, compress, reaching, told_apart
from cem_jax.scores.stepwise import HostMeasures, called_back, prefers_kernel

_ONLY_ON_HOST = (*vocabulary.DERIVED, "for_all")
_UNASKED = 500  # the violation of constraints on the user's invariants, while others are still broken


@dataclass(frozen=True)
class FormulaScore(Score):
    """With `lenient`, an invariant whose budget runs out gives its bound, and otherwise it is undefined."""

    problem: GraphProblem
    siblings: tuple[GraphProblem, ...] = field(default=(), compare=False)  # in a sweep, this one included
    lenient: bool = True

    @cached_property
    def _is_claim(self) -> bool:
        return isinstance(self.problem.subject, Comparison)

    @cached_property
    def subject(self) -> Any:
        """The claim or the objective, expanded."""
        stated: Any = self.problem.subject
        if self._is_claim:
            return Comparison(expand(stated.left), stated.operator, expand(stated.right))
        return expand(stated)

    @cached_property
    def flat(self) -> bool:
        """Whether scores are whole numbers, less a fraction that breaks ties."""
        return not self._is_claim and slopes.is_flat(self.subject, self.problem.sign)

    @cached_property
    def _scored(self) -> Expression:
        """A claim's condition, or the objective."""
        if self._is_claim:
            return conditions.as_claim(self.subject)
        return slopes.tie_broken(self.subject, self.problem.sign) if self.flat else self.subject

    @cached_property
    def _constraints(self) -> list[Call]:
        return list(map(conditions.as_constraint, self.problem.constraints))

    @cached_property
    def _expressions(self) -> tuple[Expression, ...]:
        excesses = (slopes.excess(part) for limit in self._constraints for part in _deciding(limit))
        return (self._scored, *self._constraints, *excesses)

    @cached_property
    def invariants(self) -> list[Invariant]:
        return vocabulary.invariants_in(*self._expressions)

    @cached_property
    def batched(self) -> bool:
        """Whether all of it has a form in JAX."""
        return compiles(self._expressions, BATCHED)

    @cached_property
    def quotients(self) -> bool:
        """Whether a quotient matrix determines it."""
        return self.batched and all(invariant.quotients for invariant in self.invariants)

    @cached_property
    def _girths(self) -> list[Expression]:
        return list(dict.fromkeys(_girths(self._scored)))

    @cached_property
    def _own(self) -> set[Expression]:
        """The subject and the constraints that name an invariant of the user's."""
        return {
            expression
            for expression in (self._scored, *self._constraints)
            if any(isinstance(part, Own) for part in vocabulary.parts(expression))
        }

    def cost(self, space: Any) -> float:
        return self.cost_at(space.encoding.size) + space.encoding.cost

    def host_cost(self, space: Any) -> float:
        return costs.host_cost(self._expressions, space.encoding.size)

    def cost_at(self, size: int) -> float:
        """Refuses what is too costly at this padded order."""
        return costs.cost(self._expressions, size)

    def __call__(self, batch: Any) -> Scores:
        directed = self.problem.graphs.directed
        if not self.batched:
            return called_back(
                lambda graphs: self._score(HostEvaluator(graphs)), batch, directed, self.lenient
            )
        return self._score(Evaluator(measures_of(batch, directed)))

    @cached_property
    def peers(self) -> tuple[Score, ...]:
        scores = (FormulaScore(sibling, lenient=self.lenient) for sibling in self.siblings if self.batched)
        return tuple(score for score in scores if score.batched) or (self,)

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
        measures = HostMeasures(batches, self.problem.graphs.directed, devices, self.lenient)
        with np.errstate(all="ignore"):
            scores = self._score(HostEvaluator(measures))
        return Scores(*(part.reshape(measures.models, -1) for part in scores))

    def fuses(self, sample: Callable[[], tuple[Any, Devices]]) -> bool:
        if not self.batched:
            return False
        batches, devices = sample()
        value: Any = HostEvaluator(HostMeasures(batches, self.problem.graphs.directed, devices))
        size = len(value.measures.vertices)
        kernels = any(prefers_kernel(invariant, size) for invariant in self.invariants)
        if kernels and not backend.fastest().wide:
            return False
        stated = [self._scored] * self._is_claim + self._constraints
        gaps = [Call("-", part.args) for condition in stated for part in _deciding(condition)]
        with np.errstate(all="ignore"):
            return all(
                told_apart(value(part), SAFETY * value.error(part), SAFETY * value.error(part, ROUNDING_32))
                for part in gaps + [self._scored] * (not self._is_claim)
            )

    def violation(self, value: HostEvaluator) -> np.ndarray:
        """[B], finite: 0 just where the graph meets the constraints, and is connected if it must be."""
        violation = self._violation(value)
        return self._in_class(Scores(np.zeros_like(violation), violation), value).violation

    def conclusion(self, value: HostEvaluator) -> np.ndarray:
        """[B]: the score, whatever the constraints say; NaN if it is undefined.

        A user's own invariant is undefined on the graphs that break the constraints which do not name one.
        """
        return self._conclusion(value) + np.zeros_like(value.measures.vertices[0])

    def sides(self, value: HostEvaluator) -> tuple[np.ndarray, np.ndarray]:
        """[B] each: those of the comparison that decides the margin; or an objective's value, and 0."""
        zeros, value = np.zeros_like(value.measures.vertices[0]), self.sparing(value)
        if not self._is_claim:
            return value(self.subject) + zeros, zeros
        _, left, right = value.kept(margins.margin, self._scored)
        return left + zeros, right + zeros

    def _score(self, value: Evaluator) -> Scores:
        return self._in_class(self._on_any_graph(value), value)

    def _in_class(self, scores: Scores, value: Evaluator) -> Scores:
        if self.problem.graphs.connected:
            scores = scores.connected(value.measures.unreached())
        return scores.finite()

    def _on_any_graph(self, value: Evaluator) -> Scores:
        score, violation = self._conclusion(value), self._violation(value)
        if self._scored in self._own:  # a graph that was spared still beats one that is not connected
            score = np.where(np.isnan(score) & (violation > 0), -WALL, score)
        return Scores(value.xp.broadcast_to(score, violation.shape), violation)

    def _violation(self, value: Evaluator) -> Any:
        violation = self._plain_violation(value)
        if limits := [limit for limit in self._constraints if limit in self._own]:
            own = margins.violation(Call("and", tuple(limits)), self.sparing(value))
            return np.where(violation > 0, violation + _UNASKED, own + violation)
        return violation

    def _plain_violation(self, value: Evaluator) -> Any:
        limits = (limit for limit in self._constraints if limit not in self._own)
        return sum((margins.violation(limit, value) for limit in limits), value.measures.oversize())

    def sparing(self, value: Any) -> Any:
        """The evaluator, but calling the user's functions only on the graphs that nothing else rules out."""
        if not self._own:
            return value
        wanted = self._plain_violation(value) == 0
        return value.only(
            wanted & (value.measures.unreached() == 0) if self.problem.graphs.connected else wanted
        )

    def _conclusion(self, value: Evaluator) -> Any:
        value = self.sparing(value)
        return compress(self._margin(value) if self._is_claim else self._objective(value))

    def _margin(self, value: Evaluator) -> Array:
        xp, margin = value.xp, value.kept(margins.margin, self._scored).amount
        if self.subject.operator in FAILS_AT_EQUALITY:
            margin = -margins.denied(margin, xp)  # such a claim's threshold is 0 itself
        for girth in self._girths:  # a forest refutes no claim about the girth
            margin = xp.where(xp.isinf(value(girth)), np.nan, margin)
        return margin

    def _objective(self, value: Evaluator) -> Array:
        score = self.problem.sign * value(self._scored)
        score = value.xp.where(value.xp.isinf(score), np.nan, score)
        if self.problem.target is None or self.flat:
            return score
        target: Fraction = self.problem.sign * self.problem.target
        return reaching(score, float(target), SAFETY * value.error(self._scored))


def compiles(formulas: Sequence[Expression], forms: Container[str]) -> bool:
    """Whether JAX can work them out, given the invariants that have a form in it."""
    parts = (part for formula in formulas for part in vocabulary.parts(formula))
    if any(isinstance(part, Call) and part.name in _ONLY_ON_HOST for part in parts):
        return False
    return all(invariant.name in forms for invariant in vocabulary.invariants_in(*formulas))


def limits_of(problem: GraphProblem, lenient: bool = True) -> FormulaScore:
    """The class and the constraints alone. Its score is 0, except on a graph that should be connected."""
    return FormulaScore(replace(problem, subject=Fraction(0), role="maximize", target=None), lenient=lenient)


def _deciding(condition: Expression) -> Iterator[Call]:
    """The comparisons of numbers that a condition is made of."""
    assert isinstance(condition, Call)
    if condition.name in vocabulary.COMPARISONS:
        yield condition
    else:
        for part in condition.args[-1:] if condition.name in _ONLY_ON_HOST else condition.args:
            yield from _deciding(part)


def _girths(expression: Expression) -> Iterator[Expression]:
    """The girths that it names, those of derived graphs included."""
    if expression == conditions.GIRTH:
        yield expression
    elif isinstance(expression, Call):
        *others, last = expression.args or [None]
        for part in expression.args:
            for girth in _girths(part):
                derived = expression.name in vocabulary.DERIVED and part is last
                whole = Call(expression.name, (*others, girth)) if derived else girth
                if not vocabulary.free_indices(whole):
                    yield whole
