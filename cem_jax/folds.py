"""Plain array operations, in the forms that XLA compiles well on a CPU and on an accelerator."""

import functools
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
_STRIDE = 8  # steps that an accelerator takes between two looks at whether a loop is over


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


def stored_bytes(array: Array) -> Array:
    """Equals `stored`, for whole numbers below 256. An accelerator waits on its memory, so it keeps bytes."""
    return stored(array.astype(jnp.uint8)).astype(array.dtype) if backend.tracing().wide else stored(array)


def widened(array: Array, lanes: int) -> Array:
    """On a CPU, pads the last axis with zeros to at least `lanes`.

    There a light in-place update along a shorter axis is not vectorised, and is 6 to 14 times slower.
    """
    if backend.tracing().wide:
        return array
    return jnp.pad(array, [(0, 0)] * (array.ndim - 1) + [(0, max(lanes - array.shape[-1], 0))])


def at(array: Array, index: Index) -> Array:
    """Equals `array[index]`, and is several times quicker to trace."""
    if isinstance(index, int):
        return lax.index_in_dim(array, index, keepdims=False)
    return lax.dynamic_index_in_dim(array, index, keepdims=False, allow_negative_indices=False)


def larger(a: Array, b: Array | float) -> Array:
    """Equals `jnp.maximum`, but gives `b` if either is NaN. That is one instruction on a CPU."""
    return jnp.where(a > b, a, b)


def product(matrix: Array, vector: Array) -> Array:
    """A symmetric [N, N, B] times [N, B] -> [N, B]."""
    if backend.tracing().wide:
        return (matrix * vector[:, None]).sum(0)
    return fold(lax.add, lambda j: at(matrix, j) * at(vector, j), len(vector))


def loop(count: Array | int, most: int, step: Callable[[Array, Carry], Carry], carry: Carry) -> Carry:
    """At least `count` steps and at most `most`, for a step that changes nothing that matters after `count`.

    An accelerator takes them all: a loop whose length it cannot see waits for the host at every step.
    """
    return lax.fori_loop(0, most if backend.tracing().wide else count, step, carry)


def settle(
    going: Callable[[Carry], Array], step: Callable[[Carry], Carry], carry: Carry, most: int | None = None
) -> Carry:
    """Equals `lax.while_loop`, for a step that changes nothing that matters once `going` is false.

    An accelerator waits for the host at each look at `going`. So it takes all the steps that can be needed,
    `most`, or without such a bound it looks only now and then.
    """
    if not backend.tracing().wide:
        return lax.while_loop(going, step, carry)
    steps = functools.partial(lax.fori_loop, 0, most or _STRIDE, lambda _, carry: step(carry))
    return steps(carry) if most else lax.while_loop(going, steps, carry)


def namespace(*arrays: Any) -> Any:
    """NumPy if these are all on the host, and else jax.numpy. Code that uses it serves both."""
    return jnp if any(isinstance(array, Array) for array in arrays) else np
