from pathlib import Path

import pytest

import cem_jax
from cem_jax.files.storage import read_lines
from cem_jax.notation.graph6 import from_graph6
from cem_jax.notation.patterns import parse_patterns
from cem_jax.notation.ramsey_records import compare

RESULTS = Path(__file__).parent.parent / "results"
LINES = [line for kind in ("ramsey", "laplacian") for line in read_lines(RESULTS / f"{kind}.jsonl")]


@pytest.mark.parametrize("line", LINES, ids=lambda line: line["problem"])
def test_every_kept_witness_passes_the_exact_check(line):
    kind, name = line["problem"].split(":")
    matrix = cem_jax.Result.from_json(line).matrix
    (verdict,) = cem_jax.verify(matrix, **{"avoid" if kind == "ramsey" else "conj": name})
    assert verdict.check == "exact" and verdict.statement == line["statement"] and len(matrix) == line["n"]
    assert line["command"].startswith(f"python -m experiments.{kind} ")
    if kind == "ramsey":
        assert "contradicts" not in verdict.figures["comparison"]


def test_a_colouring_at_a_listed_upper_bound_would_be_caught():
    assert "contradicts" in compare(parse_patterns("K3,K3"), 6)


def test_every_kept_counterexample_refutes_its_conjecture():
    for line in read_lines(RESULTS / "conjectures.jsonl"):
        claim, _, hypotheses = line["claim"].partition(" subject to ")
        (verdict,) = cem_jax.verify(from_graph6(line["graph6"]), claim=claim, subject_to=hypotheses)
        assert verdict.check == "exact", line["problem"]


def test_every_kept_extremal_graph_has_its_edges():
    for line in read_lines(RESULTS / "extremal.jsonl"):
        stated = {"subject_to": line["subject_to"], "sides": line["sides"]}
        (verdict,) = cem_jax.verify(from_graph6(line["graph6"]), maximize="edges", **stated)
        assert verdict.found and verdict.score == line["edges"] > line["known"]
