"""Compiles a kernel when it is first needed, keeps it on disk, and maps it over a batch of graphs."""

import contextlib
import functools
import gc
import hashlib
import inspect
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba import types

from cem_jax import clock, threads
from cem_jax.kernels.linking import ForLinking
from cem_jax.rows import WORDS

Kernel = Callable[[np.ndarray, int, np.ndarray, np.ndarray, np.ndarray], None]

SETS, INTS, FLOATS = types.uint64[:, ::1], types.int64[::1], types.float64[::1]
BATCH = types.uint64[:, :, ::1]
_KERNEL = types.none(SETS, types.int64, SETS, INTS, FLOATS)

# For a function that only compiled code calls. It needs no wrapper for Python, nor machine code of its own.
INNER: dict[str, Any] = {
    "error_model": "numpy",
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "pipeline_class": ForLinking,
}
inner: Callable[[Any], Any] = numba.njit(**INNER)
# For one that makes no array either, and is written into its callers.
_INLINED: dict[str, Any] = INNER | {"_nrt": False, "forceinline": True}
inlined: Callable[[Any], Any] = numba.njit(**_INLINED)

_dispatchers: dict[Callable[..., Any], Any] = {}
_entries: dict[Callable[..., Any], Any] = {}
_compiling = threading.Lock()  # or two threads would each compile the kernel that both need


@functools.cache
def _digest(folder: Path) -> str:
    sources = sorted({*folder.glob("*.py"), *Path(__file__).parent.glob("*.py")})
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()[:8]


def compiled(function: Callable[..., Any], signature: Any, allocates: bool = True) -> Any:
    """A plain function, ready to call from Python with its one signature. Other threads may run meanwhile.

    One that makes no array need not count references, and is quicker to compile and to call.
    """
    with _compiling:
        if function not in _dispatchers:
            _dispatchers[function] = _compile(function, signature, allocates)
        return _dispatchers[function]


@contextlib.contextmanager
def _no_collections() -> Iterator[None]:
    """Numba makes so many objects that looking for garbage among them would take a tenth of its time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _compile(function: Callable[..., Any], signature: Any, allocates: bool) -> Any:
    with clock.compiling(), _no_collections():
        # Numba's cache goes by this name and by the function's own file, and would miss a change to another.
        function.__qualname__ = f"{function.__name__}_{_digest(Path(inspect.getfile(function)).parent)}"
        options: dict[str, Any] = {"error_model": "numpy", "nogil": True, "_nrt": allocates}
        dispatcher = numba.njit(**options)(function)
        with contextlib.suppress(RuntimeError):  # there is no folder to write to
            dispatcher.enable_caching()
        threads.interruptibly(dispatcher.compile, signature)
        dispatcher.disable_compile()
        return dispatcher


def call(function: Callable[..., None], *arguments: Any) -> None:
    """One that makes no array. The types must be those of the first call: finding them out takes long."""
    if function not in _entries:
        signature = types.none(*map(numba.typeof, arguments))
        _entries[function] = compiled(function, signature, allocates=False).get_overload(signature)
    _entries[function](*arguments)


@functools.cache
def pointer(function: Callable[..., Any], signature: Any, allocates: bool = True) -> Any:
    """The compiled function as an argument for another, which is then compiled once for all like it."""
    address: Any = types.CompileResultWAP(compiled(function, signature, allocates).overloads[signature.args])
    address._numba_type_ = types.FunctionType(signature)  # or Numba would work it out at every call
    return address


def _each(
    kernel: Kernel,
    rows: np.ndarray,
    orders: np.ndarray,
    argument: np.ndarray,
    left: np.ndarray,
    out: np.ndarray,
) -> None:
    for graph in range(len(orders)):
        kernel(rows[graph], orders[graph], argument, left[graph], out[graph])


_EACH = types.none(types.FunctionType(_KERNEL), BATCH, INTS, SETS, types.int64[:, ::1], types.float64[:, ::1])
_NO_ARGUMENT = np.zeros((0, WORDS), np.uint64)


def run(
    kernel: Kernel, rows: np.ndarray, orders: np.ndarray, budget: float, argument: Any = None, width: int = 1
) -> tuple[np.ndarray, np.ndarray]:
    """Calls the plain function `kernel(rows, n, argument, left, out)` on each graph of [B, N, WORDS].

    It writes `width` values to `out`, which starts as zeros. `argument` holds the rows of a pattern, if any.
    It takes its work, in rough nanoseconds, off `left[0]`, which starts as the budget. A kernel that can
    take long stops once that is negative, and writes the best bound that it has; no other may go below 0.

    Returns the values, [B, width], and what is left of each graph's budget, [B].
    """
    out, left = np.zeros((len(orders), width)), np.full((len(orders), 1), int(budget))
    argument = _NO_ARGUMENT if argument is None else argument
    compiled(_each, _EACH)(pointer(kernel, _KERNEL), rows, orders, argument, left, out)
    return out, left[:, 0]
