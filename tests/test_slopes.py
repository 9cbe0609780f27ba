"""Limits on extremes: their slopes against networkx, and searches that need them."""

import jax
import networkx as nx
import numpy as np
import pytest

import cem_jax
from cem_jax.invariants.arcs import HostEvaluator
from cem_jax.invariants.batches import Graphs
from cem_jax.invariants.expressions import Evaluator
from cem_jax.invariants.host import HostGraphs, pack
from cem_jax.invariants.measures import GraphMeasures
from cem_jax.notation.claims import parse_problem
from cem_jax.notation.definitions import expand
from cem_jax.notation.parser import parse_comparison, parse_expression
from cem_jax.notation.records import Call
from cem_jax.scores.formulas import FormulaScore
from cem_jax.scores.slopes import excess, is_flat


def degrees(graph):
    return np.array([d for _, d in graph.degree])


def closing_edges(graph, girth):
    """For each root, the edges outside a breadth-first tree that close too short a walk; the mean."""
    total = 0
    for root, depth in nx.all_pairs_shortest_path_length(graph):
        others = nx.restricted_view(graph, [], list(nx.bfs_edges(graph, root))).edges
        total += sum(depth[i] + depth[j] + 1 < girth for i, j in others if i in depth)
    return total / len(graph)


EXCESS = {
    "girth >= 6": lambda g: closing_edges(g, 6),
    "n/3 < girth": lambda g: closing_edges(g, 4),
    "max_degree <= 3": lambda g: sum(d - 3 for d in degrees(g) if d > 3),
    "3 > max_degree": lambda g: sum(d - 2 for d in degrees(g) if d > 2),
    "min_degree == 4": lambda g: sum(4 - d for d in degrees(g) if d < 4),
    "min_degree == max_degree": lambda g: abs(degrees(g) - degrees(g).mean()).sum(),
    "edge_max(di + dj) <= 6": lambda g: sum(max(g.degree[i] + g.degree[j] - 6, 0) for i, j in g.edges),
    "diameter <= 2": lambda g: np.maximum(nx.floyd_warshall_numpy(g) - 2, 0).sum() / len(g),
    "vertex_max(d) <= vertex_min(d)": lambda g: abs(degrees(g) - degrees(g).mean()).sum(),
    "-vertex_max(d) >= -3": lambda g: sum(d - 3 for d in degrees(g) if d > 3),
    "2 >= vertex_max(eccentricity)": lambda g: np.maximum(nx.floyd_warshall_numpy(g) - 2, 0).sum() / len(g),
    "max_degree >= 3": lambda g: 0,
    "max_degree != 3": lambda g: 0,
    "edges <= 3": lambda g: 0,
}


def test_the_excess_of_padded_graphs():
    graphs = [nx.connected_watts_strogatz_graph(9, 2 + seed % 3, 0.6, seed=seed) for seed in range(12)]
    adjacency = np.stack([np.pad(nx.to_numpy_array(g, dtype="f4"), (0, 3)) for g in graphs], -1)

    @jax.jit
    def excesses(adjacency):
        value = Evaluator(GraphMeasures(Graphs(adjacency, np.int32(9)), directed=False))
        return [value(slope) + np.zeros(12) for slope in slopes]

    slopes = [excess(expand(Call(c.operator, (c.left, c.right)))) for c in map(parse_comparison, EXCESS)]
    on_host = HostEvaluator(HostGraphs(*pack([nx.to_numpy_array(g) for g in [*graphs, nx.path_graph(11)]])))
    expected = [[oracle(g) for g in graphs] for oracle in EXCESS.values()]
    np.testing.assert_allclose(excesses(adjacency), expected, atol=1e-5)
    np.testing.assert_allclose(
        [(on_host(slope) + np.zeros(13))[:12] for slope in slopes], expected, atol=1e-9
    )


@pytest.mark.parametrize(
    "spellings",
    [
        [
            "copies(C3) + copies(C4) == 0",
            "girth >= 5",
            "girth > 4",
            "5 <= girth",
            "not girth < 5",
            "9 - 2*girth < 0",
        ],
        ["girth >= 7", "girth > 6", "girth/2 >= 3.2"],
        ["copies(K3) == 0", "clique_number <= 2", "3 > clique_number", "girth > 3"],
        ["copies(K4) == 0", "clique_number < 4"],
        ["is_regular", "max_degree == min_degree", "is_regular != 0"],
        ["is_tree", "edges == n - 1 and components == 1"],
        [
            "is_planar",
            "is_planar == 1",
            "is_planar >= 1",
            "is_planar != 0",
            "1 == is_planar",
            "not not is_planar",
        ],
        ["is_eulerian", "not 1 - is_eulerian > 0"],
        ["components == 1", "components < 2"],
    ],
    ids=lambda spellings: spellings[0],
)
def test_a_constraint_has_one_slope_however_it_is_spelt(spellings):
    graphs = [nx.gnp_random_graph(12, p, seed) for seed, p in enumerate(np.geomspace(0.05, 0.9, 20))]
    value = HostEvaluator(HostGraphs(*pack([nx.to_numpy_array(graph) for graph in graphs])))
    scores = [FormulaScore(parse_problem("maximize", "edges", [text])) for text in spellings]
    with np.errstate(all="ignore"):
        first, *others = (list(score.violation(value)) for score in scores)
    assert len(set(first)) > 3 and others == [first] * len(others)


@pytest.mark.parametrize(
    ("text", "sign", "flat"),
    [
        ("max_degree", -1, True),
        ("vertex_max(d)", -1, True),
        ("-max_degree", 1, True),
        ("edge_min(di + dj)", 1, True),
        ("diameter", -1, True),
        ("max_degree", 1, False),
        ("vertex_max(m)", -1, False),
    ],
)
def test_an_objective_is_flat_however_it_is_spelt(text, sign, flat):
    assert is_flat(expand(parse_expression(text)), sign) == flat


def search(**options):
    return cem_jax.search(models=2, space="graphs", symmetry="none", quiet=True, **options)


def test_a_cubic_graph_is_found_among_all_graphs():
    cubic = "min_degree == 3; max_degree == 3"  # with `edges` as the objective, the race would take it
    result = search(maximize="edges**2", subject_to=cubic, n=40, target=3600, generations=400)
    assert result.found and set(degrees(result.graph)) == {3}


@pytest.mark.parametrize("target", [None, 2.5])
def test_breaking_ties_shows_in_no_score(target):
    result = search(minimize="diameter", subject_to="max_degree <= 3", n=10, target=target, generations=70)
    assert nx.is_isomorphic(result.graph, nx.petersen_graph())
    assert (result.score, result.rank, np.nanmin(result.history.scores)) == (2, -2, 2)
    assert not np.nansum(result.history.scores % 1)
