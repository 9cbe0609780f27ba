"""The exact forms of the invariants, against brute force, networkx and published values."""

import itertools
import math
import random
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest

from cem_jax.checks.evaluation import Evaluation
from cem_jax.checks.intervals import Undefined, point
from cem_jax.checks.invariants import EXACT, Graph
from cem_jax.checks.optima.race import Optimum
from cem_jax.checks.spectra import Spectrum
from cem_jax.notation.invariants import INVARIANTS
from cem_jax.notation.parser import parse_formula
from cem_jax.notation.patterns import parse_pattern


def value(text, graph):
    """None if it is undefined."""
    try:
        found = Evaluation(Graph(nx.to_numpy_array(graph, weight=None), sharp=True))(parse_formula(text))
    except Undefined:
        return None
    return found.low if found.exact else float(found.middle)


def small_graph(rng):
    """Many have twins, which the solvers treat specially."""
    graph = nx.gnp_random_graph(rng.randint(2, 7), rng.uniform(0.2, 0.8), rng.randrange(10**6))
    while len(graph) < 7 and rng.random() < 0.7:
        old, new = rng.randrange(len(graph)), len(graph)
        graph.add_node(new)
        graph.add_edges_from((new, other) for other in [*graph[old], *[old] * rng.randrange(2)])
    order = rng.sample(list(graph), len(graph))
    return nx.from_numpy_array(nx.to_numpy_array(graph, order), edge_attr=None)


GRAPHS = [nx.empty_graph(1), nx.empty_graph(2), nx.path_graph(2), nx.complete_graph(5), nx.cycle_graph(7)]
GRAPHS += [small_graph(random.Random(seed)) for seed in range(25)]


def subsets(items):
    items = list(items)
    return (
        set(chosen) for size in range(1, len(items) + 1) for chosen in itertools.combinations(items, size)
    )


def fewest(test):
    return lambda graph: next((len(chosen) for chosen in subsets(graph) if test(graph, chosen)), None)


def most(test):
    def oracle(graph):
        return next(len(s) for s in reversed(list(subsets(graph))) if test(nx.Graph(graph.subgraph(s))))

    return oracle


def forces(graph, filled):
    for _ in graph:
        filled = filled.union(*(rest for v in filled if len(rest := set(graph[v]) - filled) == 1))
    return len(filled) == len(graph)


def gaps(graph, closed):
    edges, n = set(graph.to_directed().edges), len(graph)
    tours = ((*tour, tour[0]) if closed else tour for tour in itertools.permutations(graph))
    return n - 1 + closed - max(len(edges.intersection(itertools.pairwise(tour))) for tour in tours)


def colours(graph):
    def colourable(k, given):
        used = {given[u] for u in graph[len(given)] if u < len(given)} if len(given) < len(graph) else None
        return used is None or any(colourable(k, [*given, c]) for c in range(k) if c not in used)

    return next(k for k in itertools.count() if colourable(k, []))


def smallest_maximal_matching(graph):
    choices = (set(edges) for k in itertools.count() for edges in itertools.combinations(graph.edges, k))
    return next(len(edges) for edges in choices if nx.is_maximal_matching(graph, edges))


independence = most(nx.is_empty)
HARD = {
    "independence_number": independence,
    "clique_number": lambda g: max(map(len, nx.find_cliques(g))),
    "vertex_sum(local_independence*d)": lambda g: sum(
        independence(g.subgraph(g[v])) * d for v, d in g.degree if d
    ),
    "chromatic_number": colours,
    "domination_number": fewest(nx.is_dominating_set),
    "total_domination_number": fewest(lambda g, s: all(s & set(g[v]) for v in g)),
    "independent_domination_number": fewest(
        lambda g, s: nx.is_dominating_set(g, s) and not g.subgraph(s).size()
    ),
    "connected_domination_number": fewest(
        lambda g, s: nx.is_dominating_set(g, s) and nx.is_connected(g.subgraph(s))
    ),
    "minimum_maximal_matching_number": smallest_maximal_matching,
    "zero_forcing_number": fewest(forces),
    "path_cover_number": lambda g: 1 + gaps(g, False),
    "is_traceable": lambda g: not gaps(g, False),
    "is_hamiltonian": lambda g: len(g) > 2 and not gaps(g, True),
    "induced_bipartite_number": most(nx.is_bipartite),
    "induced_forest_number": most(nx.is_forest),
    "induced_tree_number": most(nx.is_tree),
    "induced_path_number": most(lambda g: nx.is_tree(g) and max(d for _, d in g.degree) <= 2),
}


