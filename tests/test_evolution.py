"""The host's search: its moves, the catalogue, shrinking, and templates in words."""

import itertools
import re

import networkx as nx
import numpy as np
import pytest

import cem_jax
from cem_jax import clock
from cem_jax.engine.population import _ranks
from cem_jax.moves import Move
from cem_jax.moves.breeding import Rules, breed
from cem_jax.rows import pack, unpack
from cem_jax.spaces import catalogue, classical
from cem_jax.spaces.describing import describe
from cem_jax.spaces.evolving import CELLS, LARGEST
from cem_jax.spaces.symmetry import cycle_types, with_sides


def matrix(graph):
    return nx.to_numpy_array(graph, dtype=int, weight=None)


def children(graphs, move, count=40, rules=Rules(LARGEST, 0, True)):  # noqa: B008
    parents = np.random.default_rng(0).integers(len(graphs), size=(count, 2))
    recipes = np.column_stack([parents, np.full(count, int(move))])
    rows, orders = breed(*pack(list(map(matrix, graphs))), recipes, rules, np.zeros(100_003, int), 0)
    assert not any(own[n:].any() for own, n in zip(rows, orders))
    assert [np.bitwise_count(own).sum() for own in rows] == [
        unpack(*pair).sum() for pair in zip(rows, orders)
    ]
    return [unpack(own, n) for own, n in zip(rows, orders) if n]


VARIED = [
    nx.path_graph(2),
    nx.lollipop_graph(70, 175),
    nx.cycle_graph(LARGEST),
    nx.star_graph(127),
    *(nx.connected_watts_strogatz_graph(n, 4, 0.5, seed=n) for n in (6, 9, 30, 66)),
    nx.random_labeled_tree(20, seed=0),
]


@pytest.mark.parametrize("move", Move)
def test_a_move_makes_simple_connected_graphs(move):
    made = children(VARIED, move)
    assert made
    for child in made:
        assert (child == child.T).all() and not child.diagonal().any()
        laplacian = np.diag(child.sum(1)) - child
        assert len(child) > 40 or np.linalg.eigvalsh(laplacian)[1] > 1e-9


def is_regular(graph):
    return nx.is_regular(graph) and graph.degree[0] in (3, 4)


REGULAR = [nx.random_regular_graph(degree, 14, seed=1) for degree in (3, 4)]
TREES = [nx.random_labeled_tree(12, seed=seed) for seed in range(3)]


@pytest.mark.parametrize(
    ("holds", "graphs", "moves"),
    [
        (is_regular, REGULAR, "SWITCH TRUNCATE INSERT EXTRACT LIFT"),
        (nx.is_tree, TREES, "REWIRE LEAF SUBDIVIDE CONTRACT COPY_BRANCH CUT_BRANCH SUBDIVIDE_ORBIT SHORTEN"),
        (nx.is_planar, [nx.icosahedral_graph()], "FLIP SIMPLICIAL CONTRACT SUBDIVIDE"),
        (nx.is_chordal, [nx.windmill_graph(3, 4)], "SIMPLICIAL LEAF CONTRACT"),
        (lambda graph: nx.girth(graph) >= 5, [nx.petersen_graph()], "LIFT SUBDIVIDE"),
    ],
)
def test_moves_keep_their_classes(holds, graphs, moves):
    for move in moves.split():
        made = children(graphs, Move[move], 15)
        assert made and all(holds(nx.from_numpy_array(child)) for child in made), move


def test_no_graph_is_made_twice_and_none_is_missed():
    parents = [graph for graph in nx.graph_atlas_g() if len(graph) == 6 and nx.is_connected(graph)]
    assert len(children(parents, Move.ADD, 3000)) == len(parents) - 6  # all but the trees


