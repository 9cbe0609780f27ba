"""The invariants that read alike on the device and on the host, from degrees, distances and spectra.

`batch` is a GraphMeasures or a HostGraphs. Its `distances` are [N, N, B] and its `spectrum` is [N, B], the
largest first; both are 0 on the padding.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from cem_jax.folds import namespace
from cem_jax.notation.invariants import INVARIANTS, Invariant

Form = Callable[..., Any]

# Each matrix as (a, b) in a D + b A, for the degrees D and the adjacency matrix A.
MATRICES = {"adjacency": (0, 1), "laplacian": (1, -1), "signless": (1, 1)}

# For each root, the edges beyond a breadth-first tree that close a walk of fewer than k edges; the mean over
# the roots. It is 0 just when the girth is at least k. Only slopes name it, so the registry does not.
SHORT_CYCLES = Invariant("short cycles", "A slope toward a girth of k", argument="k", whole=False)

SHARED: dict[str, Form] = {}


def attaching(forms: dict[str, Form]) -> Callable[[Form], Form]:
    """A decorator that attaches a function to the invariant of its name.

    The function takes a batch and any argument, and gives [B]; at vertices, [N, B].
    """

    def attach(function: Form) -> Form:
        forms[INVARIANTS[function.__name__].name] = function
        return function

    return attach


shared = attaching(SHARED)


def entry(table: Any, k: Any, n: Any) -> Any:
    """Row k of [N, B], counting from 1. k is [..., B], and so is the result; NaN unless k is one of 1..n."""
    xp = namespace(table)
    exists = (k >= 1) & (k <= n) & (k == xp.round(k))
    rows = xp.where(exists, k - 1, 0).astype(xp.int32)
    return xp.where(exists, table[rows, xp.arange(table.shape[1])], xp.nan)


@shared
def n(batch: Any) -> Any:
    return batch.n


@shared
def edges(batch: Any) -> Any:
    return (batch.vertices * batch.degrees).sum(0) / (1 if batch.directed else 2)


@shared
def d(batch: Any) -> Any:
    return batch.degrees


@shared
def eccentricity(batch: Any) -> Any:
    return batch.if_connected(batch.distances.max(1))


@shared
def transmission(batch: Any) -> Any:
    return batch.if_connected(batch.distances.sum(1))


@shared
def odd_distance(batch: Any) -> Any:
    return batch.if_connected((batch.distances.astype("int16") & 1).sum(1))


@shared
def even_distance(batch: Any) -> Any:
    return batch.n - odd_distance(batch)


@shared
def wiener(batch: Any) -> Any:
    return transmission(batch).sum(0) / (1 if batch.directed else 2)


@shared
def distance_excess(batch: Any, limit: Any) -> Any:
    xp, distances = namespace(batch.n), batch.distances
    distances = distances.reshape(*distances.shape[:2], *[1] * (limit.ndim - 1), -1)
    excess = xp.where(distances > 0, xp.maximum(distances - limit, 0), 0)
    return batch.if_connected(excess.sum((0, 1)) / batch.n)


@shared
def energy(batch: Any) -> Any:
    return abs(batch.spectrum("adjacency")).sum(0)


@shared
def positive_square_energy(batch: Any) -> Any:
    return (batch.spectrum("adjacency").clip(min=0) ** 2).sum(0)


@shared
def negative_square_energy(batch: Any) -> Any:
    return (batch.spectrum("adjacency").clip(max=0) ** 2).sum(0)


def _sum_of_first(values: Any, k: Any, n: Any) -> Any:
    xp, up_to = namespace(values), np.tri(len(values), dtype=bool)[..., None]
    # JAX's `cumsum` would bring 64-bit integers into an accelerator's program.
    sums = values.cumsum(0) if xp is np else xp.where(up_to, values, 0).sum(1)
    return xp.where(k == 0, 0, entry(sums, k, n))


@shared
def laplacian_sum(batch: Any, k: Any) -> Any:
    return _sum_of_first(batch.spectrum("laplacian"), k, batch.n)


@shared
def signless_sum(batch: Any, k: Any) -> Any:
    return _sum_of_first(batch.spectrum("signless"), k, batch.n)


@shared
def adjacency_square_sum(batch: Any, k: Any) -> Any:
    return _sum_of_first(batch.spectrum("adjacency") ** 2, k, batch.n)


for _matrix in (*MATRICES, "distance"):
    _record = INVARIANTS[f"{_matrix}_eigenvalue"]
    SHARED[_record.name] = lambda batch, k, matrix=_matrix: batch.eigenvalue(matrix, k)
    SHARED[_record.first] = lambda batch, matrix=_matrix: batch.radius(matrix)
