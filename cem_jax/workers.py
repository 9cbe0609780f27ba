"""Calls a user's function in other processes, one for each core, where that cannot change what it does."""

import os
import site
import sys
import sysconfig
import time
from collections.abc import Sequence
from concurrent import futures
from types import ModuleType

import numpy as np

from cem_jax.functions import Function, Number, call

Outcome = list[Number] | Exception

_IDLE = 30  # seconds after which the processes end
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_ACTIONS = ("socket.", "subprocess.", "os.system", "os.posix_spawn", "os.remove", "os.rename", "sqlite3.")


class _Unsafe(BaseException):
    """Not an Exception, which the function might catch."""


def attempt(function: Function, matrix: np.ndarray, directed: bool) -> Outcome:
    try:
        return call(function, matrix, directed)
    except Exception as error:
        return error


def state_of(function: Function) -> bytes | None:
    """The function with the variables that it reads, or None if it cannot be sent to another process.

    The user's own modules are sent as they are now, where a library is imported afresh.
    """
    import cloudpickle

    libraries = (*map(sysconfig.get_path, ("stdlib", "purelib", "platlib")), os.path.dirname(__file__))
    libraries += (*site.getsitepackages(), site.getusersitepackages())
    modules = {
        module.__name__: module
        for name, module in list(sys.modules.items())
        if isinstance(module, ModuleType) and vars(module).get("__name__") == name
        if (file := vars(module).get("__file__")) and file.endswith(".py") and not file.startswith(libraries)
    }
    own = [modules[name] for name in modules.keys() - cloudpickle.list_registry_pickle_by_value()]
    try:
        for module in own:
            cloudpickle.register_pickle_by_value(module)
        return cloudpickle.dumps(Function(function.function, function.takes))
    except Exception:
        return None
    finally:
        for module in own:
            cloudpickle.unregister_pickle_by_value(module)


class Workers:
    """They start in the background. `state` is from `state_of`."""

    def __init__(self, state: bytes, watched: bool, directed: bool, count: int):
        import loky

        self._directed, self.count = directed, count
        self._pool = loky.ProcessPoolExecutor(
            count, timeout=_IDLE, initializer=_begin, initargs=(state, watched), env=_ONE_THREAD
        )
        self._started = [self._pool.submit(_serve, [], directed) for _ in range(count)]

    @property
    def ready(self) -> bool:
        return all(future.done() for future in self._started)

    def __call__(self, matrices: Sequence[np.ndarray]) -> tuple[list[Outcome], float] | None:
        """The outcomes and the seconds of all calls. None if any fails, which it may do only over there."""
        size = -(-len(matrices) // self.count)
        parts = [matrices[first : first + size] for first in range(0, len(matrices), size)]
        try:
            jobs = [self._pool.submit(_serve, part, self._directed) for part in parts]
            served = [job.result() for job in jobs]
        except (Exception, _Unsafe, futures.CancelledError):
            return None
        return [outcome for own, _ in served for outcome in own], sum(seconds for _, seconds in served)

    def close(self) -> None:
        self._pool.shutdown(wait=False, kill_workers=True)


_function: Function
_calling = False


def _begin(state: bytes, watched: bool) -> None:
    import pickle
    import signal

    global _function
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the search
    _function = pickle.loads(state)
    sys.dont_write_bytecode = True
    if watched:
        sys.addaudithook(_watch)


def _watch(event: str, arguments: tuple) -> None:
    """Stops a call before it writes a file, starts a program or connects: two at once might collide."""
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if _calling and (writes or event.startswith(_ACTIONS)):
        raise _Unsafe


def _serve(matrices: list[np.ndarray], directed: bool) -> tuple[list[Outcome], float]:
    global _calling
    _calling, start = True, time.perf_counter()
    try:
        return [call(_function, matrix, directed) for matrix in matrices], time.perf_counter() - start
    finally:
        _calling = False
