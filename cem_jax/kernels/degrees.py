"""Invariants that take vertices away in the order of their degrees."""

from cem_jax.kernels.graphs import Array, charge, core
from cem_jax.kernels.scratch import new_ints
from cem_jax.kernels.sets import below, get

_VERTEX_NS = 8  # for each vertex of each pass


def residue(rows: Array, n: int, argument: Array, left: Array, out: Array) -> None:
    """The zeros left by the Havel-Hakimi process: drop the largest degree d, and lower the next d by one."""
    counts = new_ints(n + 1)
    for v in range(n):
        counts[len(get(rows, v))] += 1
    for largest in range(n - 1, 0, -1):
        while counts[largest]:
            counts[largest] -= 1
            due, degree, lowered = largest, largest, 0
            while due or lowered:
                moved = counts[degree] if counts[degree] < due else due
                counts[degree] += lowered - moved
                due, degree, lowered = due - moved, degree - 1, moved
    out[0] = counts[0]
    charge(left, 2 * _VERTEX_NS * n)


def degeneracy(rows: Array, n: int, argument: Array, left: Array, out: Array) -> None:
    """The largest minimum degree of a subgraph."""
    rest, degree = below(n), 0
    while rest:
        degree += 1
        rest = core(rows, rest, degree)
    out[0] = degree - 1 if n else 0
    charge(left, _VERTEX_NS * n * degree)
