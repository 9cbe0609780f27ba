"""The rulings on the graphs of one order, and the margin below which a graph has no need of one."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from cem_jax.checks.intervals import Interval, possible_signs
from cem_jax.checks.isomorphism import IsomorphismClasses
from cem_jax.checks.rulings import decide, has_equality, is_open_ended, same_value
from cem_jax.coverage import OrderReport
from cem_jax.exhaustive.sieve import BELOW_ZERO, witness_bar
from cem_jax.functions import as_float
from cem_jax.notation.graph6 import from_graph6, to_graph6
from cem_jax.notation.records import GraphProblem

LISTED = 20  # graphs that attain the best value or meet a bound with equality, unless more are wanted
_COUNTED = 100  # counterexamples, after which the rest of the order is left
_UNDECIDED = 1000  # that are listed
_SAME_MARGIN = 1e-9  # relative; a graph that could come only so much closer to a find is not checked


class Entry(NamedTuple):
    graph6: str
    margin: Interval | None

    @property
    def matrix(self) -> np.ndarray:
        return from_graph6(self.graph6)


def compared(problem: GraphProblem, one: Entry, other: Entry) -> set[int]:
    """The signs that the difference of an objective's margins can have."""
    if not (one.margin and other.margin):  # a user's function may be infinite
        return {bool(other.margin) - bool(one.margin)}
    signs = possible_signs(one.margin, other.margin)
    return {0} if len(signs) > 1 and same_value(problem, one.matrix, other.matrix) else signs


class Tally:
    """Each list takes one graph more than it shows, so as to know whether there are more."""

    def __init__(self, problem: GraphProblem, n: int, wanted: int):
        self._problem, self.n, self._open_ended = problem, n, is_open_ended(problem)
        self._most = max(wanted, LISTED if self._open_ended else _COUNTED)
        self._lists_equality, self._witness_bar = has_equality(problem), witness_bar(problem)
        self.examined = 0
        self.witnesses: list[Entry] = []  # of an objective with no target, only the best
        self._equal: list[Entry] = []
        self._undecided: list[Entry] = []
        self._closest: Entry | None = None
        self._classes = IsomorphismClasses()

    @property
    def overflowing(self) -> bool:
        """Whether there are too many counterexamples to check them all."""
        return not self._open_ended and len(self.witnesses) > self._most

    def bar(self) -> float:
        if self._open_ended:
            if not (self.witnesses and (best := self.witnesses[0].margin)):
                return -math.inf
            below = _rounded_down(best.low)
            return below if len(self.witnesses) > self._most else math.nextafter(below, -math.inf)
        if self.witnesses or len(self._equal) > LISTED:
            return self._witness_bar
        if not (self._closest and self._closest.margin):
            return -math.inf
        margin = as_float(self._closest.margin.high)
        ceiling = BELOW_ZERO if self._lists_equality else self._witness_bar
        return min(ceiling, margin + _SAME_MARGIN * (1 + abs(margin)))

    def add(self, matrix: np.ndarray) -> None:
        kind, margin = decide(self._problem, matrix)
        entry = Entry(to_graph6(matrix), margin)
        if kind == "undecided":
            self._doubt(entry)
        elif kind == "witness" and self._open_ended:
            self._rival(entry)
        elif kind == "witness":
            self._keep(self.witnesses, entry, self._most)
        elif kind != "outside" and margin:
            if kind == "equal" and self._lists_equality:
                self._keep(self._equal, entry, LISTED)
            if not self._closest or _middle(entry) > _middle(self._closest):
                self._closest = entry

    def _rival(self, entry: Entry) -> None:
        signs = compared(self._problem, entry, self.witnesses[0]) if self.witnesses else {1}
        if signs == {1}:
            self.witnesses, self._classes = [], IsomorphismClasses()
        if signs in ({0}, {1}):
            self._keep(self.witnesses, entry, self._most)
        elif signs != {-1}:
            self._doubt(entry)

    def _keep(self, entries: list[Entry], entry: Entry, most: int) -> None:
        # With its sides given, a graph comes once for each way to choose them.
        if len(entries) <= most and (not self._problem.graphs.sides or self._classes.add(entry.matrix)):
            entries.append(entry)

    def _doubt(self, entry: Entry) -> None:
        """Of too many, it keeps those that a better graph would be the last to settle."""
        self._undecided.append(entry)
        if len(self._undecided) > 2 * _UNDECIDED:
            self._undecided = sorted(self._undecided, key=_highest, reverse=True)[:_UNDECIDED]

    def report(self) -> OrderReport:
        doubts = self._undecided
        if self._open_ended and self.witnesses and (best := self.witnesses[0].margin):
            doubts = [entry for entry in doubts if _highest(entry) >= best.low]
        witnesses = self.witnesses if self._open_ended else sorted(self.witnesses, key=_middle, reverse=True)
        leader, problem = witnesses[0] if witnesses else self._closest, self._problem
        score = None
        if leader and leader.margin:
            score = as_float(problem.sign * leader.margin.middle + (problem.target or 0))
        return OrderReport(
            self.n,
            score=score,
            equal=[entry.graph6 for entry in self._equal[:LISTED] if not witnesses],
            examined=self.examined,
            best=leader.graph6 if leader else "",
            witnesses=[entry.graph6 for entry in witnesses[: self._most]],
            more=len(witnesses) > self._most if witnesses else len(self._equal) > LISTED,
            undecided=[entry.graph6 for entry in doubts[:_UNDECIDED]],
        )

    def save(self) -> tuple[int, list[str]] | None:
        """The count, and the graphs from which `add` rebuilds the rest. None if some have been dropped."""
        entries = [*self.witnesses, *self._equal, *filter(None, [self._closest]), *self._undecided]
        graphs = list(dict.fromkeys(entry.graph6 for entry in entries))
        return (self.examined, graphs) if len(self._undecided) < _UNDECIDED else None


def _middle(entry: Entry) -> Fraction | float:
    return entry.margin.middle if entry.margin else math.inf


def _highest(entry: Entry) -> Fraction | float:
    return entry.margin.high if entry.margin else math.inf


def _rounded_down(number: Fraction) -> float:
    rounded = as_float(number)
    return rounded if rounded <= number else math.nextafter(rounded, -math.inf)
