"""`--each_n`, the best graphs of an objective, and what a claim that survives reports."""

import csv
import itertools
import json

import networkx as nx
import numpy as np
import pytest

from cem_jax import Function, InputError, api, search, sweep
from cem_jax.engine.protocols import Candidate, Turn
from cem_jax.spaces.catalogue import Shelf

# These name an invariant that only the host has, so that nothing is compiled.
TRIANGLE_FREE = {"maximize": "edges", "subject_to": "copies(K3) == 0; is_planar", "quiet": True}


def lines(folder):
    return [json.loads(line) for line in (folder / "results.jsonl").read_text().splitlines()]


def test_each_order_has_a_line_a_row_and_pictures_and_resumes(tmp_path):
    options = TRIANGLE_FREE | {"n": "4-6", "each_n": True, "generations": 3, "out": tmp_path}
    results = sweep(**options)
    assert [(r.n, r.score) for r in results] == [(n, 2 * n - 4) for n in (4, 5, 6)]  # by Euler's formula
    assert [line["n"] for line in lines(tmp_path)] == [4, 5, 6]
    (table,) = tmp_path.glob("*/orders.csv")
    assert [row["score"] for row in csv.DictReader(table.read_text().splitlines())] == ["4", "6", "8"]
    assert table.with_name("orders.png").exists() and table.with_name("gallery.png").exists()
    assert len(list(tmp_path.glob("*/witness-paper.tex"))) == 3
    before, again = lines(tmp_path), search(**options, resume=True, pictures=False)
    assert lines(tmp_path) == before and again.n == 6
    assert [result.graph6 for result in again.by_order] == [result.graph6 for result in results]
    with pytest.raises(InputError, match="each_n"):
        sweep(**options | {"each_n": False}, resume=True)


def test_orders_start_from_the_one_below_and_are_mended_from_the_one_above(monkeypatch):
    starts = {}

    class Proposing:
        """Paths, but a complete graph at the last order."""

        def __init__(self, plan, settings, seed):
            (n,) = plan.orders
            starts[n] = [len(start) for start in plan.starts]
            self.shelf = Shelf("", [nx.to_numpy_array(nx.complete_graph(n) if n == 6 else nx.path_graph(n))])

        def init(self, generation, saved):
            pass

        def step(self, generations, threshold, stop):
            return Turn(1, 1, np.zeros(8), [Candidate(1, self.shelf, self.shelf.words(np.array(0)))])

        def save(self):
            return {}

    plan = api.graph_plan
    monkeypatch.setattr(api, "graph_plan", lambda *given: api.replace(plan(*given), method=Proposing))
    results = sweep(maximize="edges", n="4-6", each_n=True, generations=1, quiet=True)
    assert starts == {4: [], 5: [4], 6: [5]} and [result.score for result in results] == [6, 10, 15]


def test_each_order_of_a_function():
    dense = Function(lambda graph: (graph.size(), len(graph)), takes="networkx")
    result = search(claim=dense, n="3-4", each_n=True, generations=1, models=1, quiet=True)
    assert [own.found for own in result.by_order] == [False, True] and result.n == 4


@pytest.mark.parametrize("options", [{}, {"n": "4-6", "smallest": True}])
def test_each_n_needs_its_orders(options):
    with pytest.raises(InputError, match="each_n"):
        sweep(conj=1, each_n=True, **options)


def test_an_objective_keeps_only_the_graphs_of_its_best_value(tmp_path):
    options = TRIANGLE_FREE | {"n": 7, "witnesses": 50, "generations": 8, "out": tmp_path, "pictures": False}
    atlas = (g for g in nx.graph_atlas_g() if len(g) == 7 and g.size() == 10)
    extremal = sum(nx.girth(graph) > 3 and nx.is_planar(graph) for graph in atlas)
    for resume in (False, True):
        witnesses = search(**options, resume=resume).witnesses
        assert {witness.score for witness in witnesses} == {10} and 1 < len(witnesses) <= extremal
        assert not any(nx.is_isomorphic(a.graph, b.graph) for a, b in itertools.combinations(witnesses, 2))
    assert "\\begin{document}" in next(tmp_path.glob("*/witness-paper.tex")).read_text()


def test_a_claim_that_survives_says_what_was_searched(tmp_path):
    options = {
        "claim": "energy >= 2*sqrt(n - 1)",
        "n": "3-6",
        "out": tmp_path,
        "pictures": False,
        "quiet": True,
    }
    search(**options, generations=2)
    result = search(**options, generations=3, resume=True)
    assert [(report.n, report.score) for report in result.coverage] == [(n, 0) for n in range(3, 7)]
    for report in result.coverage:
        (equal,) = report.equal
        assert nx.is_isomorphic(nx.from_graph6_bytes(equal.encode()), nx.star_graph(report.n - 1))
    assert "n = 3-6, in the catalogue" in str(result) and lines(tmp_path)[0]["coverage"][0]["n"] == 3
