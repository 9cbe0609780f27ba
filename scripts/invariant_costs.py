"""Prints the microseconds a graph that each invariant takes on one core, at the given orders.

The graphs are connected: random trees, with each other pair joined with a chance from 0 to 1/2. A cell gives
the host's form and then, if there is one, the form that fuses into a compiled loop. A dagger marks where the
host's budget ran out on some graph.
"""

import functools
import sys
import time
from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from measuring import header, row

from cem_jax import backend
from cem_jax.invariants.arcs import HostEvaluator
from cem_jax.invariants.batches import Graphs
from cem_jax.invariants.expressions import Evaluator
from cem_jax.invariants.host import BUDGET, HostGraphs, pack
from cem_jax.invariants.measures import GraphMeasures
from cem_jax.notation.claims import parse_problem
from cem_jax.notation.invariants import INVARIANTS, Invariant
from cem_jax.programs import Devices
from cem_jax.scores.formulas import FormulaScore

BATCH = 128
SECONDS = 0.02  # for one timing, the least of three
ARGUMENTS = {"": "", "k": "(2)", "GRAPH": "(C4)", "S": "(where(d >= average_degree))"}


def example(invariant: Invariant) -> str:
    text = invariant.name + ARGUMENTS[invariant.argument]
    return f"vertex_sum({text})" if invariant.scope == "vertex" else text


@functools.cache
def score_of(text: str) -> FormulaScore:
    return FormulaScore(parse_problem("maximize", text))


@functools.cache
def matrices(order: int) -> np.ndarray:
    rng, later = np.random.default_rng(0), np.arange(1, order)
    joined = np.triu(rng.random((BATCH, order, order)) < np.linspace(0, 0.5, BATCH)[:, None, None], 1)
    joined[np.arange(BATCH)[:, None], rng.integers(later, size=(BATCH, order - 1)), later] = True
    return joined | joined.swapaxes(1, 2)


def microseconds(repeat: Callable[[int], object]) -> float:
    def seconds(count: int) -> float:
        start = time.perf_counter()
        repeat(count)
        return (time.perf_counter() - start) / count

    seconds(1)
    count = 1 + int(SECONDS / seconds(1))
    return min(seconds(count) for _ in range(3)) / BATCH * 1e6


@np.errstate(all="ignore")
def on_host(text: str, order: int) -> str:
    packed = pack(matrices(order))

    def repeat(count: int) -> HostGraphs:
        for _ in range(count):
            graphs = HostGraphs(*packed, connected=True)
            HostEvaluator(graphs)(score_of(text).subject)
        return graphs

    return f"{microseconds(repeat):,.2f}" + "†" * bool(repeat(1).work.max() > BUDGET)


def loop(text: str, graphs: Graphs, count: jax.Array) -> Graphs:
    def once(_: jax.Array, graphs: Graphs) -> Graphs:
        values = Evaluator(GraphMeasures(graphs, directed=False))(score_of(text).subject)
        # Writes a zero that depends on the result, so the compiler cannot move the work out of the loop.
        return graphs._replace(
            adjacency=graphs.adjacency.at[0, 0].set((values == -0.123).astype(jnp.float32))
        )

    return jax.lax.fori_loop(0, count, once, graphs)


def fused(text: str, order: int) -> str:
    devices = Devices.sharing(1, backend.fastest())
    own = devices.put((Graphs(np.float32(matrices(order)).T[None], np.array([order], np.int32)),))

    def repeat(count: int) -> None:
        jax.block_until_ready(devices.run(loop, (text,), own, (np.int32(count),)))

    return f"{microseconds(repeat):,.2f}"


orders = list(map(int, sys.argv[1:]))
header("Formula", *(f"n = {order}" for order in orders))
for text in (example(invariant) for invariant in INVARIANTS.values() if invariant.name != "n"):
    forms = (on_host, fused) if score_of(text).batched else (on_host,)
    row(f"`{text}`", *(" / ".join(form(text, order) for form in forms) for order in orders))
