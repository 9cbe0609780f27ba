"""Pictures show the graph they were given, and its structure."""

import io

import networkx as nx
import numpy as np
import pytest

from cem_jax.drawing.layouts import equitable_cells, positions
from cem_jax.drawing.pictures import draw_graph, plot_history
from cem_jax.errors import InputError

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
TITLE = r"$\not_math^$ " * 9


def matrix_of(graph):
    return nx.to_numpy_array(graph, dtype=int, weight=None)


def render(figure):
    figure.savefig(io.BytesIO(), format="png", dpi=30)


def drawn_edges(axes):
    lines, vertices = axes.collections[0], axes.collections[-1]
    names = {tuple(point): vertex for vertex, point in enumerate(vertices.get_offsets().tolist())}
    return sorted([names[tuple(end)] for end in segment.tolist()] for segment in lines.get_segments())


@pytest.mark.parametrize(
    "graph",
    [
        nx.empty_graph(1),
        nx.empty_graph(4),
        nx.path_graph(2),
        nx.star_graph(20),
        nx.random_labeled_tree(19, seed=0),
        nx.lollipop_graph(5, 4),
        nx.complete_multipartite_graph(3, 5, 6),
        nx.complete_bipartite_graph(2, 45),
        nx.disjoint_union(nx.petersen_graph(), nx.empty_graph(2)),
        nx.gnp_random_graph(8, 0.3, seed=2, directed=True),
    ],
)
def test_the_drawing_has_the_graphs_edges(graph):
    matrix, directed = matrix_of(graph), graph.is_directed()
    figure = draw_graph(matrix, title=TITLE, directed=directed)
    assert drawn_edges(figure.axes[0]) == np.argwhere(matrix if directed else np.triu(matrix)).tolist()
    render(figure)


def test_a_colouring_has_a_panel_for_each_colour_and_its_matrix():
    upper = np.triu(np.random.default_rng(0).integers(3, size=(9, 9)), 1)
    figure = draw_graph(upper + upper.T, colouring=True)
    for colour, axes in enumerate(figure.axes[:3]):
        assert drawn_edges(axes) == np.argwhere(np.triu(upper == colour, 1)).tolist()
    assert len(figure.axes) == 4 and figure.axes[3].images
    render(figure)


def test_a_huge_graph_is_shown_as_its_matrix():
    (axes,) = draw_graph(1 - np.eye(300, dtype=int)).axes
    assert axes.images


def test_a_symmetry_is_a_rotation_of_the_picture():
    orbits = [[0, 1, 2, 3, 4], [5, 6, 7, 8, 9]]
    points = positions(matrix_of(nx.petersen_graph()), orbits, colouring=True)
    steps = np.array([np.diff(points[orbit]) for orbit in orbits])
    assert np.allclose(steps[:, 1:] / steps[:, :-1], np.exp(-2j * np.pi / 5))


def test_equitable_cells():
    assert equitable_cells(matrix_of(nx.path_graph(5))) == [[0, 4], [1, 3], [2]]
    assert equitable_cells(matrix_of(nx.petersen_graph())) is None


def test_bad_parts():
    with pytest.raises(InputError):
        draw_graph(matrix_of(nx.path_graph(3)), parts=[[0, 1], [1, 2]])


@pytest.mark.parametrize(
    "scores", [[[np.nan, -np.inf], [1, np.inf], [2, 3]], np.full((2, 30), np.nan), [[1]], np.zeros((0, 4))]
)
def test_history_with_gaps(scores):
    render(plot_history(np.arange(len(scores)), scores, TITLE))