def each_method_alone(optimum, *methods, enough=math.inf):
    """In a race the first method settles a small graph, and would hide a fault in the others."""
    start, lows, highs = (optimum.low, optimum.high), [], []
    for method in methods:
        optimum.low, optimum.high = start
        for _ in range(300):
            if optimum.low >= optimum.high:
                break
            next(method, None)
        lows.append(optimum.low)
        highs.append(optimum.high)
    assert max(lows) == min(highs)
    return point(max(lows))


@pytest.mark.parametrize("text", HARD)
def test_optima_against_brute_force(text, monkeypatch):
    expected = list(map(HARD[text], GRAPHS))
    assert [value(text, graph) for graph in GRAPHS] == expected
    monkeypatch.setattr(Optimum, "race", each_method_alone)
    assert [value(text, graph) for graph in GRAPHS] == expected


def induced_copies(name):
    pattern = nx.Graph(parse_pattern(name).edges)
    pattern.add_nodes_from(range(parse_pattern(name).order))
    return lambda g: len(
        {frozenset(found) for found in nx.isomorphism.GraphMatcher(g, pattern).subgraph_isomorphisms_iter()}
    )


def spectrum(graph, sign=0):
    """Of the adjacency matrix; with a sign, of the Laplacian or the signless one. Largest first."""
    matrix = nx.to_numpy_array(graph)
    return np.linalg.eigvalsh(np.diag(matrix.sum(0)) + sign * matrix if sign else matrix)[::-1]


def if_connected(oracle):
    return lambda g: oracle(g, nx.floyd_warshall_numpy(g).astype(int)) if nx.is_connected(g) else None


def hubs(graph):
    return [v for v, d in graph.degree if d == max(dict(graph.degree).values())]


def hub_distances(graph, distances):
    return [int(distances[pair]) for pair in itertools.combinations(hubs(graph), 2)] or [0]


def havel_hakimi(degrees):
    top, *rest = sorted(degrees, reverse=True)
    return havel_hakimi([d - (place < top) for place, d in enumerate(rest)]) if top else len(degrees)


HUBS = "where(d == max_degree)"
EASY = {
    "components": nx.number_connected_components,
    "vertex_connectivity": lambda g: nx.node_connectivity(g) if len(g) > 1 else 0,
    "edge_connectivity": lambda g: nx.edge_connectivity(g) if len(g) > 1 else 0,
    "distinct_degrees": lambda g: np.count_nonzero(nx.degree_histogram(g)),
    "max_degree_frequency": lambda g: max(nx.degree_histogram(g)),
    "residue": lambda g: havel_hakimi([d for _, d in g.degree]),
    "annihilation_number": lambda g: max(len(s) for s in subsets(g) if sum(map(g.degree, s)) <= g.size()),
    "degeneracy": lambda g: max(min(len(s & set(g[v])) for v in s) for s in subsets(g)),
    "spanning_trees": lambda g: round(spectrum(g, -1)[:-1].prod() / len(g)),
    "positive_inertia": lambda g: sum(spectrum(g) > 1e-9),
    "negative_inertia": lambda g: sum(spectrum(g) < -1e-9),
    "distance_positive_inertia": if_connected(lambda g, far: sum(np.linalg.eigvalsh(far) > 1e-9)),
    "distance_negative_inertia": if_connected(lambda g, far: sum(np.linalg.eigvalsh(far) < -1e-9)),
    "positive_square_energy": lambda g: sum(spectrum(g).clip(min=0) ** 2),
    "negative_square_energy": lambda g: sum(spectrum(g).clip(max=0) ** 2),
    "laplacian_sum(n - 1)": lambda g: sum(spectrum(g, -1)[:-1]),
    "signless_sum(2)": lambda g: sum(spectrum(g, 1)[:2]) if len(g) > 1 else None,
    "adjacency_square_sum(3)": lambda g: sum(spectrum(g)[:3] ** 2) if len(g) > 2 else None,
    "algebraic_connectivity": lambda g: spectrum(g, -1)[-2] if len(g) > 1 else None,
    "average_distance": if_connected(lambda g, _: nx.average_shortest_path_length(g) if g.edges else None),
    "vertex_sum(d*even_distance)": if_connected(
        lambda g, far: sum(d * sum(far[v] % 2 == 0) for v, d in g.degree)
    ),
    "vertex_max(odd_distance)": if_connected(lambda g, far: (far % 2).sum(0).max()),
    "vertex_sum(d*triangles)": lambda g: sum(d * nx.triangles(g, v) for v, d in g.degree),
    f"set_eccentricity({HUBS})": if_connected(lambda g, far: max(min(far[v, u] for u in hubs(g)) for v in g)),
    f"set_min_distance({HUBS})": if_connected(lambda g, far: min(hub_distances(g, far))),
    f"set_max_distance({HUBS})": if_connected(lambda g, far: max(hub_distances(g, far))),
    f"set_mean_distance({HUBS})": if_connected(lambda g, far: np.mean(hub_distances(g, far))),
    f"|neighbours({HUBS})|": lambda g: len({u for v in hubs(g) for u in g[v]}),
    f"count(outer_neighbours({HUBS}))": lambda g: len(nx.node_boundary(g, hubs(g))),
    f"mean_over({HUBS}, triangles)": lambda g: Fraction(sum(nx.triangles(g, hubs(g)).values()), len(hubs(g))),
    f"induced({HUBS}, components)": lambda g: nx.number_connected_components(g.subgraph(hubs(g))),
    "complement(count(where(d % 2 == 1)))": lambda g: sum(d % 2 for _, d in nx.complement(g).degree),
    "square(edges)": lambda g: nx.power(g, 2).size(),
    "is_bipartite": nx.is_bipartite,
    "is_chordal": nx.is_chordal,
    "is_tree": nx.is_tree,
    "is_regular": nx.is_regular,
    "is_eulerian": nx.is_eulerian,
    "is_claw_free": lambda g: not induced_copies("K1_3")(g),
    "is_cograph": lambda g: not induced_copies("P4")(g),
    **{
        f"induced_copies({name})": induced_copies(name)
        for name in ("K3", "P3", "K1_3", "C4", "P4", "J4", "g6:C_")
    },
}


