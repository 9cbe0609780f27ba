"""Every form of file gives back the matrix that was written; damaged files name the line and the cause."""

import json
from contextlib import suppress
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cem_jax import limits
from cem_jax.errors import InputError
from cem_jax.files.latex import latex_matrix
from cem_jax.files.reading import as_matrices, parse_graphs, read_graphs

seeded = settings(derandomize=True, deadline=None)


def grid(matrix, separator=" ", diagonal="0", shift=0, row="{}", between="\n"):
    cells = (matrix + shift).astype(str)
    np.fill_diagonal(cells, diagonal)
    return between.join(row.format(separator.join(line)) for line in cells)


def pairs(matrix, form, first=0, only_edges=True):
    chosen = [(u, v) for u, v in combinations(range(len(matrix)), 2) if matrix[u, v] or not only_edges]
    return "".join(form.format(u + first, v + first, matrix[u, v] + first) for u, v in chosen)


def labelled(matrix):
    return "\n".join(
        ",".join(map(str, [label, *row])) for label, row in [("", range(len(matrix))), *enumerate(matrix)]
    )


MATRIX_FORMS = {
    "spaces": grid,
    "digits": lambda m: grid(m, ""),
    "commas": lambda m: grid(m, ",", row="{},"),
    "semicolons": lambda m: grid(m, ";"),
    "from 1": lambda m: grid(m, shift=1),
    "header and dashes": lambda m: f"{len(m)} 3\n" + grid(m, "", "-"),
    "order and crosses": lambda m: f"{len(m)}\n" + grid(m, " ", "x"),
    "minus one": lambda m: grid(m, ", ", "-1", row="[{}]"),
    "blank tabs": lambda m: grid(m, "\t", ""),
    "blank spaces": lambda m: grid(m, " ", " "),
    "title": lambda m: "R(B4,B5) >= 19\nAdjacency matrix:\n" + grid(m) + "  # the last row",
    "python": lambda m: f"A = {m.tolist()}\n\nseed = 0\ndegrees = [3, 3]",
    "numpy print": lambda m: np.array2string(m, max_line_width=12),
    "numpy repr": lambda m: np.array_repr(m.astype(np.float32), max_line_width=30),
    "savetxt": lambda m: "\n".join(" ".join(f"{entry:.18e}" for entry in row) for row in m),
    "mathematica": lambda m: "(* found *) m = {" + grid(m, ", ", row="{{{}}}", between=",\n") + "};",
    "matlab": lambda m: "A = [" + grid(m, between="; ") + "];",
    "sage": lambda m: grid(m, row="[{}]"),
    "latex": latex_matrix,
    "latex blank": lambda m: r"$$\begin{bmatrix}" + grid(m, "&", "", between=r"\\ ") + r"\end{bmatrix}$$",
    "latex array": lambda m: (
        r"\[ A = \left(\begin{array}{c|cc}"
        + grid(m, " & ", r"\cdot", row="{} \\\\")
        + "\n\\end{array}\\right) \\]"
    ),
    "spreadsheet": labelled,
    "results": lambda m: json.dumps({"problem": "a # b", "matrix": m.tolist()}),
}
COLOURING_FORMS = MATRIX_FORMS | {
    "triples": lambda m: "# i j c\n" + pairs(m, "{} {} {}\n", 1, only_edges=False),
    "triples from 0": lambda m: f"{len(m)} 3\n" + pairs(m, "{},{},{}\n", only_edges=False),
}
GRAPH_FORMS = MATRIX_FORMS | {
    "graph6": lambda m: nx.to_graph6_bytes(nx.Graph(m)).decode(),
    "sparse6": lambda m: nx.to_sparse6_bytes(nx.Graph(m), header=False).decode(),
    "results graph6": lambda m: json.dumps(
        {"graph6": nx.to_graph6_bytes(nx.Graph(m), header=False).decode()}
    ),
    "edges": lambda m: "source,target\n" + pairs(m, "{},{}\n"),
    "edges from 1": lambda m: pairs(m, "{} {} {{}}\n", 1),
    "tuples": lambda m: "edges = [" + pairs(m, "({}, {}), ") + "]",
    "rules": lambda m: "Graph[{" + pairs(m, "{} <-> {}, ", 1)[:-2] + "}]",
    "dimacs": lambda m: f"c 1 2\np edge {len(m)} {m.sum() // 2}\n" + pairs(m, "e {} {}\n", 1),
}


