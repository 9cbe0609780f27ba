"""How the copies of a pattern are enumerated. All of this runs once, on the host.

The pattern is split into a core and an independent set of leaves. The core is placed in every possible
way, up to its own symmetries, and the ways to add the leaves follow from counts of common neighbours.
A book's core is its spine, a clique's all but one vertex, and a wheel's the hub and half of the rim.
"""

import functools
import itertools
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import networkx as nx
import numpy as np

from cem_jax import limits
from cem_jax.errors import InputError
from cem_jax.notation.records import Pattern

Slots = tuple[int, ...]
_SEARCHED_CORE = 7  # the largest core whose symmetries are found by trying every permutation
_MIXED_LEAVES = 5  # with different neighbourhoods: the terms grow as the Bell numbers


@dataclass(frozen=True)
class Plan:
    """The core's vertices are the slots 0..core-1, of which the first `anchors` are interchangeable."""

    core: int
    edges: tuple[Slots, ...]  # inside the core
    leaves: tuple[Slots, ...]  # the neighbours of each leaf
    arrangements: tuple[Slots, ...]  # the orderings of a set of vertices that give different placements
    anchors: int
    repeats: int  # how often the placements meet each copy, twin leaves being unordered
    isolated: int

    @property
    def twins(self) -> bool:
        """Whether all leaves have the same neighbours, so that their ways are one binomial."""
        return len(set(self.leaves)) == 1

    def size(self, order: int) -> int:
        return math.comb(order, self.core) * len(self.arrangements)

    def operations(self) -> int:
        """Roughly, the vector instructions for one placement."""
        leaves = 2 if self.twins else 3 * len(leaf_terms(self.leaves)) + 2 ** len(self.leaves)
        return 2 + self.core + 2 * len(self.edges) + leaves


def _partitions(items: tuple[Slots, ...]) -> Iterator[list[list[Slots]]]:
    if not items:
        yield []
        return
    for rest in _partitions(items[1:]):
        yield [[items[0]], *rest]
        for i, block in enumerate(rest):
            yield [*rest[:i], [items[0], *block], *rest[i + 1 :]]


@functools.cache
def leaf_terms(leaves: tuple[Slots, ...]) -> dict[tuple[Slots, ...], int]:
    """The ways to put the leaves on distinct vertices, as signed products of common-neighbour counts.

    This is Moebius inversion on set partitions: leaves that coincide need all their neighbours at once.
    """
    terms: dict[tuple[Slots, ...], int] = {}
    for partition in _partitions(leaves):
        factors = tuple(sorted(tuple(sorted(set().union(*block))) for block in partition))
        sign = math.prod((-1) ** (len(block) - 1) * math.factorial(len(block) - 1) for block in partition)
        terms[factors] = terms.get(factors, 0) + sign
    return terms


def twin_orders(leaves: tuple[Slots, ...]) -> int:
    return math.prod(map(math.factorial, Counter(leaves).values()))


@functools.cache
def _leaf_sets(pattern: Pattern) -> list[frozenset[int]]:
    """The choices of leaves that the device can count, the largest first."""
    graph = nx.Graph(pattern.edges)
    classes: dict[frozenset[int], set[int]] = {}
    for vertex in graph:
        classes.setdefault(frozenset(graph[vertex]), set()).add(vertex)
    choices = {frozenset(twins) for twins in classes.values()}
    if len(graph) <= _SEARCHED_CORE + _MIXED_LEAVES:
        independent = nx.enumerate_all_cliques(nx.complement(graph))
        choices |= set(map(frozenset, itertools.takewhile(lambda s: len(s) <= _MIXED_LEAVES, independent)))
    return sorted(choices, key=lambda leaves: (-len(leaves), sorted(leaves)))


def _shape(graph: nx.Graph, core: Slots) -> tuple[tuple[Slots, ...], tuple[Slots, ...]]:
    """The core's edges and the leaves' neighbours, with the core in this order."""
    slot = {vertex: i for i, vertex in enumerate(core)}
    edges = sorted(tuple(sorted((slot[a], slot[b]))) for a, b in graph.edges if a in slot and b in slot)
    leaves = sorted(tuple(sorted(slot[u] for u in graph[v])) for v in graph if v not in slot)
    return tuple(edges), tuple(leaves)


