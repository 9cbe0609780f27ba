"""A file of claims, and the user's own invariants."""

import errno
import json
import os
import re
import signal

import networkx as nx
import numpy as np
import pytest

import cem_jax
from cem_jax import Function, InputError
from cem_jax.files.claims import parse_claims, read_claims
from cem_jax.invariants.own import own_values

TABLE = 'id,statement,hypotheses,source\nErdős,"max(n, 2) <= edges",n >= 3; edges > 1,x\nb,edges <= 5,,y\n'
ROWS = [("Erdős", "max(n, 2) <= edges", "n >= 3; edges > 1", ""), ("b", "edges <= 5", "", "")]
QUICK = {"n": 6, "models": 2, "generations": 3, "space": "graphs", "symmetry": "none", "pictures": False}


def lines(file):
    return [json.loads(line) for line in file.read_text().splitlines()]


@pytest.fixture
def sweep(tmp_path):
    def run(text=None, **options):
        if text is not None:
            options["claims"] = tmp_path / "claims"
            options["claims"].write_text(text)
        return cem_jax.sweep(**{**QUICK, "out": tmp_path / "run", **options})

    return run


@pytest.mark.parametrize(
    "data",
    [
        TABLE.encode(),
        TABLE.replace("\n", "\r\n").encode("utf-8-sig"),
        TABLE.replace(",", "\t").replace("\t 2", ", 2").encode("utf-16"),
        'ID; Statement ;"Hypotheses"\nErdős;max(n, 2) <= edges;"n >= 3; edges > 1"\n'.encode()
        + b"b;edges <= 5\n;;\n\n",
        ("Mine,,,\n\n" + TABLE.replace(" <= edges", "\n  <= edges") + "# c,n < 1,,\n,,,\n").encode(),
        TABLE.replace(',"', ' , "').replace('",', '" , ').encode(),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, data):
    (tmp_path / "claims.csv").write_bytes(data)
    assert [row[1:] for row in read_claims(tmp_path / "claims.csv")] == ROWS


def test_plain_text_keeps_its_commas_and_line_numbers(tmp_path):
    text = (
        "# Müller: id, statement\n\nmax(n, 2) <= edges subject to n >= 3; edges > 1\nedges × 2 <= 5  # hm\n"
    )
    (tmp_path / "claims.txt").write_bytes(text.encode("cp1252"))
    assert read_claims(tmp_path / "claims.txt") == [(3, "", *ROWS[0][1:]), (4, "", "edges × 2 <= 5", "", "")]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a,n < 3,n > 1,edges > 1,", "more cells"),
        ("a,n < 3,n > 1,edges > 1", "more cells"),
        ('a,"n < 3,n > 1', "quotation mark"),
        ("n < 3,n > 1", "fewer cells"),
        ("a,,n > 1", "empty"),
    ],
)
def test_a_broken_row_is_no_other_claim_and_takes_none_with_it(row, cause):
    bad, good = parse_claims(f'id,statement,hypotheses,\n{row}\nb,"n < max(1, 2)",,\n')
    assert bad.line == 2 and cause in bad.fault and good == (3, "b", "n < max(1, 2)", "", "")


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ("statement,hypothesis", "hypothesis"),
        ("statement,Subject to", "subjectto"),
        ("statement,hypotheses,hypotheses 2", "hypotheses2"),
        ("statement,statement", "two columns"),
        ("id,claim", "no column"),
    ],
)
def test_a_doubtful_header_is_refused(header, cause):
    with pytest.raises(InputError, match=cause):
        parse_claims(header + "\nn < 3,n > 1\n", is_table=True)


def test_each_claim_gets_a_line_and_bad_rows_stop_nothing(sweep, tmp_path, capsys):
    def broken(graph):
        raise ZeroDivisionError

    rows = [
        "a,edges <= 9,edges <= 10",
        "b,edgs < 3,",
        "a,n < 3,",
        "c,broken < 1,",
        ",edges < 0,",
        "d,edges > 0,",
    ]
    own = {"broken": Function(broken, "networkx")}
    results = sweep("\n".join(["id,statement,hypotheses", *rows]), subject_to="edges > 8", invariants=own)
    saved = lines(tmp_path / "run/results.jsonl")
    assert [(line["problem"], line["found"]) for line in saved] == [
        ("a", True),
        ("edges < 0 subject to edges > 8", True),
        ("d", False),
    ]
    assert saved[0]["claim"] == "edges <= 9 subject to edges <= 10; edges > 8" and "claim" not in saved[1]
    assert results[0].graph.size() == 10 and saved[0]["claim"] in str(results[0])
    before, table = capsys.readouterr().out.split("\nproblem ")
    assert "Claim 3 of 4, 2 refuted so far" in before
    assert re.findall(r"Bad row, line (\d)", before) == re.findall(r"line (\d)", table) == ["3", "4", "5"]


