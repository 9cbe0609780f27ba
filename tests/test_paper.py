"""Formulas are typeset as they were meant, and documents say what was proved, and compile."""

import pickle
import shutil
import subprocess
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from handmade import matrix_of, of_colouring, of_graph
from matplotlib.mathtext import MathTextParser

from cem_jax import Function, verify
from cem_jax.drawing.paper import document
from cem_jax.notation import vocabulary
from cem_jax.notation.claims import parse_problem
from cem_jax.notation.invariants import INVARIANTS, Invariant
from cem_jax.notation.latex import escape, typed
from cem_jax.notation.symbols import symbol
from cem_jax.notation.typesetting import Reader, typeset
from cem_jax.results import Result

needs_tex = pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="pdflatex is not installed"
)
HOSTILE = r"\end{document}$x_1^2%#&~`--<<]"
CONSTRUCTS = [
    *(f"{name}(n/2) > pi" for name in vocabulary.FUNCTIONS),
    *(f"{name}({'di*mj' if 'edge' in name else 'd'}) > 0" for name in vocabulary.AGGREGATES),
    "min(n, 2) != max(n % 2, -n, 0.25)",
    "for_all(my_k, 1, n, not (my_k < 2 or is_tree and my_k > 1))",
    "mean_over(neighbours(where(d > 1)), d) < count(outer_neighbours(where(d == 1)))",
    "induced(where(d > 1), complement(square(vertex_sum(d == 2) + n + count(neighbours(where(m > 1)))))) > 1",
    "copies(g6:Dl{) + copies(K5-e) + induced_copies(K2_3) > 1",
]


def claim_about(invariant):
    argument = {"": "", "k": "(2)", "S": "(where(d > 1))", "GRAPH": "(W5)"}[invariant.argument]
    return (
        f"vertex_max({invariant.name}) > 1"
        if invariant.scope == "vertex"
        else f"{invariant.name}{argument} == 1"
    )


def tex(claim):
    return typeset(parse_problem("claim", claim)).formulas[0].tex


def everything():
    return [tex(claim) for claim in (*map(claim_about, INVARIANTS.values()), *CONSTRUCTS)]


def compiled(source, folder):
    """The text of the PDF."""
    (folder / "paper.tex").write_text(source, "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "paper.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1500:]
    return subprocess.check_output(["pdftotext", "paper.pdf", "-"], cwd=folder).decode()


def body(result):
    return document(result).partition(r"\begin{document}")[2].rpartition(r"\end{document}")[0]


@pytest.mark.parametrize(
    ("claim", "written"),
    [
        ("n - (edges - 1) < (n + 1)*2", r"n - (e(G) - 1) < (n + 1) \cdot 2"),
        ("(-n)^2 > -n^2", r"(-n)^{2} > -n^{2}"),
        ("(n^2)^3 > 2*(1/2)", r"(n^{2})^{3} > 1"),
        ("2*(n/3) > 1", r"2 \cdot \frac{n}{3} > 1"),
        ("2*vertex_sum(d)*n > 1", r"\left( 2\,\sum_{v \in V} d_{v} \right)\,n > 1"),
        ("edge_max(di + mj) > 1", r"\max_{uv \in E} (d_{u} + m_{v}) > 1"),
        ("adjacency_eigenvalue(-1) < laplacian_eigenvalue(-2)", r"\lambda_{n}(G) < \mu_{n-1}(G)"),
        ("complement(chromatic_number + n) > 1", r"\chi(\overline{G}) + n(\overline{G}) > 1"),
        ("2*complement(edges + 1) > 1", r"2\,(e(\overline{G}) + 1) > 1"),
        ("not is_planar", r"G\mathrm{\ is\ not\ planar}"),
        ("(n > 2) + 1 > n % 2 + 1", r"[n > 2] + 1 > (n\mathrm{\ mod\ }2) + 1"),
    ],
)
def test_formulas_keep_their_meaning(claim, written):
    assert tex(claim) == written


def test_matplotlib_sets_the_whole_language():
    parser = MathTextParser("path")
    assert all(formula and parser.parse(f"${formula}$").width for formula in everything())


