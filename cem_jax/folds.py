"""Plain array operations, in the forms that XLA compiles well on a CPU."""

from collections.abc import Callable
from typing import Any, TypeVar

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from cem_jax import backend

Index = int | Array
Carry = TypeVar("Carry")

_LONGEST_CHAIN = 64  # beyond this, compiling a chain takes longer than it saves
_UNROLL = 16


def chain(first: int, stop: int, step: Callable[[Index, Carry], Carry], carry: Carry) -> Carry:
    """Equals `lax.fori_loop`. A short one is written out, and so compiles to one elementwise kernel."""
    if stop - first > _LONGEST_CHAIN:
        return lax.fori_loop(first, stop, step, carry, unroll=_UNROLL)
    for index in range(first, stop):
        carry = step(index, carry)
    return carry


def fold(combine: Callable[[Array, Array], Array], term: Callable[[Index], Array], count: int) -> Array:
    """Equals reducing the stack of term(0) .. term(count - 1), which on a CPU can be ten times slower."""
    return chain(1, count, lambda index, total: combine(total, term(index)), term(0))


def stored(values: Carry) -> Carry:
    """The identity. XLA then computes `values` once, and not again for each entry that reads them."""
    return lax.optimization_barrier(values)


def widened(array: Array, lanes: int) -> Array:
    """Pads the last axis with zeros to at least `lanes`.

    On a CPU a light in-place update along a shorter axis is not vectorised, and is 6 to 14 times slower.
    """
    return jnp.pad(array, [(0, 0)] * (array.ndim - 1) + [(0, max(lanes - array.shape[-1], 0))])


def at(array: Array, index: Index) -> Array:
    """Equals `array[index]`, and is several times quicker to trace."""
    if isinstance(index, int):
        return lax.index_in_dim(array, index, keepdims=False)
    return lax.dynamic_index_in_dim(array, index, keepdims=False, allow_negative_indices=False)


def product(matrix: Array, vector: Array) -> Array:
    """A symmetric [N, N, B] times [N, B] -> [N, B]."""
    return fold(lax.add, lambda j: at(matrix, j) * at(vector, j), len(vector))


def loop(count: Array | int, most: int, step: Callable[[Array, Carry], Carry], carry: Carry) -> Carry:
    """At least `count` steps and at most `most`, for a step that changes nothing that matters after `count`.

    An accelerator takes them all: a loop whose length it cannot see waits for the host at every step.
    """
    return lax.fori_loop(0, most if backend.tracing().wide else count, step, carry)


def namespace(*arrays: Any) -> Any:
    """NumPy if these are all on the host, and else jax.numpy. Code that uses it serves both."""
    return jnp if any(isinstance(array, Array) for array in arrays) else np
