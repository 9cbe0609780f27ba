"""`verify`, as a function and as a command."""

import os
import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

from cem_jax.errors import InputError
from cem_jax.verifying import verify

ROOT = Path(__file__).parent.parent
WAGNER = nx.circulant_graph(8, [1, 4])  # no triangle, and no four independent vertices


def command(*arguments, stdin="Dhc\n", stdout=subprocess.PIPE):
    line = [sys.executable, "-m", "experiments.verify", *map(str, arguments)]
    return subprocess.run(line, input=stdin, stdout=stdout, stderr=subprocess.PIPE, text=True, cwd=ROOT)


def test_the_order_of_colours_that_held_is_named():
    assert verify(WAGNER, avoid="K4,K3")[0].statement == "R(K4,K3) >= 9"
    (verdict,) = verify(WAGNER, avoid="K3,K4")
    assert verdict.found and "colour 0 has no K4, colour 1 has no K3" in verdict.statement
    assert "matches" in verdict.figures["comparison"]


def test_each_pattern_serves_one_colour():
    (verdict,) = verify(WAGNER, avoid="K2,K4")  # both colours avoid K4
    assert not verdict.found and "no other order" in verdict.statement


def test_three_colours():
    matrix = nx.to_numpy_array(nx.cycle_graph(5), dtype=int)
    matrix[0, 2] = matrix[2, 0] = 2
    assert "colour 2 has no P3" in verify(matrix, avoid="P3,K3,K3")[0].statement
    assert not verify(matrix, avoid="K5,K4")[0].found


def test_claims_and_objectives():
    graphs = [nx.cycle_graph(5), nx.complete_graph(5)]
    assert [verdict.found for verdict in verify(graphs, claim="edges <= n")] == [False, True]
    assert not any(verdict.found for verdict in verify(graphs, conj=41))
    verdicts = verify(graphs, maximize="edges", subject_to=["copies(K3) == 0"], target=5)
    assert [verdict.found for verdict in verdicts] == [True, False]
    assert verify(nx.DiGraph([(0, 1), (1, 2), (2, 0)]), claim="edges < n", directed=True)[0].found


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"avoid": "K3"},
        {"avoid": "K3,K3", "conj": 1},
        {"avoid": "K3,K3", "subject_to": ["n == 9"]},
        {"conj": "all"},
        {"conj": 41, "connected": False},
    ],
)
def test_bad_questions(arguments):
    with pytest.raises(InputError):
        verify(WAGNER, **arguments)


def test_weights_are_not_read_as_a_graph(tmp_path):
    np.savetxt(tmp_path / "distances", nx.floyd_warshall_numpy(nx.cycle_graph(5)))
    with pytest.raises(InputError, match="0 to 1"):
        verify(tmp_path / "distances", claim="edges < n")


def test_a_witness_exits_with_0(tmp_path):
    (tmp_path / "flags").write_text("--graphs=K3,K3\n")
    done = command(f"--flagfile={tmp_path / 'flags'}", "-")
    assert done.returncode == 0 and "R(K3,K3) >= 6" in done.stdout and not done.stderr


def test_one_bad_graph_exits_with_1():
    done = command("--graphs=K3,K3", "-", stdin="Dhc\nDhc\nD~{\n")
    assert done.returncode == 1 and "graph 3: Not a witness: colour 1 has a K3" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["--grahps=K3,K3", "-"], "grahps"), (["--conj=41"], "file"), (["--conj=41", "absent.g6"], "absent.g6")],
)
def test_bad_input_exits_with_2(arguments, cause):
    done = command(*arguments)
    assert done.returncode == 2 and cause in done.stderr and len(done.stderr.splitlines()) <= 2


def test_help_is_one_screen_with_the_shared_flags():
    done = command("--help")
    assert done.returncode == 0 and "--graphs" in done.stdout and "--subject_to" in done.stdout
    assert len(done.stdout.splitlines()) <= 24 and max(map(len, done.stdout.splitlines())) <= 100


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    done = command("--graphs=K3,K3", "-", stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, "")


def test_verifying_needs_no_jax():
    code = "import sys, experiments.verify; sys.exit('jax' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0


def test_a_long_file_gets_a_few_lines_and_a_count():
    lines = [nx.to_graph6_bytes(graph, header=False).decode() for graph in nx.graph_atlas_g()[1:]]
    done = command("--graphs=K3,K4", "-", stdin="".join(lines))
    # McKay counts 1, 2, 3, 6, 9, 15 and 9 such graphs; those of the smallest orders hold either way round.
    witnesses = sum(verdict.found for verdict in verify(nx.graph_atlas_g()[1:], avoid="K3,K4"))
    assert len(done.stdout.splitlines()) < 40 and 45 < witnesses < 90
    assert done.stdout.endswith(f"Witnesses: {witnesses} of 1252 graphs.\n")


@pytest.mark.parametrize("orders", [range(7, 8), range(1, 8)])
def test_a_long_list_is_sifted_and_loses_no_witness(orders):
    graphs = [graph for graph in nx.graph_atlas_g() if len(graph) in orders]
    text = "".join(nx.to_graph6_bytes(graph, header=False).decode() for graph in graphs)
    done = command("--claim=spectral_radius > 2", "-", stdin=text)
    radii = [np.linalg.eigvalsh(nx.to_numpy_array(graph))[-1] for graph in graphs]
    numbers = [i for i, graph in enumerate(graphs, 1) if nx.is_connected(graph) and radii[i - 1] < 2 + 1e-9]
    assert done.returncode == 1 and done.stdout.endswith(
        f"Witnesses: {len(numbers)} of {len(graphs)} graphs.\n"
    )
    assert all(f"graph {number}: Witness" in done.stdout for number in numbers[:3])
