"""The Numba kernels against brute force and networkx."""

import functools
import itertools
import math
import random
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest

from cem_jax.kernels import compiling, registry

AMPLE = 10**10


def pack(graphs, size):
    matrices = np.zeros((len(graphs), size, 256), bool)
    for matrix, graph in zip(matrices, graphs):
        for u, v in graph.edges:
            matrix[u, v] = matrix[v, u] = True
    return np.packbits(matrices, -1, bitorder="little").view(np.uint64)


def run(name, graphs, budget=AMPLE, pattern=None):
    orders = np.array([len(graph) for graph in graphs])
    size = min(orders.max() + 1, 256)
    argument = None if pattern is None else pack([pattern], len(pattern))[0]
    width = registry.width(name, size)
    values, left = compiling.run(registry.kernel(name), pack(graphs, size), orders, budget, argument, width)
    return values[:, 0] if width == 1 else values, left


def shuffled(graph, seed=0):
    labels = random.Random(seed).sample(range(len(graph)), len(graph))
    return nx.relabel_nodes(graph, dict(zip(graph, labels)))


def blow_up(base, sizes, cliques):
    graph = nx.Graph()
    graph.add_nodes_from((v, i) for v in base for i in range(sizes[v]))
    pairs = itertools.combinations(graph, 2)
    graph.add_edges_from([(a, b) for a, b in pairs if base.has_edge(a[0], b[0]) or a[0] == b[0] in cliques])
    return nx.convert_node_labels_to_integers(graph)


