"""The invariants on the device against networkx and NumPy."""

import math
from collections.abc import Callable, Sequence
from functools import cache

import jax
import networkx as nx
import numpy as np
import pytest
from jax import export

from cem_jax.invariants.batches import Graphs, Quotients
from cem_jax.invariants.costs import cost
from cem_jax.invariants.expressions import Evaluator
from cem_jax.invariants.measures import measures_of
from cem_jax.notation.definitions import expand
from cem_jax.notation.parser import parse_expression
from cem_jax.notation.vocabulary import invariants_in

Oracle = Callable[[nx.Graph], float]
NAN = math.nan


@cache
def spectrum(graph: nx.Graph, matrix: str) -> np.ndarray:
    """Descending."""
    adjacency = nx.to_numpy_array(graph)
    if matrix == "distance":
        return np.linalg.eigvalsh(distances(graph))[::-1] if connected(graph) else np.full(len(graph), NAN)
    degrees = np.diag(adjacency.sum(1))
    entries = {"adjacency": adjacency, "laplacian": degrees - adjacency, "signless": degrees + adjacency}
    return np.linalg.eigvalsh(entries[matrix])[::-1]


@cache
def distances(graph: nx.Graph) -> np.ndarray:
    return nx.floyd_warshall_numpy(graph) if connected(graph) else np.full((len(graph),) * 2, NAN)


def connected(graph: nx.Graph) -> bool:
    return nx.is_strongly_connected(graph) if graph.is_directed() else nx.is_connected(graph)


def eigenvalue(matrix: str, k: float) -> Oracle:
    return lambda g: spectrum(g, matrix)[int(k) - (k > 0)] if 0 < abs(k) <= len(g) else NAN


def d(graph: nx.Graph, v: int) -> int:
    return len(graph[v])


def m(graph: nx.Graph, v: int) -> float:
    return sum(d(graph, u) for u in graph[v]) / d(graph, v) if graph[v] else NAN


def arcs(graph: nx.Graph) -> list[tuple[int, int]]:
    return [(i, j) for i in graph for j in graph[i]]


def defined(pick: Callable[..., float], terms: Sequence[float]) -> float:
    return pick((term for term in terms if not math.isnan(term)), default=NAN)


def root(x: float) -> float:
    return 0 if abs(x) < 1e-9 else math.sqrt(x) if x > 0 else NAN


def over_edges(graph: nx.Graph, term: Callable[..., float]) -> list[float]:
    ends = {v: (d(graph, v), m(graph, v)) for v in graph}
    return [term(*ends[i], *ends[j]) for i, j in arcs(graph)]


