"""Proves that two irrational numbers are equal, which no enclosure can, from their polynomials."""

import math
from collections.abc import Iterable
from fractions import Fraction
from functools import partial, reduce
from typing import Any, NamedTuple

import flint
import numpy as np

from cem_jax import clock
from cem_jax.checks.evaluation import Evaluation
from cem_jax.checks.graph import Graph
from cem_jax.checks.intervals import ZERO, Interval, NegativeRoot, Undecided, apply, point
from cem_jax.checks.terms import Term, distinct_terms
from cem_jax.notation import vocabulary
from cem_jax.notation.definitions import expand
from cem_jax.notation.records import Call, Expression, Own

_DEGREE = 150  # of a polynomial, beyond which factoring it takes too long
_PRECISION = 400  # bits
_ARITHMETIC = ("+", "-", "*", "/", "**", "neg", "abs", "sqrt", "min", "max")
_T = flint.fmpq_poly([0, 1])


class Algebraic(NamedTuple):
    """A number in the enclosure that is a root of the polynomial."""

    enclosure: Interval
    polynomial: Any


def proved_equal(one: tuple[Evaluation, Expression], other: tuple[Evaluation, Expression]) -> bool:
    """Whether two formulas, each defined on its own graph, are proved equal. False proves nothing."""
    try:
        x, y = (_number(evaluate, expand(formula), None) for evaluate, formula in (one, other))
        hull = Interval(min(x.enclosure.low, y.enclosure.low), max(x.enclosure.high, y.enclosure.high))
        # Both are roots of it, and a monotone function has only one.
        return not _may_vanish(_root_of(x.polynomial * y.polynomial, hull).polynomial.derivative(), hull)
    except Undecided:
        return False


def _number(evaluate: Evaluation, formula: Expression, term: Term) -> Algebraic:
    value = evaluate(formula, term)
    if value.exact:
        return _rational(value)
    if not isinstance(formula, Call) or isinstance(formula, Own):
        raise Undecided
    name, graph = formula.name, evaluate.graph
    if name in _ARITHMETIC:
        return _operate(name, *(_number(evaluate, argument, term) for argument in formula.args))
    if name in ("cos", "sin"):
        angle = _in_half_turns(evaluate, formula.args[0], term) - Fraction(name == "sin", 2)
        if angle.denominator > _DEGREE:
            raise Undecided
        # Chebyshev's polynomial T_k takes cos(x) to cos(kx).
        return _root_of(flint.fmpq_poly(flint.fmpz_poly.chebyshev_t(2 * angle.denominator)) - 1, value)
    if name in vocabulary.AGGREGATES:
        return _aggregate(evaluate, formula, value)
    kind = next((kind for kind in ("laplacian", "signless", "distance") if kind in name), "adjacency")
    if name.endswith(("_eigenvalue", "spectral_radius")):
        return _root_of(_characteristic(graph, kind), value)
    if name not in _SPECTRAL_SUMS:
        raise Undecided
    count, polynomial = graph.n, _characteristic(graph, kind)
    if formula.args:
        count = int(evaluate(formula.args[0], term).low)
    eigenvalues = (_root_of(polynomial, graph.eigenvalue(kind, index)) for index in range(count))
    return _total(map(_SPECTRAL_SUMS[name], eigenvalues))


def _in_half_turns(evaluate: Evaluation, angle: Expression, term: Term) -> Fraction:
    """The angle over pi, if it is written as a rational multiple of that."""
    match angle:
        case Call("pi"):
            return Fraction(1)
        case Call("*" | "/" as name, (inner, other)) if (factor := evaluate(other, term)).exact:
            turns, number = _in_half_turns(evaluate, inner, term), _rational(factor).enclosure.low
            return turns * number if name == "*" else turns / number
        case Call("*", (other, inner)) if evaluate(other, term).exact:
            return _in_half_turns(evaluate, Call("*", (inner, other)), term)
    raise Undecided


def _aggregate(evaluate: Evaluation, call: Call, value: Interval) -> Algebraic:
    (over, operation), (formula,) = vocabulary.AGGREGATES[call.name], call.args
    terms = distinct_terms(evaluate.graph, over == "edge", formula)
    if operation == "sum":
        divisor = 2 if over == "edge" and not evaluate.graph.directed else 1
        weights = (_rational(point(Fraction(count, divisor))) for count in terms.counts.tolist())
        return _total(_operate("*", w, _number(evaluate, formula, (terms, i))) for i, w in enumerate(weights))
    polynomial = flint.fmpq_poly([1])
    for index in range(len(terms.counts)):
        try:
            low, high = evaluate(formula, (terms, index))
        except NegativeRoot:
            continue
        if low <= value.high and value.low <= high:
            polynomial *= _number(evaluate, formula, (terms, index)).polynomial
    return _root_of(polynomial, value)


