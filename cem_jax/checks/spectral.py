"""The exact forms of the invariants that come from eigenvalues. Irrational values are enclosed."""

from functools import partial

import flint

from cem_jax.checks import classes
from cem_jax.checks.graph import EXACT, Graph, exact
from cem_jax.checks.intervals import ZERO, Interval, Undecided, Undefined, apply, point, total
from cem_jax.checks.spectra import largest_eigenvalue, perron_root
from cem_jax.functions import as_float
from cem_jax.notation.invariants import INVARIANTS

_LARGE = 500  # vertices from which one eigenvalue is much cheaper than all


@exact
def energy(graph: Graph) -> Interval:
    return total(apply("abs", graph.eigenvalue("adjacency", index)) for index in range(graph.n))


@exact
def positive_inertia(graph: Graph) -> int:
    return graph.spectrum("adjacency").inertia[0]


@exact
def negative_inertia(graph: Graph) -> int:
    return graph.spectrum("adjacency").inertia[1]


@exact
def distance_positive_inertia(graph: Graph) -> int:
    return graph.spectrum("distance").inertia[0]


@exact
def distance_negative_inertia(graph: Graph) -> int:
    return graph.spectrum("distance").inertia[1]


@exact
def positive_square_energy(graph: Graph) -> Interval:
    if classes.is_bipartite(graph.adjacency):  # its spectrum is symmetric
        return point(int(graph.degrees.sum()) // 2)
    parts = (apply("max", ZERO, graph.eigenvalue("adjacency", index)) for index in range(graph.n))
    return total(apply("*", part, part) for part in parts)


@exact
def negative_square_energy(graph: Graph) -> Interval:
    return apply("-", point(int(graph.degrees.sum())), positive_square_energy(graph))


@exact
def laplacian_sum(graph: Graph, k: Interval) -> Interval:
    return _top_sum("laplacian", graph, k, power=1)


@exact
def signless_sum(graph: Graph, k: Interval) -> Interval:
    return _top_sum("signless", graph, k, power=1)


@exact
def adjacency_square_sum(graph: Graph, k: Interval) -> Interval:
    return _top_sum("adjacency", graph, k, power=2)


@exact
def spanning_trees(graph: Graph) -> int:
    """By Kirchhoff's theorem."""
    return graph.n and int(flint.fmpz_mat(graph.matrix("laplacian")[1:, 1:].tolist()).det())


def _top_sum(kind: str, graph: Graph, k: Interval, power: int) -> Interval:
    count = _integer(k)
    if count is None or not 0 <= count <= graph.n:
        raise Undefined(f"a graph of order {graph.n} has no {as_float(k.middle):g} largest eigenvalues")
    if count == graph.n:  # each of the three traces is the sum of the degrees
        return point(int(graph.degrees.sum()))
    return total(apply("**", graph.eigenvalue(kind, index), point(power)) for index in range(count))


def _integer(k: Interval) -> int | None:
    if not k.exact and k.holds_integer():
        raise Undecided("an eigenvalue's index cannot be told from an integer")
    return int(k.low) if k.holds_integer() else None


def _eigenvalue(kind: str, graph: Graph, k: Interval) -> Interval:
    index = _integer(k)
    if index is None or not 1 <= abs(index) <= graph.n:
        raise Undefined(f"a graph of order {graph.n} has no eigenvalue number {as_float(k.middle):g}")
    return _radius(kind, graph) if index == 1 else graph.eigenvalue(kind, index - (index > 0))


def _radius(kind: str, graph: Graph) -> Interval:
    if not graph.n:
        raise Undefined("a graph with no vertices has no eigenvalue")
    if graph.directed:
        return perron_root(graph.adjacency)
    quick = graph.n >= _LARGE and not graph.sharp
    return (quick and largest_eigenvalue(graph.matrix(kind))) or graph.eigenvalue(kind, 0)


for _kind in ("adjacency", "laplacian", "signless", "distance"):
    _record = INVARIANTS[f"{_kind}_eigenvalue"]
    EXACT[_record.name], EXACT[_record.first] = partial(_eigenvalue, _kind), partial(_radius, _kind)
