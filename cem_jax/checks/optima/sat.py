"""Two methods that minimise with a SAT solver: from below by cores, and from above by ever better models."""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations, pairwise
from typing import Any

from cem_jax.checks.bitsets import Rows, as_bits, members, twin_classes
from cem_jax.checks.optima.race import Method, Optimum

Clause = list[int]
CLAUSES = 2_000_000  # past about so many, a method is left out: it would take gigabytes
_SPARSE = 7  # the most that a variable covers, up to which waste is counted; the clauses double with each
_CONFLICTS = 500  # between two looks at the clock, and for each try at shrinking a core


@dataclass
class Encoding:
    """A solution costs the sum of `offset` and its true `costly` literals, divided by `scale`.

    `decode` reads a candidate from the set of true literals. If that is no solution, `cuts` gives clauses
    that it breaks and that all solutions meet. Variables run from 1 to `top`.
    """

    top: int
    decode: Callable[[set[int]], Any]
    costly: list[int] = field(default_factory=list)
    clauses: list[Clause] = field(default_factory=list)
    cuts: Callable[[Any], Iterable[Clause]] = lambda _: ()
    # If the cost is also the size of a cover: for each item, the variables that would cover it.
    coverers: Callable[[], list[Clause]] = list
    offset: int = 0
    scale: int = 1

    def variable(self) -> int:
        self.top += 1
        return self.top

    def at_most(self, bound: int, literals: list[int], unless: Sequence[int] = ()) -> None:
        """Requires that at most `bound` of the literals are true, or else one of `unless` is."""
        from pysat.card import CardEnc

        formula = CardEnc.atmost(literals, bound, self.top)
        self.top = max(self.top, formula.nv)
        self.clauses += [[*clause, *unless] for clause in formula.clauses]

    def exactly(self, count: int, literals: list[int]) -> None:
        self.at_most(count, literals)
        self.at_most(len(literals) - count, [-literal for literal in literals])


def some_of(vertices: int) -> Clause:
    """In an encoding of a set, the variable v + 1 says that it holds v."""
    return [vertex + 1 for vertex in members(vertices)]


def not_all_of(vertices: int) -> Clause:
    return [-literal for literal in some_of(vertices)]


def vertex_set(
    rows: Rows,
    clauses: Iterable[Clause],
    cuts: Callable[[int], Iterable[Clause]] = lambda _: (),
    largest: bool = False,
) -> Encoding:
    """A smallest set, or a largest, whose cost is the vertices left out. It takes twins in their order."""
    n = len(rows)
    in_order = [[u + 1, -v - 1] for group in twin_classes(rows) for u, v in pairwise(group)]
    return Encoding(
        top=n,
        decode=lambda true: as_bits(vertex for vertex in range(n) if vertex + 1 in true),
        costly=[-variable if largest else variable for variable in range(1, n + 1)],
        clauses=[*clauses, *in_order],
        cuts=cuts,
    )


def _by_waste(encoding: Encoding) -> Encoding:
    """Restates the cost of a cover in a sparse graph, and leaves any other encoding as it is.

    If each variable covers k items at most, then k times the cost is the items plus the waste. A good cover
    wastes little, so a bound on the waste prunes far sooner than one on the cost.
    """
    coverers = encoding.coverers()
    sizes = Counter(variable for choices in coverers for variable in choices)
    widest = max(sizes.values(), default=0)
    if not 0 < widest <= _SPARSE:
        return encoding
    encoding.costly, encoding.offset, encoding.scale = [], len(coverers), widest
    overlaps = [combinations(choices, times + 1) for choices in coverers for times in range(1, len(choices))]
    shortfalls = [[(variable,)] for variable, size in sizes.items() for _ in range(widest - size)]
    for causes in (*overlaps, *shortfalls):
        encoding.costly.append(wasted := encoding.variable())
        encoding.clauses += [[wasted, *(-variable for variable in cause)] for cause in causes]
    return encoding


def both_ways(optimum: Optimum, encode: Callable[[], Encoding]) -> tuple[Method, Method]:
    return from_below(optimum, encode), from_above(optimum, lambda: _by_waste(encode()))


def from_above(optimum: Optimum, encode: Callable[[], Encoding]) -> Method:
    solver = Solver(optimum, encoding := encode())
    exceeds = solver.counter(encoding.costly)
    while optimum.low < optimum.high:
        if (allowed := (optimum.high - 1) * encoding.scale - encoding.offset) < len(exceeds):
            solver.sat.add_clause([-exceeds[allowed]])
        if not (yield from solver.solve([])):
            optimum.exhausted()


def from_below(optimum: Optimum, encode: Callable[[], Encoding]) -> Method:
    """The OLL algorithm. A core is a set of hopes of which one must fail, and each core costs 1."""
    solver = Solver(optimum, encoding := encode())
    # Each hope is a literal, with the ever weaker ones that take its place when it fails.
    hopes: dict[int, list[int]] = {-literal: [] for literal in encoding.costly}
    waiting: list[tuple[list[int], list[list[int]]]] = []  # cores, with the weaker forms of their hopes
    cores = encoding.offset
    while True:
        if (yield from solver.solve(list(hopes))):
            # Only now do the cores return, as the hope that no second literal of each fails.
            for core, weaker in waiting:
                for chain in ([-more for more in solver.counter([-hope for hope in core])[1:]], *weaker):
                    if chain:
                        hopes[chain[0]] = chain[1:]
            waiting.clear()
        else:
            core = yield from solver.small_core()
            waiting.append((core, [hopes.pop(hope) for hope in core]))
            cores += 1
            optimum.at_least(-(-cores // encoding.scale))


class Solver:
    """Glucose, in short spells. Unlike CaDiCaL in PySAT, it can leave Ctrl-C to Python."""

    def __init__(self, optimum: Optimum, encoding: Encoding):
        from pysat.solvers import Glucose4

        self.optimum, self.encoding = optimum, encoding
        self.sat = Glucose4(bootstrap_with=encoding.clauses)

    def solve(self, assumptions: list[int]) -> Generator[None, None, bool]:
        """Whether some solution meets the assumptions. If so, it is offered."""
        while True:
            yield
            satisfiable = self._spell(assumptions)
            if satisfiable is False:
                return False
            if satisfiable:
                candidate = self.encoding.decode(set(self.sat.get_model()))
                if self.optimum.offer(candidate):
                    return True
                cuts = list(self.encoding.cuts(candidate))
                assert cuts, "the encoding admits what is no solution"
                self.sat.append_formula(cuts)

    def small_core(self) -> Generator[None, None, list[int]]:
        """A small subset of the assumptions that have just failed, which fails too."""
        core = self.sat.get_core()
        for literal in list(core):
            yield
            if literal in core and self._spell([other for other in core if other != literal]) is False:
                core = self.sat.get_core()
        return core

    def counter(self, literals: list[int]) -> list[int]:
        """New literals, of which number k is true whenever more than k of these are."""
        from pysat.card import ITotalizer

        if len(literals) < 2:
            return literals
        with ITotalizer(literals, len(literals), self.encoding.top) as totalizer:
            self.encoding.top = totalizer.top_id
            self.sat.append_formula(totalizer.cnf.clauses)
            return list(totalizer.rhs)

    def _spell(self, assumptions: list[int]) -> bool | None:
        self.sat.conf_budget(_CONFLICTS)
        return self.sat.solve_limited(assumptions, expect_interrupt=True)