def _arrange(graph: nx.Graph, core: Slots) -> tuple[Slots, int, tuple[Slots, ...]] | None:
    """The core with its anchors first, their number, and its arrangements; None if there are too many."""
    slots = tuple(range(len(core)))
    shape = _shape(graph, core)
    if all(_shape(graph, other) == shape for other in (core[1:] + core[:1], core[1::-1] + core[2:])):
        return core, len(core), (slots,)
    if len(core) > _SEARCHED_CORE:
        return None
    alike = [order for order in itertools.permutations(core) if _shape(graph, order) == shape]
    anchors = min((sorted({order[i] for order in alike}) for i in slots), key=len)
    core = (*anchors, *(vertex for vertex in core if vertex not in anchors))
    shapes = {}
    for ordering in itertools.permutations(slots):
        shapes[_shape(graph, tuple(core[i] for i in np.argsort(ordering)))] = ordering
    return core, len(anchors), tuple(shapes.values())


@functools.cache
def _plan(pattern: Pattern) -> Plan | None:
    graph = nx.Graph(pattern.edges)
    choices = _leaf_sets(pattern)
    best = None
    for leaves in [choice for choice in choices if len(choice) == len(choices[0])][:8]:
        arranged = _arrange(graph, tuple(sorted(set(graph) - leaves)))
        if arranged and (best is None or len(arranged[2]) < len(best[2])):
            best = arranged
    if best is None:
        return None
    core, anchors, arrangements = best
    edges, neighbours = _shape(graph, core)
    # Placing the pattern in itself meets its one copy as often as any other copy is met.
    repeats = 0
    for chosen in itertools.combinations(graph, len(core)):
        rest = set(graph) - set(chosen)
        if not any(rest.intersection(graph[vertex]) for vertex in rest):
            shape = (edges, neighbours)
            repeats += sum(_shape(graph, tuple(chosen[i] for i in a)) == shape for a in arrangements)
    return Plan(len(core), edges, neighbours, arrangements, anchors, repeats, pattern.order - len(graph))


def plan(pattern: Pattern, order: int) -> Plan:
    """The plan for counting `pattern` in graphs of `order` vertices, unless that is too costly."""
    core = len(set().union(*pattern.edges)) - len(_leaf_sets(pattern)[0])
    size = math.comb(order, core)
    found = _plan(pattern) if size <= limits.PLACEMENTS else None
    if found and not found.twins and order ** len(found.leaves) >= 2**32:
        raise InputError(f"{pattern.name} cannot be counted at n={order}: its terms would overflow 32 bits.")
    if found and found.size(order) <= limits.PLACEMENTS:
        return found
    size = found.size(order) if found else max(size, math.factorial(core))
    raise InputError(
        f"{pattern.name} is too costly to count at n={order}: {core} of its vertices must be placed in "
        f"about {size:.1e} ways for each graph, and the limit is {limits.PLACEMENTS:.0e}."
    )


@functools.lru_cache(maxsize=16)
def placements(plan: Plan, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Every placement of the core on `size` vertices, [T, core], and an index into them, [N, N + 1].

    Rows index[v, 0] to index[v, n] are those whose largest anchor is v and whose vertices are all below n.
    """
    subsets = itertools.chain.from_iterable(itertools.combinations(range(size), plan.core))
    table = np.fromiter(subsets, np.uint8).reshape(-1, plan.core)[:, plan.arrangements]
    table = table.reshape(-1, plan.core)
    keys = table[:, : plan.anchors].max(1).astype(np.int32) * (size + 1) + table.max(1)
    order = np.argsort(keys, kind="stable")
    index = np.searchsorted(keys[order], np.arange(size * (size + 1))).reshape(size, size + 1)
    return table[order], index.astype(np.int32)