def random_graph(n, rng):
    kind = rng.randrange(4)
    if kind == 0:
        graph = nx.random_labeled_tree(n, seed=rng)
        graph.add_edges_from(rng.sample(range(n), 2) for _ in range(rng.randrange(5)))
    elif kind == 1:
        k = rng.randint(n // 2, n - 1)
        classes = [*range(k), *rng.choices(range(k), k=n - k)]
        sizes = [classes.count(v) for v in range(k)]
        graph = blow_up(nx.gnp_random_graph(k, 0.45, seed=rng), sizes, rng.sample(range(k), k // 2))
    else:
        graph = nx.gnp_random_graph(n, rng.uniform(0.15, 0.45 if kind == 2 else 0.9), seed=rng)
    return shuffled(graph, rng.random())


@functools.cache
def small_graphs():
    rng, atlas = random.Random(0), nx.graph_atlas_g()
    return [
        *atlas[:53],
        *rng.sample(atlas[53:], 60),
        *(random_graph(rng.randint(8, 10), rng) for _ in range(60)),
    ]


class Subsets:
    """Facts about every set of vertices of a graph, as arrays indexed by bit mask."""

    def __init__(self, graph):
        self.n = n = len(graph)
        self.rows = [sum(1 << u for u in graph[v]) for v in range(n)]
        self.masks = masks = np.arange(1 << n)
        self.all = masks[-1]
        self.size = np.bitwise_count(masks).astype(int)
        inside = masks[:, None] >> np.arange(n) & 1
        degrees = inside * np.bitwise_count(masks[:, None] & np.array(self.rows, int))
        self.edges, self.max_degree = degrees.sum(1) // 2, degrees.max(1, initial=0)
        self.near = np.bitwise_or.reduce(inside * np.array(self.rows, int), axis=1)
        part = masks & -masks
        for _ in range(n):
            part = (part | self.near[part]) & masks
        self.connected, self.independent = part == masks, self.edges == 0
        self.dominating = self.near | masks == self.all
        self.cycle = self.connected & (self.max_degree == 2) & (self.edges == self.size)
        self.tree = self.connected & (self.edges == np.maximum(self.size - 1, 0))

    def least(self, chosen):
        return self.size[chosen].min() if chosen.any() else math.nan

    def most(self, chosen):
        return self.size[chosen].max()

    def without(self, forbidden):
        for v in range(self.n):
            forbidden = forbidden | forbidden[self.masks & ~(1 << v)]
        return ~forbidden

    def fewest_parts(self, allowed):
        covered, parts = np.array([0]), 0
        while self.all not in covered:
            pieces = self.masks[allowed]
            covered = np.unique((covered[:, None] | pieces)[covered[:, None] & pieces == 0])
            parts += 1
        return parts

    def path_ends(self, starts):
        ends = np.where(self.size == 1, self.masks & starts, 0)
        for _ in range(self.n):
            for v in range(self.n):
                ends |= (self.masks & 1 << v) * (ends[self.masks & ~(1 << v)] & self.rows[v] != 0)
        return ends

    def matched(self):
        matched = self.masks == 0
        for u, v in itertools.combinations(range(self.n), 2):
            if self.rows[u] >> v & 1:
                edge = 1 << u | 1 << v
                matched = matched | (self.masks & edge == edge) & matched[self.masks ^ edge]
        return matched

    def forcing(self):
        filled = self.masks
        for v in list(range(self.n)) * self.n:
            blank = self.rows[v] & ~filled
            filled = filled | blank * (filled >> v & 1) * (self.size[blank] == 1)
        return filled == self.all


subsets = functools.cache(Subsets)
OPTIMA = {
    "independence_number": lambda s: s.most(s.independent),
    "clique_number": lambda s: s.most(s.edges == s.size * (s.size - 1) // 2),
    "induced_bipartite_number": lambda s: s.most(s.without(s.cycle & (s.size % 2 == 1))),
    "induced_forest_number": lambda s: s.most(s.without(s.cycle)),
    "induced_tree_number": lambda s: s.most(s.tree),
    "induced_path_number": lambda s: s.most(s.tree & (s.max_degree <= 2)),
    "chromatic_number": lambda s: s.fewest_parts(s.independent),
    "minimum_maximal_matching_number": lambda s: s.least(s.matched() & s.independent[::-1]) // 2,
    "domination_number": lambda s: s.least(s.dominating),
    "total_domination_number": lambda s: s.least(s.near == s.all),
    "independent_domination_number": lambda s: s.least(s.dominating & s.independent),
    "connected_domination_number": lambda s: s.least(s.dominating & s.connected),
    "zero_forcing_number": lambda s: s.least(s.forcing()),
    "path_cover_number": lambda s: s.fewest_parts(s.path_ends(s.all) != 0),
    "is_traceable": lambda s: s.fewest_parts(s.path_ends(s.all) != 0) - 1 if s.n else 1,
    "is_hamiltonian": lambda s: (
        0 if s.n > 2 and s.path_ends(1)[-1] & s.rows[0] else max(s.fewest_parts(s.path_ends(s.all) != 0), 1)
    ),
}
MAXIMA = list(OPTIMA)[:6]


def residue(graph):
    degrees = sorted((d for _, d in graph.degree), reverse=True)
    while degrees and degrees[0]:
        degrees = sorted((d - (i < degrees[0]) for i, d in enumerate(degrees[1:])), reverse=True)
    return len(degrees)


POLYNOMIAL = {
    "matching_number": lambda graph: len(nx.max_weight_matching(graph)),
    "components": nx.number_connected_components,
    "vertex_connectivity": lambda graph: nx.node_connectivity(graph) if len(graph) > 1 else 0,
    "edge_connectivity": lambda graph: nx.edge_connectivity(graph) if len(graph) > 1 else 0,
    "residue": residue,
    "degeneracy": lambda graph: max(nx.core_number(graph).values(), default=0),
    "girth": nx.girth,
}
CLASSES = {
    "is_bipartite": nx.is_bipartite,
    "is_planar": nx.is_planar,
    "is_chordal": lambda graph: len(graph) == 0 or nx.is_chordal(graph),
    "is_claw_free": lambda graph: (
        not nx.isomorphism.GraphMatcher(graph, nx.star_graph(3)).subgraph_is_isomorphic()
    ),
    "is_cograph": lambda graph: (
        not nx.isomorphism.GraphMatcher(graph, nx.path_graph(4)).subgraph_is_isomorphic()
    ),
}


def test_the_registry_does_not_import_numba():
    code = "import sys, cem_jax.kernels.registry; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("name", OPTIMA)
def test_optima_equal_brute_force(name):
    values, left = run(name, small_graphs())
    np.testing.assert_array_equal(values, [OPTIMA[name](subsets(graph)) for graph in small_graphs()])
    assert (left >= 0).all()


@pytest.mark.parametrize("name", OPTIMA)
@pytest.mark.parametrize("budget", [0, 1000, 5000])
def test_a_spent_budget_gives_a_solution_and_says_so(name, budget):
    graphs = [*small_graphs(), *(nx.gnp_random_graph(22, 0.25, seed=seed) for seed in range(20))]
    exact, (values, left) = run(name, graphs)[0], run(name, graphs, budget)
    np.testing.assert_array_equal(values[left >= 0], exact[left >= 0])
    np.testing.assert_array_equal(np.isnan(values), np.isnan(exact))
    assert not (values > exact if name in MAXIMA else values < exact).any()
    assert not (values > [max(len(graph), 1) for graph in graphs]).any()
    assert budget or (left < 0).any()


def test_independent_sets_of_graphs_with_long_pendant_trees():
    rng, graphs = random.Random(4), []
    for _ in range(30):
        graph = nx.gnp_random_graph(10, rng.random(), seed=rng)
        graph.add_edges_from((v, rng.choice([v - 1, rng.randrange(v)])) for v in range(10, 26))
        graphs.append(shuffled(graph))
    graphs += [nx.random_regular_graph(3, 24, seed=rng) for _ in range(10)]
    sizes = [[len(members) for members in nx.find_cliques(nx.complement(graph))] for graph in graphs]
    assert list(run("independence_number", graphs)[0]) == list(map(max, sizes))
    assert list(run("independent_domination_number", graphs)[0]) == list(map(min, sizes))


def test_well_known_graphs():
    graphs = [nx.petersen_graph(), nx.mycielski_graph(4), nx.chvatal_graph(), nx.tutte_graph()]
    assert list(run("chromatic_number", graphs)[0]) == [3, 4, 4, 3]
    assert list(run("is_hamiltonian", graphs)[0]) == [1, 0, 0, 1]
    assert list(run("is_traceable", graphs)[0]) == [0, 0, 0, 0]


def test_a_path_cover_of_a_blow_up_is_proved_by_its_separator():
    # Without the 15 middle vertices there are 21 components.
    graph = shuffled(blow_up(nx.path_graph(3), [20, 15, 40], cliques=[2]))
    values, left = run("path_cover_number", [graph], budget=10**7)
    assert values[0] == 6 and left[0] >= 0


@pytest.mark.parametrize("name", POLYNOMIAL)
def test_polynomial_invariants_equal_networkx_whatever_the_budget(name):
    rng = random.Random(1)
    graphs = [*small_graphs(), *(random_graph(rng.randint(12, 24), rng) for _ in range(15))]
    graphs.append(shuffled(nx.barbell_graph(6, 0)))
    values, left = run(name, graphs, budget=1)
    np.testing.assert_array_equal(values, [POLYNOMIAL[name](graph) for graph in graphs])
    assert (left >= 0).all()


@pytest.mark.parametrize("name", CLASSES)
def test_a_defect_is_zero_just_inside_the_class(name):
    values, left = run(name, small_graphs(), budget=1)
    np.testing.assert_array_equal(np.sign(values), [not CLASSES[name](graph) for graph in small_graphs()])
    assert (left >= 0).all()


def test_planarity_near_the_threshold():
    rng = random.Random(2)
    orders = [rng.randint(6, 30) for _ in range(500)]
    graphs = [nx.gnm_random_graph(n, n + rng.randint(3, 10), seed=rng) for n in orders]
    for _ in range(20):
        grid = shuffled(nx.triangular_lattice_graph(9, 40, with_positions=False), rng.random())
        grid.remove_edges_from(rng.sample(list(grid.edges), 300))
        grid.add_edge(*rng.sample(range(len(grid)), 2))
        graphs.append(grid)
    np.testing.assert_array_equal(run("is_planar", graphs)[0] == 0, [nx.is_planar(graph) for graph in graphs])


def test_values_at_vertices_and_pairs():
    graphs = small_graphs()
    tables = [run(name, graphs)[0] for name in ("triangles", "local_independence", "distances")]
    size = tables[0].shape[1]
    for graph, triangles, local, distances in zip(graphs, *tables):
        n, s = len(graph), subsets(graph)
        assert list(triangles) == [nx.triangles(graph, v) for v in range(n)] + [0] * (size - n)
        assert list(local[:n]) == [s.most(s.independent & (s.masks & ~row == 0)) for row in s.rows]
        expected = np.minimum(nx.floyd_warshall_numpy(graph, range(n)), registry.UNREACHED)
        np.testing.assert_array_equal(distances.reshape(size, size), np.pad(expected, (0, size - n)))


def embeddings(graph, pattern, induced):
    maps = np.array(list(itertools.permutations(graph, len(pattern))), int).reshape(-1, len(pattern))
    found = nx.to_numpy_array(graph, range(len(graph)))[maps[:, :, None], maps[:, None, :]]
    wanted = nx.to_numpy_array(pattern, range(len(pattern)))
    return (found == wanted if induced else found >= wanted).all((1, 2)).sum()


@pytest.mark.parametrize("name", ["copies", "induced_copies"])
def test_embeddings_of_every_pattern_up_to_five_vertices(name):
    graphs = [nx.empty_graph(0), *(nx.gnp_random_graph(7, p, seed=3) for p in (0.3, 0.5, 0.8))]
    for pattern in nx.graph_atlas_g()[1:53]:
        expected = [embeddings(graph, pattern, name == "induced_copies") for graph in graphs]
        assert list(run(name, graphs, pattern=pattern)[0]) == expected


def test_a_long_count_stops_at_the_budget():
    values, left = run("copies", [nx.complete_graph(200)], 10**5, nx.cycle_graph(9))
    assert left[0] < 0 < values[0] < math.perm(200, 9)


LARGE = [
    nx.path_graph(256),
    nx.cycle_graph(201),
    nx.complete_bipartite_graph(60, 70),
    nx.lollipop_graph(30, 99),
]
ON_LARGE = {
    "independence_number": [128, 100, 70, 51],
    "clique_number": [2, 2, 2, 30],
    "chromatic_number": [2, 3, 2, 30],
    "matching_number": [128, 100, 60, 64],
    "minimum_maximal_matching_number": [85, 67, 60, 48],
    "domination_number": [86, 67, 2, 34],
    "total_domination_number": [128, 101, 2, 51],
    "independent_domination_number": [86, 67, 60, 34],
    "connected_domination_number": [254, 199, 2, 99],
    "zero_forcing_number": [1, 2, 128, 29],
    "path_cover_number": [1, 1, 10, 1],
    "is_hamiltonian": [1, 0, 10, 1],
    "induced_bipartite_number": [256, 200, 130, 101],
    "induced_forest_number": [256, 200, 71, 101],
    "induced_tree_number": [256, 200, 71, 101],
    "induced_path_number": [256, 200, 3, 101],
    "vertex_connectivity": [1, 2, 60, 1],
    "edge_connectivity": [1, 2, 60, 1],
    "degeneracy": [1, 2, 60, 29],
    "girth": [math.inf, 201, 4, 3],
}


@pytest.mark.parametrize("name", ON_LARGE)
def test_large_structured_graphs_are_solved_within_a_small_budget(name):
    values, left = run(name, [shuffled(graph) for graph in LARGE], budget=10**8)
    assert list(values) == ON_LARGE[name]
    assert (left >= 0).all()
