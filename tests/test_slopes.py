"""Limits on extremes: their slopes against networkx, and searches that need them."""

import jax
import networkx as nx
import numpy as np
import pytest

import cem_jax
from cem_jax.invariants.batches import Graphs
from cem_jax.invariants.expressions import Evaluator
from cem_jax.invariants.measures import GraphMeasures
from cem_jax.notation.definitions import expand
from cem_jax.notation.parser import parse_comparison, parse_expression
from cem_jax.notation.records import Comparison
from cem_jax.scores.slopes import excess, is_flat


def degrees(graph):
    return np.array([d for _, d in graph.degree])


EXCESS = {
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
        limits = [
            Comparison(expand(c.left), c.operator, expand(c.right)) for c in map(parse_comparison, EXCESS)
        ]
        return [value(excess(limit)) + np.zeros(12) for limit in limits]

    values = excesses(adjacency)
    np.testing.assert_allclose(values, [[oracle(g) for g in graphs] for oracle in EXCESS.values()], atol=1e-5)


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
    cubic = "min_degree == 3; max_degree == 3"
    result = search(maximize="edges", subject_to=cubic, n=40, target=60, generations=400)
    assert result.found and set(degrees(result.graph)) == {3}


@pytest.mark.parametrize("target", [None, 2.5])
def test_breaking_ties_shows_in_no_score(target):
    result = search(minimize="diameter", subject_to="max_degree <= 3", n=10, target=target, generations=150)
    assert nx.is_isomorphic(result.graph, nx.petersen_graph())
    assert (result.score, result.rank, np.nanmin(result.history.scores)) == (2, -2, 2)
    assert not np.nansum(result.history.scores % 1)
