"""Recognises the problems that the race for extremal graphs can take, by what their constraints mean."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction

from cem_jax import limits
from cem_jax.checks.classes import is_connected
from cem_jax.engine.plan import Plan
from cem_jax.engine.protocols import Method
from cem_jax.functions import Function
from cem_jax.notation.definitions import expand
from cem_jax.notation.patterns import parse_pattern
from cem_jax.notation.records import Call, Comparison, Expression, GraphProblem, Pattern
from cem_jax.options import PlanOptions
from cem_jax.plans.choices import imposed, imposed_on_sides
from cem_jax.scores.conditions import CLIQUE_NUMBER, GIRTH, conjuncts, linear
from cem_jax.settings import Settings

_ORDER, _EDGES, _COMPONENTS = Call("n"), Call("edges"), Call("components")
_LEAST, _MOST, _DIAMETER = (expand(Call(name)) for name in ("min_degree", "max_degree", "diameter"))
_REGULAR = {Call("==", (_LEAST, _MOST)), Call("==", (_MOST, _LEAST))}
_EDGES_IN: dict[Expression, int] = {_EDGES: 1, Call("vertex_sum", (Call("d"),)): 2}


@dataclass
class Extremal:
    """An extremal problem in the terms of the race. A limit of 0 means that there is none."""

    direction: int  # as in `order_direction`; 0 for the most edges
    value: Callable[[int], float]  # of the objective, from the order or else the edges
    bipartite: bool
    connected: bool
    patterns: set[Pattern] = field(default_factory=set)
    girth: int = 0
    least: int = 0  # degree
    most: int = 0
    diameter: int = 0

    def within_moore_bound(self, orders: range) -> range:
        """The orders that counting the vertices near a vertex or an edge allows, if there are any."""
        least, most = max(orders[0], self.least + 1), orders[-1]
        if self.least > 1 and self.girth:
            girth = self.girth + (self.bipartite and self.girth % 2)
            tree = sum((self.least - 1) ** depth for depth in range(girth // 2))
            least = max(least, 1 + self.least * tree if girth % 2 else 2 * tree)
        if self.most and self.diameter:
            most = min(most, 1 + self.most * sum((self.most - 1) ** depth for depth in range(self.diameter)))
        if self.least == self.most and self.least % 2:
            least, most = least + least % 2, most - most % 2
        return range(least, most + 1) or orders

    def method(self, options: PlanOptions) -> Callable[[Plan, Settings, int], Method]:
        def race(plan: Plan, settings: Settings, seed: int) -> Method:
            from cem_jax.engine.extremal import ExtremalRace  # Numba is slow to import
            from cem_jax.engine.ladder import Aim
            from cem_jax.pool.packer import Demands
            from cem_jax.spaces.tied import TiedGraphs

            def plain(order: int) -> list[TiedGraphs]:
                if not self.bipartite:
                    return [TiedGraphs(imposed(options.symmetry, order))]
                splits = imposed_on_sides(options.symmetry, order, options.sides[0] if options.sides else 0)
                return [TiedGraphs(symmetry, side=side) for symmetry, side in splits]

            def score(order: int, edges: int) -> float:
                return plan.scale.score(self.value(order if self.direction else edges))

            matrices = [pattern.matrix for pattern in sorted(self.patterns, key=lambda own: own.name)]
            radius = self.diameter or Demands.CONNECTED * self.connected
            demands = Demands(matrices, self.girth, (self.least, self.most), radius)
            aim = Aim(plan.orders, options.sides, self.bipartite, self.direction)
            return ExtremalRace(demands, aim, plain, options.symmetry == "auto", score, plan, settings, seed)

        return race


def order_direction(problem: GraphProblem) -> int:
    """1 if the objective is the most vertices, -1 if it is the fewest, and else 0."""
    slope, term, _ = _objective(problem)
    return (1 if slope * problem.sign > 0 else -1) if term == _ORDER and slope else 0


def permitted(orders: range, problem: GraphProblem) -> range:
    """Those of the orders that plain constraints on n allow."""
    low, high = orders[0], orders[-1]
    for condition in _limits(problem):
        match condition:
            case Call(">=", (Call("n"), Fraction() as limit)):
                low = max(low, math.ceil(limit))
            case Call("<=", (Call("n"), Fraction() as limit)):
                high = min(high, math.floor(limit))
    return range(low, high + 1)


def reaching_target(orders: range, problem: GraphProblem) -> range:
    """Those of the orders at which an objective of the order alone reaches its target."""
    slope, _, offset = _objective(problem)
    kept = [n for n in orders if problem.sign * (slope * n + offset - (problem.target or 0)) >= 0]
    return range(kept[0], kept[-1] + 1) if kept else range(0)


def recognise(problem: GraphProblem) -> Extremal | None:
    """None unless every constraint is one that the race keeps, and something is forbidden."""
    (slope, term, offset), direction, graphs = _objective(problem), order_direction(problem), problem.graphs
    if not (direction or (term in _EDGES_IN and slope * problem.sign > 0)):
        return None
    slope *= 1 if direction else _EDGES_IN[term]
    known = Extremal(
        direction, lambda x: float(slope * x + offset), graphs.kind == "bipartite", graphs.connected
    )
    others = {limit for limit in _limits(problem) if not _take(known, limit)}
    if others & _REGULAR and Call("<=", (_LEAST, Fraction(known.least))) in others:
        known.most = min(known.most or known.least, known.least)
    if others & _REGULAR and Call(">=", (_MOST, Fraction(known.most))) in others:
        known.least = max(known.least, known.most)
    _simplify(known)
    forbids = known.patterns or known.girth > 3 or known.most
    return known if forbids and others <= _unasked(known) and graphs.kind in ("graphs", "bipartite") else None


def _objective(problem: GraphProblem) -> tuple[Fraction, Expression, Fraction]:
    """(a, x, b) such that the objective is a x + b. For a claim or a function, all are 0."""
    if isinstance(problem.subject, Comparison | Function):
        return Fraction(0), Fraction(0), Fraction(0)
    return linear(expand(problem.subject))


def _limits(problem: GraphProblem) -> Iterator[Call]:
    """The parts of the constraints, with `x == 3` given as `x <= 3` and `x >= 3`."""
    for condition in conjuncts(problem.constraints):
        match condition:
            case Call("==", (_, Fraction() as limit) as sides) if limit.denominator == 1:
                yield from (Call("<=", sides), Call(">=", sides))
            case _:
                yield condition


def _take(known: Extremal, condition: Expression) -> bool:
    """Whether the race can keep to this condition. If so, it is noted in `known`."""
    match condition:
        case Call("is_bipartite"):
            known.bipartite = True
            return True
        case Call("<=", (term, Fraction() as limit)):
            return _take_upper(known, term, math.floor(limit))
        case Call(">=", (term, Fraction() as limit)):
            return _take_lower(known, term, math.ceil(limit))
    return False


def _take_upper(known: Extremal, term: Expression, limit: int) -> bool:
    if limit == 0 and (patterns := _summed(term)):
        known.patterns.update(patterns)
    elif term == CLIQUE_NUMBER and 2 <= limit < limits.PATTERN_ORDER:
        known.patterns.add(parse_pattern(f"K{limit + 1}"))
    elif term == _MOST and 0 < limit < limits.ORDER:
        known.most = min(known.most or limit, limit)
    elif term == _DIAMETER and 0 < limit < limits.ORDER:
        known.diameter = min(known.diameter or limit, limit)
    elif term == _COMPONENTS and limit == 1:
        known.connected = True
    else:
        return term == _ORDER  # `permitted` sees to it
    return True


def _take_lower(known: Extremal, term: Expression, limit: int) -> bool:
    if term == GIRTH and limit <= limits.PATTERN_ORDER:
        known.girth = max(known.girth, limit)
    elif term == _LEAST and limit < limits.ORDER:
        known.least = max(known.least, limit)
    else:
        return term == _ORDER or (term == _COMPONENTS and limit <= 1) or (limit <= 0 and bool(_summed(term)))
    return True


def _summed(term: Expression) -> list[Pattern]:
    """The patterns, if it is a sum of their copies and each has two edges or more."""
    match term:
        case Call("+", (one, other)) if (first := _summed(one)) and (second := _summed(other)):
            return first + second
    return [term] if isinstance(term, Pattern) and len(term.edges) > 1 else []


def _simplify(known: Extremal) -> None:
    """The shortest cycles make a girth, and a star limits the degree."""
    for pattern in sorted(known.patterns, key=lambda own: own.order):
        degrees = sorted((matrix := pattern.matrix).sum(1).tolist())
        if set(degrees) == {2} and is_connected(matrix) and pattern.order <= max(3, known.girth):
            known.girth = max(known.girth, pattern.order + 1)
        elif degrees[-2:] == [1, pattern.order - 1]:
            known.most = min(known.most or pattern.order, pattern.order - 2)
        else:
            continue
        known.patterns.remove(pattern)


def _unasked(known: Extremal) -> set[Expression]:
    """Limits that follow from the others, or that extremal graphs meet as a rule. The check sees to them."""
    least, most = Call("<=", (_LEAST, Fraction(known.least))), Call(">=", (_MOST, Fraction(known.most)))
    unasked: set[Expression] = {least, most, *_REGULAR} if known.least == known.most > 0 else set()
    if known.direction < 0 and known.least:
        unasked |= {least, Call("<=", (GIRTH, Fraction(known.girth)))}
    if known.direction > 0 and known.diameter:
        unasked |= {most, Call(">=", (_DIAMETER, Fraction(known.diameter)))}
    return unasked