def sample(n, colours, seed):
    """No vertex is isolated, and both the lowest and the highest colour occur."""
    upper = np.triu(np.random.default_rng(seed).integers(colours, size=(n, n)), 1)
    upper[np.arange(n - 1), np.arange(1, n)] = colours - 1
    upper[0, 2] = 0
    return upper + upper.T


def assert_reads(text, *matrices, **options):
    assert [graph.tolist() for graph in parse_graphs(text, **options)] == [
        np.array(m).tolist() for m in matrices
    ]


@pytest.mark.parametrize(("forms", "colours"), [(GRAPH_FORMS, 2), (COLOURING_FORMS, 3)])
@seeded
@given(n=st.integers(4, 13), seed=st.integers(0, 2**32), data=st.data())
def test_any_matrix_in_any_form(forms, colours, n, seed, data):
    matrix = sample(n, colours, seed)
    assert_reads(forms[data.draw(st.sampled_from(list(forms)))](matrix), matrix)


@pytest.mark.parametrize("form", MATRIX_FORMS)
def test_colourings_in_each_form(form):
    for n in (4, 5, 12):
        assert_reads(MATRIX_FORMS[form](sample(n, 3, n)), sample(n, 3, n))


@pytest.mark.parametrize("form", GRAPH_FORMS)
def test_files_from_windows(form, tmp_path):
    matrix = sample(9, 2, 0)
    (tmp_path / "graph").write_text(GRAPH_FORMS[form](matrix) + "\n\n", encoding="utf-8-sig", newline="\r\n")
    assert np.array_equal(read_graphs(tmp_path / "graph"), [matrix])


@pytest.mark.parametrize(
    "form", ["spaces", "header and dashes", "python", "latex", "graph6", "dimacs", "tuples"]
)
def test_many_graphs(form):
    matrices = [sample(6, 2, 0), sample(6, 2, 1), sample(7, 2, 2)]
    assert_reads("\n".join(map(GRAPH_FORMS[form], matrices)), *matrices)


def test_tiny_matrices_are_not_edge_lists():
    triangle = 1 - np.eye(3, dtype=int)
    for text in [
        "0 1 1\n1 0 1\n1 1 0",
        "0 1\n0 2\n1 2",
        "1 2 1\n1 3 1\n2 3 1",
        ",1,1\n1,,1\n1,1,",
        "A title\nBw",
    ]:
        assert_reads(text, triangle)
    assert_reads("0 1\n1 0", triangle[1:, 1:])


def test_a_stated_order_keeps_isolated_vertices():
    for text in ["p edge 4 1\ne 1 2", "4 1\n0 1", "4\n1 2"]:
        assert_reads(text, np.pad([[0, 1], [1, 0]], (0, 2)))


