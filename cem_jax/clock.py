"""The clock of the running search. Long loops consult it, so that a time limit or Ctrl-C reaches them.

Each thread has its own. Outside a search no clock runs, and nothing expires.
"""

import contextlib
import math
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar

_GRACE = 0.7  # seconds, in which a graph that was found at the last moment can still be checked


class Expired(Exception):
    """The search must stop, so the work in hand was dropped."""


class Clock:
    """Allows `limit` seconds, compilation aside, unless it is `interrupted` sooner."""

    def __init__(self, limit: float, interrupted: Callable[[], object]):
        self.limit, self.interrupted = limit, interrupted
        self.compile_seconds = 0.0
        self._start = time.perf_counter()

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._start - self.compile_seconds

    def late(self) -> float:
        """The seconds since the search should have stopped; negative before then."""
        seconds = self.seconds
        if seconds < self.limit and self.interrupted():
            self.limit = seconds
        return seconds - self.limit


_current: ContextVar[Clock | None] = ContextVar("clock", default=None)


@contextlib.contextmanager
def running(limit: float = math.inf, interrupted: Callable[[], object] = bool) -> Iterator[Clock]:
    clock = Clock(limit, interrupted)
    token = _current.set(clock)
    try:
        yield clock
    finally:
        _current.reset(token)


@contextlib.contextmanager
def compiling() -> Iterator[None]:
    """The time inside counts as compilation."""
    start = time.perf_counter()
    try:
        yield
    finally:
        if clock := _current.get():
            clock.compile_seconds += time.perf_counter() - start


def expired() -> bool:
    clock = _current.get()
    return clock is not None and clock.late() >= 0


def interrupted() -> bool:
    clock = _current.get()
    return clock is not None and bool(clock.interrupted())


def overdue() -> bool:
    """Whether the time and a short grace have passed."""
    clock = _current.get()
    return clock is not None and clock.late() > _GRACE


def poll() -> None:
    if overdue():
        raise Expired