def _operate(name: str, *args: Algebraic) -> Algebraic:
    clock.poll()
    value = apply(name, *(x.enclosure for x in args))
    if value.exact:
        return _rational(value)
    p, q = args[0].polynomial, args[-1].polynomial
    match name:
        case "neg" | "abs":
            polynomial = p * p(-_T)
        case "sqrt":
            polynomial = p(_T**2)
        case "min" | "max":
            polynomial = math.prod(x.polynomial for x in args)
        case "**":
            exponent = args[1].enclosure
            if not exponent.exact or max(abs(exponent.low), 1) * exponent.low.denominator > _DEGREE:
                raise Undecided
            power = _companion(_inverses(p) if exponent.low < 0 else p) ** abs(exponent.low.numerator)
            polynomial = power.charpoly()(_T**exponent.low.denominator)
        case "+" | "-":
            polynomial = _combined(p, q if name == "+" else q(-_T), add=True)
        case _:
            polynomial = _combined(p, q if name == "*" else _inverses(q), add=False)
    return _root_of(polynomial, value)


def _total(terms: Iterable[Algebraic]) -> Algebraic:
    return reduce(partial(_operate, "+"), terms, _rational(ZERO))


def _square(x: Algebraic) -> Algebraic:
    return _operate("**", x, _rational(point(2)))


_SPECTRAL_SUMS: dict[str, Any] = {  # the term for each eigenvalue
    "energy": partial(_operate, "abs"),
    "positive_square_energy": lambda x: _square(_operate("max", x, _rational(ZERO))),
    "negative_square_energy": lambda x: _square(_operate("min", x, _rational(ZERO))),
    "laplacian_sum": lambda x: x,
    "signless_sum": lambda x: x,
    "adjacency_square_sum": _square,
}


def _rational(value: Interval) -> Algebraic:
    if value.infinite:
        raise Undecided
    return Algebraic(value, _T - _fraction(value.low))


def _fraction(number: Fraction) -> Any:
    return flint.fmpq(number.numerator, number.denominator)


def _characteristic(graph: Graph, kind: str) -> Any:
    if graph.n > _DEGREE:
        raise Undecided
    return flint.fmpq_poly(flint.fmpz_mat(graph.matrix(kind).tolist()).charpoly())


def _root_of(polynomial: Any, enclosure: Interval) -> Algebraic:
    """Keeps, once each, only the factors that can have a root in the enclosure."""
    if enclosure.infinite or polynomial.degree() > 2 * _DEGREE:
        raise Undecided
    factors = [factor for factor, _ in polynomial.factor()[1] if _may_vanish(factor, enclosure)]
    if not factors:
        raise Undecided
    return Algebraic(enclosure, math.prod(factors))


def _may_vanish(polynomial: Any, enclosure: Interval) -> bool:
    with flint.ctx.workprec(_PRECISION):
        low, high = (flint.arb(_fraction(end)) for end in enclosure)
        ball = low.union(high)
        value = reduce(lambda total, coefficient: total * ball + coefficient, polynomial.coeffs()[::-1])
        return not (value > 0 or value < 0)


def _inverses(polynomial: Any) -> Any:
    """The polynomial whose roots are the inverses of this one's."""
    return flint.fmpq_poly(polynomial.coeffs()[::-1])


def _companion(polynomial: Any) -> Any:
    """A matrix whose eigenvalues are the roots."""
    *lower, leading = polynomial.coeffs()
    rows = np.eye(len(lower), k=1, dtype=int).tolist()
    return flint.fmpq_mat([*rows[:-1], [-coefficient / leading for coefficient in lower]])


def _combined(p: Any, q: Any, add: bool) -> Any:
    """The polynomial whose roots are the sums, or the products, of a root of p and a root of q.

    Those are the eigenvalues of the Kronecker sum, or product, of the two companion matrices.
    """
    if p.degree() * q.degree() > _DEGREE:
        raise Undecided
    a, b = (np.array(_companion(polynomial).tolist(), object) for polynomial in (p, q))
    if add:
        matrix = np.kron(a, np.eye(len(b), dtype=object)) + np.kron(np.eye(len(a), dtype=object), b)
    else:
        matrix = np.kron(a, b)
    return flint.fmpq_mat(matrix.tolist()).charpoly()