def test_symbols_are_distinct_and_a_new_invariant_has_one():
    assert len(set(map(symbol, INVARIANTS.values()))) == len(INVARIANTS)
    assert symbol(Invariant("new_one", "", argument="k")) == r"\mathrm{new\_one}(#, @)"


def test_a_formula_that_would_explode_is_left_as_typed():
    claim = "induced(where(n + edges + girth + wiener > 1), " * 25 + "n" + ")" * 25 + " > 1"
    stated = pickle.loads(pickle.dumps(typeset(parse_problem("claim", claim))))
    assert stated.formulas == (("", claim),)


def test_a_claims_document_has_its_class_hypotheses_and_exact_values():
    text = body(of_graph(nx.path_graph(3), "average_degree > 2", subject_to=["n >= 3"], connected=True))
    assert r"Not every connected graph $G$ with $n \geq 3$ satisfies" in text
    assert r"\bar{d}(G) \approx 1.3333 < 2" in text and r"$\bar{d}(G) = 4/3$" in text
    assert "the mean degree" in text and "0--1, 1--2" in text and r"\texttt{Bg}" in text


def test_a_document_claims_no_more_than_was_proved():
    rounded = of_graph(nx.path_graph(3), Function(lambda graph: 0.5, takes="networkx"))
    assert "not a proof" in body(rounded) and "proposition" not in body(rounded)
    assert "proposition" not in body(of_graph(nx.path_graph(3), "edges < n"))
    assert "proposition" not in body(of_colouring(np.zeros((3, 3), int), "K3,K3"))
    best = of_graph(nx.path_graph(3), "edges", "maximize")
    caveat = replace(best.verdict, figures={"optimality": "this value is not proved optimal"})
    assert "This value is not proved optimal." in body(replace(best, verdict=caveat))


@needs_tex
def test_documents_compile_and_keep_the_users_text(tmp_path):
    def function(graph):
        return 2, 1

    function.__name__ = HOSTILE + "四é\ud800\0"
    own = {"my_size": Function(nx.number_of_edges, takes="networkx")}
    claim = of_graph(nx.petersen_graph(), "is_planar or copies(g6:Dl{) > 99", subject_to=["is_regular"])
    pentagon = matrix_of(nx.cycle_graph(5))
    results = [
        replace(claim, typeset=claim.typeset._replace(name="id" + HOSTILE)),
        Result.from_json(claim.to_json() | {"problem": HOSTILE}),
        of_graph(nx.path_graph(2), Function(function, takes="networkx")),
        replace(of_graph(nx.path_graph(4), "my_size < 2", invariants=own), invariants={"my_size": 3}),
        of_graph(
            nx.gnp_random_graph(7, 0.6, seed=1, directed=True), "spectral_radius", "maximize", target="1/2"
        ),
        of_graph(nx.complete_graph(22), "+".join(["sqrt(n)"] * 90) + " < 1"),
        of_graph(nx.complete_graph(300), "edges < n", structure={"name": "K300"}),
        of_graph(nx.path_graph(4), "for_all(k, 1, n, laplacian_sum(k) < 5)"),
        of_colouring(pentagon, "K3,K3", {"symmetry": "Z5", "construction": ["Colour 1: {1}, x -> x + 1."]}),
        of_colouring(pentagon, "K3,g6:Dl{,K2"),
        of_colouring(pentagon, "K2,K3"),
    ]
    formulas = "\n\n".join(f"${formula}$" for formula in everything())
    letters = "".join(map(chr, [*range(0x500), *range(0x2010, 0x2030), *range(0x2200, 0x2310)]))
    more = "\n\n".join([*map(body, results), formulas, escape(letters), typed(letters)])
    start = document(claim).partition(r"\begin{document}")[0]
    text = "".join(compiled(start + r"\begin{document}" + more + r"\end{document}", tmp_path).split())
    assert "id" + HOSTILE in text and HOSTILE + "[U+56DB]" in text and claim.graph6 in text


def test_a_condition_that_is_compared_is_set_as_a_number():
    (verdict,) = verify(nx.path_graph(3), claim="(diameter <= 2) == is_regular")
    assert verdict.statement == "(diameter <= 2) = 1 > 0 = is_regular"
    assert Reader(None, (), False).statement(verdict.statement).tex.count("[") == 2
