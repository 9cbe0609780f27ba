"""Pictures show the graph they were given, and nothing that it lacks. Geometry is measured on the figure."""

import io
import itertools
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from handmade import matrix_of, of_colouring, of_graph
from matplotlib.figure import Figure

from cem_jax.drawing import painter, plots, portraits
from cem_jax.drawing.circles import equitable_cells
from cem_jax.drawing.subjects import Subject
from cem_jax.errors import InputError
from cem_jax.history import History

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
HOSTILE = r"$\not_math^$ " * 9
ZAGREB = nx.from_graph6_bytes(Path(__file__).with_name("data").joinpath("zagreb.g6").read_bytes().strip())


def render(figure):
    figure.savefig(io.BytesIO(), format="png", dpi=30)


def texts(figure):
    return [text.get_text() for text in figure.texts]


def legend(figure):
    return [text.get_text() for text in figure.axes[0].get_legend().texts]


def drawn(axes):
    """The centres, the radius, and each edge's line by its ends."""
    discs = axes.collections[-1]
    points = np.asarray(discs.get_offsets()) @ [1, 1j]
    lines = [line @ [1, 1j] for line in axes.collections[0].get_segments()]
    ends = [tuple(np.abs(points - line[[0, -1], None]).argmin(axis=1).tolist()) for line in lines]
    return points, discs.get_widths()[0] / 2, dict(zip(ends, lines))


def assert_clear(points, radius, lines):
    """No vertex touches another, or an edge of which it is no end."""
    assert np.abs(points[:, None] - points)[np.triu_indices(len(points), 1)].min(initial=9) > 2 * radius
    for ends, line in lines.items():
        start, step, others = line[:-1, None], np.diff(line)[:, None], np.delete(points, ends)
        nearest = start + step * ((others - start) / step).real.clip(0, 1)
        assert np.abs(others - nearest).min(initial=9) > 1.2 * radius


def measured(graph):
    sketch = Subject(matrix_of(graph)).sketch()
    lines = sketch.curves(np.linspace(0, 1, 20))
    return sketch, dict(zip(map(tuple, sketch.edges.tolist()), lines))


def random_planar(n, seed):
    """Part of a stacked triangulation, whose nested triangles are hard to draw."""
    random, graph, faces = np.random.default_rng(seed), nx.complete_graph(3), [(0, 1, 2)]
    for vertex in range(3, n):
        face = faces.pop(random.integers(len(faces)))
        graph.add_edges_from((vertex, corner) for corner in face)
        faces += [(vertex, *pair) for pair in itertools.combinations(face, 2)]
    graph.remove_edges_from([edge for edge in graph.edges if random.random() < seed % 4 / 6])
    return graph


@pytest.mark.parametrize(
    "graph",
    [
        nx.empty_graph(1),
        nx.empty_graph(4),
        nx.path_graph(2),
        nx.lollipop_graph(5, 4),
        nx.complete_multipartite_graph(3, 5, 6),
        nx.complete_bipartite_graph(2, 45),
        nx.disjoint_union(nx.petersen_graph(), nx.empty_graph(2)),
        nx.gnp_random_graph(8, 0.3, seed=2, directed=True),
        ZAGREB,
    ],
)
def test_the_drawing_has_the_graphs_edges_and_no_others(graph):
    figure = replace(of_graph(graph), problem=HOSTILE, typeset=None).draw()
    points, radius, lines = drawn(figure.axes[0])
    matrix = matrix_of(graph)
    assert (
        sorted(map(list, lines)) == np.argwhere(matrix if graph.is_directed() else np.triu(matrix)).tolist()
    )
    assert_clear(points, radius, lines)
    render(figure)