OF_DEGREES: dict[str, Oracle] = {
    "n": len,
    "edges": nx.number_of_edges,
    "min_degree": lambda g: min(d(g, v) for v in g),
    "max_degree": lambda g: max(d(g, v) for v in g),
    "average_degree": lambda g: len(arcs(g)) / len(g),
    "vertex_sum(m)": lambda g: sum(m(g, v) for v in g),
    "vertex_min(m/(d - 1))": lambda g: np.min([m(g, v) / (d(g, v) - 1 or NAN) for v in g]),
    "vertex_max(d - average_degree)": lambda g: max(d(g, v) for v in g) - len(arcs(g)) / len(g),
    "edge_sum(di**2*dj)": lambda g: np.mean([d(g, i) ** 2 * d(g, j) for i, j in arcs(g)] or 0) * g.size(),
    "edge_max(di - mj)": lambda g: np.max(over_edges(g, lambda di, mi, dj, mj: di - mj) or NAN),
    "edge_min(sqrt(3*di - 2*mi - dj))": lambda g: defined(
        min, over_edges(g, lambda di, mi, dj, mj: root(3 * di - 2 * mi - dj))
    ),
}
OF_QUOTIENTS: dict[str, Oracle] = OF_DEGREES | {
    "randic": lambda g: sum((d(g, i) * d(g, j)) ** -0.5 for i, j in g.edges),
    "harmonic": lambda g: sum(2 / (d(g, i) + d(g, j)) for i, j in g.edges),
    "adjacency_eigenvalue(1)": eigenvalue("adjacency", 1),
    "signless_eigenvalue(1)": eigenvalue("signless", 1),
    "laplacian_eigenvalue(1)": eigenvalue("laplacian", 1),
}
OF_DISTANCES: dict[str, Oracle] = {
    "diameter": lambda g: distances(g).max(),
    "radius": lambda g: distances(g).max(1).min(),
    "wiener": lambda g: nx.wiener_index(g) if connected(g) else NAN,
    "proximity": lambda g: distances(g).sum(1).min() / (len(g) - 1),
    "remoteness": lambda g: distances(g).sum(1).max() / (len(g) - 1),
}
OF_SEARCHES: dict[str, Oracle] = {
    "girth": nx.girth,
    "matching_number": lambda g: len(nx.max_weight_matching(g)),
    "independence_number": lambda g: nx.max_weight_clique(nx.complement(g), None)[1],
    "clique_number": lambda g: nx.max_weight_clique(g, None)[1],
}
OF_SPECTRA: dict[str, Oracle] = {
    "energy": lambda g: np.abs(spectrum(g, "adjacency")).sum(),
    "adjacency_eigenvalue(-1)": eigenvalue("adjacency", -1),
    "laplacian_eigenvalue(-2)": eigenvalue("laplacian", -2),
    "signless_eigenvalue(3)": eigenvalue("signless", 3),
    "distance_eigenvalue(1)": eigenvalue("distance", 1),
    "distance_eigenvalue(floor(2*diameter/3))": lambda g: eigenvalue("distance", 2 * distances(g).max() // 3)(
        g
    ),
}
OF_GRAPHS = OF_QUOTIENTS | OF_DISTANCES | OF_SEARCHES | OF_SPECTRA


def padded(graphs: Sequence[nx.Graph], size: int, batch: int) -> Graphs:
    """Graphs of one order, repeated to fill the batch."""
    order = len(graphs[0])
    adjacency = np.zeros((size, size, batch), np.float32)
    adjacency[:order, :order] = np.stack([nx.to_numpy_array(g) for g in graphs], -1)[
        ..., np.arange(batch) % len(graphs)
    ]
    return Graphs(adjacency, np.int32(order))


def program(texts: Sequence[str], directed: bool = False) -> Callable:
    def run(batch: Graphs | Quotients) -> tuple:
        measures = measures_of(batch, directed)
        value = Evaluator(measures)
        return [
            value(expand(parse_expression(text))) + 0 * measures.n for text in texts
        ], measures.unreached()

    return jax.jit(run)


def compare(oracles: dict[str, Oracle], graphs: Sequence[nx.Graph], size: int, tolerance: float) -> None:
    """One compilation serves the graphs of every order."""
    groups = [[g for g in graphs if len(g) == order] for order in sorted(set(map(len, graphs)))]
    run = program(list(oracles), graphs[0].is_directed())
    for group in groups:
        values, missed = run(padded(group, size, max(map(len, groups))))
        assert list(np.asarray(missed)[: len(group)] == 0) == [connected(g) for g in group]
        for (text, oracle), value in zip(oracles.items(), values):
            assert value.dtype == np.float32
            expected = [oracle(g) for g in group]
            np.testing.assert_allclose(
                np.asarray(value)[: len(group)], expected, 5e-6, tolerance, err_msg=text
            )


