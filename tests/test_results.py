from pathlib import Path

import pytest

import cem_jax
from cem_jax.files.storage import read_lines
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