def test_no_edge_passes_through_a_vertex_and_vertices_stay_visible():
    graphs = [nx.gnp_random_graph(n, p, seed=n) for n in range(6, 40, 3) for p in (0.1, 0.25, 0.5, 0.9)]
    graphs += [*nx.graph_atlas_g()[20::25], nx.barbell_graph(9, 5), nx.hypercube_graph(4), nx.heawood_graph()]
    for graph in graphs:
        sketch, lines = measured(graph)
        assert_clear(sketch.points, sketch.radius, lines)
        assert sketch.radius > 0.01


def test_planar_graphs_have_no_crossing():
    def side(a, b, c):
        return ((c - a) / (b - a)).imag.round(9)

    graphs = [random_planar(n, n) for n in range(4, 36)] + [nx.dodecahedral_graph(), nx.windmill_graph(4, 4)]
    graphs += [
        nx.full_join(nx.path_graph(2), nx.path_graph(12), "ab"),
        nx.complete_multipartite_graph(1, 1, 9),
    ]
    graphs += [nx.random_labeled_tree(n, seed=n) for n in (*range(3, 40, 4), 320)] + [nx.ladder_graph(160)]
    for graph in graphs:
        sketch, lines = measured(graph)
        a, b = sketch.points[sketch.edges.T]
        parted = side(a[:, None], b[:, None], a) * side(a[:, None], b[:, None], b) < 0
        assert not sketch.bends.any() and not (parted & parted.T).any()
        assert_clear(sketch.points, sketch.radius, lines)
        assert sketch.radius > 0.15 / len(graph)


def test_a_colouring_has_a_panel_for_each_colour_and_its_matrix():
    upper = np.triu(np.random.default_rng(0).integers(3, size=(25, 25)), 1)
    figure = of_colouring(upper + upper.T, "K9,K9,K9").draw()
    for colour, axes in enumerate(figure.axes[:3]):
        assert sorted(map(list, drawn(axes)[2])) == np.argwhere(np.triu(upper == colour, 1)).tolist()
        assert_clear(*drawn(axes))
    assert len(figure.axes) == 4 and figure.axes[3].images
    assert texts(figure)[0] == r"$R(K_9, K_9, K_9) \geq 26$"


def test_a_huge_graph_is_shown_as_its_matrix():
    (axes,) = of_graph(nx.complete_graph(300)).draw().axes
    assert axes.images


def test_a_symmetry_is_a_rotation_only_where_that_is_clearer():
    def rotates(graph, orbits):
        steps = np.diff(Subject(matrix_of(graph), parts=orbits).sketch().points[orbits])
        return np.allclose(ratios := steps[:, 1:] / steps[:, :-1], ratios[0, 0])

    assert rotates(nx.petersen_graph(), [[0, 1, 2, 3, 4], [5, 6, 7, 8, 9]])
    assert not rotates(nx.disjoint_union_all([nx.path_graph(2)] * 5), [[0, 2, 4, 6, 8], [1, 3, 5, 7, 9]])


def test_equitable_cells():
    assert equitable_cells(matrix_of(nx.path_graph(5))) == [[0, 4], [1, 3], [2]]
    assert equitable_cells(matrix_of(nx.petersen_graph())) is None


def test_draw_takes_an_axis_and_positions():
    figure, positions = Figure(), {vertex: (vertex, 0) for vertex in range(5)}
    left, right = figure.subplots(1, 2)
    assert of_graph(nx.complete_graph(5)).draw(right, positions) is figure
    points, radius, lines = drawn(right)
    assert np.allclose(points, np.linspace(-1, 1, 5)) and len(lines) == 10 and not left.collections
    assert_clear(points, radius, lines)
    assert radius > 0.03 and "e(G)" in right.get_title()


