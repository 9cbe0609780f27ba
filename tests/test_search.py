import itertools
import json
import math

import jax.numpy as jnp
import networkx as nx
import numpy as np
import pytest

import cem_jax
from cem_jax import Function, InputError
from cem_jax.history import History


def search(**options):
    return cem_jax.search(**{"models": 3, "generations": 400, "quiet": True, **options})


def has_triangle(graph):
    return any(nx.triangles(graph).values())


@pytest.mark.parametrize("method", ["local", "cem"])
def test_the_only_colouring_of_five_vertices_is_the_pentagon(method):
    result = search(avoid="K3,K3", n=5, method=method)
    assert result.found and result.verdict.statement == "R(K3,K3) >= 6"
    assert nx.is_isomorphic(result.graph, nx.cycle_graph(5))


def test_an_impossible_colouring_ends_by_itself_with_goodmans_two_triangles():
    result = search(avoid="K3,K3", n=6, generations=None)
    assert (result.found, result.verdict.check, result.score) == (False, None, -2)
    assert "small" in result.reason and "nothing found" in str(result)


def test_a_climb_keeps_every_order_and_a_seed_repeats_itself():
    result, again = (search(avoid="K3,K4", generations=30) for _ in range(2))
    orders = [witness.n for witness in result.witnesses]
    assert orders == sorted(set(orders)) and len(orders) > 2 and result.n == orders[-1] == 8
    assert (result.graph6, result.evaluations) == (again.graph6, again.evaluations)


def test_three_colours_and_the_symmetry_that_won():
    result = search(avoid="K3,K3,K3", n=16, symmetry="3x5")
    assert result.found and result.graph6 is None and result.structure["symmetry"] == "3x5"
    for colour in range(3):
        assert not has_triangle(nx.Graph((i, j) for i, j, c in result.graph.edges("colour") if c == colour))


def test_a_group_given_by_generators_yields_the_paley_graph():
    vertices = np.arange(17)
    result = search(avoid="K4,K4", symmetry=[(vertices + 1) % 17, 2 * vertices % 17])
    assert nx.is_isomorphic(result.graph, nx.Graph(nx.paley_graph(17)))


def test_a_start_is_used_whatever_its_order_and_the_order_of_its_colours():
    paley = nx.Graph(nx.paley_graph(17))
    assert search(avoid="K4,K4", n=16, start=paley, symmetry="none", generations=1).found
    circulant = nx.circulant_graph(13, [1, 5])  # its edges have no K3, which must be colour 0 here
    assert search(avoid="K3,K5", n=13, start=circulant, method="cem", generations=1).found


def test_witnesses_are_collected_up_to_isomorphism():
    result = search(avoid="K3,K4", n=8, witnesses=4, generations=30)
    graphs = [witness.graph for witness in result.witnesses]
    assert len(graphs) == 3  # all there are, by McKay's list of Ramsey graphs
    assert not any(itertools.starmap(nx.is_isomorphic, itertools.combinations(graphs, 2)))


def laplacian_margin(graph, term):
    degree = dict(graph.degree)
    mean = {v: sum(degree[u] for u in graph[v]) / degree[v] for v in graph}
    laplacian = np.diag(list(degree.values())) - nx.to_numpy_array(graph)
    return np.linalg.eigvalsh(laplacian)[-1] - max(term(degree[v], mean[v]) for v in graph)


def test_a_sweep_refutes_false_bounds_on_graphs_and_quotients_but_no_proved_one(capsys):
    third, proved, thirtieth = cem_jax.sweep(conj="3,9,30", models=4, generations=40)
    assert (third.found, proved.found, thirtieth.found) == (True, False, True)
    assert third.score == pytest.approx(laplacian_margin(third.graph, lambda d, m: m**2 / d + m))
    margin = laplacian_margin(thirtieth.graph, lambda d, m: m**3 / d**2 + d**2 / m)
    assert thirtieth.score == pytest.approx(margin) and margin > 0 and nx.is_connected(thirtieth.graph)
    assert sum(thirtieth.structure["cell_sizes"]) == thirtieth.n
    assert thirtieth.compile_seconds == 0  # the others compiled all that it needs
    output = capsys.readouterr().out
    assert "is proved" in output and "Found in 2 of 3" in output


def test_smallest():
    result = search(claim="diameter <= 4", n="3-12", space="trees", smallest=True, generations=60)
    assert nx.is_isomorphic(result.graph, nx.path_graph(6))


@pytest.mark.parametrize(("operator", "found"), [("<", True), ("<=", False)])
def test_strict_and_weak_claims_differ_at_equality(operator, found):
    result = search(
        claim=f"adjacency_eigenvalue(1) {operator} max_degree", n=6, space="graphs", generations=8
    )
    assert result.found == found


def test_constraints_are_met_by_the_extremal_graph():
    result = search(maximize="edges", subject_to="copies(K3) == 0", n=10, space="graphs", generations=20)
    assert result.found and result.score == 25
    assert nx.is_isomorphic(result.graph, nx.complete_bipartite_graph(5, 5))


