"""Conditions, sets, derived graphs and the user's own invariants, from the text to the verdict."""

import math
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest

from cem_jax import clock, limits
from cem_jax.checks.problems import check
from cem_jax.errors import InputError
from cem_jax.functions import Function
from cem_jax.notation.claims import parse_problem
from cem_jax.notation.definitions import expand, is_whole
from cem_jax.notation.parser import parse_comparison, parse_formula
from cem_jax.notation.printing import show

PETERSEN, PATH, STAR = nx.petersen_graph(), nx.path_graph(4), nx.star_graph(3)


def verdict(subject, graph, *subject_to, role="claim", **invariants):
    problem = parse_problem(role, subject, subject_to, invariants=invariants)
    return check(problem, nx.to_numpy_array(graph, dtype=int))


@pytest.mark.parametrize(
    ("pasted", "plain"),
    [
        ("is_planar", "is_planar == 1"),
        ("not is_planar", "is_planar == 0"),
        ("(n < 3)", "n < 3"),
        ("3 ≤ n < edges", "(3 <= n and n < edges) == 1"),
        ("¬ n < 3 ∨ is_tree ∧ is_regular", "(not (n < 3)) or (is_tree and is_regular)"),
        ("2|n - |edges|| < |where(d = 2)|", "2*abs(n - abs(edges)) < count(where(d == 2))"),
        ("|n - (2|edges|)| < n mod 2", "abs(n - 2*abs(edges)) < n % 2"),
        ("n mod 2 = 1 + (edges mod 2)", "n % 2 == 1 + edges % 2"),
        ("radius <= diameter = 2", "radius <= diameter and diameter == 2"),
        ("n > -7 % 3 + 2exp(n)", "n > 2 + 2*exp(n)"),
        ("for_all(k, 1, n, k(k + 1) > 2k)", "for_all(k, 1, n, k*(k + 1) > 2*k) == 1"),
    ],
)
def test_spellings(pasted, plain):
    assert parse_comparison(pasted) == parse_comparison(plain)
    assert parse_formula(show(formula := parse_formula(pasted))) == formula


@pytest.mark.parametrize(
    "text",
    [
        "(n < 3) < 4",
        "not (is_tree or is_planar) and (n < 3 or n > 4)",
        "(not is_tree) + 1",
        "n % (edges % 3)*2",
        "induced(outer_neighbours(where(not d > m)), square(induced_copies(K1_3) - copies(C4)))",
        "for_all(i, 1, n, for_all(j, i, n, mean_over(where(d >= i), d - j) != 0))",
    ],
)
def test_formulas_are_shown_as_they_were_written(text):
    assert show(parse_formula(text)) == text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("where(d == 2) < 3", "its size is count"),
        ("complement(where(d == 2)) < 3", "its size is count"),
        ("count(n) < 3", "needs a set"),
        ("set_eccentricity(2) < 3", "needs a set"),
        ("count(where(d)) < 3", "needs a comparison"),
        ("n and is_tree", "needs a comparison"),
        ("not n", "needs a comparison"),
        ("mean_over(where(d > 1)) < 3", "two arguments"),
        ("count(where(di > 1)) < 3", "edge_sum"),
        ("vertex_max(complement(d)) < 3", "directly inside"),
        ("vertex_max(for_all(k, 1, d, k > 0))", "directly inside"),
        ("for_all(n, 1, 2, n > 0)", "not in use"),
        ("for_all(k, 1, k, n > 0)", "unknown name 'k'"),
        ("for_all(k, 1, 2, k > 0) and k > 0", "unknown name 'k'"),
        ("for_all(k, 1, 1e9, k > 0)", "at most"),
        ("|n - 2|edges| + 1| < 3", "ambiguous"),
        ("n % 2n < 3", "ambiguous"),
        *((text, "congruence") for text in ("n = 1 mod 4", "n ≠ edges mod 2", "n + 1 mod 2 = 0")),
        *((text, "hypothesis") for text in ("edges <= 3n - 6 (n >= 3)", "edges < n is_tree")),
        *((text, "ambiguous") for text in ("is_tree == n > 3", "n < 3 == 1", "n != edges != radius")),
        *((f"is_tree {word} is_planar", "not a or b") for word in ("=>", "->", "⇒", "<=>", "implies", "if")),
        ("for_all(e, 1, n, 2e-1 > 0)", "ambiguous"),
        ("n % 3 < 1 % 0", "division by zero"),
        ("n < exp(1000)", "too large"),
        ("induced_copies < 3", "graph name"),
        pytest.param("0<(" * 40 + "n" + ")<1" * 40, "chains", id="chains"),
        pytest.param("not " * 900 + "is_tree", "deep", id="denials"),
        pytest.param("square(" * 400 + "n", "deep", id="squares"),
    ],
)
def test_mistakes(text, message):
    with pytest.raises(InputError, match=message):
        parse_comparison(text)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("chromatic_numbr", "chromatic_number"),
        ("Diameter", "diameter"),
        ("raduis", "radius"),
        ("neighbors", "neighbours"),
        ("spanning_tree", "spanning_trees"),
        ("N", "n"),
        ("diameterr", "diameter"),
        ("clique_numbers", "clique_number"),
        *((name, None) for name in ("sinh", "log2", "is_irregular", "is_cochordal", "domination_number_2")),
        *((name, None) for name in ("burning_number", "treewidth", "achromatic_number", "edge_mean", "cot")),
        *((name, None) for name in ("roman_domination_number", "edge_cover_number", "chromatic_index")),
    ],
)
def test_only_a_misspelling_gets_a_suggestion(typed, meant):
    with pytest.raises(InputError, match=f"Did you mean {meant}\\?" if meant else "invariants=.*library.md"):
        parse_formula(typed)


