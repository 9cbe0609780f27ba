"""The batches that invariants are computed on.

Shapes, here and throughout: M models, B graphs in a batch, N vertices, K cells, L positions in a word,
Q symbols. B comes last, so that every operation is elementwise over a contiguous vector of graphs.
"""

from typing import NamedTuple

from jax import Array


class Graphs(NamedTuple):
    """Graphs on the first `order` of N vertices. The rest are padding, so one program serves many orders."""

    adjacency: Array  # [N, N, B] float32 zeros and ones; zero on the diagonal and on the padding
    order: Array  # [] int32


class Quotients(NamedTuple):
    """Equitable partitions. With `doubled`, each stands for the bipartite double cover of its graph."""

    counts: Array  # [K, K, B] float32: the neighbours in cell j of a vertex in cell i
    sizes: Array  # [K, B] float32, before doubling; 0 for an unused cell, whose counts are 0
    doubled: Array  # [] bool
    largest: Array  # [] the largest order that is permitted


class Orbits(NamedTuple):
    """Orbits of the vertices under a symmetry of every graph in a batch. Each is a run of numbers."""

    first: Array  # [N] the first vertex of each vertex's orbit
    last: Array  # [N]


class Colourings(NamedTuple):
    rows: Array  # [Q, W, N, B] uint32: each colour's graph, as rows of bits
    order: Array  # [] int32
    orbits: Orbits