def test_with_nothing_usable_nothing_is_made(sweep, tmp_path):
    with pytest.raises(InputError, match=r"(?s)No row.*line 2"):
        sweep("\nedgs < 3\n")
    with pytest.raises(InputError, match=r"^At position.*edgs"):
        sweep("edges < 3\n", subject_to="edgs > 1")
    with pytest.raises(InputError, match="exactly one"):
        sweep("edges < 3\n", claim="n < 3")
    assert not (tmp_path / "run").exists()


def test_a_quiet_run_warns_of_bad_rows(sweep):
    with pytest.warns(UserWarning, match="line 1"):
        assert len(sweep("edgs < 3\nedges < 3", quiet=True, out=None, seeds="0-1")) == 2


def test_a_full_disk_is_no_bad_row(sweep, monkeypatch):
    def fill_the_disk(graph):
        monkeypatch.setattr(os, "fsync", full)
        return 1

    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with pytest.raises(InputError, match=r"^Cannot use.*No space"):
        sweep("f < 0\nedges < 3", invariants={"f": Function(fill_the_disk, "networkx")})


def test_two_claims_never_share_a_folder(sweep, tmp_path):
    rows = [
        ",edges <= 7",
        ",edges >= 7",
        *(f"{name},edges < 3" for name in ["a-1", "A-1", "a.1", "甲", "乙", ".."]),
    ]
    results = sweep("\n".join(["id,statement", *rows]), generations=20)
    files = list((tmp_path / "run").glob("*/witness.txt"))
    assert len({file.parent.name.lower() for file in files}) == len(rows)
    assert {file.read_text() for file in files} == {f"{result}\n" for result in results}


def test_an_older_run_keeps_its_folder_and_its_checkpoint(sweep, tmp_path):
    (first,) = sweep(claim="edges >= 1")
    (place,) = (tmp_path / "run").glob("edges-1-*-seed0")
    place = place.rename(tmp_path / "run/edges-1-seed0")
    run = json.loads((tmp_path / "run/run.json").read_text())
    del run["arguments"]["claims"], run["arguments"]["invariants"]
    (tmp_path / "run/run.json").write_text(json.dumps(run))
    (later,) = sweep(claim="edges >= 1", resume=True, generations=4)
    assert later.seconds > first.seconds and list((tmp_path / "run").glob("*-seed0")) == [place]


def test_an_edited_row_inherits_nothing(sweep, tmp_path):
    first = sweep("id,statement,hypotheses\nsame,edges < 3,\ntrue,edges < 3,\nfalse,edges > 0,\ngone,n < 3,")
    (tmp_path / "claims").unlink()
    assert [result.to_json() for result in sweep(resume=True)] == [result.to_json() for result in first]
    edited = (
        "id,statement,hypotheses\nnew,n < 2,\nsame,edges < 3,\ntrue,edges < 3,edges < 3\nfalse,edges < 0,"
    )
    new, same, true, false = sweep(edited, resume=True)
    assert new.found and same.seconds == first[0].seconds and not true.witnesses
    assert false.found and false.generations < first[2].generations
    saved = sorted((line["problem"], line["found"]) for line in lines(tmp_path / "run/results.jsonl"))
    assert saved == [("false", True), ("gone", True), ("new", True), ("same", True), ("true", False)]
    assert [line["problem"] for line in lines(tmp_path / "run/set_aside.jsonl")] == ["true", "false"]


def test_a_witness_is_tried_on_earlier_and_later_claims_of_its_seed(sweep, tmp_path):
    def walks(matrix):
        return sorted((matrix != 0) @ (matrix != 0).sum(0))

    wanted = []
    own = {"needle": Function(lambda matrix: walks(matrix) in wanted, "numpy")}
    options = {"space": "auto", "n": 17, "generations": 40, "seeds": "0-1", "invariants": own, "resume": True}
    found, other = sweep("edges != 38", **options)
    assert found.graph.size() == other.graph.size() == 38 and found.graph6 != other.graph6
    wanted.append(walks(found.matrix))
    results = sweep("needle == 0\nedges != 38\nneedle < 1", **options | {"generations": 4})
    assert [result.found for result in results] == [True, False, True, True, True, False]
    assert results[0].graph6 == results[4].graph6 == found.graph6
    saved = {(line["problem"], line["seed"]): line for line in lines(tmp_path / "run/results.jsonl")}
    assert len(lines(tmp_path / "run/results.jsonl")) == 6 and saved["needle == 0", 0] == results[0].to_json()
    again = sweep(**options | {"generations": 4})
    assert [result.to_json() for result in again] == [result.to_json() for result in results]


