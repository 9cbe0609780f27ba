"""Appraises graphs of different orders by a formula, on the host."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from cem_jax.invariants.arcs import HostEvaluator
from cem_jax.invariants.host import HostGraphs
from cem_jax.notation import vocabulary
from cem_jax.notation.definitions import expand, is_whole
from cem_jax.notation.invariants import INVARIANTS
from cem_jax.notation.parser import parse_comparison
from cem_jax.notation.records import Call, Comparison, Expression
from cem_jax.scores.appraisal import Appraisal, Appraiser
from cem_jax.scores.conditions import ARITHMETIC
from cem_jax.scores.formulas import FormulaScore

_CLASSES = {"trees": "is_tree", "bipartite": "is_bipartite"}
_SHELF_BUDGET = 1e6  # nanoseconds for one invariant of one graph of the catalogue
_SHELF_COST = 50.0  # and a guess at what scoring one takes, for each pair of vertices
_N, _EDGES, _DIAMETER = Call("n"), Call("edges"), expand(Call("diameter"))
_DEGREES = (expand(Call("min_degree")), expand(Call("max_degree")))
_WHOLE_STEPS, _REAL_STEPS = 12, 2  # whole values have a niche each up to the first; others, so many an octave


class FormulaAppraiser(Appraiser):
    def __init__(self, score: FormulaScore, orders: range | None = None):
        problem, subject = score.problem, score.subject
        self.own = any(invariant.name not in INVARIANTS for invariant in score.invariants)
        implied = [_CLASSES[problem.graphs.kind]] if problem.graphs.kind in _CLASSES else []
        if self.own and orders:  # the user's function need accept only the orders that they asked for
            implied += [f"n >= {orders[0]}", f"n <= {orders[-1]}"]
        problem = replace(problem, constraints=(*problem.constraints, *map(parse_comparison, implied)))
        self._score, self.connected = replace(score, problem=problem), problem.graphs.connected
        self._smooth: FormulaScore | None = None
        sides = [subject.left, subject.right] if isinstance(subject, Comparison) else [subject]
        if isinstance(subject, Comparison) and sides != (smooth := list(map(_smoothed, sides))):
            stated = Comparison(smooth[0], subject.operator, smooth[1])
            self._smooth = replace(score, problem=replace(problem, subject=stated))
        self._two_sided = len(sides) == 2 and 0 not in sides
        terms = list(dict.fromkeys(term for side in sides for term in _terms(side) if term != _N))
        kinds = [term for term in terms if is_whole(term) and not _grows(term)]
        # A predicate that holds says no more. But the harder it was to confirm, the nearer it is to failing.
        flat = bool(terms) and all(map(vocabulary.is_condition, terms))
        self._by_effort = flat and any(own.budgeted for own in vocabulary.invariants_in(*terms))
        self._traits: tuple[Sequence[Expression], ...] = (
            [*_DEGREES, _DIAMETER] if flat else terms,
            [_EDGES],
            _DEGREES,
            kinds,
        )

    def __call__(self, rows: np.ndarray, orders: np.ndarray, budget: float, thorough: bool) -> Appraisal:
        trusted = self.connected and not thorough
        return self._appraise(HostGraphs(rows, orders, budget, self._score.lenient, trusted), thorough)

    def of_shelf(self, shelf: Any) -> Appraisal:
        if self.own:  # the user's function is not for other claims, nor for graphs outside the class
            return self._appraise(HostGraphs(shelf.rows, shelf.orders, _SHELF_BUDGET), thorough=False)
        shelf.measured = shelf.measured or HostGraphs(shelf.rows, shelf.orders, _SHELF_BUDGET)
        seen = self._appraise(shelf.measured, thorough=True)
        # The work is that of other claims too, and a search must not depend on those.
        return seen._replace(work=_SHELF_COST * shelf.orders**2, slope=seen.slope * (not self._by_effort))

    @np.errstate(all="ignore")
    def _appraise(self, graphs: HostGraphs, thorough: bool) -> Appraisal:
        value, count = HostEvaluator(graphs), len(graphs.work)
        violation = self._score.violation(value) + np.zeros(count)
        wanted = np.arange(count) if thorough else np.flatnonzero(violation == 0)
        figures, traits = np.full((4, count), np.nan), np.zeros((len(self._traits), count), int)
        work = graphs.work.copy()
        if len(wanted):
            if len(wanted) < count:
                value = HostEvaluator(graphs := graphs.take(wanted))
            for row, figure in zip(figures, self._figures(value, graphs)):
                row[wanted] = figure
            spared = self._score.sparing(value)
            for row, terms in zip(traits, self._traits):
                row[wanted] = _hashed([_coarsely(spared(term), is_whole(term)) for term in terms])
            work[wanted] = graphs.work
        score, relative, slope, edges = figures
        return Appraisal(score, violation, relative, slope, edges, traits[:-1], traits[-1], work)

    def _figures(self, value: HostEvaluator, graphs: HostGraphs) -> tuple[Any, ...]:
        """The score, the relative score, the slope and the edges."""
        before = graphs.work.copy()
        score, (left, right) = self._score.conclusion(value), self._score.sides(value)
        relative = score / np.maximum(np.abs(left) + np.abs(right), 1e-9) if self._two_sided else score
        slope = np.nan_to_num(self._smooth.conclusion(value)) if self._smooth else 0
        if self._by_effort:
            slope = np.log1p((graphs.work - before) / graphs.n**2)
        return score, relative, slope, value(_EDGES)


def _terms(expression: Expression) -> Iterator[Expression]:
    """The invariants and aggregates that the arithmetic of a formula works on."""
    if isinstance(expression, Fraction):
        return
    if isinstance(expression, Call) and expression.name in ARITHMETIC:
        yield from (term for argument in expression.args for term in _terms(argument))
    else:
        yield expression


def _grows(term: Expression) -> bool:
    """Whether it is a count or a sum, whose values are too many to be kinds."""
    return not isinstance(term, Call) or term.name in ("edges", "wiener", "vertex_sum", "edge_sum")


def _smoothed(expression: Expression) -> Expression:
    """Without rounding, and with each extreme moved toward its next value as fewer vertices attain it."""
    match expression:
        case Call("floor" | "ceil", (argument,)):
            return _smoothed(argument)
        case Call("vertex_max" | "vertex_min" as name, (term,)) if is_whole(term):
            others = Call("/", (Call("vertex_sum", (Call("!=", (term, expression)),)), _N))
            return Call("-" if name == "vertex_max" else "+", (expression, others))
        case Call("+" | "-" | "*" | "/" | "neg" | "min" | "max" as name, args):
            return Call(name, tuple(map(_smoothed, args)))
    return expression


def _coarsely(values: Any, whole: bool) -> np.ndarray:
    steps = _WHOLE_STEPS * np.arcsinh(values / 3) if whole else _REAL_STEPS * np.log2(np.abs(values) + 1e-6)
    return np.rint(np.where(np.isfinite(steps), steps, -1)).astype(int)


def _hashed(columns: list[np.ndarray]) -> Any:
    total: Any = 0
    for column in columns:
        total = (total + column) * 1_000_003 % (2**31 - 1)
    return total
