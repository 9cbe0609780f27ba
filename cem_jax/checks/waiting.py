"""Shows how far a long check has come, where the caller has asked for that."""

import contextlib
import functools
import sys
from collections.abc import Callable, Iterator
from contextvars import ContextVar

from tqdm import tqdm

_DELAY = 1.0  # seconds before a check counts as long
_INTERVAL, _LOG_INTERVAL = 0.2, 5.0  # seconds between updates; in a log each one stays, so there are few
_SHAPE = "{desc}: {n} of {total} cases done, {elapsed}"

_shown = ContextVar("shown", default=False)


@contextlib.contextmanager
def showing(shown: bool = True) -> Iterator[None]:
    token = _shown.set(shown)
    try:
        yield
    finally:
        _shown.reset(token)


@contextlib.contextmanager
def cases(name: str, total: int) -> Iterator[Callable[[int], object]]:
    """Gives a function that takes the number of cases just done. With 0, it only keeps the time running."""
    if not _shown.get():
        yield bool
        return
    interval = _INTERVAL if sys.stderr.isatty() else _LOG_INTERVAL
    bar = functools.partial(
        tqdm, bar_format=_SHAPE, delay=_DELAY, mininterval=interval, miniters=0, leave=False
    )
    with showing(False), bar(desc=f"Checking for {name}", total=total) as shown:  # one line at a time
        yield shown.update
