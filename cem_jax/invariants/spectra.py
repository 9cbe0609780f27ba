"""Eigenvalues by bisection. The error is about 1e-6 of the largest eigenvalue in absolute value."""

from collections.abc import Callable

import jax.numpy as jnp
from jax import Array, lax

from cem_jax.folds import Index, at, chain, larger, loop, stored
from cem_jax.invariants.tridiagonal import TINY, Tridiagonal

_BITS = 24  # of a float32
_NOISE = 3e-7  # of the bound on the spectrum


def largest(matrix: Tridiagonal) -> Array:
    """[B]: the largest eigenvalue, or 0 if that is more."""
    diagonal, squares = matrix

    def reaches(x: Array) -> Array:
        # x I - T is positive definite iff all pivots are positive. After one that is not, none is.
        def pivot(i: Index, last: Array) -> Array:
            return x - at(diagonal, i) - at(squares, i) / larger(last, 0.0)

        return ~(chain(1, len(diagonal), pivot, x - at(diagonal, 0)) > 0)

    bound = _bound(matrix)
    return jnp.where(bound < 0.5, 0, _bisect(reaches, jnp.zeros_like(bound), bound))


def eigenvalues(matrix: Tridiagonal, order: Array, ranks: Array) -> Array:
    """[R, B] ranks -> [R, B] eigenvalues of the first `order` rows, rank 0 being the smallest."""
    bound = _bound(matrix)
    diagonal = jnp.where(jnp.arange(len(matrix.diagonal))[:, None] < order, matrix.diagonal, jnp.inf)
    squares = matrix.squares + TINY

    def reaches(x: Array) -> Array:
        # Sturm: T - x I has as many negative pivots as T has eigenvalues below x.
        def pivot(i: Index, state: tuple[Array, Array]) -> tuple[Array, Array]:
            last = at(diagonal, i) - x - at(squares, i) / state[0]
            return last, state[1] + (last < 0)

        return chain(0, len(diagonal), pivot, (jnp.full_like(x, jnp.inf), jnp.zeros_like(x)))[1] <= ranks

    values = _bisect(reaches, jnp.broadcast_to(-bound, ranks.shape), 2 * bound, _BITS + 2)
    return jnp.where(jnp.abs(values) < _NOISE * jnp.maximum(bound, 1), 0, values)


def perron_root(adjacency: Array, order: Array) -> Array:
    """[N, N, B] -> [B]: the spectral radius of any digraph.

    It is below x iff Gaussian elimination of x I - A meets only positive pivots. Unlike powers of A, this
    is as sharp on long cycles and on digraphs that are not strongly connected as on the rest.
    """
    index = jnp.arange(len(adjacency))[:, None]

    def reaches(x: Array) -> Array:
        def eliminate(i: Array, state: tuple[Array, Array]) -> tuple[Array, Array]:
            matrix, failed = state
            row = at(matrix, i)
            pivot = x - at(row, i)
            column = jnp.where(index > i, lax.dynamic_index_in_dim(matrix, i, 1, False) / pivot, 0)
            column, row, failed = stored((column, row, failed | (pivot <= 0)))
            return matrix + column[:, None] * row, failed

        return loop(order, len(adjacency), eliminate, (adjacency, jnp.zeros(x.shape, bool)))[1]

    degree = adjacency.sum(1).max(0)
    root = _bisect(reaches, jnp.full_like(degree, 0.9), degree)
    return jnp.where(root < 0.95, 0, root)  # with a cycle it is at least 1


def _bound(matrix: Tridiagonal) -> Array:
    """[B]: by Gershgorin's theorem, no eigenvalue is larger in absolute value."""
    return jnp.abs(matrix.diagonal).max(0) + 2 * jnp.sqrt(matrix.squares.max(0))


def _bisect(reaches: Callable[[Array], Array], low: Array, width: Array, rounds: int = _BITS) -> Array:
    """The last x from `low` to `low + width` for which `reaches(x)` holds."""

    def halve(_: Array, state: tuple[Array, Array]) -> tuple[Array, Array]:
        low, share = state
        middle = low + share * width
        return jnp.where(reaches(middle), middle, low), share / 2

    return lax.fori_loop(0, rounds, halve, (low, jnp.float32(0.5)))[0]
