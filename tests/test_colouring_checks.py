"""The subgraph search against networkx and formulas, and the check on published colourings."""

from itertools import combinations
from math import comb, factorial
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

from cem_jax.checks import subgraphs
from cem_jax.checks.colourings import check_colouring
from cem_jax.checks.subgraphs import count_copies, find_copy, find_hard_copy, growing_cliques
from cem_jax.files.reading import read_graphs
from cem_jax.notation.graph6 import to_graph6
from cem_jax.notation.patterns import parse_pattern, parse_patterns

PAPER = Path(__file__).parent / "data" / "paper_colourings.tex"


def matrix_of(graph):
    return nx.to_numpy_array(graph, dtype=int, weight=None)


def embeddings(host, graph):
    return nx.isomorphism.GraphMatcher(host, graph).subgraph_monomorphisms_iter()


def is_copy(matrix, pattern, copy):
    return len(set(copy)) == pattern.order and all(matrix[copy[u], copy[v]] for u, v in pattern.edges)


@pytest.mark.parametrize("long", [2, 7])
def test_every_small_pattern_against_networkx(long, monkeypatch):
    monkeypatch.setattr(subgraphs, "_LONG", long)
    random = np.random.default_rng(0)
    for seed, graph in enumerate(nx.graph_atlas_g()[:209]):
        if graph.edges:
            pattern = parse_pattern("g6:" + to_graph6(matrix_of(graph)))
            host = nx.gnp_random_graph(7 if len(graph) < 6 else 6, random.uniform(0.3, 0.9), seed=seed)
            count = len(list(embeddings(host, graph))) // len(list(embeddings(graph, graph)))
            assert count_copies(matrix_of(host), pattern) == count
            copy = (find_hard_copy if long == 2 else find_copy)(matrix_of(host), pattern)
            assert is_copy(matrix_of(host), pattern, copy) if count else copy is None


def test_skipping_twins_of_the_host_loses_no_copy():
    random = np.random.default_rng(1)
    for _ in range(150):
        blocks = np.triu(random.integers(2, size=(5, 5)))
        cells = random.integers(5, size=9)
        host = (blocks | blocks.T)[np.ix_(cells, cells)]
        for pattern in parse_patterns("K4 J5 B3 W5 W6 C5 C7 P7 K2_4 K3_3"):
            copy = find_copy(host, pattern)
            assert is_copy(host, pattern, copy) if count_copies(host, pattern) else copy is None


def test_searching_by_parts_loses_no_long_cycle_or_wheel():
    random, outcomes = np.random.default_rng(2), set()
    for seed in range(20):
        # Two pieces that share a vertex, one of them bipartite; half the time, under a hub.
        host = nx.bipartite.random_graph(4, 4, random.uniform(0.4, 1), seed=seed)
        other = nx.gnp_random_graph(8, random.uniform(0.2, 0.6), seed=seed)
        host.add_edges_from((u + 7, v + 7) for u, v in other.edges)
        host.add_edges_from((15, v) for v in range(15 * (seed % 2)))
        order = random.permutation(len(host))
        matrix = matrix_of(host)[np.ix_(order, order)]
        for pattern in parse_patterns("C7 C8 W8 W9"):
            copy = find_hard_copy(matrix, pattern)
            assert is_copy(matrix, pattern, copy) if count_copies(matrix, pattern) else copy is None
            outcomes.add((pattern.name, copy is None))
    assert len(outcomes) == 8


@pytest.mark.parametrize("seed", range(5))
def test_large_cliques_against_networkx(seed):
    graph = nx.gnp_random_graph(40, 0.7, seed=seed)
    size = nx.max_weight_clique(graph, weight=None)[1]
    assert find_copy(matrix_of(graph), parse_pattern(f"K{size}")) is not None
    assert find_copy(matrix_of(graph), parse_pattern(f"K{size + 1}")) is None


@pytest.mark.parametrize(
    ("name", "n", "count"),
    [
        ("B20", 64, comb(64, 2) * comb(62, 20)),
        ("K2_15", 64, comb(64, 2) * comb(62, 15)),
        ("K4_4", 14, comb(14, 8) * 35),
        ("C9", 10, comb(10, 9) * factorial(8) // 2),
        ("g6:C_", 3, 0),
    ],
)
def test_counts_in_complete_graphs(name, n, count):
    assert count_copies(1 - np.eye(n, dtype=int), parse_pattern(name)) == count


@pytest.mark.parametrize(
    ("index", "names", "bound"), [(0, "W5,W7", 14), (1, "K2_5,K3_5", 20), (2, "B3,B6", 17), (3, "B4,B5", 18)]
)
def test_the_papers_colourings_pass_and_fail_once_spoilt(index, names, bound):
    matrix, patterns = read_graphs(PAPER)[index], parse_patterns(names)
    verdict = check_colouring(matrix, patterns)
    assert (verdict.check, verdict.score, verdict.statement) == ("exact", 0, f"R({names}) >= {bound}")

    failures = 0
    for u, v in combinations(range(6), 2):
        spoilt = matrix.copy()
        colour = spoilt[u, v] = spoilt[v, u] = 1 - matrix[u, v]
        verdict = check_colouring(spoilt, patterns)
        if not verdict.found:
            failures += 1
            copy = find_copy(spoilt == colour, patterns[colour])
            assert is_copy(spoilt == colour, patterns[colour], copy) and {u, v} <= set(copy)
            named = f"colour {colour} has a {patterns[colour].name} on vertices {str(copy)[1:-1]}"
            assert verdict.score is None and named in verdict.statement
    assert failures


@pytest.mark.parametrize(
    "matrix",
    [
        [[0, 2], [2, 0]],
        [[0, -1], [-1, 0]],
        [[0, 1], [0, 0]],
        [[1]],
        [[0, 0.5], [0.5, 0]],
        [[0, 1]],
        [],
        [["0"]],
    ],
)
def test_an_invalid_matrix_is_no_witness(matrix):
    assert not check_colouring(np.array(matrix), parse_patterns("K3,K3")).found


def test_clique_numbers():
    def clique_number(matrix):
        return max(clique.bit_count() for clique in growing_cliques(matrix))

    graphs = [nx.gnp_random_graph(25, p, seed=0) for p in np.linspace(0, 1, 12)]
    for graph in graphs:
        assert clique_number(nx.to_numpy_array(graph)) == max(map(len, nx.find_cliques(graph)))
    assert clique_number(1 - np.eye(1200)) == 1200
