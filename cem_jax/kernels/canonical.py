"""Renumbers graphs so that isomorphic ones nearly always become equal."""

import numpy as np
from numba import types

from cem_jax.kernels.compiling import INTS, compiled, inlined


@inlined
def _mix(value: int) -> int:
    value = (value ^ (value >> 29)) * 0x2545F4914F6CDD1D
    return (value ^ (value >> 32)) * 0x5851F42D4C957F2D + 1


@inlined
def _least_shared(colours: np.ndarray, n: int) -> tuple[int, int]:
    """How many colours there are, and a vertex of the least that several have, or -1."""
    count, least = 0, -1
    for v in range(n):
        earlier = 0
        for u in range(v):
            earlier += colours[u] == colours[v]
        count += earlier == 0
        if earlier and (least < 0 or colours[v] < colours[least]):
            least = v
    return count, least


@inlined
def _first_colour(arcs: np.ndarray, n: int, v: int) -> int:
    """By its common neighbours with the others. Twins are numbered, since they may go in any order."""
    colour = twins = 0
    for u in range(n):
        common = unlike = 0
        for w in range(n):
            common += arcs[v, w] & arcs[u, w]
            unlike += arcs[v, w] ^ arcs[u, w]
        colour += _mix(2 * common + arcs[v, u])
        twins += u < v and unlike == 2 * arcs[v, u]
    return colour + twins


def _renumber(graphs: np.ndarray, orders: np.ndarray, out: np.ndarray, work: np.ndarray) -> None:
    colours, mixed = work[0], work[1]
    for graph in range(len(orders)):
        arcs, n, known = graphs[graph], orders[graph], 0
        for v in range(n):
            colours[v] = _first_colour(arcs, n, v)
        for _ in range(3 * n):
            count, shared = _least_shared(colours, n)
            if shared < 0:
                break
            colours[shared] += count == known  # refining has stalled, so this vertex is singled out
            known = count
            for v in range(n):
                mixed[v] = _mix(colours[v])
            for v in range(n):
                total = _mix(mixed[v])
                for u in range(n):
                    total += mixed[u] * (arcs[v, u] + 2 * arcs[u, v])
                colours[v] = total
        for v in range(n):
            mixed[v] = 0
            for u in range(n):
                mixed[v] += colours[u] < colours[v] or (colours[u] == colours[v] and u < v)
        for v in range(n):
            for u in range(n):
                out[graph, mixed[v], mixed[u]] = arcs[v, u]


_GRAPHS = types.uint8[:, :, ::1]
_RENUMBER = types.none(_GRAPHS, INTS, _GRAPHS, types.int64[:, ::1])


def renumbered(graphs: np.ndarray, orders: np.ndarray) -> np.ndarray:
    """Of padded matrices, [B, N, N], by colour refinement, singling out vertices with no backtracking.

    Each result is isomorphic to its graph, so equal results prove isomorphism.
    """
    graphs = np.array(graphs, np.uint8, order="C")
    out, work = np.zeros_like(graphs), np.zeros((2, graphs.shape[1]), np.int64)
    compiled(_renumber, _RENUMBER, False)(graphs, np.array(orders, np.int64), out, work)
    return out
