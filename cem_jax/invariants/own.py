"""The user's own invariants, as the search calls them: one graph at a time, of any order."""

import functools
import math
import weakref
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from cem_jax import clock
from cem_jax.errors import InputError
from cem_jax.functions import NOT_IN_JAX, Function, Number, as_float, jax_on_host
from cem_jax.invariants.calls import Caller
from cem_jax.notation.graph6 import to_graph6

# Each call of the library copies its Function records, so no value or program outlives what it closed over.
_CALLERS: weakref.WeakKeyDictionary[Function, Caller] = weakref.WeakKeyDictionary()
_QUICKLY = {"xla_backend_optimization_level": 0}  # a program serves only one order


def caller(function: Function, directed: bool) -> Caller:
    if function not in _CALLERS:
        own = _compiled(function.function) if function.takes == "jax" else replace(function)
        _CALLERS[function] = Caller(own, directed, invariant=True)
    return _CALLERS[function]


def own_values(function: Function, graphs: np.ndarray, orders: np.ndarray, directed: bool) -> list[float]:
    """Of padded matrices, [B, N, N]; NaN for one that there was no time for."""
    values = []
    for graph, n, outcome in zip(graphs, orders, caller(function, directed)(graphs, orders)):
        if isinstance(outcome, list) and len(outcome) > 1:
            outcome = ValueError("it returned a pair, not one real number")
        if isinstance(outcome, Exception):
            matrix = graph[:n, :n].astype(int)
            shown = matrix.tolist() if directed else to_graph6(matrix)
            raise InputError(
                f"Your function {function.name} raised {outcome!r}, on the graph {shown}\n"
                "For a graph that should not count, return -inf." + NOT_IN_JAX * (function.takes == "jax")
            ) from outcome
        values.append(_as_float(outcome[0]) if outcome else np.nan)
    return values


def _as_float(number: Number) -> float:
    """Whole only if the number is, since a whole value is taken to be exact."""
    rounded = as_float(number)
    return rounded if rounded == number or rounded % 1 else math.nextafter(rounded, math.inf)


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

    return Function(value, takes="numpy", parallel=False)
