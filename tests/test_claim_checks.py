import csv
import math
import random
from fractions import Fraction
from pathlib import Path

import mpmath
import networkx as nx
import numpy as np
import pytest

from cem_jax.checks import decimals, problems
from cem_jax.checks.intervals import point
from cem_jax.checks.spectra import Spectrum, largest_eigenvalue, perron_root
from cem_jax.errors import InputError
from cem_jax.notation.bounds import bounds
from cem_jax.notation.claims import parse_problem
from cem_jax.verifying import verify

ATLAS = nx.graph_atlas_g()[1:]
CONNECTED = [graph for graph in ATLAS[1:] if nx.is_connected(graph)]
SAMPLE = [*CONNECTED[::23], nx.petersen_graph(), nx.connected_watts_strogatz_graph(20, 4, 0.4, seed=0)]
BOUNDS = {number: parse_problem("claim", bound.claim) for number, bound in bounds().items()}
WITNESSES = list(
    csv.DictReader((Path(__file__).parent / "data/laplacian_witnesses.csv").read_text().split("\n"))
)
K4, C4, P3 = nx.complete_graph(4), nx.cycle_graph(4), nx.path_graph(3)


def matrix(graph):
    return nx.to_numpy_array(graph, dtype=int, weight=None)


def check(graph, **problem):
    return verify(matrix(graph), directed=graph.is_directed(), **problem)[0]


def value(graph, text):
    return check(graph, maximize=text).score


def mean_distances(graph):
    return [sum(row.values()) / (len(graph) - 1) for _, row in nx.all_pairs_shortest_path_length(graph)]


def largest_clique(graph):
    return max(map(len, nx.find_cliques(graph)))


ORACLES = {
    "edges": nx.number_of_edges,
    "min_degree": lambda g: min(d for _, d in g.degree),
    "max_degree": lambda g: max(d for _, d in g.degree),
    "average_degree": lambda g: 2 * g.size() / len(g),
    "diameter": nx.diameter,
    "radius": nx.radius,
    "wiener": nx.wiener_index,
    "girth": lambda g: min(map(len, nx.chordless_cycles(g)), default=math.inf),
    "proximity": lambda g: min(mean_distances(g)),
    "remoteness": lambda g: max(mean_distances(g)),
    # Lovász: twice the matching number is the rank of a generic skew-symmetric matrix on the edges.
    "matching_number": lambda g: (
        np.linalg.matrix_rank((t := np.random.default_rng(0).random((len(g),) * 2) * matrix(g)) - t.T) / 2
    ),
    "clique_number": largest_clique,
    "independence_number": lambda g: largest_clique(nx.complement(g)),
    "randic": lambda g: sum((g.degree[i] * g.degree[j]) ** -0.5 for i, j in g.edges),
    "harmonic": lambda g: sum(2 / (g.degree[i] + g.degree[j]) for i, j in g.edges),
    "energy": lambda g: np.linalg.norm(matrix(g), "nuc"),
    "copies(K3)": lambda g: sum(nx.triangles(g).values()) / 3,
    "adjacency_eigenvalue(2)": lambda g: np.linalg.eigvalsh(matrix(g))[-2],
    "laplacian_eigenvalue(-2)": lambda g: np.linalg.eigvalsh(np.diag(matrix(g).sum(0)) - matrix(g))[1],
    "signless_eigenvalue(n)": lambda g: np.linalg.eigvalsh(np.diag(matrix(g).sum(0)) + matrix(g))[0],
    "distance_eigenvalue(1)": lambda g: np.linalg.eigvalsh(nx.floyd_warshall_numpy(g))[-1],
    "vertex_sum(m)": lambda g: sum(nx.average_neighbor_degree(g).values()),
    "edge_sum(di**2)": lambda g: sum(d**3 for _, d in g.degree) / 2,
}


@pytest.mark.parametrize("text", ORACLES)
def test_invariants(text):
    for graph in SAMPLE:
        assert value(graph, text) == pytest.approx(ORACLES[text](graph), abs=1e-9)


def plain_terms(graph, formula):
    """The terms over ordered edges, by Python's own arithmetic, less those with a negative root."""
    d = {v: mpmath.mpf(degree) for v, degree in graph.degree}
    m = {v: sum(d[w] for w in graph[v]) / d[v] for v in graph}

    def real(function):
        return lambda x: float(function(x))  # a TypeError if complex

    names = {name: real(getattr(mpmath, name)) for name in ("sqrt", "log", "cos", "sin")}
    for i, j in graph.to_directed().edges:
        try:
            yield float(eval(formula, {**names, "di": d[i], "dj": d[j], "mi": m[i], "mj": m[j]}))
        except TypeError:
            continue


@pytest.mark.parametrize(
    "formula",
    [
        "sqrt(di - dj - 1) - mi",
        "mj/(di - dj)",
        "-(di - mj)**3*(mi - 3)",
        "log(di)*cos(mj) + sin(mi)**2",
        "mi**(mj/3)",
    ],
)
def test_extremes_equal_those_of_all_terms(formula):
    for graph in SAMPLE[::3]:
        try:
            terms = list(plain_terms(graph, formula))
        except ZeroDivisionError:
            terms = []
        assert value(graph, f"edge_max({formula})") == pytest.approx(max(terms, default=None))
        assert value(graph, f"edge_min({formula})") == pytest.approx(min(terms, default=None))


