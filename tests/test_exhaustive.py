"""`--exhaustive`, against networkx's atlas, published counts and the exact check. No proof may be false."""

import json
import math
import os
import shutil
import signal
import sys

import jax
import networkx as nx
import numpy as np
import pytest

import cem_jax
from cem_jax import Function, InputError, search
from cem_jax.checks.evaluation import Evaluation
from cem_jax.checks.graph import Graph
from cem_jax.checks.intervals import Undecided, Undefined
from cem_jax.checks.rulings import decide
from cem_jax.checks.verdict import Verdict
from cem_jax.coverage import OrderReport
from cem_jax.exhaustive import nauty, sieve
from cem_jax.exhaustive.enclosures import Enclosures
from cem_jax.exhaustive.measured import Measured
from cem_jax.exhaustive.proofs import Proof
from cem_jax.files.batches import Batch
from cem_jax.invariants.batches import Graphs
from cem_jax.invariants.host import HostGraphs, pack
from cem_jax.invariants.measures import GraphMeasures
from cem_jax.notation.claims import parse_problem
from cem_jax.notation.definitions import expand
from cem_jax.notation.parser import parse_expression

GENG = shutil.which("geng") or shutil.which("nauty-geng")
needs_nauty = pytest.mark.skipif(not GENG, reason="nauty is not installed")
ATLAS = {n: [graph for graph in nx.graph_atlas_g() if len(graph) == n] for n in range(2, 8)}
CONNECTED = [1, 2, 6, 21, 112, 853]  # OEIS A001349, from 2 vertices

COMPILED = [
    "laplacian_eigenvalue(1) - edge_max(2 + sqrt(2*(di**2 + dj**2) - 4*(mi + mj) - 9))",
    "vertex_min(sqrt(m - 7/3) - d**-2) + vertex_sum(floor(3*m) % 4) + edge_sum(log(di/mj)**3)",
    "(edges + 10**7)**2 - 10**14 + (edges + 10**8 - 10**8) + exp(-wiener/9) * edges**(1/3)",
    "mean_over(where(d > 1), m) + count(outer_neighbours(where(m == d))) + adjacency_eigenvalue(floor(n/2))",
]
ON_HOST = [
    "energy - negative_square_energy + tan(pi/edges) + 2**vertex_max(m)",
    "positive_inertia + 10*distance_negative_inertia + spanning_trees/7 + distance_excess(3/2)",
    "complement(edges/3) + induced(where(d < n/2), edges) + set_mean_distance(where(eccentricity == 2))",
    "for_all(k, 1, max_degree, laplacian_sum(k) < edges + k**2 - 1) + (girth > 4 or not edges != 7)",
]


def exhaust(**options):
    return search(exhaustive=True, quiet=True, **options)


def degrees(graph):
    return {degree for _, degree in graph.degree}


def matrices(graphs):
    return [nx.to_numpy_array(graph, dtype=int) for graph in graphs]


@pytest.mark.parametrize("compiled", [False, True])
def test_enclosures_hold_the_exact_values(compiled):
    graphs = matrices(ATLAS[6][::4])
    formulas = [expand(parse_expression(text)) for text in (COMPILED if compiled else COMPILED + ON_HOST)]

    def ends(batch):
        return [enclosure[:2] for enclosure in map(Enclosures(Measured(batch)), formulas)]

    if compiled:
        padded = np.pad(np.stack(graphs, -1), ((0, 1), (0, 1), (0, 0))).astype(np.float32)
        enclosures = jax.jit(lambda a: ends(GraphMeasures(Graphs(a, np.int32(6)), False)))(padded)
    else:
        with np.errstate(all="ignore"):
            enclosures = ends(HostGraphs(*pack(graphs)))
    for formula, (lows, highs) in zip(formulas, enclosures):
        known = 0
        for matrix, low, high in zip(graphs, lows.tolist(), highs.tolist()):
            try:
                exact = Evaluation(Graph(matrix))(formula)
            except (Undefined, Undecided):
                continue
            assert not low > exact.high and not high < exact.low
            known += math.isfinite(high - low)
        assert known >= 3


