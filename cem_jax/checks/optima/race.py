"""Finds a least cost by several methods at once, since each is hopeless on some graphs that suit another.

A method is a generator. It offers solutions, raises the proved lower bound, and yields every so often.
"""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from itertools import accumulate
from typing import Any

from cem_jax import clock, limits
from cem_jax.checks.graph import Graph
from cem_jax.checks.intervals import Interval, apply, point

Method = Iterator[None]
_FIRST_TRY = 2  # seconds, after which the bounds so far may well decide the claim
_HEAD_START = 1e-5  # seconds for each end of an edge: about what it takes a later method to set itself up
_TURN = 0.004  # seconds. On a small graph the first method mostly ends within its first turn


class Optimum:
    """`cost` confirms a solution directly, and gives None for anything else. `low` is a proved bound.

    There must be a solution, and none may cost more than the graph's order.
    """

    def __init__(self, graph: Graph, cost: Callable[[Any], int | None], low: int = 0):
        self.graph, self.cost, self.low = graph, cost, low
        self.high: Any = math.inf  # the cost of the best solution so far

    def offer(self, solution: Any) -> bool:
        """Whether it is a solution."""
        cost = self.cost(solution)
        if cost is not None:
            self.high = min(self.high, cost)
        return cost is not None

    def at_least(self, bound: int) -> None:
        self.low = max(self.low, bound)

    def exhausted(self) -> None:
        """A method has ruled out all that is better than the best solution."""
        self.at_least(self.high)

    def race(self, *methods: Method, enough: float = math.inf) -> Interval:
        """The least cost. It is only bounded if time runs out, or the lower bound reaches `enough`."""
        head_start = _HEAD_START * int(self.graph.degrees.sum())
        spent = {method: place * head_start for place, method in enumerate(methods)}
        seconds = limits.SOLVE_SECONDS if self.graph.sharp else min(limits.SOLVE_SECONDS, _FIRST_TRY)
        deadline = time.perf_counter() + seconds
        while spent and self.low < min(self.high, enough):
            clock.poll()
            method, start = min(spent, key=spent.__getitem__), time.perf_counter()
            if start > deadline:
                break
            for _ in method:
                if self.low >= min(self.high, enough) or time.perf_counter() > start + _TURN:
                    spent[method] += time.perf_counter() - start
                    break
            else:
                del spent[method]
        assert self.low <= self.high, "a bound contradicts a confirmed solution"
        return Interval(Fraction(self.low), Fraction(min(self.high, self.graph.n)))

    def most_kept(self, *methods: Method) -> Interval:
        """The size of a largest set, where the cost is the vertices left out."""
        return apply("-", point(self.graph.n), self.race(*methods))


def fewest_to_reach(sizes: Iterable[int], goal: int) -> int:
    """How many of the sizes it takes to sum to the goal."""
    sums = accumulate(sorted(sizes, reverse=True), initial=0)
    return next(count for count, reached in enumerate(sums) if reached >= goal)