@pytest.mark.parametrize("row", WITNESSES, ids=lambda row: row["bound"])
def test_published_margins(row):
    verdict = problems.check(BOUNDS[int(row["bound"])], matrix(nx.from_graph6_bytes(row["graph6"].encode())))
    assert verdict.check == "exact"
    assert verdict.score == pytest.approx(float(row["margin"]), abs=1e-8)


def test_tight_graphs_refute_no_bound():
    tight = [nx.cycle_graph(n) for n in (6, 20)] + [nx.complete_bipartite_graph(m, m) for m in (1, 2, 3, 7)]
    for number, problem in BOUNDS.items():
        for graph in tight:
            verdict = problems.check(problem, matrix(graph))
            assert (verdict.found, verdict.score) == (False, 0), number
        for n in (1, 3, 4, 20):
            assert not problems.check(problem, 1 - np.eye(n)).found, number


@pytest.mark.parametrize(
    "claim",
    ["adjacency_eigenvalue(1) <= (sqrt(8*edges + 1) - 1)/2", "laplacian_eigenvalue(1) <= edge_max(di + dj)"],
)
def test_theorems_stand(claim):
    problem = parse_problem("claim", claim, connected=False)
    assert not any(problems.check(problem, matrix(graph)).found for graph in ATLAS)


@pytest.mark.parametrize(
    ("graph", "left", "right"),
    [
        (K4, "edges/9", "2/3"),
        (K4, "sqrt(n/9) + sqrt(n - 4)", "2/3"),
        (K4, "(2*n)**(2/3)", "4"),
        (K4, "log(n - 3) + cos(n - 4)", "1"),
        (K4, "laplacian_eigenvalue(2)", "n"),
        (K4, "energy", "6"),
        (K4, "floor(adjacency_eigenvalue(1))", "ceil(adjacency_eigenvalue(1))"),
        (C4, "sqrt(adjacency_eigenvalue(2))", "0"),
        (C4, "randic", "2"),
        (nx.cycle_graph(5, nx.DiGraph), "adjacency_eigenvalue(1)", "1"),
    ],
)
def test_proved_equality_refutes_only_strict_claims(graph, left, right):
    for operator in ("<", "<=", "==", "!=", ">=", ">"):
        verdict = check(graph, claim=f"{left} {operator} {right}")
        assert (verdict.found, verdict.score) == (operator in ("<", "!=", ">"), 0)


@pytest.mark.parametrize(
    ("left", "right", "reason"),
    [
        ("adjacency_eigenvalue(1)", "sqrt(2)", "undecided"),
        ("floor(sqrt(n)**2)", "5/2", "undecided"),
        ("vertex_max(sqrt(sqrt(2)**2 - d))", "7", "undecided"),
        ("1/sin(pi)", "0", "undecided"),
        ("n**n**n**n**n", "0", "undecided"),
        ("1/(n - 3)", "0", "undefined"),
        ("log(3 - n)", "0", "undefined"),
        ("(-n)**(1/3)", "0", "undefined"),
        ("girth - girth", "0", "undefined"),
        ("vertex_sum(1/(d - 1))", "0", "undefined"),
        ("vertex_max(sqrt(-d))", "0", "undefined"),
        ("adjacency_eigenvalue(n + 1)", "0", "undefined"),
        ("adjacency_eigenvalue(n/2)", "0", "undefined"),
        ("adjacency_eigenvalue(n - 3)", "0", "undefined"),
    ],
)
def test_what_is_not_proved_is_no_witness(left, right, reason):
    for operator in ("<", "<=", "==", "!=", ">=", ">"):
        verdict = check(P3, claim=f"{left} {operator} {right}")
        assert not verdict.found and reason in verdict.statement
        assert not check(P3, maximize="n", subject_to=f"{left} {operator} {right}").found


def test_random_formulas_against_high_precision():
    rng = random.Random(0)
    functions = {name: getattr(mpmath, name) for name in ("sqrt", "log", "cos", "sin", "floor", "ceil")}

    def formula(depth):
        if not depth:
            return rng.choice(["n", "pi", "edges", "average_degree", "(1-n)"])
        if rng.random() < 0.4:
            return f"{rng.choice([*functions, 'abs', '-'])}({formula(depth - 1)})"
        return (
            f"({formula(depth - 1)}{rng.choice(['+', '-', '*', '/', '**'])}{formula(rng.randrange(depth))})"
        )

    with mpmath.workdps(120):
        three = mpmath.mpf(3)
        names = {**functions, "pi": +mpmath.pi, "n": three, "edges": three - 1, "average_degree": 4 / three}
        for _ in range(400):
            text = formula(3)
            try:
                verdict = check(P3, maximize=text)
            except InputError:
                continue
            if verdict.found and "floor" not in text and "ceil" not in text:
                assert verdict.score == pytest.approx(float(eval(text, names)), rel=1e-12, abs=1e-30), text