@pytest.mark.parametrize(
    ("claim", "graph", "kind"),
    [
        ("energy >= 2*sqrt(n - 1)", nx.star_graph(5), "equal"),
        ("energy >= 2*sqrt(n - 1) + 10**-14", nx.star_graph(5), "undecided"),
        ("energy >= 2*sqrt(n - 1) - 10**-14", nx.star_graph(5), "undecided"),
        ("spectral_radius >= 2*cos(pi/(n + 1))", nx.path_graph(6), "equal"),
        ("algebraic_connectivity <= 4*sin(pi/(2*n))**2", nx.path_graph(5), "equal"),
        ("randic >= edge_max(5/(di*dj)**(1/2))", nx.star_graph(5), "equal"),
        ("adjacency_eigenvalue(-1) <= -spectral_radius", nx.path_graph(7), "equal"),
        ("spectral_radius > sqrt(n - 1)", nx.star_graph(5), "undecided"),  # the check does not confirm it
        ("log(edges**2) <= 2*log(edges)", nx.star_graph(5), "undecided"),
        ("1/(edges - 5) <= 0", nx.star_graph(5), "outside"),
        ("girth <= n", nx.star_graph(5), "outside"),
    ],
)
def test_rulings(claim, graph, kind):
    assert decide(parse_problem("claim", claim), *matrices([graph])).kind == kind


def test_batches_decode_as_networkx_does():
    graphs = [nx.gnp_random_graph(13, 0.5, seed) for seed in range(5)]
    text = b"".join(nx.to_graph6_bytes(graph, header=False) for graph in graphs)
    for batch in (Batch.from_lines(text), Batch.from_matrices(matrices(graphs))):
        assert (batch.matrices() == matrices(graphs)).all() and (batch.matrix(3) == matrices(graphs)[3]).all()
    for damaged in (text[:-1], text[:5] + b" " + text[6:], b"Bx\n", b"Bw\nCw\n"):
        with pytest.raises(ValueError):
            Batch.from_lines(damaged)


def test_without_nauty_it_says_how_to_install_it(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="apt install nauty"):
        exhaust(conj=1, n="2-4", out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    "options",
    [{"avoid": "K3,K3", "n": 5}, {"conj": 1}, {"conj": 1, "n": 33}, {"conj": 1, "n": 6, "symmetry": "2x3"}],
)
def test_what_cannot_be_exhausted_is_refused(options):
    with pytest.raises(InputError):
        exhaust(**options)


@needs_nauty
def test_a_true_claim_has_nautys_counts_and_its_equality_cases():
    result = exhaust(claim="energy >= 2*sqrt(n - 1)", n="2-7")
    assert not result.found and result.to_json()["exhausted"] == [2, 3, 4, 5, 6, 7]
    assert [report.examined for report in result.coverage] == CONNECTED and result.evaluations == sum(
        CONNECTED
    )
    for report in result.coverage:
        (equal,) = report.equal
        assert nx.is_isomorphic(nx.from_graph6_bytes(equal.encode()), nx.star_graph(report.n - 1))


@needs_nauty
def test_the_compiled_sieve_loses_no_counterexample(monkeypatch):
    monkeypatch.setattr(sieve, "BATCH", 256)
    monkeypatch.setattr(nauty, "BATCH", 256)
    result = exhaust(claim="laplacian_eigenvalue(-2) <= 3", subject_to="max_degree <= 5", n=7, witnesses=99)
    spectra = (np.diag(a.sum(0)) - a for a in matrices(ATLAS[7]) if a.sum(0).max() <= 5)
    expected = sum(np.linalg.eigvalsh(matrix)[1] > 3 + 1e-9 for matrix in spectra)
    assert 0 < expected == len(result.witnesses) and result.exhausted == (7,)


def test_an_order_with_a_witness_or_a_doubt_is_never_said_to_have_none():
    done = [OrderReport(2), OrderReport(3, undecided=["BW"]), OrderReport(4, witnesses=["CR"])]
    proof = Proof(parse_problem("claim", "spectral_radius >= sqrt(n - 1)"), range(2, 5), done)
    assert proof.about_miss(Verdict(None, None, ""), qualifies=True).figures["proved"].endswith("of order 2")