def test_digraphs():
    result = search(minimize="edges", connected=True, n=7, space="digraphs", target=7)
    assert nx.is_isomorphic(result.graph, nx.cycle_graph(7, nx.DiGraph))
    assert "matrix" in json.loads(json.dumps(result.to_json()))


def cubic_error(adjacency):
    return ((adjacency.sum(0) - 3) ** 2).sum()


@pytest.mark.parametrize(
    "function",
    [
        cubic_error,
        Function(cubic_error, "numpy"),
        Function(lambda g: sum((d - 3) ** 2 for _, d in g.degree), "networkx"),
    ],
)
def test_functions(function):
    result = search(minimize=function, target=0, n=8, space="graphs")
    assert result.verdict.check == "float64" and {d for _, d in result.graph.degree} == {3}


@pytest.mark.parametrize("scale", [1e-9, 1e9])
def test_the_scale_of_the_score_does_not_matter(scale):
    result = search(
        minimize=lambda a: scale * cubic_error(a),
        target=0,
        n=20,
        space="graphs",
        symmetry="none",
        generations=60,
    )
    assert result.found


@pytest.mark.parametrize("method", ["local", "cem"])
def test_candidates_that_fail_the_check_hide_no_witness(method):
    """Most graphs pass on the device, the densest best of all; the check wants just 9 edges."""
    function = Function(lambda a: a.sum() / 2 - 8.5, check=lambda matrix: matrix.sum() == 18)
    result = search(claim=function, n=7, space="graphs", method=method)
    assert result.found and result.graph.number_of_edges() == 9


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda a: jnp.sqrt(8 - a.sum()), "returned nan"),
        (lambda a: a.sum(0), r"returned float..\[5\]"),
        (lambda a: np.linalg.det(a), 'takes="numpy"'),
        (Function(lambda a: 1 // 0, "numpy"), "raised ZeroDivisionError"),
        (Function(lambda a: None, "networkx"), "Your function"),
    ],
)
def test_a_broken_function_gets_a_message_about_it(function, message):
    with pytest.raises(InputError, match=message):
        search(maximize=function, n=5, space="graphs")


def test_a_climb_goes_as_far_beside_an_accelerator(accelerator):
    graph = search(avoid="K3,K9", n="30-35").graph
    assert len(graph) == 35 and max(map(len, nx.find_cliques(graph))) == 8
    assert not any(nx.triangles(nx.complement(graph)).values())


@pytest.mark.parametrize("method", ["local", "cem"])
def test_a_miss_by_backtracking_reports_its_true_count(method):
    result = search(avoid="K3,K8", n=30, method=method, generations=2, batch_size=20)
    cliques = sum(len(clique) == 8 for clique in nx.enumerate_all_cliques(result.graph))
    triangles = sum(nx.triangles(nx.complement(result.graph)).values()) // 3
    assert not result.found and result.score == -(cliques + triangles)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"conj": 41, "n": 5000, "method": "cem"}, "not within 2 to 256"),
        ({"avoid": "K30,K30", "n": 513}, "512"),
        ({"claim": "n <= 9**9**9**9"}, "large"),
        ({"conj": 41, "n": 200, "method": "cem", "batch_size": 10**6}, "GiB"),
        ({"conj": 41, "n": 256, "models": 10_000}, "GiB"),
        ({"conj": 41, "models": 0}, "models must be"),
        ({"conj": 41, "modles": 1}, "Did you mean models"),
        ({"conj": "3,4"}, "sweep"),
        ({"avoid": "K3"}, "each of 2"),
        ({"avoid": "K3,K3", "n": 5, "symmetry": "2x3"}, "does not fit"),
        ({"maximize": "edges"}, "needs --n"),
        ({"claim": "diameter <= 3", "space": "quotients"}, "does not determine"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        search(**options)


def test_a_long_history_stays_small_and_even():
    history = History(np.zeros(0, int), np.zeros((0, 100), np.float32))
    for generation in range(1, 20_001):
        history.extend(History(np.array([generation]), np.full((1, 100), math.log(generation))))
    assert 40 <= len(history.generations) <= 81 and history.generations[-1] == 20_000
    assert np.diff(history.generations).max() < 2000
    np.testing.assert_allclose(history.scores[:, 0], np.log(history.generations), rtol=1e-6)


def test_no_order_of_a_range_is_skipped():
    assert search(claim="n != 19", n="17-30", space="trees").n == 19


def test_a_start_that_is_a_witness_counts_and_smallest_goes_below_a_single_order():
    result = search(
        claim="diameter <= 7", start=nx.path_graph(11), n=11, space="trees", smallest=True, generations=9
    )
    assert [result.witnesses[0].n, result.witnesses[0].generations, result.n] == [11, 0, 9]


def test_a_quotient_too_large_to_build_is_no_witness():
    assert not search(
        claim="min_degree >= 1", space="quotients", n=7, method="cem", batch_size=5, generations=1
    ).found


def test_the_history_of_a_minimum_has_its_sign_and_an_infinite_objective_does_not_count():
    assert (
        search(minimize="edges", connected=True, n=6, space="graphs", generations=2).history.scores.min() == 5
    )
    assert search(maximize="girth", n=6, space="graphs", generations=2).score == 6
