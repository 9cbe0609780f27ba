"""Work on a second thread: to use another core, or so that the first still sees Ctrl-C."""

import collections
import contextvars
import functools
from collections.abc import Callable, Sequence
from concurrent import futures
from typing import Any, TypeVar

from cem_jax import clock

T = TypeVar("T")


@functools.cache
def _blas() -> Any:
    import threadpoolctl

    return threadpoolctl.ThreadpoolController()


def one_blas_thread() -> Any:
    """A context in which BLAS starts no threads. On small matrices they gain nothing, and take a core."""
    return _blas().limit(limits=1, user_api="blas")


@functools.cache
def _pool() -> futures.ThreadPoolExecutor:
    return futures.ThreadPoolExecutor()


def together(tasks: Sequence[Callable[[], T]]) -> list[T]:
    """Runs each on a thread that sees this one's clock."""
    with one_blas_thread():  # here too, or one thread could restore the limit that another has set
        others = [_pool().submit(contextvars.copy_context().run, task) for task in tasks[1:]]
        return [tasks[0](), *(other.result() for other in others)]


def interruptibly(function: Callable[..., T], *args: Any) -> T:
    """For a compiler, which reads no clock. On a signal it is left to finish by itself."""
    worker = futures.ThreadPoolExecutor(1)
    future = worker.submit(function, *args)
    worker.shutdown(wait=False)
    while not futures.wait([future], timeout=0.1).done:
        if clock.interrupted():
            raise clock.Expired
    return future.result()


def share_out(tasks: Sequence[Callable[[], T]], threads: int) -> list[T]:
    """Each of so many threads takes the next task as soon as it is free."""
    waiting = collections.deque(enumerate(tasks))
    outcomes: dict[int, T] = {}

    def take_turns() -> None:
        while True:
            try:
                number, task = waiting.popleft()
            except IndexError:
                return
            outcomes[number] = task()

    together([take_turns] * min(threads, len(tasks) or 1))
    return [outcomes[number] for number in range(len(tasks))]


_background = futures.ThreadPoolExecutor(1)
_unfinished: set[futures.Future] = set()


def in_background(task: Callable[[], object]) -> futures.Future:
    """Runs it after the earlier ones, on a thread that has no clock."""
    future = _background.submit(task)
    _unfinished.add(future)
    future.add_done_callback(_unfinished.discard)
    return future


def busy() -> bool:
    """Whether Python would wait for the background before it exits."""
    return bool(_unfinished)
