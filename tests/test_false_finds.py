"""Nothing is reported as found that is not so."""

import json
from fractions import Fraction
from pathlib import Path

import jax.numpy as jnp
import networkx as nx
import numpy as np
import pytest

import cem_jax
from cem_jax import Function, InputError, verify

FAULTS = Path(__file__).parent / "data/faults"


def search(**options):
    return cem_jax.search(**{"models": 2, "generations": 60, "quiet": True, "pictures": False, **options})


def trees(a, xp=np):
    return xp.linalg.det((xp.diag(a.sum(1)) - a)[1:, 1:])


def cayley(a):
    return len(a) ** (len(a) - 2)


@pytest.mark.parametrize(
    "function",
    [
        Function(lambda a: trees(a) - cayley(a), "numpy"),
        Function(lambda a: cayley(a) - trees(a), "numpy"),
        Function(lambda a: round(trees(a)) - cayley(a), "numpy"),
        Function(lambda a: (trees(a), cayley(a)), "numpy"),
        Function(lambda a: trees(a, jnp) - float(cayley(a))),
        Function(lambda g: trees(nx.to_numpy_array(g)) - cayley(g), "networkx"),
        Function(lambda g: round(trees(nx.to_numpy_array(g))) - cayley(g), "networkx"),
        Function(lambda g: (round(trees(nx.to_numpy_array(g, weight=None))), cayley(g)), "networkx"),
        Function(lambda a: (1e12 + a.sum() / 7) + 1 / 3 - 1e12 - (a.sum() / 7 + 1 / 3), "numpy"),
    ],
)
def test_rounding_refutes_no_identity(function):
    verdicts = verify([nx.complete_graph(n) for n in range(11, 22)], claim=function)
    assert not any(verdict.found for verdict in verdicts)
    assert any(verdict.score for verdict in verdicts)  # so there was an error to be misled by


@pytest.mark.parametrize(
    "function",
    [
        Function(lambda a: a.sum() / 2 - 77),
        Function(lambda a: a.sum() / 2 - 77.99999, "numpy"),
        Function(lambda a: (a.sum() / 2 + 1e9, 1e9 + 77)),
        Function(lambda a: trees(a) - 0.999999 * cayley(a), "numpy"),
        Function(lambda a: 2 ** int(a.sum()) - (2**156 - 1), "numpy"),
        Function(lambda a: (10**15 + int(a.sum()), 10**15 + 155), "numpy"),
        Function(lambda g: 1 if g.size() == 78 else -(10**18), "networkx"),
        Function(lambda a: len(set(a.sum(0))) - (a == 1).sum() / 200, "numpy"),
        Function(lambda g: (10**30 + g.size(), 10**30 + 77), "networkx"),
        Function(lambda g: (Fraction(g.size(), 10**20), Fraction(77, 10**20)), "networkx"),
    ],
)
def test_true_margins_are_found(function):
    assert verify(nx.complete_graph(13), claim=function)[0].found


def closed_walks(a):
    return (np.linalg.eigvalsh(a) ** 12).sum() - np.trace(np.linalg.matrix_power(a, 12))


@pytest.mark.parametrize(
    "function",
    [
        Function(closed_walks, "numpy"),
        Function(lambda g: closed_walks(nx.to_numpy_array(g, weight=None)), "networkx"),
        Function(lambda a: jnp.linalg.eigvalsh(a.astype("f4")).sum()),
    ],
)
def test_rounding_refutes_no_identity_that_holds_on_every_graph(function):
    graphs = [
        *map(nx.complete_graph, range(9, 20)),
        *(nx.gnp_random_graph(14, 0.7, seed) for seed in range(100)),
    ]
    verdicts = verify(graphs, claim=function)
    assert not any(verdict.found for verdict in verdicts) and max(v.score for v in verdicts) > 1e-6


def test_a_function_may_depend_on_the_labels():
    assert verify(nx.star_graph(5), claim=Function(lambda a: a[0].sum() - 4.5, "numpy"))[0].found


def test_a_checkpoint_of_another_function_is_dropped(tmp_path):
    options = {
        "claim": Function(lambda a: sign * a.sum() - 99, "numpy"),
        "n": 5,
        "out": tmp_path,
        "resume": True,
    }
    sign = 1
    search(**options, space="graphs", generations=3)
    (tmp_path / "results.jsonl").unlink()  # as if it had been interrupted
    sign = -1
    assert search(**options, space="graphs", generations=4).score == -107


@pytest.mark.parametrize("takes", ["jax", "numpy"])
def test_a_search_takes_two_sides(takes):
    function = Function(lambda a: (a.sum() / 2 + 1e9, 1e9 + 14), takes)
    assert search(claim=function, n=6, space="graphs", generations=200).graph.size() == 15
    with pytest.raises(InputError, match="Your function"):
        search(maximize=function, n=6, space="graphs")


def test_a_changed_function_gets_no_old_find(tmp_path):
    scale = 1

    def gap(a):
        return a.sum() * scale - 15

    options = {"claim": Function(gap, "numpy"), "n": 6, "space": "graphs", "out": tmp_path, "resume": True}
    first, saved = search(**options), (tmp_path / "results.jsonl").read_text()
    assert first.found and search(**options).graph6 == first.graph6
    scale = 1 / 2
    with pytest.raises(InputError, match="now gives"):
        search(**options)
    assert (tmp_path / "results.jsonl").read_text() == saved


