"""Prints the microseconds a graph that each batched invariant of the registry takes, at the given orders."""

import sys
import time

import jax
import jax.numpy as jnp
import numpy as np
from measuring import header, row

from cem_jax import backend
from cem_jax.invariants.batches import Graphs
from cem_jax.invariants.expressions import Evaluator
from cem_jax.invariants.measures import BATCHED, GraphMeasures
from cem_jax.notation.definitions import expand
from cem_jax.notation.invariants import INVARIANTS, Invariant
from cem_jax.notation.parser import parse_expression
from cem_jax.programs import Devices

BATCH = 256


def example(invariant: Invariant) -> str:
    text = invariant.name + {"": "", "k": "(2)", "GRAPH": "(C4)"}[invariant.argument]
    return f"vertex_sum({text})" if invariant.scope == "vertex" else text


def repeat(text: str, graphs: Graphs, count: jax.Array) -> Graphs:
    def once(_: jax.Array, graphs: Graphs) -> Graphs:
        values = Evaluator(GraphMeasures(graphs, directed=False))(expand(parse_expression(text)))
        # Writes a zero that depends on the result, so the compiler cannot move the work out of the loop.
        return graphs._replace(
            adjacency=graphs.adjacency.at[0, 0].set((values == -0.123).astype(jnp.float32))
        )

    return jax.lax.fori_loop(0, count, once, graphs)


def microseconds(text: str, order: int) -> float:
    upper = np.triu(np.random.default_rng(0).random((BATCH, order, order)) < 0.3, 1)
    graphs = Graphs(np.float32(upper | upper.swapaxes(1, 2)).T[None], np.array([order], np.int32))
    devices = Devices.sharing(1, backend.fastest())
    own = devices.put((graphs,))

    def seconds(count: int) -> float:
        start = time.perf_counter()
        jax.block_until_ready(devices.run(repeat, (text,), own, (np.int32(count),)))
        return (time.perf_counter() - start) / count

    seconds(1)
    count = 1 + int(0.05 / seconds(1))
    return min(seconds(count) for _ in range(3)) / BATCH * 1e6


orders = list(map(int, sys.argv[1:]))
header("Formula", *(f"n = {order}" for order in orders))
for invariant in INVARIANTS.values():
    if invariant.name != "n" and (invariant.formula or invariant.name in BATCHED):
        row(
            f"`{example(invariant)}`", *(f"{microseconds(example(invariant), order):.2f}" for order in orders)
        )