def test_an_interrupted_run_carries_on(sweep, tmp_path):
    signals = [signal.SIGINT]

    def zero(graph):
        if signals:
            signal.raise_signal(signals.pop())
        return 0

    own = {"zero": Function(zero, "networkx")}
    with pytest.raises(cem_jax.Interrupted):
        sweep("edges < 3\nzero < 1\nedges < 4", invariants=own, generations=2)
    assert len(lines(tmp_path / "run/results.jsonl")) == 1
    sweep(resume=True, invariants=own, generations=2)
    assert [line["found"] for line in lines(tmp_path / "run/results.jsonl")] == [True, False, True]


def test_the_command_resumes_without_the_file_and_draws_only_witnesses(sweep, command, tmp_path):
    sweep("id,statement\na,edges < 3\nb,edgs < 3\nc,edges > 0")
    (tmp_path / "claims").unlink()
    done = command("conjecture", "--resume", "--out=run", "--pictures")
    assert done.returncode == 0 and "line 3 (b)" in done.stdout and "1 of 2 searches" in done.stdout
    assert [file.name for file in (tmp_path / "run").rglob("*.png")] == ["witness.png"]


def leaves(adjacency):
    return (adjacency.sum(0) == 1).sum()


def test_an_own_invariant_is_a_name_in_search_and_verify():
    own = {"leaves": leaves, "cycles": Function(lambda graph: len(nx.cycle_basis(graph)), "networkx")}
    stated = {"claim": "leaves < 2", "subject_to": "cycles == 1", "invariants": own}
    graph = cem_jax.search(**stated, **QUICK | {"generations": 100}).graph
    assert graph.size() == 6 and nx.is_connected(graph) and sum(d == 1 for _, d in graph.degree) >= 2
    assert [verdict.found for verdict in cem_jax.verify([graph, nx.path_graph(4)], **stated)] == [True, False]


@pytest.mark.parametrize("claim", ["edges < 3", "edges > 0"])
def test_a_changed_invariant_does_not_resume(sweep, tmp_path, claim):
    def run(value, name="f"):
        own = {name: Function(lambda _: value, "numpy")}
        return sweep(claim=claim, subject_to=f"{name} > 0", invariants=own, resume=True)[0].to_json()

    assert run(1) == run(1)
    assert json.loads((tmp_path / "run/run.json").read_text())["arguments"]["invariants"] == ["f"]
    with pytest.raises(InputError, match=r"invariant f gave 1\.0 .* now gives 2\.0"):
        run(2)


@pytest.mark.parametrize("invariants", [["f"], {"f": 3}, {1: leaves}, {"edges": leaves}])
def test_other_invariants_are_refused(invariants):
    with pytest.raises(InputError):
        cem_jax.verify(nx.path_graph(3), claim="n < 1", invariants=invariants)


def test_hypotheses_that_no_graph_meets_are_not_shown_as_a_claim_that_stands(sweep, capsys):
    sweep("edges <= 99 subject to edges < 0")
    shown = capsys.readouterr().out
    assert "it applied to no graph tried: the constraint edges < 0 fails" in shown
    assert re.search(r"0/1 +- +- +6", shown)


def test_a_jax_invariant_is_traced_once_an_order_and_may_branch():
    traced = []

    def edges(adjacency):
        traced.append(len(adjacency))
        return adjacency.sum() / 2

    own, branching = Function(edges), Function(lambda a: 1 if a.at[0, 0].set(1).sum() > 7 else 0)
    for n in (3, 4, 3, 4):
        clique, orders = nx.to_numpy_array(nx.complete_graph(n))[None], np.array([n])
        assert own_values(own, clique, orders, False) == [n * (n - 1) / 2]
        assert own_values(branching, clique, orders, False) == [n == 4]
    assert own_values(own, 0 * clique, orders, False) == [0] and traced == [3, 4]