@pytest.mark.parametrize("stop_on_find", [True, False], ids=["stepwise", "fused"])
def test_a_second_search_sees_a_changed_variable(stop_on_find):
    def miss(a):
        return ((a.sum(0) - degree) ** 2).sum()

    options = {"minimize": miss, "target": 0, "n": 6, "space": "graphs", "symmetry": "none", "generations": 9}
    for degree in (2, 4):
        assert {d for _, d in search(**options, stop_on_find=stop_on_find).graph.degree} == {degree}


def test_a_generator_of_constraints_is_read_once():
    result = search(
        maximize="edges", subject_to=(f"{x} <= 3" for x in ["edges"]), n=6, space="graphs", target=4
    )
    assert not result.found and "edges <= 3" in result.problem


def test_a_start_outside_the_space_is_no_witness_and_the_result_names_the_class():
    assert not search(claim="edges <= n-1", space="trees", n=5, start=FAULTS / "pentagon.g6").found
    result = search(claim="edges < n-1", space="trees", n=5)
    assert result.verdict.figures["among"] == "all trees" and result.headline.endswith("in a tree")
    cycles = [nx.cycle_graph(5), nx.cycle_graph(6), nx.disjoint_union(nx.cycle_graph(4), nx.cycle_graph(3))]
    assert [v.found for v in verify(cycles, maximize="edges", space="bipartite")] == [False, True, False]
    assert not verify(nx.disjoint_union(nx.cycle_graph(3), nx.empty_graph(1)), maximize="n", space="trees")[
        0
    ].found


def test_a_saved_witness_that_fails_todays_check_is_set_aside(tmp_path):
    options = {"claim": "edges < n-1", "space": "trees", "n": 5, "out": tmp_path, "resume": True}
    search(**options)
    for file in (tmp_path / "results.jsonl", tmp_path / "witnesses.jsonl"):
        file.write_text(json.dumps(json.loads(file.read_text()) | {"graph6": "Dhc"}) + "\n")
    assert nx.is_tree(search(**options).graph) and "Dhc" in (tmp_path / "set_aside.jsonl").read_text()
    assert all(verdict.found for verdict in verify(tmp_path / "witnesses.jsonl", claim="edges < n-1"))


def test_an_objective_says_that_it_is_not_proved_optimal():
    assert "not proved optimal" in str(search(maximize="edges", n=6, space="graphs", target=3))


def test_only_negative_roots_are_left_out_and_the_statement_says_so():
    for term in ("d/(m-1)", "log(m-1)", "(m-1)**-1"):
        (verdict,) = verify(FAULTS / "star.txt", claim=f"max_degree <= vertex_max({term})")
        assert not verdict.found and "undefined" in verdict.statement
    (verdict,) = verify(FAULTS / "star.txt", claim="max_degree <= vertex_max(sqrt(m-2))")
    assert verdict.found and "left out" in verdict.statement
    assert (
        "left out" not in verify(FAULTS / "star.txt", claim="max_degree <= vertex_max(sqrt(m))")[0].statement
    )


def test_a_forest_refutes_no_claim_about_the_girth_but_meets_a_constraint_on_it():
    path = nx.path_graph(4)
    for claim in ("girth <= 2*diameter + 1", "1/girth >= 1/n", "min(girth, 9) <= n"):
        assert not verify(path, claim=claim)[0].found
    assert verify(path, claim="edges > n", subject_to="girth >= 5")[0].found
    assert not search(claim="girth <= n", n=5, space="trees", generations=3).found


@pytest.mark.parametrize(
    "theorem",
    ["log(1 + 1/2**n) > 1/2**n - 1/4**n/2", "cos(1/2**n) < 1", "sin(1/2**n) < 1/2**n", "2**(1/4**n) > 1"],
)
def test_enclosures_of_tiny_arguments_hold(theorem):
    assert not any(verdict.found for verdict in verify(map(nx.path_graph, range(20, 200, 10)), claim=theorem))


def test_a_start_and_its_twin_are_one_witness():
    result = search(maximize="edges", target=15, n=6, space="graphs", start=nx.complete_graph(6), witnesses=2)
    assert len(result.witnesses) == 1


def test_verify_names_the_graphs_own_vertices_and_reads_our_colours():
    graph = nx.Graph([("e", "a"), ("a", "b"), ("c", "d"), ("d", "e"), ("c", "e")])
    for (verdict,) in (verify(graph, avoid="K3,K3"), verify([graph], avoid="K3,K3")):
        assert sorted(verdict.statement.split("vertices ")[1][:7].split(", ")) == ["c", "d", "e"]
    result = search(avoid="K3,K3,K3", n=9)
    assert verify(result.graph, avoid="K3,K3,K3")[0].found


def test_square_brackets_are_refused(command):
    assert command("verify", "--claim=matching_number >= [n/2]", FAULTS / "triangle.g6").returncode == 2
