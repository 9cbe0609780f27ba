"""Every form of file gives back the matrix that was written; damaged files name the line and the cause."""

import gzip
import json
from contextlib import suppress
from itertools import combinations
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cem_jax import limits
from cem_jax.errors import InputError
from cem_jax.files.reading import as_matrices, parse_graphs, read_graphs
from cem_jax.notation.latex import latex_matrix

FAULTS = Path(__file__).parent / "data" / "faults"
WAGNER = nx.to_numpy_array(nx.circulant_graph(8, [1, 4]), dtype=int)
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


def lists(matrix, form, first=0):
    rows = (" ".join(map(str, np.flatnonzero(row) + first)) for row in matrix)
    return "".join(form.format(vertex, row) for vertex, row in enumerate(rows, first))


def graph_of(matrix):
    return nx.from_numpy_array(matrix, edge_attr=None)


def graph6(graph):
    return nx.to_graph6_bytes(graph, header=False).decode()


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
    "json triples": lambda m: '{"edges": [' + pairs(m, "[{}, {}, {}],", 1, only_edges=False)[:-1] + "]}",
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
    "double-spaced": lambda m: pairs(m, "{} {}\n\n"),
    "matlab edges": lambda m: "E = [" + pairs(m, "{} {}; ", 1) + "]",
    "house of graphs": lambda m: lists(m, "{}: {}\n", 1),
    "showg": lambda m: f"\nGraph 1, order {len(m)}.\n" + lists(m, "{:3} : {};\n"),
    "showg -tq": lambda m: f"{len(m)}\n" + lists(np.triu(m), "{:3} : {};\n"),
    "showg -e": lambda m: f"\nGraph 1, order {len(m)}.\n{len(m)} {m.sum() // 2}\n" + pairs(m, "{} {}  "),
    "adjlist": lambda m: "#a.py\n# GMT Sat Jan  2 10:00:00 2027\n# \n" + lists(np.triu(m), "{} {}\n"),
    "bare lists": lambda m: lists(m, "{} {}\n"),
    "sage dictionary": lambda m: f"G = Graph({nx.to_dict_of_lists(graph_of(m))})",
    "one-sided dictionary": lambda m: str(
        {u: np.flatnonzero(row).tolist() for u, row in enumerate(np.triu(m)[:-1])}
    ),
    "dictionary of dictionaries": lambda m: str(nx.to_dict_of_dicts(graph_of(m))),
    "sage edges": lambda m: "[" + pairs(m, "({}, {}, None),\n") + "]",
    "json lists": lambda m: json.dumps(nx.to_dict_of_lists(graph_of(m)), indent=1),
    "json edges": lambda m: json.dumps({"n": len(m), "edges": list(graph_of(m).edges)}, indent=1),
    "json array": lambda m: json.dumps([{"name": "a ] b", "graph6": graph6(graph_of(m))}], indent=1),
    "node-link": lambda m: json.dumps(nx.node_link_data(graph_of(m), edges="edges")),
    "node-link with links": lambda m: json.dumps(nx.node_link_data(graph_of(m), edges="links")),
    "graphml": lambda m: "\n".join(nx.generate_graphml(graph_of(m))),
    "gml": lambda m: 'Creator "me"\n' + "\n".join(nx.generate_gml(graph_of(m))),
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


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "windows-1252"])
@pytest.mark.parametrize("form", GRAPH_FORMS)
def test_files_from_windows(form, encoding, tmp_path):
    matrix = sample(9, 2, 0)
    (tmp_path / "graph").write_text(GRAPH_FORMS[form](matrix) + "\n\n", encoding=encoding, newline="\r\n")
    assert np.array_equal(read_graphs(tmp_path / "graph"), [matrix])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "windows-1252"])
@pytest.mark.parametrize("text", ["A_", "# é\nA_", "– 1\n1 –", "× 1\n1 ×", "0\xa01\n1\xa00"])
def test_tiny_files_in_each_encoding(text, encoding, tmp_path):
    for data in (text.encode(encoding), gzip.compress(text.encode(encoding))):
        (tmp_path / "graph").write_bytes(data)
        assert np.array_equal(read_graphs(tmp_path / "graph"), [[[0, 1], [1, 0]]])


@pytest.mark.parametrize(
    "name",
    [
        "steps_above_matrix.txt",
        "neighbours_colon.lst",
        "neighbours_dict.txt",
        "record.json",
        "wagner.g6.gz",
        "wagner_utf16.g6",
        "wagner.graphml",
    ],
)
def test_the_wagner_graph_as_people_save_it(name):
    assert np.array_equal(read_graphs(FAULTS / name), [WAGNER])


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("two_edge_lists.txt", "line 9: a second edge list .*p edge"),
        ("title_is_graph6.txt", "line 1: 'Graphs' may be a title"),
        ("steps_two.txt", "line 2: .*'circulant 8: 1 4'.*p edge"),
        ("wagner.dot", "DOT"),
        ("first_row_na.csv", "line 1: .*'N/A'"),
    ],
)
def test_doubtful_files_are_refused(name, message):
    with pytest.raises(InputError, match=message):
        read_graphs(FAULTS / name)


