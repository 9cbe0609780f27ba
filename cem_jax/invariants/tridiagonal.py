"""Symmetric matrices reduced to tridiagonal ones with the same eigenvalues, or the same largest one."""

from collections.abc import Callable
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from cem_jax.folds import at, loop, product, stored, widened

TINY = 1e-20  # stands for a square that is zero, so that nothing divides 0 by 0
_LAPACK_FROM = 56  # the order from which LAPACK, one matrix at a time in the cache, beats the whole batch


class Tridiagonal(NamedTuple):
    diagonal: Array  # [N, B]
    squares: Array  # [N, B]: the squares of the entries that join rows i - 1 and i, for i from 1


def start_vector(used: Array, centred: bool = False) -> Array:
    """[N, B] marks of the rows that are not padding -> a start for `lanczos`.

    It is irregular, so as to meet every eigenvector, and short, since its length lands in `squares[0]`.
    It is positive and meets every Perron vector, or is `centred` and avoids a Laplacian's constant vector.
    """
    entries = np.random.default_rng(0).uniform(1e-4, 1e-3, (len(used), 1)).astype(np.float32)
    return jnp.where(used, entries - jnp.mean(entries * used, 0, where=used) if centred else entries, 0)


def lanczos(times: Callable[[Array], Array], start: Array, order: Array | int, spare: int = 0) -> Tridiagonal:
    """Keeps the largest eigenvalue, if not negative, of the matrix that `times` applies to [N, B] vectors.

    The vectors are not made orthogonal again. That only repeats eigenvalues that have converged, but each
    repeat wastes a step, so `spare` steps are needed where the largest is not the first to converge.
    """

    def step(i: Array, state: tuple[Array, Array, Tridiagonal]) -> tuple[Array, Array, Tridiagonal]:
        residual, previous, (diagonal, squares) = state
        # Measured from the stored residual: XLA may round two copies of one formula differently, and a
        # residual that is all rounding error would then get the wrong length.
        square = (residual * residual).sum(0) + TINY
        length = jnp.sqrt(square)
        vector = residual * (1 / length)
        image = times(vector) - length * previous
        entry = (vector * image).sum(0)
        return image - entry * vector, vector, Tridiagonal(_put(diagonal, i, entry), _put(squares, i, square))

    zeros = jnp.zeros((len(start) + spare, start.shape[1]), jnp.float32)
    return loop(order + spare, len(zeros), step, (start, jnp.zeros_like(start), Tridiagonal(zeros, zeros)))[2]


def tridiagonalise(matrix: Array, order: Array) -> Tridiagonal:
    """Keeps every eigenvalue of [N, N, B]. The rows from `order` on are zero, and stay so."""
    if len(matrix) < _LAPACK_FROM:
        return _householder(matrix, order)
    return lax.platform_dependent(matrix, order, cpu=lambda matrix, _: _lapack(matrix), default=_householder)


def _householder(matrix: Array, order: Array) -> Tridiagonal:
    index = jnp.arange(len(matrix))[:, None]

    def step(i: Array, state: tuple[Array, Tridiagonal]) -> tuple[Array, Tridiagonal]:
        matrix, (diagonal, squares) = state
        row = at(matrix, i)
        tail, head = jnp.where(index > i, row, 0), at(row, i + 1)
        square = (tail * tail).sum(0)
        length = jnp.sqrt(square)
        # The reflection I - normal normal^T sends the tail to a multiple of its first axis.
        scale = jnp.where(square > TINY, lax.rsqrt(square + jnp.abs(head) * length), 0)
        normal = scale * jnp.where(index == i + 1, head + jnp.copysign(length, head), tail)
        normal, entry = stored((normal, at(row, i)))
        image = stored(product(matrix, normal))
        image = stored(image - (normal * image).sum(0) / 2 * normal)
        matrix -= normal[:, None] * image + image[:, None] * normal
        return matrix, Tridiagonal(_put(diagonal, i, entry), _put(squares, (i + 1) % len(matrix), square))

    wide = widened(matrix, 32)
    zeros = jnp.zeros_like(wide[0])
    reduced = loop(order, len(matrix), step, (wide, Tridiagonal(zeros, zeros)))[1]
    return Tridiagonal(*(part[:, : matrix.shape[-1]] for part in reduced))


def _lapack(matrix: Array) -> Tridiagonal:
    _, diagonal, beside, _ = lax.linalg.tridiagonal(matrix.transpose(2, 0, 1))
    return Tridiagonal(diagonal.T, jnp.pad(beside.T**2, ((1, 0), (0, 0))))


def _put(array: Array, index: Array, row: Array) -> Array:
    return lax.dynamic_update_index_in_dim(array, row, index, 0, allow_negative_indices=False)
