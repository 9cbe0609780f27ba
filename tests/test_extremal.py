"""Extremal graphs and given sides, against networkx, brute force and classical values."""

import itertools
import random

import networkx as nx
import numpy as np
import pytest

import cem_jax
from cem_jax.checks.sides import has_sides
from cem_jax.errors import InputError
from cem_jax.notation.claims import parse_problem
from cem_jax.options import PlanOptions
from cem_jax.plans.extremal import recognise
from cem_jax.plans.graphs import graph_plan
from cem_jax.pool.packer import CEILING, Demands, Packer
from cem_jax.spaces import cosets
from cem_jax.spaces.symmetry import keeps, no_symmetry, orbits
from cem_jax.spaces.tied import TiedGraphs

CUBIC = "min_degree == 3; max_degree == 3"


def search(**options):
    return cem_jax.search(**{"models": 4, "generations": 100, "quiet": True, **options})


def most_edges(subject_to, **options):
    return search(maximize="edges", subject_to=subject_to, **options)


def spaces(shape, count):
    rng = random.Random(sum(shape))
    actions = filter(None, (cosets.draw_action(shape, rng) for _ in itertools.count()))
    return [TiedGraphs(own.symmetry(), side=sum(own.shape[:-1])) for own in itertools.islice(actions, count)]


def packed(demands, space, work=3e5):
    ties = space.ties()
    walker = Packer(demands, ties, space.first_word(ties), orbits(space.symmetry.generators), 7)
    walker.walk(work, 10**9)
    return CEILING - walker.best, walker.best_word


def contains(graph, pattern):
    return nx.isomorphism.GraphMatcher(graph, pattern).subgraph_is_monomorphic()


@pytest.mark.parametrize(
    "pattern",
    [
        nx.cycle_graph(4),
        nx.complete_bipartite_graph(2, 3),
        nx.complete_bipartite_graph(3, 3),
        nx.complete_graph(4),
        nx.bull_graph(),
        nx.Graph([(0, 1), (2, 3), (3, 4)]),
    ],
)
def test_a_walker_s_best_graph_has_no_copy_and_no_room_for_an_orbit(pattern):
    demands = Demands([nx.to_numpy_array(pattern) > 0], 0, (0, 0), 0)
    for space in [TiedGraphs(no_symmetry(7)), *spaces((8,), 3), *spaces((4, 4), 2)]:
        merit, word = packed(demands, space)
        graph = nx.from_numpy_array(space.graph(word))
        assert merit == graph.size() and not contains(graph, pattern)
        for orbit in np.flatnonzero((word == 0) & ~space.ties().fixed):
            assert contains(nx.from_numpy_array(space.graph(word + (np.arange(len(word)) == orbit))), pattern)


@pytest.mark.parametrize("girth", [4, 5, 8])
def test_a_walker_keeps_the_girth_and_the_degrees_and_counts_its_defect(girth):
    for space in spaces((30,), 15):
        merit, word = packed(Demands([], girth, (3, 4), 3), space)
        graph = nx.from_numpy_array(space.graph(word))
        near = sum(len(own) for _, own in nx.all_pairs_shortest_path_length(graph, 3))
        defect = len(graph) ** 2 - near + sum(max(0, 3 - degree) for _, degree in graph.degree)
        assert merit == (-defect or graph.size())
        assert nx.girth(graph) >= girth and max(degree for _, degree in graph.degree) <= 4


def test_a_group_acts_on_each_side_by_itself():
    drawn = spaces((14, 21), 60)
    for space in drawn:
        images = space.symmetry.generators
        assert (np.sort(images) == np.arange(space.order)).all() and (
            images[:, : space.side] < space.side
        ).all()
        assert space.side <= 14 and space.order - space.side <= 21
    assert any(len(set(np.bincount(orbits(own.symmetry.generators)))) > 3 for own in drawn)


def known(role, subject, *constraints):
    found = recognise(parse_problem(role, subject, constraints))
    return found and (found.direction, found.girth, found.least, found.most, len(found.patterns))


def test_problems_are_recognised_by_their_meaning():
    spellings = ["girth >= 5", "4 < girth", "not girth <= 4", "copies(K3) + copies(K2_2) == 0"]
    spellings += ["clique_number < 3 and copies(C4) < 1"]
    assert {known("maximize", "edges", text) for text in spellings} == {(0, 5, 0, 0, 0)}
    assert known("minimize", "3 - 2*edges", "copies(K1_4) == 0", "clique_number <= 5") == (0, 0, 0, 3, 1)
    assert known("minimize", "n", "is_regular", "max_degree == 3", "girth == 9") == (-1, 9, 3, 3, 0)
    for other in ("copies(C4) <= 1", "energy <= n", "girth >= 6 or n == 3", "max_degree == 9", "girth == 6"):
        assert not known("maximize", "edges", "copies(K3) == 0", other)
    assert not known("minimize", "edges", "girth >= 5") and not known("maximize", "edges", "diameter <= 2")


