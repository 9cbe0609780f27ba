"""How a large colouring is printed, saved and drawn."""

import json

import numpy as np
import pytest

from cem_jax.checks.verdict import Verdict
from cem_jax.files.reading import parse_graphs
from cem_jax.results import Result, pack

CONSTRUCTION = [r"Z_n, 100% of it \end{bmatrix}" + "\n1 2", "colour 1: " + " ".join(map(str, range(1, 80)))]


def result(n, colours, **structure):
    upper = np.triu(np.random.default_rng(0).integers(colours, size=(n, n)), 1)
    verdict = Verdict("exact", 0, "a bound")
    return Result(
        "ramsey:x", 0, "local", colours, False, pack(upper + upper.T), verdict, structure, 0, 1, 1, 1, 1
    )


@pytest.mark.parametrize(("n", "colours"), [(12, 2), (12, 3), (100, 2), (130, 10)])
def test_the_saved_forms_are_read_back(n, colours):
    found = result(n, colours, construction=CONSTRUCTION)
    for text in (found.text, found.latex, json.dumps(found.to_json())):
        assert np.array_equal(parse_graphs(text), [found.matrix])
    above = found.latex[: found.latex.index("\n\\")].splitlines()
    assert all(line.startswith("% ") for line in above) and "colour 1: 1 2 3" in "".join(above)
    assert ("&" in found.latex) == (n == 12)
    assert found.text in found.report() and (found.text in str(found)) == (n == 12)


def test_the_construction_is_printed_in_place_of_a_large_matrix():
    printed = result(100, 3, construction=CONSTRUCTION).report("saved in FILE")
    assert " ".join(CONSTRUCTION[1].split()) in " ".join(printed.split())
    assert max(map(len, printed.splitlines())) < 110 and printed.endswith("matrix: 100 x 100, saved in FILE")
    assert "construction" not in str(result(100, 3))


def test_a_large_colouring_is_drawn_as_its_matrix():
    (axes,) = result(70, 3).draw().axes
    assert axes.images[0].get_array().shape[:2] == (70, 70) and len(axes.get_legend().texts) == 3