def test_enclosures_hold_the_eigenvalues():
    for graph in SAMPLE[-8:]:
        distances = nx.floyd_warshall_numpy(graph).astype(int)
        spectrum = Spectrum(distances)
        with mpmath.workdps(50):
            values = mpmath.eigsy(mpmath.matrix(distances.tolist()), eigvals_only=True)
            for index, true in enumerate(sorted(values, reverse=True)):
                for sharpen in (False, True):
                    low, high = spectrum.enclosure(index, sharpen)
                    assert low <= Fraction(int(mpmath.nint(true * 10**40)), 10**40) <= high < low + 1e-9


def test_the_largest_eigenvalue_alone():
    for graph in (nx.empty_graph(9), K4, nx.star_graph(200), nx.gnp_random_graph(200, 0.1, seed=0)):
        laplacian = np.diag(matrix(graph).sum(0)) - matrix(graph)
        low, high = largest_eigenvalue(laplacian)
        assert low - 1e-11 <= np.linalg.eigvalsh(laplacian)[-1] <= high < low + 1e-6
    # On a long path the guess is poor, and the whole spectrum takes over.
    assert largest_eigenvalue(matrix(nx.path_graph(500))) is None
    assert value(nx.path_graph(500), "adjacency_eigenvalue(1)") == pytest.approx(2 * math.cos(math.pi / 501))
    assert check(nx.star_graph(500), claim="laplacian_eigenvalue(1) <= 500.999").found
    assert not check(nx.star_graph(500), claim="laplacian_eigenvalue(1) <= 501").found


def test_digraphs():
    for seed in range(20):
        graph = nx.gnp_random_graph(8, 0.3, seed=seed, directed=True)
        low, high = perron_root(matrix(graph))
        assert float(low) == pytest.approx(max(abs(np.linalg.eigvals(matrix(graph)))), abs=1e-6)
        assert high - low < 1e-9
        assert value(graph, "edge_sum(dj)") == sum(graph.out_degree[j] for _, j in graph.edges)
        strong = nx.is_strongly_connected(graph)
        assert check(graph, claim="edges < 0").found == strong
        assert value(graph, "wiener") == (nx.wiener_index(graph) if strong else None)
        assert value(graph, "radius") == (nx.radius(graph) if strong else None)


def test_disconnected_graphs():
    graph = nx.disjoint_union(P3, nx.empty_graph(1))
    assert check(graph, claim="edges > 5").statement == "the graph is not connected"
    assert check(graph, claim="edges > 5").score == 3
    assert check(graph, claim="edges > 5", connected=False).found
    assert [value(graph, text) for text in ("diameter", "vertex_sum(m)", "vertex_min(m)")] == [
        None,
        None,
        None,
    ]
    assert [value(nx.empty_graph(2), text) for text in ("edge_max(di)", "randic", "energy")] == [None, 0, 0]


def test_objectives_and_constraints():
    assert check(C4, maximize="edges", subject_to="copies(K3) == 0", target=4).found
    assert not check(C4, maximize="edges", target=5).found
    assert check(C4, minimize="edges", target=5).found
    assert not check(C4, minimize="edges", target=3).found
    assert check(P3, maximize="edges", subject_to="girth >= 5").found
    verdict = check(K4, maximize="edges", subject_to="copies(K3) == 0")
    assert (verdict.found, verdict.score, verdict.figures["copies(K3)"]) == (False, 6, "4")


def test_the_statement_shows_the_difference():
    verdict = check(P3, claim="adjacency_eigenvalue(1) <= n - 1.58579")
    assert verdict.statement == "adjacency_eigenvalue(1) = 1.414214 > 1.414210 = n - 1.58579"
    assert verdict.figures["adjacency_eigenvalue(1)"] == "[1.414213562373, 1.414213562374]"


@pytest.mark.parametrize("rows", [[[0, 1], [0, 0]], [[1, 1], [1, 0]], [[0, 2], [2, 0]], [[0, 1]], []])
def test_only_simple_graphs_are_witnesses(rows):
    assert not problems.check(parse_problem("claim", "n < 0", connected=False), np.array(rows)).found


def test_bounds_on_a_large_value_are_not_given_as_one_number():
    undecided = "1000000 + floor(spectral_radius^2)"  # the square is 2, which no enclosure shows
    for role, proved in (("maximize", 1000001), ("minimize", 1000002)):
        verdict = check(P3, **{role: undecided})
        assert verdict.statement.endswith("= [1000001, 1000002]") and verdict.score == proved
    verdict = check(P3, claim=f"{undecided} <= 1000000")
    assert verdict.found and "[1000001, 1000002]" in verdict.statement and verdict.score == 1
    low, high = check(P3, claim="10^10*energy <= n").statement.split("[")[1].split("]")[0].split(", ")
    assert Fraction(low) ** 2 < 8 * 10**20 < Fraction(high) ** 2
    assert check(C4, maximize="1000000 + floor(spectral_radius)").statement.endswith("= 1000002")


def test_a_count_of_any_length_is_written_in_full():
    assert decimals.rounded(point(10**5000)) == decimals.enclosure(point(10**5000)) == "1" + "0" * 5000