@pytest.mark.parametrize(
    ("constraint", "options", "edges"),
    [
        ("girth >= 5", {"n": 32}, 85),
        ("clique_number <= 3", {"n": 31}, 320),
        ("copies(C4) == 0", {"sides": (21, 21)}, 105),
        ("copies(K3_3) == 0", {"sides": (16, 9), "symmetry": "none"}, 77),
        ("copies(C4) == 0", {"sides": (9, 12), "symmetry": "7x3"}, 36),
        ("copies(C4) == 0; is_bipartite", {"n": "10-14"}, 21),
        ("copies(P4) == 0", {"n": 9, "connected": True}, 8),
    ],
)
def test_classical_values_are_reached(constraint, options, edges):
    result = most_edges(constraint, target=edges, **options)
    assert result.found and result.graph.size() == result.score == edges
    if "sides" in options:
        first = options["sides"][0]
        assert not result.matrix[:first, :first].any() and not result.matrix[first:, first:].any()
        assert result.structure["sides"].startswith(f"{{0, ..., {first - 1}}} and ")
        assert "sides of {} and {} vertices".format(*options["sides"]) in str(result)


def test_a_start_of_another_order_is_cut_down_or_extended():
    start = nx.hoffman_singleton_graph()
    start.add_edge(0, min(nx.non_neighbors(start, 0)))  # a forbidden copy does no harm
    for n, edges in ((47, 156), (51, 176)):
        result = most_edges("girth >= 5", n=n, target=edges, start=start, symmetry="none", generations=30)
        assert result.found and nx.girth(result.graph) == 5


def test_a_run_repeats_resumes_and_collects(tmp_path):
    first, second = (most_edges("girth >= 5", n=44, generations=12, out=out) for out in (None, tmp_path))
    assert first.graph6 == second.graph6 and first.evaluations == second.evaluations
    assert most_edges("girth >= 5", n=44, generations=15, out=tmp_path, resume=True).score >= first.score
    graphs = [own.graph for own in most_edges("girth >= 5", n=16, target=28, witnesses=4).witnesses]
    assert len(graphs) == 4 and not any(nx.is_isomorphic(*pair) for pair in itertools.combinations(graphs, 2))


def test_a_descent_and_a_climb_end_at_the_moore_bound(capsys):
    cage = search(minimize="n", subject_to=f"{CUBIC}; girth >= 6", quiet=False)
    assert nx.is_isomorphic(cage.graph, nx.heawood_graph()) and cage.reason == "it found a witness"
    assert [own.n for own in cage.witnesses] == sorted({own.n for own in cage.witnesses}, reverse=True)
    largest = search(maximize="n", subject_to="max_degree <= 3; diameter <= 2", quiet=False)
    assert nx.is_isomorphic(largest.graph, nx.petersen_graph()) and "nan" not in capsys.readouterr().out


@pytest.mark.parametrize("constraints", ["n >= 12; girth >= 5", "not (n < 12 or girth < 5)"])
def test_the_race_keeps_a_limit_on_the_order_however_it_is_spelt(constraints):
    result = search(minimize="n", subject_to=f"{CUBIC}; {constraints}", generations=20)
    assert result.n == 12 and result.reason == "it found a witness" and nx.girth(result.graph) >= 5


def test_any_constraints_can_descend():
    result = search(minimize="n", subject_to="edges >= 7; is_bipartite", generations=5)
    assert result.found and result.n == 6


def test_sides_are_checked_in_any_numbering():
    rng = np.random.default_rng(0)
    for _ in range(150):
        matrix = nx.to_numpy_array(nx.gnp_random_graph(7, 0.2, seed=int(rng.integers(10**6))), dtype=int)
        masks = np.array(list(itertools.product((0, 1), repeat=7)))
        sizes = {mask.sum() for mask in masks if not matrix[mask[:, None] == mask].any()}
        assert {size for size in range(1, 7) if has_sides(matrix, (size, 7 - size))} == sizes - {0, 7}
    star, stated = nx.star_graph(4), {"maximize": "edges"}
    found = [cem_jax.verify(star, sides=sides, **stated)[0].found for sides in ("4,1", "2,3", "1,5")]
    assert found == [True, False, False]


@pytest.mark.parametrize("symmetry", ["auto", "none", "2x3+1x2"])
def test_every_space_of_the_general_search_has_the_sides(symmetry):
    options = PlanOptions(maximize="energy", sides="3,7", symmetry=symmetry)
    plan, rng = graph_plan(options.problems()[0], options), np.random.default_rng(0)
    listed = [
        own for family in plan.families(plan.orders, rng, None) for own in itertools.islice(family.spaces, 9)
    ]
    for space in [*listed, *(own for own, _ in plan.plain(plan.orders))]:
        matrix = space.graph(np.ones(space.length, np.uint8))
        assert matrix[:3, 3:].all() and matrix.sum() == 42 and keeps(space.symmetry, matrix)
    if symmetry == "none":
        forest = nx.disjoint_union_all([nx.star_graph(4), nx.path_graph(3), nx.path_graph(2)])
        adopted = listed[0].graph(listed[0].adopt(nx.to_numpy_array(forest, dtype=int)[::-1, ::-1], rng))
        assert nx.is_isomorphic(nx.from_numpy_array(adopted), forest)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"symmetry": "2x5"}, "cannot make sides"),
        ({"symmetry": [[*range(1, 10), 0]]}, "must keep the first side"),
        ({"smallest": True, "target": 3}, "fixes the order"),
    ],
)
def test_what_does_not_fit_the_sides_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        most_edges("copies(C4) == 0", sides="4,6", **options)
