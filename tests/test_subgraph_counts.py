import math

import jax
import jax.numpy as jnp
import networkx as nx
import numpy as np
import pytest
from networkx.algorithms.isomorphism import GraphMatcher

from cem_jax import backend
from cem_jax.errors import InputError
from cem_jax.invariants import subgraphs
from cem_jax.invariants.batches import Orbits
from cem_jax.invariants.bits import bit_rows
from cem_jax.notation.patterns import parse_pattern
from cem_jax.scores.copies import rules

NAMES = ["K2", "K3", "K5", "J5", "B3", "K1_3", "K2_3", "K3_3", "W5", "W6", "W7", "C4", "C5", "C7", "P4", "P6"]
ODD = ["g6:DQc", "g6:C`", "g6:Cw", "g6:ExCG"]  # a path, two edges, an isolated vertex, two joined triangles


def as_graph(pattern):
    graph = nx.empty_graph(pattern.order)
    graph.add_edges_from(pattern.edges)
    return graph


def embeddings(graph, pattern):
    return sum(1 for _ in GraphMatcher(graph, as_graph(pattern)).subgraph_monomorphisms_iter())


def brute_force(graph, pattern):
    return embeddings(graph, pattern) // embeddings(as_graph(pattern), pattern)


def counted(pattern, graphs, size, **options):
    adjacency = np.zeros((size, size, len(graphs)), np.float32)
    n = len(graphs[0])
    adjacency[:n, :n] = np.stack([nx.to_numpy_array(g, range(n)) for g in graphs], -1)
    function = jax.jit(lambda a, n: subgraphs.count(pattern, bit_rows(a), n, **options))
    return np.asarray(function(adjacency, n)).tolist()


@pytest.mark.parametrize("name", NAMES + ODD)
def test_counts_equal_brute_force(name):
    pattern = parse_pattern(name)
    graphs = [nx.gnp_random_graph(8, p, seed=i) for i, p in enumerate([0.3, 0.6, 0.75])]
    complete = math.perm(8, pattern.order) // embeddings(as_graph(pattern), pattern)
    expected = [brute_force(graph, pattern) for graph in graphs]
    assert counted(pattern, [*graphs, nx.complete_graph(8)], 9) == [*expected, complete]


@pytest.mark.parametrize("name", ["K4", "B3", "W6", "C5"])
def test_the_accelerator_layout_counts_the_same(name, monkeypatch, accelerator):
    monkeypatch.setattr(backend, "BLOCK_BYTES", 1000)
    pattern, graph = parse_pattern(name), nx.gnp_random_graph(9, 0.7, seed=1)
    assert counted(pattern, [graph], 10) == [brute_force(graph, pattern)]


def symmetric_graph():
    graph = nx.empty_graph(9)  # a fixed vertex, a 2-cycle and a 6-cycle
    graph.add_edges_from([(0, 1), (0, 2), (1, 2), *((0, 3 + i) for i in range(6))])
    graph.add_edges_from((3 + i, 3 + (i + step) % 6) for i in range(6) for step in (1, 2))
    graph.add_edges_from((1 + i % 2, 3 + i) for i in range(6))
    return graph, Orbits(np.array([0, 1, 1] + [3] * 6), np.array([0, 2, 2] + [8] * 6))


@pytest.mark.parametrize("name", ["K4", "B2", "K2_3", "W5", "C5", "P4"])
def test_one_representative_of_each_orbit_gives_the_whole_count(name):
    (graph, orbits), pattern = symmetric_graph(), parse_pattern(name)
    orbits = jax.tree.map(jnp.asarray, orbits)
    assert counted(pattern, [graph], 9, orbits=orbits) == [brute_force(graph, pattern)]


@pytest.mark.parametrize("name", [name for name in NAMES + ODD if name != "g6:Cw"] + ["J3", "K3_4"])
def test_backtracking_equals_brute_force(name):
    pattern, graph = parse_pattern(name), nx.gnp_random_graph(8, 0.7, seed=2)
    matrix = nx.to_numpy_array(graph, dtype=int)
    expected = brute_force(graph, pattern) + brute_force(nx.complement(graph), pattern)
    assert rules((pattern, pattern)).count(matrix, 1e9) == expected


@pytest.mark.parametrize(("n", "density"), [(50, 0.55), (100, 0.4), (300, 0.2)])
def test_backtracking_counts_cliques_on_rows_of_any_width_and_stops_at_its_bound(n, density):
    graph = nx.gnp_random_graph(n, density, seed=1)
    cliques = sum(len(clique) == 6 for clique in nx.enumerate_all_cliques(graph))
    counter, matrix = rules((parse_pattern("K64"), parse_pattern("K6"))), nx.to_numpy_array(graph, dtype=int)
    assert counter.count(matrix, 1e10) == cliques > 10 and counter.count(matrix, 1000) is None


def test_graphs_of_64_vertices():
    graph = nx.gnp_random_graph(64, 0.2, seed=3)
    triangles = sum(nx.triangles(graph).values()) // 3
    assert counted(parse_pattern("K3"), [graph, nx.complete_graph(64)], 64) == [triangles, math.comb(64, 3)]


@pytest.mark.parametrize(("name", "automorphisms"), [("K2_15", 2 * math.factorial(15)), ("W7", 12)])
def test_huge_counts_do_not_wrap(name, automorphisms):
    pattern = parse_pattern(name)
    expected = math.perm(40, pattern.order) / automorphisms
    assert expected > 2**32
    assert counted(pattern, [nx.complete_graph(40)], 40) == [pytest.approx(expected, rel=1e-3)]


@pytest.mark.parametrize(("name", "order"), [("K30", 60), ("C20", 30), ("W12", 40), ("K12", 52)])
def test_costly_patterns_are_refused(name, order):
    with pytest.raises(InputError, match="too costly"):
        subgraphs.cost(parse_pattern(name), order)