def test_a_chain_is_several_constraints():
    problem = parse_problem("claim", "n < 3", ["3 <= n < 9 and not is_tree", "is_tree or n > 2"])
    assert [part.text for part in problem.constraints] == [
        "3 <= n",
        "n < 9",
        "not is_tree",
        "is_tree or n > 2",
    ]
    assert problem.name.endswith("subject to 3 <= n < 9 and not is_tree; is_tree or n > 2")


def test_what_is_plainly_whole():
    whole = ["is_eulerian", "count(where(m > 2)) % 2", "complement(radius)", "(energy < 3) + n"]
    assert all(is_whole(expand(parse_formula(text))) for text in whole)
    assert not any(is_whole(parse_formula(text)) for text in ["square(energy)", "mean_over(where(d > 1), d)"])


@pytest.mark.parametrize("text", ["complement(n) < 3", "count(neighbours(where(d > 1))) < 3", "is_tree"])
def test_digraphs_lack_some_of_the_vocabulary(text):
    with pytest.raises(InputError, match="digraphs"):
        parse_problem("claim", text, kind="digraphs")


@pytest.mark.parametrize(
    ("claim", "graph", "statement"),
    [
        ("is_hamiltonian", PETERSEN, "is_hamiltonian is false"),
        ("not is_tree", PATH, "is_tree is true"),
        ("1 < radius < diameter", PETERSEN, "radius = 2 = diameter"),
        ("is_planar or n < 9", PETERSEN, "is_planar is false and n = 10 > 9"),
        (
            "for_all(k, 1, n, laplacian_sum(k) < 8 - k)",
            STAR,
            "at k = 3, laplacian_sum(3) = 6.0000 > 5 = 8 - 3",
        ),
        ("for_all(k, 3/2, 7/2, n % k != 1)", PATH, "at k = 3, n % 3 = 1"),
        (
            "count(where(d == laplacian_eigenvalue(2))) < 3",
            STAR,
            "count(where(d == laplacian_eigenvalue(2))) = 3",
        ),
        ("complement(spectral_radius) < 6", PETERSEN, "complement(spectral_radius) = 6"),
        ("spectral_radius != sqrt(3) and n < 4", STAR, "n = 4"),
        ("exp(n) < tan(n)", PATH, "exp(n) = 54.5982 > 1.1578 = tan(n)"),
        ("-n % 3 < 2", PATH, "-n % 3 = 2"),
    ],
)
def test_refutations_say_why(claim, graph, statement):
    found = verdict(claim, graph)
    assert (found.check, found.statement) == ("exact", statement)


@pytest.mark.parametrize(
    ("claim", "graph", "cause"),
    [
        ("spectral_radius < sqrt(3) or n < 4", STAR, "undecided"),
        ("not spectral_radius == sqrt(3)", STAR, "undecided"),
        ("count(where(sqrt(d) >= spectral_radius)) > 5", STAR, "undecided"),
        ("for_all(k, 1, n**9, k < 0)", PATH, "undecided"),
        ("for_all(i, 1, 5000, for_all(j, 1, 3000 + i, n < 0))", PATH, "undecided"),
        ("for_all(k, 2, 1, n < 0)", PATH, "holds"),
        ("for_all(k, 1, n + 1, laplacian_sum(k) < 0)", PATH, "undefined"),
        ("n < 0 and 1/(n - 4) > 0", PATH, "undefined"),
        ("mean_over(where(d > 5), d) < 0", PATH, "undefined"),
        ("complement(diameter) < 0", STAR, "undefined"),
        ("complement(total_domination_number) < 0", STAR, "undefined"),
        ("complement(min(girth, 9)) < 0", nx.cycle_graph(4), "infinite"),
        ("count(where(d < girth)) < 0", PATH, "infinite"),
    ],
)
def test_what_is_not_proved_refutes_nothing(claim, graph, cause):
    found = verdict(claim, graph)
    assert not found.found and cause in found.statement


