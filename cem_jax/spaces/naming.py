"""Recognises the graphs that have a name, however they are labelled. docs/pictures.md lists the names."""

from collections import Counter

import networkx as nx
import numpy as np

from cem_jax import clock
from cem_jax.checks.classes import is_connected
from cem_jax.checks.isomorphism import fingerprint
from cem_jax.checks.symmetries import isomorphic
from cem_jax.spaces import catalogue

_MOST_LISTED = 8  # parts, legs or kinds of component in a name


def name_of(joined: np.ndarray) -> str:
    """Empty if the graph [n, n] has none.

    >>> name_of(nx.to_numpy_array(nx.disjoint_union_all([nx.cycle_graph(5)] * 2 + [nx.star_graph(3)])) > 0)
    '2C5 + K_{1,3}'
    """
    if sizes := part_sizes(joined):
        return _multipartite(sizes)
    if not is_connected(joined):
        return _union(joined)
    return _with_tails(joined) or _cone(joined) or _well_known(joined)


def part_sizes(joined: np.ndarray) -> list[int]:
    """Of a complete multipartite graph, in increasing order; nothing for any other."""
    leaders = joined.argmin(axis=1)
    if not np.array_equal(joined, leaders[:, None] != leaders):
        return []
    return sorted(Counter(leaders.tolist()).values())


def multipartite_name(sizes: list[int]) -> str:
    if len(sizes) == 1:
        return f"{sizes[0]} isolated vertices"
    return f"K_{{{_listed(sizes)}}}" if len(sizes) <= _MOST_LISTED else ""


def _listed(numbers: list[int]) -> str:
    return ",".join(map(str, sorted(numbers)))


def _multipartite(sizes: list[int]) -> str:
    n, parts = sum(sizes), len(sizes)
    if parts == n:
        return f"K{n}"
    if parts > 2 and sizes[-2] == 1:
        return f"the complete split graph CS({n},{parts - 1})"
    if parts > 2 and sizes[-1] - sizes[0] <= 1:
        return f"the Turán graph T({n},{parts})"
    return multipartite_name(sizes)


def _union(joined: np.ndarray) -> str:
    """If each component's name is a bare symbol."""
    graph, counts = nx.from_numpy_array(joined), Counter[str]()
    for component in sorted(map(list, nx.connected_components(graph)), key=len, reverse=True):
        name = name_of(joined[np.ix_(component, component)])
        if not name or " " in name:
            return ""
        counts[name] += 1
    terms = [f"{count if count > 1 else ''}{name}" for name, count in counts.items()]
    return " + ".join(terms) if len(terms) <= _MOST_LISTED else ""


def _with_tails(joined: np.ndarray) -> str:
    """A connected graph that is a path, a cycle or a clique, with paths that hang from it."""
    n, degrees = len(joined), joined.sum(axis=1)
    if degrees.max() <= 2:
        return f"{'C' if degrees.min() == 2 else 'P'}{n}"
    core, tails = np.ones(n, bool), dict[int, list[int]]()
    for vertex in np.flatnonzero(degrees == 1).tolist():
        length = 0
        while degrees[vertex] <= 2:
            core[vertex] = False
            vertex, length = int((joined[vertex] & core).argmax()), length + 1
        tails.setdefault(vertex, []).append(length)
    size, inner = int(core.sum()), joined[core][:, core].sum(axis=1)
    match [sorted(lengths) for lengths in tails.values()]:
        case [legs] if size == 1 and legs[-2] == 1:
            return f"the comet Co({n},{len(legs)})"
        case [legs] if size == 1 and len(legs) <= _MOST_LISTED:
            return f"the spider Sp({_listed(legs)})"
        case [[_]] if inner.min() == size - 1:
            return f"the kite Ki({n},{size})"
        case [[*_, 1]] if inner.min() == size - 1:
            return f"the pineapple PA({n},{size})"
        case [[_]] if inner.max() == 2:
            return f"the tadpole Ta({n},{size})"
        case [[*_, 1] as one, [*_, 1] as other] if degrees.sum() == 2 * n - 2:
            leaves = _listed([len(one), len(other)])
            return f"the double star S({leaves})" if size == 2 else f"the double comet DC({n},{leaves})"
    return ""


def _cone(joined: np.ndarray) -> str:
    """A vertex that is joined to all of a matching, a path or a cycle."""
    n, degrees = len(joined), joined.sum(axis=1)
    rest = np.arange(n) != degrees.argmax()
    if degrees.max() < n - 1 or degrees[rest].max() > 3:
        return ""
    if (degrees[rest] == 2).all():
        return f"the friendship graph F{n // 2}"
    if not is_connected(joined[rest][:, rest]):
        return ""
    return f"the wheel W{n}" if degrees.min() == 3 else f"the fan on P{n - 1}"


def _well_known(joined: np.ndarray) -> str:
    for name, known in catalogue.of_order(len(joined)):
        if known.sum() == joined.sum() and fingerprint(known) == fingerprint(joined):
            with clock.running():  # without a limit, or a witness could be lost for the sake of its name
                if isomorphic(known, joined):
                    return name
    return ""