@needs_nauty
def test_smallest_is_said_only_when_all_smaller_orders_are_exhausted():
    claim = "spectral_radius >= sqrt(n - 1)"  # P4 is the first to fail
    result = exhaust(claim=claim, n="2-7")
    assert result.verdict.figures["smallest"] == "the smallest counterexample has 4 vertices"
    assert result.exhausted == (2, 3, 4) and nx.is_isomorphic(result.graph, nx.path_graph(4))
    assert "smallest" not in exhaust(claim=claim, n="5-7").verdict.figures
    assert (
        "at least 2" in exhaust(claim="edges >= n", n="2-3", subject_to="n != 2").verdict.figures["smallest"]
    )
    doubtful = exhaust(claim="spectral_radius > sqrt(n - 1)", n="3-7")
    assert doubtful.n == 4 and "smallest" not in doubtful.verdict.figures and doubtful.exhausted == ()
    assert doubtful.coverage[0].undecided == ["BW"] and "BW" in str(doubtful)


@needs_nauty
@pytest.mark.parametrize(
    ("constraint", "meets", "only"),
    [
        ("girth >= 5", lambda g: nx.girth(g) >= 5, True),
        ("edges < 3*n/2; min_degree > n/7", lambda g: g.size() < 1.5 * len(g) and 0 not in degrees(g), True),
        ("is_regular", nx.is_regular, True),
        ("is_regular and min_degree == 3", lambda g: degrees(g) == {3}, True),
        ("is_tree and max_degree <= 3", lambda g: nx.is_tree(g) and max(degrees(g)) <= 3, True),
        (
            "vertex_connectivity >= 2; copies(K3) < 1",
            lambda g: len(g) > 2 and nx.is_biconnected(g) and nx.girth(g) > 3,
            True,
        ),
        (
            "is_bipartite and diameter <= 3",
            lambda g: nx.is_bipartite(g) and nx.is_connected(g) and nx.diameter(g) <= 3,
            False,
        ),
        ("not is_bipartite or edges <= 1", lambda g: not nx.is_bipartite(g) or g.size() <= 1, False),
        ("complement(edges) <= 2", lambda g: nx.complement(g).size() <= 2, False),
    ],
)
def test_constraints_lose_no_graph(constraint, meets, only):
    result = exhaust(maximize="0*n", subject_to=constraint, n="2-5", witnesses=99)
    for report in result.coverage:
        expected = sum(map(meets, ATLAS[report.n]))
        assert len(report.witnesses) == expected and (report.examined == expected or not only)


@needs_nauty
def test_optima_and_their_extremal_graphs():
    options = {"maximize": "edges", "subject_to": "girth >= 5"}
    results = cem_jax.sweep(**options, n="8-11", exhaustive=True, each_n=True, quiet=True)
    # The values are OEIS A006856.
    assert [(r.score, len(r.witnesses)) for r in results] == [(10, 1), (12, 1), (15, 1), (16, 3)]
    assert all(result.verdict.figures["optimality"].startswith("optimal") for result in results)
    trees = exhaust(minimize="spectral_radius", space="trees", n="11-12")
    assert [report.examined for report in trees.coverage] == [235, 551]  # OEIS A000055
    assert nx.is_isomorphic(trees.graph, nx.path_graph(11)) and len(trees.witnesses) == 1
    zarankiewicz = exhaust(maximize="edges", subject_to="copies(C4) == 0", sides=(5, 5))
    assert zarankiewicz.score == 12 and zarankiewicz.exhausted == (10,)


@needs_nauty
def test_irrational_ties_are_all_extremal():
    result = exhaust(minimize="spectral_radius", subject_to="max_degree == 2", n=6)  # P3, and any small rest
    assert result.exhausted == (6,) and len(result.witnesses) == 3


@needs_nauty
def test_own_functions():
    excess = Function(lambda graph: (graph.size(), 2 * len(graph)), takes="networkx")
    result = exhaust(claim=excess, n="2-7")
    assert result.n == 6 and "your function" in result.verdict.figures["smallest"]
    rounded = Function(lambda matrix: (math.sqrt(2) * matrix.sum(), math.sqrt(8) * matrix.sum() / 2), "numpy")
    assert exhaust(claim=rounded, n="2-3").exhausted == ()
    with pytest.raises(InputError, match="nan"):
        exhaust(claim=Function(lambda matrix: math.nan, takes="numpy"), n=3)


