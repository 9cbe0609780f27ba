"""The clock of the running search. Long loops consult it, so that a time limit or Ctrl-C reaches them.

Each search has its own. Outside a search no clock runs, and nothing expires.
"""

import contextlib
import math
import threading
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
        self._start = self._paused_at = time.perf_counter()
        self._pauses, self._lock = 0, threading.Lock()

    @property
    def seconds(self) -> float:
        with self._lock:
            return (
                (self._paused_at if self._pauses else time.perf_counter())
                - self._start
                - self.compile_seconds
            )

    def pause(self, change: int) -> None:
        """The clock stands while any of its threads compiles: each adds 1 before, and -1 after."""
        with self._lock:
            now = time.perf_counter()
            self.compile_seconds += now - self._paused_at if self._pauses else 0
            self._pauses, self._paused_at = self._pauses + change, now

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
    clock = _current.get() or Clock(math.inf, bool)
    clock.pause(1)
    try:
        yield
    finally:
        clock.pause(-1)


def seconds() -> float:
    """The time on the running clock, compilation aside."""
    clock = _current.get()
    return clock.seconds if clock else 0.0


@contextlib.contextmanager
def stopwatch() -> Iterator[Callable[[], float]]:
    """Gives what reads the seconds since it began, compilation aside."""
    clock = _current.get() or Clock(math.inf, bool)
    start = clock.seconds
    yield lambda: clock.seconds - start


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


def allows(begun: bool) -> bool:
    """Whether to take a step. The first may use the grace, so that the briefest search scores something."""
    return not (expired() if begun else overdue())


def poll() -> None:
    if overdue():
        raise Expired
