"""Rough running times, for sizing chunks of work. scripts/invariant_costs.py measures the real ones."""

from collections.abc import Iterable

from cem_jax.invariants import subgraphs
from cem_jax.invariants.definitions import DEFINITIONS, ONE, invariants
from cem_jax.notation.records import Call, Expression, Pattern
from cem_jax.notation.vocabulary import DISTANCE_INVARIANTS, EIGENVALUES

# Each stage takes coefficient * N**power nanoseconds a graph.
_STAGES = {
    "degrees": (0.07, 2.0),
    "edge terms": (0.2, 2.0),
    "lanczos": (0.1, 2.75),
    "tridiagonal": (0.3, 2.7),
    "bisection": (5.0, 1.0),
    "distances": (0.05, 3.0),
    "energy": (4.0, 2.0),
    "girth": (0.1, 3.0),
    "matching_number": (0.3, 3.0),
    "independence_number": (1e-4, 5.2),
    "clique_number": (1e-4, 5.0),
}
_OF_DISTANCES = {*DISTANCE_INVARIANTS, "girth", "distance_eigenvalue"}


def cost(expressions: Iterable[Expression], size: int) -> float:
    """Nanoseconds a graph on one CPU core, at padded order `size`, within a factor of about three.

    Matchings and independent sets are priced on random graphs. Large forests cost far less.
    """
    parts = invariants(*expressions)
    stages = {("degrees", "")}.union(*(_stages(part) for part in parts if isinstance(part, Call)))
    total = sum(_STAGES[name][0] * size ** _STAGES[name][1] for name, _ in sorted(stages))
    return total + sum(subgraphs.cost(part, size) for part in parts if isinstance(part, Pattern))


def _stages(call: Call) -> set[tuple[str, str]]:
    """The stages that an invariant needs, each with what it works on, so that shared ones count once."""
    name = DEFINITIONS.get(call.name, call).name
    stages = {(name, "")} if name in _STAGES else set()
    if name in _OF_DISTANCES:
        stages.add(("distances", ""))
    if name.startswith("edge_"):
        stages.add(("edge terms", repr(call)))
    if name == "energy":
        stages.add(("tridiagonal", "adjacency_eigenvalue"))
    if name in EIGENVALUES:
        stages |= {("lanczos" if call.args == (ONE,) else "tridiagonal", name), ("bisection", repr(call))}
    return stages