def awkward(n: int) -> list[nx.Graph]:
    """Regular, disconnected and long graphs, and spectra with repeated or close eigenvalues."""
    half = n // 2
    graphs = [
        nx.empty_graph(n),
        nx.complete_graph(n),
        nx.path_graph(n),
        nx.cycle_graph(n),
        nx.star_graph(n - 1),
        nx.wheel_graph(n),
        nx.complete_bipartite_graph(half, n - half),
        nx.turan_graph(n, 4),
        nx.lollipop_graph(half, n - half),
        nx.barbell_graph(n // 3, n - n // 3 * 2),
        nx.disjoint_union(nx.complete_graph(half), nx.complete_graph(n - half)),
        nx.disjoint_union(nx.cycle_graph(half), nx.path_graph(n - half)),
        nx.random_regular_graph(4, n, seed=n),
    ]
    return graphs + [nx.random_labeled_tree(n, seed=seed) for seed in range(3)]


def random_graphs(n: int, count: int, directed: bool = False) -> list[nx.Graph]:
    shares = np.geomspace(1 / n, 0.9, count)
    return [nx.gnp_random_graph(n, p, seed=seed, directed=directed) for seed, p in enumerate(shares)]


def test_all_graphs_of_up_to_seven_vertices() -> None:
    triangles = {"copies(K3)": lambda g: sum(nx.triangles(g).values()) / 3}
    compare(OF_GRAPHS | triangles, nx.graph_atlas_g()[2:], 8, 1e-5)


def test_awkward_and_random_graphs_in_two_words_of_bits() -> None:
    compare(OF_GRAPHS, [g for n in (12, 20, 32, 35) for g in awkward(n) + random_graphs(n, 12)], 35, 1e-4)


def test_graphs_large_enough_for_rolled_loops_and_lapack() -> None:
    names = [
        "laplacian_eigenvalue(1)",
        "distance_eigenvalue(floor(2*diameter/3))",
        "girth",
        "matching_number",
    ]
    compare({name: OF_GRAPHS[name] for name in names}, awkward(67), 70, 5e-4)


@pytest.mark.parametrize("order", [12, 16])
def test_largest_laplacian_eigenvalue_of_many_dense_graphs(order: int) -> None:
    """With no spare Lanczos steps, some of these come out too low by up to 1%."""
    rng = np.random.default_rng(0)
    upper = np.triu(rng.random((3000, order, order)) < rng.uniform(0.4, 1, (3000, 1, 1)), 1)
    adjacency = np.float32(upper | upper.swapaxes(1, 2))
    expected = np.linalg.eigvalsh(adjacency.sum(1)[:, None] * np.eye(order) - adjacency)[:, -1]
    (values,), _ = program(["laplacian_eigenvalue(1)"])(Graphs(adjacency.T, np.int32(order)))
    np.testing.assert_allclose(values, expected, 5e-6)


def test_everything_lowers_for_accelerators_in_32_bits(accelerator) -> None:
    models = jax.tree.map(lambda part: np.stack([part, part]), padded([nx.path_graph(5)], 6, 4))
    run = jax.jit(jax.vmap(program(list(OF_GRAPHS))))
    text = export.export(run, platforms=["tpu", "cuda"])(models).mlir_module()
    assert not any(word in text for word in ("xf64>", "xui64>", "callback", "dot_general"))


def test_the_loops_of_an_accelerator_give_the_same(accelerator) -> None:
    compare(OF_GRAPHS, awkward(9) + awkward(12), 12, 1e-4)


def test_digraphs() -> None:
    def perron(graph: nx.DiGraph) -> float:
        parts = (nx.to_numpy_array(graph, list(part)) for part in nx.strongly_connected_components(graph))
        return max(np.abs(np.linalg.eigvals(part)).max() for part in parts)

    cycle, chorded = nx.cycle_graph(12, nx.DiGraph), nx.cycle_graph(12, nx.DiGraph)
    chorded.add_edge(0, 2)
    graphs = [cycle, chorded, nx.path_graph(12, nx.DiGraph), *random_graphs(12, 40, True)]
    oracles = OF_DEGREES | OF_DISTANCES | {"adjacency_eigenvalue(1)": perron}
    compare(oracles, graphs + random_graphs(4, 40, True), 13, 1e-5)


def blown_up(counts: np.ndarray, sizes: np.ndarray) -> nx.Graph:
    """A graph with this quotient. Cells have 0, 6 or 12 vertices, and an even count within themselves."""
    graph = nx.Graph()
    graph.add_nodes_from((i, v) for i, size in enumerate(sizes) for v in range(size))
    for i, v in list(graph):
        graph.add_edges_from(((i, v), (i, (v + s + 1) % sizes[i])) for s in range(counts[i, i] // 2))
        for j in range(i):
            graph.add_edges_from(
                ((i, v), (j, (v * counts[i, j] + s) % sizes[j])) for s in range(counts[i, j])
            )
    return graph


def test_quotients_agree_with_their_graphs() -> None:
    rng = np.random.default_rng(0)
    sizes = rng.choice([0, 6, 12], (5, 30))
    sizes[2] = 6
    links = rng.choice([0, 0, 1, 2], (5, 5, 30)) * (sizes[:, None] > 0)
    links = np.where(np.eye(5)[..., None], 2 * links, np.maximum(links, links.swapaxes(0, 1)))
    counts = links * sizes // np.maximum(np.gcd(sizes[:, None], sizes), 1) * (sizes[:, None] > 0)
    graphs = [blown_up(counts[..., b], sizes[:, b]) for b in range(30)]
    run = program(list(OF_QUOTIENTS))
    for doubled in (False, True):
        values, _ = run(Quotients(np.float32(counts), np.float32(sizes), np.bool_(doubled), np.int32(500)))
        covers = [nx.tensor_product(g, nx.path_graph(2)) for g in graphs] if doubled else graphs
        for (text, oracle), value in zip(OF_QUOTIENTS.items(), values):
            expected = np.array([oracle(g) for g in covers])
            if text == "laplacian_eigenvalue(1)" and not doubled:
                assert (value <= expected + 1e-4).all()
                expected = [
                    np.linalg.eigvals(np.diag(b.sum(1)) - b).real.max() for b in counts.transpose(2, 0, 1)
                ]
            np.testing.assert_allclose(value, expected, 5e-6, 1e-5, err_msg=text)


def test_arithmetic_and_what_is_undefined() -> None:
    expected = {
        "floor(n/7*7) + ceil(n/49*49) + floor(adjacency_eigenvalue(1))": 3 + 3 + 2,
        "sqrt(n/10 + n/5 - 3*n/10) + sqrt(3*n/10 - n/5 - n/10)": 0,
        "sqrt(laplacian_eigenvalue(-1))": 0,
        "(-n)**n + n**-1 + (n + 1)**(1/2)": -27 + 1 / 3 + 2,
        "min(n, 2, 5) + max(n, 1) + abs(1 - n) + cos(pi*n) + sin(pi/n/2) + log(n)": 6.5 + math.log(3),
        "vertex_min(girth) + vertex_max(-d) + edge_min(n)": 3 - 2 + 3,
        "1/(n/10 + n/5 - 3*n/10)": NAN,
        "(n - 3)**-1": NAN,
        "log(n - 3)": NAN,
        "max(1, sqrt(-n))": NAN,
        "vertex_max(sqrt(-d))": NAN,
        "laplacian_eigenvalue(n/2)": NAN,
        "laplacian_eigenvalue(n - 3)": NAN,
        "laplacian_eigenvalue(-n - 1)": NAN,
    }
    values, _ = program(list(expected))(padded([nx.complete_graph(3)], 4, 1))
    np.testing.assert_allclose(np.concatenate(values), list(expected.values()), 1e-6)


@pytest.mark.parametrize("text", OF_GRAPHS)
def test_costs_grow_and_are_shared_and_quotients_determine_what_they_should(text: str) -> None:
    expression = expand(parse_expression(text))
    assert all(invariant.quotients for invariant in invariants_in(expression)) == (text in OF_QUOTIENTS)
    assert cost((expression, expression), 12) == cost((expression,), 12) < cost((expression,), 50)
    # Only what the degrees determine comes free with them.
    free = cost((expression,), 12) == cost((parse_expression("n"),), 12)
    assert free == (text in OF_DEGREES and "edge_" not in text)