@pytest.mark.parametrize("text", EASY)
def test_the_other_forms_against_networkx(text):
    ours, expected = [value(text, graph) for graph in GRAPHS], list(map(EASY[text], GRAPHS))
    np.testing.assert_allclose(np.array(ours, float), np.array(expected, float), atol=1e-8)


def test_connectivity_below_the_least_degree():
    for seed in range(12):
        graph = nx.random_partition_graph([7, 6], 0.9, 0.08, seed)
        assert value("vertex_connectivity", graph) == nx.node_connectivity(graph)
        assert value("edge_connectivity", graph) == nx.edge_connectivity(graph)


PETERSEN = nx.petersen_graph()


@pytest.mark.parametrize(
    ("graph", "facts"),
    [
        (PETERSEN, "chromatic_number == domination_number == minimum_maximal_matching_number == 3"),
        (
            PETERSEN,
            "total_domination_number == connected_domination_number == 4 and zero_forcing_number == 5",
        ),
        (
            PETERSEN,
            "is_traceable and not is_hamiltonian and spanning_trees == 2000 and positive_inertia == 6",
        ),
        (nx.hoffman_singleton_graph(), "chromatic_number == 4 and independence_number == 15"),
        (nx.hoffman_singleton_graph(), "domination_number == vertex_connectivity == 7 and is_hamiltonian"),
        (nx.mycielski_graph(5), "chromatic_number == 5 and clique_number == 2"),
        (nx.tutte_graph(), "not is_hamiltonian"),
        (
            nx.complete_bipartite_graph(20, 25),
            "path_cover_number == 5 and minimum_maximal_matching_number == 20",
        ),
        (nx.complete_bipartite_graph(20, 25), "zero_forcing_number == 43 and induced_forest_number == 26"),
        (nx.lexicographic_product(nx.cycle_graph(5), nx.complete_graph(8)), "chromatic_number == 20"),
        (nx.path_graph(100), "domination_number == 34 and total_domination_number == 50"),
        (nx.cycle_graph(100), "connected_domination_number == 98 and induced_path_number == 99"),
        (nx.grid_2d_graph(7, 7), "domination_number == 12 and zero_forcing_number == 7"),
    ],
)
def test_published_values(graph, facts):
    assert value(facts, graph) == 1


def test_a_graph_with_no_vertices_has_counts_of_0_and_no_extremes():
    arguments = {"": "", "k": "(1)", "S": "(where(d > 0))", "GRAPH": "(P3)"}
    undefined, true = set(), set()
    for name, invariant in INVARIANTS.items():
        assert bool(invariant.formula) != (name in EXACT)
        text = f"vertex_sum({name})" if invariant.scope == "vertex" else name + arguments[invariant.argument]
        found = value(f"induced(where(d < 0), {text})", PETERSEN)
        (undefined if found is None else true if found else set()).add(name)
    assert true == {"girth", "is_bipartite", "is_planar", "is_claw_free", "is_chordal", "is_cograph"}
    assert {"max_degree", "diameter", "spectral_radius", "set_eccentricity", "average_degree"} <= undefined
    assert not any(name.endswith(("_number", "_inertia", "_energy")) for name in undefined)


def test_inertia_counts_an_eigenvalue_that_floats_cannot_tell_from_zero():
    large = 10**9  # the determinants are -1 and 1
    assert Spectrum(np.array([[large + 1, large], [large, large - 1]])).inertia == (1, 1)
    assert Spectrum(np.array([[1, 10**7, 0], [10**7, 10**14 + 1, 0], [0, 0, 0]])).inertia == (2, 0)