@pytest.mark.parametrize("between", ["\n", "# next\n", "Second\n", "Graph 2\n", "-----\n", ",\n", "u,v\n"])
@pytest.mark.parametrize("edge", ["{} {}\n", "{},{},1\n", "({}, {})\n", "e {} {}\n"])
@pytest.mark.parametrize("head", ["", "5\n"])
def test_two_edge_lists_are_never_one_graph(head, edge, between):
    pentagon = nx.to_numpy_array(nx.cycle_graph(5), dtype=int)
    with pytest.raises(InputError, match="p edge"):
        parse_graphs(head + pairs(pentagon, edge) + between + pairs(1 - pentagon, edge))


def test_brackets_and_counts_say_where_an_edge_list_ends():
    path, other = nx.path_graph(4), nx.Graph([(0, 2), (0, 3), (1, 3)])
    both = [nx.to_numpy_array(graph, range(4)) for graph in (path, other)]
    assert_reads(str([list(path.edges), list(other.edges)]), *both)
    assert_reads("[0 1; 1 2; 2 3]\n[0 2; 0 3; 1 3]", *both)
    assert_reads("p edge 4 3\n0 1\n\n1 2\n2 3\np edge 4 3\n0 2\n# more\n0 3\n1 3", *both)


@pytest.mark.parametrize(
    "title", ["Graphs", "GRAPHS", "Heawood", "Kneser_graph", "KneserGraphs", "Echo", "Doc"]
)
def test_a_title_is_never_a_graph(title):
    assert len(parse_graphs(title)) == 1  # it is valid graph6
    for text in ["{}\nGhdHKc", "GhdHKc\n{}\nGhdHKc", "{}\n" + "GhdHKc\n" * 200, "{}\n" + grid(WAGNER)]:
        with pytest.raises(InputError, match="may be a title"):
            parse_graphs(text.format(title))
    assert len(parse_graphs(f">>graph6<<{title}\nGhdHKc")) == 2


def test_words_within_a_list_are_graphs():
    assert len(parse_graphs("DUW\nDUw\nDhc")) == 3
    assert len(parse_graphs("GhdHKc\n" * 10 + "Graphs")) == 11
    atlas = nx.graph_atlas_g()[1:]
    assert_reads("".join(map(graph6, atlas)), *map(nx.to_numpy_array, atlas))


@pytest.mark.parametrize(
    "text",
    [
        "1 2",
        "n = 5\n1 2",
        "8 1 4",
        "17\n1 2 4 8",
        "13\n1 5\n2 3\n4 6",
        "13 2\n1 5\n2 3",
        "5\n1 4",
        "8\n1 4\n1 3",
        "(8, [1, 4])",
        "8: 1 4",
        "{8: [1, 4]}",
        "C8(1, 4) is the graph",
    ],
)
def test_distances_are_never_edges(text):
    with pytest.raises(InputError, match="circulant 8: 1 4"):
        parse_graphs(text)


def test_circulants():
    paley = nx.to_numpy_array(nx.circulant_graph(17, [1, 2, 4, 8]))
    assert_reads(
        "circulant 8: 1 4\nCirculant 17: 1, 2, 4, 8  # Paley\ncirculant 8: 1 4 7", WAGNER, paley, WAGNER
    )
    assert_reads("8\n1 4\n" + grid(WAGNER), WAGNER)


def test_the_first_row_of_a_matrix_is_not_its_distances():
    star = nx.to_numpy_array(nx.star_graph([4, 0, 1, 2, 3]), range(5), dtype=int)
    assert_reads("5\n" + grid(star, ""), star)


def test_long_rows_of_showg():
    complete = 1 - np.eye(30, dtype=int)
    assert_reads(
        lists(complete, "{:3} : {};\n").replace(" 27 ", "\n  27 ").replace("\n  27 :", " 27 :"), complete
    )


@pytest.mark.parametrize("write", [nx.write_adjlist, nx.write_graphml, nx.write_gml])
def test_files_of_networkx(write, tmp_path):
    named, shuffled = nx.florentine_families_graph(), nx.Graph([(10, 2), (2, 1), (1, 3)])
    shuffled.add_node(0)
    for graph, vertices in [(named, list(named)), (shuffled, sorted(shuffled)), (nx.path_graph(3), None)]:
        write(graph, tmp_path / "graph.gz")
        assert np.array_equal(read_graphs(tmp_path / "graph.gz"), [nx.to_numpy_array(graph, vertices)])


