"""The invariants that NumPy gives for a HostGraphs. Any other is the kernel of its name."""

from typing import TYPE_CHECKING, Any

import numpy as np

from cem_jax.invariants.forms import SHARED, SHORT_CYCLES, attaching

if TYPE_CHECKING:
    from cem_jax.invariants.host import HostGraphs

FAR = np.int16(1024)  # the distance to a vertex that is not reached
_MASKING = 3  # nanoseconds for each pair of vertices

HOST = dict(SHARED)
on_host = attaching(HOST)


@on_host
def m(batch: "HostGraphs") -> np.ndarray:
    arcs, degrees = batch.arc_list, batch.degrees
    return np.bincount(arcs.tail, degrees.take(arcs.head), degrees.size).reshape(degrees.shape) / degrees


def _degree_counts(batch: "HostGraphs") -> np.ndarray:
    """[N, B]: the vertices of each degree."""
    size, count = batch.degrees.shape
    places = batch.degrees.astype(int) * count + np.arange(count)
    return np.bincount(places[batch.used], minlength=size * count).reshape(size, count)


@on_host
def distinct_degrees(batch: "HostGraphs") -> np.ndarray:
    return (_degree_counts(batch) > 0).sum(0)


@on_host
def max_degree_frequency(batch: "HostGraphs") -> np.ndarray:
    return _degree_counts(batch).max(0)


@on_host
def annihilation_number(batch: "HostGraphs") -> np.ndarray:
    ascending = np.sort(np.where(batch.used, batch.degrees, np.inf), 0)
    return (2 * ascending.cumsum(0) <= batch.degrees.sum(0)).sum(0)


@on_host
def components(batch: "HostGraphs") -> np.ndarray:
    return np.ones_like(batch.n) if batch.connected else batch.kernel("components")


@on_host
def positive_inertia(batch: "HostGraphs") -> np.ndarray:
    return (batch.spectrum("adjacency") > 0).sum(0)


@on_host
def negative_inertia(batch: "HostGraphs") -> np.ndarray:
    return (batch.spectrum("adjacency") < 0).sum(0)


@on_host
def distance_positive_inertia(batch: "HostGraphs") -> np.ndarray:
    return batch.if_connected((batch.spectrum("distance") > 0).sum(0))


@on_host
def distance_negative_inertia(batch: "HostGraphs") -> np.ndarray:
    return batch.if_connected((batch.spectrum("distance") < 0).sum(0))


@on_host
def spanning_trees(batch: "HostGraphs") -> np.ndarray:
    """Kirchhoff's theorem."""
    but_last = np.arange(batch.size)[:, None] < batch.orders - 1
    count = np.round(batch.spectrum("laplacian").prod(0, where=but_last) / batch.n)
    return np.where(np.isinf(count), np.nan, count)


def _of_set(batch: "HostGraphs", members: np.ndarray, values: np.ndarray) -> np.ndarray:
    batch.charge(_MASKING)
    return batch.if_connected(np.where(np.isnan(members[0]), np.nan, values))


def _within(batch: "HostGraphs", members: np.ndarray) -> np.ndarray:
    """[B, N N]: the distances between members, and 0 for any other pair."""
    inside = np.ascontiguousarray(members.T > 0)
    return (batch.distances.transpose(2, 0, 1) * (inside[:, None] & inside[:, :, None])).reshape(
        len(inside), -1
    )


@on_host
def set_eccentricity(batch: "HostGraphs", members: np.ndarray) -> np.ndarray:
    outside = np.ascontiguousarray(members.T == 0) * FAR
    farthest = (batch.distances.transpose(2, 0, 1) + outside[:, :, None]).min(1).max(1)
    return _of_set(batch, members, np.where(farthest < FAR, farthest, np.nan))


@on_host
def set_min_distance(batch: "HostGraphs", members: np.ndarray) -> np.ndarray:
    distances = _within(batch, members)
    return _of_set(batch, members, (distances + (distances == 0) * FAR).min(1) % FAR)


@on_host
def set_max_distance(batch: "HostGraphs", members: np.ndarray) -> np.ndarray:
    return _of_set(batch, members, _within(batch, members).max(1))


@on_host
def set_mean_distance(batch: "HostGraphs", members: np.ndarray) -> np.ndarray:
    count = members.sum(0)
    return _of_set(batch, members, _within(batch, members).sum(1) / np.maximum(count * (count - 1), 1))


def _short_cycles(batch: "HostGraphs", k: Any) -> np.ndarray:
    arcs, count = batch.arc_list, len(batch.n)
    distances, limit = batch.distances.transpose(2, 0, 1), np.broadcast_to(np.minimum(k, FAR), count)
    tail, head = (distances[arcs.graph, end // count] for end in (arcs.tail, arcs.head))
    short = (tail + head + 1 < limit[arcs.graph, None]) & batch.used.T[arcs.graph]
    in_tree = (distances > 0) & (2 * distances < limit[:, None, None])
    batch.work += _MASKING * batch.n * batch.degrees.sum(0)
    return (np.bincount(arcs.graph, short.sum(1), count) / 2 - in_tree.sum((1, 2))) / batch.n


HOST[SHORT_CYCLES.name] = _short_cycles
