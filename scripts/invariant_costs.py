"""Prints a Markdown table of the microseconds a graph that each invariant takes.

    taskset -c 0 python -m scripts.invariant_costs [--orders=12,20,50] [--batch_size=200]

Graphs are random, with edge probability 0.3. Times include the degrees and distances that an invariant needs.
"""

import time
from collections.abc import Callable, Sequence
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from absl import app, flags
from jax import Array, lax

from cem_jax.invariants.batches import Graphs
from cem_jax.invariants.expressions import evaluate, unreached
from cem_jax.notation.claims import parse_expression

ORDERS = flags.DEFINE_list("orders", "12,20,50", "Numbers of vertices.")
BATCH_SIZE = flags.DEFINE_integer("batch_size", 200, "Graphs scored at once.")

EXPRESSIONS = """
    edges min_degree max_degree average_degree vertex_max(m**2/d+m) edge_max(sqrt(di*mj)) randic harmonic
    copies(K3) copies(C4) diameter radius girth wiener proximity remoteness
    matching_number independence_number clique_number energy
    adjacency_eigenvalue(1) laplacian_eigenvalue(1) signless_eigenvalue(1) distance_eigenvalue(1)
    adjacency_eigenvalue(2) laplacian_eigenvalue(-2) signless_eigenvalue(-1) distance_eigenvalue(2)
""".split()  # noqa: SIM905


def microseconds(measure: Callable[[Graphs], Array], order: int, batch: int) -> float:
    """Times `measure` inside a compiled loop, as a search calls it."""
    upper = np.triu(np.random.default_rng(0).random((batch, order, order)) < 0.3, 1)
    graphs = Graphs(jnp.asarray((upper | upper.swapaxes(1, 2)).T, jnp.float32), jnp.int32(order))

    def repeat(graphs: Graphs, count: int) -> Graphs:
        def once(_: Array, graphs: Graphs) -> Graphs:
            # Writes a zero that depends on the result, so the compiler cannot move the work out of the loop.
            zero = (measure(graphs) == -0.123).astype(jnp.float32)
            return graphs._replace(adjacency=graphs.adjacency.at[0, 0].set(zero))

        return lax.fori_loop(0, count, once, graphs)

    options = {"xla_cpu_prefer_vector_width": 512} if jax.default_backend() == "cpu" else None
    run = jax.jit(repeat, compiler_options=options)

    def seconds(count: int) -> float:
        start = time.perf_counter()
        jax.block_until_ready(run(graphs, count))
        return (time.perf_counter() - start) / count

    seconds(1)
    count = 1 + int(0.05 / seconds(1))
    return min(seconds(count) for _ in range(3)) / batch * 1e6


def value(text: str, graphs: Graphs) -> Array:
    return evaluate([(parse_expression(text),)], jnp.int32(0), graphs)[0]


def eigvalsh(graphs: Graphs) -> Array:
    return jnp.linalg.eigvalsh(graphs.adjacency.T)[:, -1]


def main(_: Sequence[str]) -> None:
    orders = [int(order) for order in ORDERS.value]
    rows: dict[str, Callable[[Graphs], Array]] = {"connectivity": unreached}
    rows |= {f"`{text}`": partial(value, text) for text in EXPRESSIONS}
    rows["`jnp.linalg.eigvalsh`, for reference"] = eigvalsh
    print("| µs a graph |", " | ".join(f"n = {order}" for order in orders), "|")
    print("|---|" + "--:|" * len(orders))
    for name, measure in rows.items():
        cells = (f"{microseconds(measure, order, BATCH_SIZE.value):.2f}" for order in orders)
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    app.run(main)