@needs_nauty
def test_a_value_that_ran_out_of_budget_goes_to_the_check(monkeypatch):
    monkeypatch.setattr(HostGraphs, "kernel", lambda self, *_: np.full_like(self.n, np.nan))
    result = exhaust(claim="chromatic_number <= clique_number", n="2-6")
    assert nx.is_isomorphic(result.graph, nx.cycle_graph(5)) and len(result.coverage[-1].witnesses) == 1


@needs_nauty
@pytest.mark.parametrize("damage", ["| head -n 5", "| head -c 18", "; exit 1", "2>/dev/null", "; kill -9 $$"])
def test_a_generator_that_fails_exhausts_nothing(damage, tmp_path, monkeypatch):
    (tmp_path / "geng").write_text(f'#!/bin/sh\n{GENG} "$@" {damage}\n')
    (tmp_path / "geng").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    with pytest.raises(InputError, match="not exhausted"):
        exhaust(conj=1, n=5, out=tmp_path / "run")
    assert not (tmp_path / "run" / "results.jsonl").exists()


@needs_nauty
def test_a_run_that_is_cut_short_claims_less_and_resumes(tmp_path, monkeypatch):
    monkeypatch.setitem(nauty._SPLIT_FROM, "geng", 7)
    options = {"maximize": "randic - energy/9", "connected": True, "n": "5-7", "pictures": False}
    whole = exhaust(**options)
    part = exhaust(**options, generations=6, out=tmp_path)
    assert part.exhausted == (5, 6) and "not proved" in part.verdict.figures["optimality"]
    for _ in range(2):
        rest = exhaust(**options, out=tmp_path, resume=True)
        assert (rest.exhausted, rest.verdict, rest.evaluations) == (
            (5, 6, 7),
            whole.verdict,
            sum(CONNECTED[3:]),
        )
    assert len((tmp_path / "results.jsonl").read_text().splitlines()) == 1
    assert exhaust(conj=1, n=9, time_limit=0.001).exhausted == ()


@needs_nauty
@pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal")
def test_ctrl_c_exhausts_nothing_more():
    def interrupting(matrix):
        if len(matrix) == 5 and matrix.sum() == 10 and not sent:
            sent.append(signal.raise_signal(signal.SIGINT))
        return -1

    sent = []
    with pytest.raises(cem_jax.Interrupted) as caught:
        exhaust(claim=Function(interrupting, takes="numpy"), n="2-7")
    assert max(caught.value.results[-1].exhausted) <= 5


@needs_nauty
def test_a_file_of_claims(tmp_path):
    (tmp_path / "claims.txt").write_text("edges <= n\nradius <= diameter\n")
    cem_jax.sweep(
        claims=tmp_path / "claims.txt", n="2-5", exhaustive=True, out=tmp_path / "run", pictures=False
    )
    lines = map(json.loads, (tmp_path / "run" / "results.jsonl").read_text().splitlines())
    assert [(line["found"], line["exhausted"]) for line in lines] == [
        (True, [2, 3, 4]),
        (False, [2, 3, 4, 5]),
    ]


@needs_nauty
def test_a_proof_about_a_function_is_made_again_on_resuming(tmp_path):
    def proved(bound):
        function = Function(lambda a: 1 if a.sum(0).min() > bound else -1, "numpy")
        return search(claim=function, n="2-5", exhaustive=True, out=tmp_path, resume=True, pictures=False)

    assert not proved(100).found and proved(3).n == 5


@needs_nauty
def test_a_function_of_the_labels_is_refused():
    with pytest.raises(InputError, match="numbered"):
        search(maximize=Function(lambda a: int(a[0].sum() - a[-1].sum()), "numpy"), n=5, exhaustive=True)


@needs_nauty
def test_a_proof_states_its_conventions():
    result = search(claim="girth < 5 or max_degree <= 2", n="2-5", exhaustive=True)
    assert "girth is infinite" in result.verdict.figures["convention"] and "girth is infinite" in result.paper
    vacuous = search(claim="adjacency_eigenvalue(9) >= 100", n="2-4", exhaustive=True)
    assert "none of them" in vacuous.verdict.figures["proved"]


@needs_nauty
def test_tiny_values_do_not_tie():
    result = search(maximize="-1/2^wiener", n="7-8", connected=True, subject_to="is_tree", exhaustive=True)
    assert [witness.n for witness in result.witnesses] == [8]
    assert search(maximize="1/n^20", n="4-6", exhaustive=True).n == 4
