"""Rough running times, by which work is shared out. scripts/benchmark.py measures the real ones."""

from functools import lru_cache

from cem_jax.invariants import subgraphs
from cem_jax.notation import vocabulary
from cem_jax.notation.invariants import Cost
from cem_jax.notation.records import Call, Expression, Pattern

_DEGREES = Cost("degrees", 0.07, 2)
_EDGE_TERMS = Cost("edge terms", 0.2, 2)
_ON_HOST = Cost("one operation on the edges", 0.5, 2.5)


@lru_cache(1024)
def cost(expressions: tuple[Expression, ...], size: int) -> float:
    """Nanoseconds a graph on one CPU core, at padded order `size`, within a factor of about three.

    Matchings and independent sets are priced on random graphs. Large forests cost far less.
    """
    parts = list(dict.fromkeys(part for expression in expressions for part in vocabulary.parts(expression)))
    shared = dict.fromkeys(
        stage for invariant in vocabulary.invariants_in(*parts) for stage in invariant.cost
    )
    over_edges = [_EDGE_TERMS for part in parts if isinstance(part, Call) and part.name.startswith("edge_")]
    stages = sum(stage.coefficient * size**stage.power for stage in (_DEGREES, *shared, *over_edges))
    return stages + sum(subgraphs.cost(part, size) for part in parts if isinstance(part, Pattern))


@lru_cache(1024)
def host_cost(expressions: tuple[Expression, ...], size: int) -> float:
    """The nanoseconds a graph that NumPy takes over the terms on edges."""
    parts = {part for expression in expressions for part in vocabulary.parts(expression)}
    on_edges = set(vocabulary.variables_of("edge_sum"))
    operations = sum(bool(vocabulary.free_variables(part) & on_edges) for part in parts)
    return _ON_HOST.coefficient * size**_ON_HOST.power * (operations and 6 + operations)