def test_templates_keep_to_their_cells():
    parent = nx.corona_product(nx.complete_graph(CELLS // 2), nx.complete_graph(1))
    assert children([parent], Move.ADD_CELL)
    for child in children([parent], Move.ADD_CELL, rules=Rules(LARGEST, CELLS, True)):
        closed = child + np.eye(len(child), dtype=int)
        twins = sum(len(child) - len(np.unique(rows, axis=0)) for rows in (child, closed))
        assert len(child) - twins - (child.sum(1) == 2).sum() <= CELLS


def test_equals_share_their_ranks():
    assert _ranks(np.array([1, 5, 5, 0, 9, 2.0]), np.array([0, 0, 0, 1, 0, 1])).tolist() == [
        4,
        2.5,
        2.5,
        2,
        1,
        1,
    ]


def test_the_named_graphs_are_what_they_are_called():
    known = {}
    for shelf in (catalogue.well_known(), catalogue.large()):
        for word in shelf.words(np.arange(len(shelf.orders))).T:
            known[shelf.structure(word)["name"]] = shelf.graph(word)
    facts = {"McGee": (24, 3, 7), "Tutte-Coxeter": (30, 3, 8), "Harries": (70, 3, 10), "Foster": (90, 3, 10)}
    facts |= {"Gray": (54, 3, 8), "Nauru": (24, 3, 6), "Dyck": (32, 3, 6), "Clebsch": (16, 5, 4)}
    for name, (order, degree, girth) in facts.items():
        own = known[f"the {name} graph"]
        assert (len(own), set(own.sum(1)), nx.girth(nx.from_numpy_array(own))) == (order, {degree}, girth)
    assert all((own == own.T).all() and not own.diagonal().any() for own in known.values())


@pytest.mark.parametrize(
    "family, k, graph",
    [
        ("complete bipartite", 4, nx.complete_bipartite_graph(4, 9)),
        ("complete split", 3, nx.complete_multipartite_graph(1, 1, 1, 10)),
        ("Turán", 3, nx.turan_graph(13, 4)),
        ("windmill", 3, nx.windmill_graph(4, 4)),
        ("power of a cycle", 4, nx.circulant_graph(13, [1, 2])),
        ("pineapple", 5, nx.compose(nx.complete_graph(5), nx.star_graph(12))),
        ("kite", 5, nx.lollipop_graph(5, 8)),
        ("barbell", 6, nx.barbell_graph(4, 5)),
        ("tadpole", 4, nx.tadpole_graph(5, 8)),
        ("comet", 4, nx.compose(nx.star_graph(4), nx.path_graph(range(4, 13)))),
        ("double comet", 4, nx.Graph([*nx.path_graph(11).edges, (1, 11), (9, 12)])),
        ("spider", 3, nx.Graph([*nx.path_graph(9).edges, (4, 9), (9, 10), (10, 11), (11, 12)])),
        ("k-ary tree", 3, nx.balanced_tree(3, 2)),
    ],
)
def test_the_classical_families_are_what_they_are_called(family, k, graph):
    assert nx.is_isomorphic(nx.from_numpy_array(classical.member(family, 13, k)), graph)


def test_a_search_of_a_large_order_begins_with_the_classical_families():
    result = cem_jax.search(maximize="edge_sum(abs(di - dj))", n=90, generations=1, quiet=True)
    assert result.score == max(k * (90 - k) * (89 - k) for k in range(90))


def test_a_search_ends_where_the_catalogue_holds_every_graph():
    result = cem_jax.search(minimize="wiener", subject_to="max_degree <= 3", space="trees", n=11, quiet=True)
    trees = list(nx.nonisomorphic_trees(11))
    assert result.score == min(
        nx.wiener_index(tree) for tree in trees if max(dict(tree.degree).values()) <= 3
    )
    assert result.evaluations == len(trees)


def test_old_finds_are_forgotten():
    finds = catalogue.Finds()
    for edges in itertools.islice(itertools.product((0, 1), repeat=15), 700):
        own = np.zeros((6, 6), int)
        own[np.triu_indices(6, 1)] = edges
        finds.add(own + own.T)
    newest = finds.shelves[0]
    assert sum(len(shelf.orders) for shelf in finds.shelves) <= 512
    assert (unpack(newest.rows[-1], 6) == own + own.T).all()


def built(description):
    """The graph that a description in cells stands for."""
    first, *clauses = description.split("; ")
    graph, cells, fresh = nx.Graph(), {}, itertools.count()
    for name, kind in re.findall(r"(\w) = ([^,]+)", first):
        cells[name] = list(itertools.islice(fresh, int(re.sub(r"\D", "", kind) or 1)))
        graph.add_nodes_from(cells[name])
        graph.add_edges_from(itertools.combinations(cells[name], 2) if kind[0] == "K" else ())
    for clause in clauses:
        if clause.startswith("all edges"):
            for a, b in re.findall("([A-Z])([A-Z])", clause):
                graph.add_edges_from(itertools.product(cells[a], cells[b]))
            continue
        path = list(itertools.islice(fresh, int(re.sub(r"\D", "", clause) or 1)))
        nx.add_path(graph, path)
        for end, name in zip((path[0], path[-1]), re.findall("[A-Z]", clause)):
            graph.add_edges_from((end, vertex) for vertex in cells[name])
    return graph


def test_a_description_determines_the_graph():
    parents, count = [nx.barbell_graph(5, 4), nx.complete_bipartite_graph(2, 9), nx.star_graph(9)], 0
    for move in (Move.ADD_PATH, Move.ADD_CELL, Move.STRETCH, Move.VERTEX):
        for child in children(parents, move, 25):
            if "=" in (words := describe(child).get("description", "")):
                count += 1
                spectra = [np.linalg.eigvalsh(own) for own in (child, matrix(built(words)))]
                np.testing.assert_allclose(*spectra, atol=1e-9, err_msg=words)
    assert count > 40


@pytest.mark.parametrize(
    ("graph", "words"),
    [
        (nx.barbell_graph(7, 30), "K7 and K7, linked by a path of 30 vertices"),
        (nx.cycle_graph(9), "C9"),
        (nx.star_graph(7), "K_{1,7}"),
        (nx.complete_multipartite_graph(4, 1, 2), "K_{1,2,4}"),
        (nx.path_graph(9), "P9"),
        (nx.complete_graph(6), "K6"),
        (nx.petersen_graph(), None),
    ],
)
def test_familiar_templates_are_put_plainly(graph, words):
    assert describe(matrix(graph)).get("description") == words


def shuffled(graph):
    order = np.random.default_rng(0).permutation(len(graph))
    return matrix(graph)[np.ix_(order, order)]


def with_tails(graph, *tails):
    for root, length in tails:
        nx.add_path(graph, [root, *range(len(graph), len(graph) + length)])
    return graph


@pytest.mark.parametrize(
    ("graph", "name"),
    [
        (nx.path_graph(70), "P70"),
        (nx.cycle_graph(5), "C5"),
        (nx.complete_graph(2), "K2"),
        (nx.star_graph(7), "K_{1,7}"),
        (nx.complete_multipartite_graph(4, 1, 2), "K_{1,2,4}"),
        (nx.turan_graph(23, 10), "the Turán graph T(23,10)"),
        (nx.complete_multipartite_graph(*[1] * 9, 5), "the complete split graph CS(14,9)"),
        (nx.lollipop_graph(3, 1), "the kite Ki(4,3)"),
        (nx.lollipop_graph(6, 9), "the kite Ki(15,6)"),
        (nx.tadpole_graph(5, 2), "the tadpole Ta(7,5)"),
        (with_tails(nx.complete_graph(4), (0, 1), (0, 1)), "the pineapple PA(6,4)"),
        (with_tails(nx.star_graph(4), (0, 6)), "the comet Co(11,5)"),
        (with_tails(nx.path_graph(1), (0, 3), (0, 1), (0, 2)), "the spider Sp(1,2,3)"),
        (with_tails(nx.star_graph(4), (1, 1), (1, 1)), "the double star S(2,3)"),
        (with_tails(nx.path_graph(4), *[(0, 1), (3, 1)] * 2), "the double comet DC(8,2,2)"),
        (nx.wheel_graph(19), "the wheel W19"),
        (nx.windmill_graph(9, 3), "the friendship graph F9"),
        (with_tails(nx.complete_graph(4), (0, 1), (1, 1)), None),
        (nx.disjoint_union_all([nx.cycle_graph(3), nx.empty_graph(2)]), "K3 + 2K1"),
        (nx.heawood_graph(), "the Heawood graph"),
        # Shrikhande's graph has the spectrum and the parameters of the 4 by 4 rook's graph.
        (
            nx.Graph(
                (v, (v + a) % 4 + 4 * ((v // 4 + b) % 4))
                for v in range(16)
                for a, b in ((1, 0), (0, 1), (1, 1))
            ),
            None,
        ),
    ],
)
def test_a_graph_gets_its_name_however_it_is_labelled(graph, name):
    assert describe(shuffled(graph)).get("name") == name


def test_no_two_small_graphs_share_a_name():
    names = [describe(matrix(graph)).get("name") for graph in nx.graph_atlas_g()[1:]]
    named = list(filter(None, names))
    assert len(set(named)) == len(named) > 150


def test_every_well_known_graph_is_recognised_even_when_time_is_up():
    known = {name: own for n in range(8, 91) for name, own in catalogue.of_order(n) if len(own) == n}
    assert len(known) == len(catalogue.well_known().orders) + len(catalogue.large().orders)
    with clock.running(limit=-9):
        for name, own in known.items():
            given = describe(shuffled(nx.from_numpy_array(own)))["name"]
            spectra = [np.linalg.eigvalsh(one.astype(float)) for one in (own, known.get(given, own))]
            np.testing.assert_allclose(*spectra, atol=1e-9, err_msg=name)


def search(claim, **options):
    return cem_jax.search(claim=claim, generations=140, quiet=True, **options)


def test_a_well_known_graph_is_named():
    result = search("min_degree <= 6", subject_to="girth >= 5")
    assert result.found and result.structure["name"] == "the Hoffman-Singleton graph"


def test_a_find_is_shrunk_unless_its_order_is_given():
    claim = "diameter + clique_number <= 45"
    assert search(claim).n == 45  # a path, or any lollipop
    assert search(claim, n="60-70").n == 60


def test_templates_reach_large_orders_and_are_described():
    result = search("min(clique_number, diameter) <= 40", space="templates")
    assert result.found and 80 <= result.n <= 90 and result.structure["description"]


@pytest.mark.parametrize(
    ("claim", "hypotheses", "holds"),
    [
        ("diameter <= 11", "min_degree == 3; max_degree == 3", lambda g: {d for _, d in g.degree} == {3}),
        ("vertex_connectivity >= 2", "is_planar; min_degree >= 5", nx.is_planar),
        ("min(radius, max_degree) <= 7", "not edges >= n", nx.is_tree),
    ],
)
def test_the_search_stays_inside_the_class(claim, hypotheses, holds):
    result = search(claim, subject_to=hypotheses)
    assert result.found and holds(result.graph) and "graphs of any order" in result.structure["space"]


def test_a_seed_repeats_whatever_was_searched_before():
    first = search("min(radius, max_degree) <= 7", seed=3)
    search("radius * max_degree <= 90")
    again = search("min(radius, max_degree) <= 7", seed=3)
    assert (first.graph6, first.evaluations) == (again.graph6, again.evaluations)


def test_a_predicate_is_refuted_by_a_graph_that_no_catalogue_holds():
    result = search("is_hamiltonian", subject_to="is_bipartite; is_regular; min_degree == 3", n="8-24")
    assert result.found and nx.is_bipartite(result.graph) and {d for _, d in result.graph.degree} == {3}
    assert not any(len(cycle) == result.n for cycle in nx.simple_cycles(result.graph))


def test_symmetries_of_bipartite_graphs_keep_both_sides():
    dealt = [pair for symmetry in cycle_types(12) for pair in with_sides(symmetry)]
    assert ("2x6", 6) in [(symmetry.name, side) for symmetry, side in dealt]
    for symmetry, side in dealt:
        (image,) = symmetry.generators
        assert 0 < side < 12 and set(image[:side]) == set(range(side)) and set(image) == set(range(12))


def test_the_papers_method_refuses_templates():
    with pytest.raises(cem_jax.InputError, match="does not search templates"):
        search("edges <= n", space="templates", method="cem")


def test_a_hypothesis_on_n_says_where_to_look():
    result = search("edges < 3*n", subject_to="2*n == 300")
    assert result.found and result.n == 150


@pytest.mark.parametrize(
    ("options", "holds"),
    [
        ({"space": "trees"}, nx.is_tree),
        ({"subject_to": "is_planar; min_degree >= 2"}, nx.is_planar),
        ({"n": 12}, lambda graph: len(graph) == 12),
    ],
)
def test_the_users_invariant_sees_only_the_graphs_asked_about(options, holds):
    seen = []
    own = {"s": cem_jax.Function(lambda graph: seen.append(holds(graph)) or 0, takes="networkx")}
    assert not cem_jax.search(claim="s <= n", invariants=own, generations=5, quiet=True, **options).found
    assert seen and all(seen)


def test_a_slow_invariant_is_not_asked_about_the_whole_catalogue_first():
    calls = []
    own = {"s": cem_jax.Function(lambda matrix: calls.append(1) or len(matrix), takes="numpy")}
    assert search("s <= 2", invariants=own).n == 3 and len(calls) < 200