@pytest.mark.parametrize("layout", ["planar", "spring", "circular", "symmetric", "bipartite"])
def test_named_layouts(layout):
    points, radius, lines = drawn(of_graph(nx.cubical_graph()).draw(layout=layout).axes[0])
    assert len(lines) == 12
    assert_clear(points, radius, lines)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"layout": "round"}, "one of auto"),
        ({"layout": np.zeros((5, 2))}, "one of auto"),
        ({"layout": "planar"}, "needs a planar"),
        ({"layout": "bipartite"}, "odd cycle"),
        ({"layout": {0: (0, 0)}}, "vertex 1"),
        ({"layout": dict.fromkeys(range(5), "x")}, "two finite"),
        ({"layout": dict.fromkeys(range(5), (0, 0))}, "one place"),
        ({"ax": "planar"}, "layout="),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(InputError, match=message):
        of_graph(nx.complete_graph(5)).draw(**arguments)


def test_bad_parts():
    with pytest.raises(InputError):
        Subject(matrix_of(nx.path_graph(3)), parts=[[0, 1], [1, 2]])


def test_a_formula_too_deep_for_a_title_is_given_as_typed():
    claim = "sqrt(" * 30 + "n" + ")" * 30 + " < 1"
    assert texts(of_graph(nx.path_graph(3), claim).draw())[0].startswith("sqrt(sqrt(")


@pytest.mark.parametrize(
    "scores", [[[np.nan, -np.inf], [1, np.inf], [2, 3]], np.full((2, 30), np.nan), [[1]], np.zeros((0, 4))]
)
def test_history_with_gaps(scores):
    history = History(np.arange(len(scores)), np.array(scores))
    render(replace(of_graph(nx.path_graph(3)), problem=HOSTILE, typeset=None, history=history).plot_history())


def test_a_history_shows_the_best_model_the_means_and_the_orders():
    generations = np.arange(1, 20_001)
    scores = 1 / generations[:, None] + np.arange(3)
    history = History(generations, scores, np.where(generations < 7777, 8, 9), scores + 1, scores + 2)
    result = replace(of_graph(nx.path_graph(3), "edges", "minimize"), history=history)
    figure = result.plot_history()
    lines = {line.get_label(): line.get_xydata() for line in figure.axes[0].lines}
    for label, offset in {"best so far": 0, "mean of the elites": 2, "mean of the batch": 3}.items():
        assert label in legend(figure) and np.allclose(lines[label][:, 1], 1 / lines[label][:, 0] + offset)
    assert lines["change of order"][:, 0].tolist() == [7777]
    assert [text.get_text() for text in figure.axes[0].texts] == ["n=8", "n=9"]
    assert legend(plots.plot_history([result, replace(result, seed=4)]))[:2] == ["seed 0", "seed 4"]


def test_the_plot_and_the_gallery_keep_the_best_of_each_order():
    kinds = (nx.path_graph, nx.cycle_graph)
    results = [of_graph(make(n), "edges", "maximize", {"name": f"C{n}"}) for n in (5, 3, 4) for make in kinds]
    lines = {line.get_label(): line.get_xydata() for line in plots.plot_orders(results).axes[0].lines}
    assert lines["best found"].tolist() == [[3, 3], [4, 4], [5, 5]]
    results[1] = replace(
        results[1], witnesses=(results[0], of_graph(nx.lollipop_graph(3, 2), "edges", "maximize"))
    )
    assert texts(portraits.gallery(results))[-4:] == [
        "n = 3: 3\nC₃",
        "n = 4: 4\nC₄",
        "n = 5: 5\nC₅",
        "n = 5: 5",
    ]


def test_a_gallery_is_bounded():
    figure = portraits.gallery([of_graph(nx.star_graph(n)) for n in range(1, 41)])
    assert len(figure.axes) == 30 and "(30 of 40)" in texts(figure)[1]


def test_the_painter_leaves_no_process_or_pipe_open():
    script = "from cem_jax.drawing import painter; painter.start()"
    command = [sys.executable, "-W", "always::ResourceWarning", "-c", script]
    ended = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parent.parent)
    assert (ended.returncode, ended.stderr) == (0, "")


def test_the_painter_takes_text():
    saved = []
    painter.submit("Turán".upper, saved.append).result()
    assert saved == ["TURÁN".encode()]
