"""The user's own invariants, as the search calls them: one graph at a time, of any order."""

import functools
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np

from cem_jax import clock
from cem_jax.errors import InputError
from cem_jax.functions import Function, as_float, call, jax_on_host
from cem_jax.notation.graph6 import to_graph6

# Each call of the library copies its Function records, so no program outlives what it closed over.
_COMPILED: weakref.WeakKeyDictionary[Function, Function] = weakref.WeakKeyDictionary()
_QUICKLY = {"xla_backend_optimization_level": 0}  # a program serves only one order


def own_value(function: Function, matrix: np.ndarray, directed: bool) -> float:
    if function.takes == "jax" and function not in _COMPILED:
        _COMPILED[function] = _compiled(function.function)
    try:
        (value,) = call(_COMPILED.get(function, function), matrix, directed)
    except Exception as error:
        shown = matrix.tolist() if directed else to_graph6(matrix)
        hint = '\nIf it is not written in JAX, pass Function(f, takes="numpy") or takes="networkx".'
        raise InputError(
            f"Your function {function.name} raised {error!r}, on the graph {shown}\n"
            "For a graph that should not count, return -inf." + hint * (function.takes == "jax")
        ) from error
    return as_float(value)


def _compiled(function: Callable[[Any], Any]) -> Function:
    """One program for each order. Left alone, JAX would compile each operation for each order."""
    import jax

    @functools.cache
    def program(n: int) -> Callable[[Any], Any]:
        try:
            with clock.compiling():
                traced = jax.jit(lambda matrix: function(matrix)).lower(np.zeros((n, n)))
                return traced.compile(_QUICKLY)
        except Exception:  # as when it branches on a value; a real fault is raised again by the call
            return lambda matrix: function(jax.numpy.asarray(matrix))

    def value(matrix: np.ndarray) -> Any:
        with jax_on_host(np.float64):
            return program(len(matrix))(matrix)

    return Function(value, takes="numpy")