def test_a_count_may_be_too_large_for_a_float():
    graph = nx.complete_graph(150)  # by Cayley's formula, it has 150**148 spanning trees
    assert verdict("spanning_trees < 5", graph).found
    for claim in ("vertex_max(d + spanning_trees) < 5", "laplacian_sum(spanning_trees) < 5"):
        assert not verdict(claim, graph).found
    assert verdict("spanning_trees", graph, role="maximize").statement.endswith(f" = {150**148}")


def test_figures_name_the_graph_that_they_are_taken_on():
    figures = verdict("complement(max_degree + edges) < domination_number", PETERSEN).figures
    assert {
        "complement(max_degree)": "6",
        "complement(edges)": "30",
        "domination_number": "3",
    }.items() <= figures.items()


def test_a_long_solve_gives_only_bounds(monkeypatch):
    graph = nx.gnp_random_graph(100, 0.5, seed=0)  # its chromatic number is about 15
    with clock.running(-10), pytest.raises(clock.Expired):
        verdict("chromatic_number < 14", graph)
    monkeypatch.setattr(limits, "SOLVE_SECONDS", 0.05)
    assert "undecided" in verdict("chromatic_number < 14", graph).statement
    assert "undecided" in verdict("chromatic_number", graph, role="maximize").statement
    assert verdict("chromatic_number > 50", graph).statement.startswith("chromatic_number = [")


LEAVES = Function(lambda matrix: np.sum(matrix.sum(axis=0) == 1), "numpy")
TOP = Function(lambda matrix: np.linalg.eigvalsh(matrix)[-1], "numpy")


def test_an_own_invariant_is_a_name_like_any_other():
    found = verdict("leaves < max_degree", STAR, "complement(leaves) == 0", leaves=LEAVES)
    assert (found.check, found.statement) == ("float64", "leaves = 3 = max_degree")
    assert verdict("n < 3", STAR, leaves=LEAVES).check == "exact"
    third = Function(lambda graph: Fraction(len(graph), 3), "networkx")
    assert verdict("3*third != n", STAR, third=third).found
    assert verdict("n < 3", STAR, "size == 6", size=Function(np.sum, "numpy")).found
    tree = Function(nx.is_tree, "networkx")
    assert verdict("not tree", STAR, "tree", tree=tree).found


@pytest.mark.parametrize("claim", ["top <= 2*edges/n", "top >= 2*edges/n", "top == spectral_radius"])
def test_rounding_in_an_own_invariant_refutes_nothing(claim):
    for n in range(3, 12):
        assert not verdict(claim, nx.cycle_graph(n), top=TOP).found
        assert not verdict(claim, nx.complete_graph(n), top=TOP).found
    assert verdict("top <= 2*edges/n", STAR, top=TOP).found


def test_a_count_that_rounding_decides_is_not_exact():
    positive = Function(lambda matrix: int(np.sum(np.linalg.eigvalsh(matrix) > 0)), "numpy")
    for n in range(4, 9):
        assert not verdict("mine == positive_inertia", nx.complete_bipartite_graph(3, n), mine=positive).found


def test_an_own_invariant_may_refuse_a_graph():
    vetoed = Function(len, "numpy", check=lambda matrix: False)
    assert "your check rejects" in verdict("mine < 0", STAR, mine=vetoed).statement
    assert "undefined" in verdict("mine > 0", STAR, mine=Function(lambda _: -math.inf, "numpy")).statement
    width = Function(nx.diameter, "networkx")
    assert "not connected" in verdict("width < 0", nx.empty_graph(3), width=width).statement
    with pytest.raises(InputError, match="Your function diameter raised"):
        verdict("complement(width) < 0", STAR, width=width)


@pytest.mark.parametrize("name", ["radius", "di", "and", "neg", "two words", "2x", "", 3])
def test_bad_names_for_an_own_invariant(name):
    with pytest.raises(InputError, match=r"already has a meaning|cannot name"):
        parse_problem("claim", "n < 3", invariants={name: LEAVES})


def test_a_function_takes_constraints():
    assert verdict(LEAVES, STAR, "is_tree", "n <= 4").check == "float64"
    assert verdict(LEAVES, STAR, "n > 4").statement == "the constraint n > 4 fails: n = 4"