def test_digraphs():
    for text in ["0 1 0\n0 0 1\n1 0 0", "0 1\n1 2\n2 0", "&BP_"]:
        assert_reads(text, [[0, 1, 0], [0, 0, 1], [1, 0, 0]], directed=True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# nothing", "no graph"),
        ("Dhc\nD!c\nDhc", "line 2: illegal graph6 character '!'"),
        ("D c\nDhc", "line 1: illegal graph6 character ' '"),
        ("Dhc\nDh", "line 2: .*cut off"),
        ("0110\n1001\n1001\n0100", "line 3: .*not symmetric"),
        ("01100\n10010\n10001", "line 3: .*cut off"),
        ("0 1 1 0\n1 0 0 1\n1 0 0 1\n0 1", "line 4: .*cut off"),
        ("[[0, 1],\n [1, 0]", "line 2: .*cut off"),
        ("[[0 1 ... 1 0]\n [1 0 ... 0 1]]", "line 1: .*left out"),
        ("1110\n1001\n1001\n0110", "line 1: .*diagonal"),
        ("0 1 1 0\n1 0 O 1\n1 0 0 1\n0 1 1 0", "line 2: unexpected 'O'"),
        ("[[0, 1], [1, 0]]\nsee also [[0, 1], [1, 0]]", "line 2: unexpected"),
        ("[[0, 1], [1, 0]]\n0", "line 2: a lone number"),
        (",0,1,2,3\n0\n1,1,0,1,1\n2,0,1,0,1\n3,1,1,1,0", "line 2: .*cut off"),
        ("0 .5\n.5 0", "line 1: '.5' is not a colour"),
        (",1,1,1\n1,,1,1\n1,,1,1\n1,1,1,", "line 3: .*blank"),
        ("1 2 1\n1 3 2\n1 4 1\n2 3 1", "line 4: .*pair 2 4 has no colour"),
        ("p edge 4 3\ne 1 2\ne 2 3", "line 3: .*cut off"),
        ("p edge 3 1\ne 1 4", "line 2: vertex 4"),
        ("p edge 999999 0", "line 1: .*limit"),
        ("0 1\n1 2\n5 6", "vertex 3"),
        ("0 1\n1 2\n2 2", "line 3: .*loop"),
        ("0 1\n1 2\n\n0 1\n0 2", "line 4: .*also on line 1"),
        ("4 3\n1 2\n2 3\n1 4", "line 1: .*an edge or"),
        ("0 1\n1 2\nand then\n2 3", "damaged edge"),
        ("n/a,1\n1,2\n2,0", "damaged edge"),
        ("#REF!,1\n1,2\n2,0", "damaged edge"),
        ('{"graph6": "Dhc"}\n{"graph6": "D', "line 2: .*cut off"),
        ('{"matrix": [[0, 1], [0, 0]]}', "line 1: .*not symmetric"),
    ],
)
def test_damage_is_named(text, message):
    with pytest.raises(InputError, match=message):
        parse_graphs(text)


@pytest.mark.parametrize(
    "form", ["spaces", "digits", "header and dashes", "python", "numpy print", "latex blank"]
)
def test_a_cut_off_matrix_is_never_a_smaller_graph(form):
    matrix = sample(6, 2, 0)
    text = MATRIX_FORMS[form](matrix)
    for length in range(len("0 1 0 0"), len(text)):  # anything shorter is one edge
        with suppress(InputError):
            assert_reads(text[:length], matrix)


@seeded
@given(
    form=st.sampled_from(list(GRAPH_FORMS)),
    edits=st.lists(
        st.tuples(st.integers(0, 400), st.integers(0, 9), st.text("019 \n\t,;&[]{}()-.*:#ep\\") | st.text()),
        max_size=4,
    ),
)
def test_any_damage_gives_valid_graphs_or_a_short_message(form, edits):
    text = GRAPH_FORMS[form](sample(5, 2, 0))
    for place, length, new in edits:
        place %= len(text) + 1
        text = text[:place] + new + text[place + length :]
    try:
        graphs = parse_graphs(text)
    except InputError as error:
        assert "\n" not in str(error) and len(str(error)) < 250
    else:
        assert all((graph == graph.T).all() and not graph.diagonal().any() for graph in graphs)


def test_unreadable_files(tmp_path, monkeypatch):
    (tmp_path / "wide").write_text("Dhc", encoding="utf-16")
    (tmp_path / "long").write_text("Dhc\n" * 10)
    monkeypatch.setattr(limits, "FILE_BYTES", 20)
    for name, cause in [("wide", "UTF-8"), ("long", "limit"), ("absent", "Cannot read"), ("", "Cannot read")]:
        with pytest.raises(InputError, match=cause):
            read_graphs(tmp_path / name)


def test_as_matrices(tmp_path):
    graph = nx.karate_club_graph()  # its weights are not colours
    matrix = nx.to_numpy_array(graph, weight=None)
    nx.write_graph6(graph, tmp_path / "club.g6")
    forms = [graph, matrix, matrix > 0, matrix.tolist(), list(matrix), matrix[None], tmp_path / "club.g6"]
    for form in forms:
        assert np.array_equal(as_matrices(form), [matrix])
    assert len(as_matrices(forms)) == len(forms)
    for bad in [
        None,
        [],
        [[0, 1], [1]],
        matrix / 2,
        np.triu(matrix),
        nx.DiGraph([(0, 1)]),
        nx.Graph(),
        {"a": 1},
    ]:
        with pytest.raises(InputError):
            as_matrices(bad)
