"""Finds a least cost by several methods at once, since each is hopeless on some graphs that suit another.

A method is a generator. It offers solutions, raises the proved lower bound, and yields every so often.
"""

import math
import time
from collections.abc import Callable, Iterator
from typing import Any

from cem_jax import clock, limits
from cem_jax.checks.intervals import Undecided

Method = Iterator[None]
_TURN = 0.004  # seconds. On a small graph the first method mostly ends within its first turn


class Optimum:
    """`cost` confirms a solution directly, and gives None for anything else. `low` is a proved bound."""

    def __init__(self, cost: Callable[[Any], int | None], low: int = 0):
        self.cost, self.low = cost, low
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

    def race(self, *methods: Method, enough: float = math.inf) -> int:
        """The least cost, or a lower bound that has reached `enough`. Raises Undecided if time runs out."""
        spent = dict.fromkeys(methods, 0.0)
        deadline = time.perf_counter() + limits.SOLVE_SECONDS
        while self.low < min(self.high, enough):
            clock.poll()
            method, start = min(spent, key=spent.__getitem__), time.perf_counter()
            if start > deadline:
                raise Undecided(f"takes more than {limits.SOLVE_SECONDS} seconds to prove")
            for _ in method:
                if self.low >= min(self.high, enough) or time.perf_counter() > start + _TURN:
                    spent[method] += time.perf_counter() - start
                    break
            else:
                del spent[method]
        assert self.low <= self.high, "a bound contradicts a confirmed solution"
        return self.low