def test_every_graph_in_graphml_is_read():
    graph = '<graph><node id="a"/><node id="b"/>{}</graph>'
    text = graph.format('<edge source="a" target="b"/>') + graph.format("")
    assert_reads(f"<graphml>{text}</graphml>", [[0, 1], [1, 0]], [[0, 0], [0, 0]])


def test_a_dictionary_is_not_executed(tmp_path):
    with pytest.raises(InputError, match="damaged"):
        parse_graphs(f"{{0: [1], 1: [open({str(tmp_path / 'made')!r}, 'w')]}}")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "form",
    [
        "spaces",
        "header and dashes",
        "python",
        "latex",
        "graph6",
        "dimacs",
        "tuples",
        "house of graphs",
        "showg",
        "showg -tq",
        "showg -e",
        "adjlist",
        "sage dictionary",
        "sage edges",
        "json edges",
    ],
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
    for text in [
        "p edge 4 1\ne 1 2",
        "4 1\n0 1",
        "4\n0 1",
        '{"n": 4, "edges": [[1, 2]]}',
        "{0: [1], 2: [], 3: []}",
    ]:
        assert_reads(text, np.pad([[0, 1], [1, 0]], (0, 2)))


def test_a_remark_that_states_the_order_keeps_isolated_vertices():
    for text in ["n = 5\n0 1\n1 2", "Vertices: 5\nedges = [(0, 1), (1, 2)]"]:
        assert_reads(text, np.pad([[0, 1, 0], [1, 0, 1], [0, 1, 0]], (0, 2)))


def test_digraphs():
    for text in [
        "0 1 0\n0 0 1\n1 0 0",
        "0 1\n1 2\n2 0",
        "&BP_",
        "0: 1\n1: 2\n2: 0",
        "{0: [1], 1: [2], 2: [0]}",
        "circulant 3: 1",
        "\n".join(nx.generate_graphml(nx.cycle_graph(3, nx.DiGraph))),
    ]:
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
        ("0 1\n1 2\n0 1\n0 2", "line 3: .*also on line 1"),
        ("5 4\n0 1\n1 2\n2 3\n3 4\n5 3\n0 2\n0 3\n1 4", "line 6: a second edge list"),
        ("0 1\n1 2\n2", "line 3: .*cut off"),
        ("0,1,1,1\n1,0,1,1\n1,1,0,1\n?,1,1,0", "line 4: this row has '.'"),
        ("1: 2 3\n2: 1 3", "vertex 3 has no list"),
        ("1: 2 3\n2: 1 3\n3: 1", "vertex 2 lists 3, but not the reverse"),
        ("Graph 1, order 3.\n0 : 1;\n1 : 0;", "3 vertices are stated"),
        ("{0: [0, 1]}", "loop"),
        ("{0: [1], 0: [2]}", "occurs twice"),
        ("{0: {1: 2}}", "labels"),
        ("circulant 8: 1 9", "from 1 to 7"),
        ("circulant 13: 1 5; 2 3", "expected the order and the distances"),
        ('{"name": "x"}', "no 'graph6', 'matrix' or 'edges'"),
        ('{"witnesses": []}', "no 'graph6', 'matrix' or 'edges'"),
        ('{"edges": []}', "needs a list of 'nodes'"),
        ('{"n": 3, "edges": [[0, 3]]}', "line 1: vertex 3 is beyond"),
        ('{"graph6": "Dhc"} {"graph6": "Bw"}', "damaged"),
        ('{"nodes": ["a"], "edges": [["a", "b"]]}', "not listed"),
        ('{"nodes": [0, 1], "edges": [[0, 1], [0, 1]]}', "repeated"),
        ('{"nodes": [0, 1, 2], "edges": [[0, 1, 1], [0, 2, 2], [1, 2, 1]]}', "save a colouring as a matrix"),
        ("<graphml><graph>", "GraphML is cut off"),
        ("<gexf></gexf>", "no GraphML graph"),
        ("graph [ node [ id 0 ]", "GML is cut off"),
        ("graph [ directed 1 node [ id 0 ] node [ id 1 ] edge [ source 0 target 1 ] ]", "--directed"),
        ("// made by hand\nstrict digraph {\n graph [ rankdir = LR ]\n a -> b }", "DOT"),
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
    (tmp_path / "wide").write_text("Dhc", encoding="utf-16-le")
    (tmp_path / "long").write_text("Dhc\n" * 20)
    (tmp_path / "packed").write_bytes(gzip.compress(b"Dhc\n" * 20))
    (tmp_path / "cut").write_bytes(gzip.compress(b"Dhc\n")[:-3])
    (tmp_path / "void").touch()
    monkeypatch.setattr(limits, "FILE_BYTES", 50)
    causes = {"wide": "byte-order mark", "long": "limit", "packed": "limit", "cut": "gzip file is cut off"}
    for name, cause in (causes | {"void": "empty", "absent": "Cannot read", "": "Cannot read"}).items():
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
