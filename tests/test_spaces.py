import itertools

import jax
import networkx as nx
import numpy as np
import pytest

from cem_jax import noise
from cem_jax.errors import InputError
from cem_jax.spaces.colourings import colouring_coding
from cem_jax.spaces.graphs import graph_coding
from cem_jax.spaces.groups import group_actions
from cem_jax.spaces.orbits import OrbitSpace
from cem_jax.spaces.quotients import QuotientSpace
from cem_jax.spaces.realising import realise
from cem_jax.spaces.space import resize
from cem_jax.spaces.symmetry import cycle_types, cycles, generated, parse_cycle_type, subgroups
from cem_jax.spaces.trees import TreeSpace


def graphs(n, symmetry=None, size=None, directed=False, **options):
    coding = graph_coding(size or n, directed)
    return OrbitSpace(coding, size or n, symmetry or cycles([], n), directed=directed, **options)


def every_graph(space):
    for symbols in itertools.product(range(space.coding.symbols), repeat=space.length):
        yield space.graph(np.pad(np.array(symbols, np.uint8), (0, space.coding.length - space.length)))


def classes(matrices):
    kept = {}
    for matrix in matrices:
        graph = nx.from_numpy_array(matrix, create_using=nx.DiGraph)
        alike = kept.setdefault(tuple(sorted(zip(matrix.sum(0), matrix.sum(1)))), [])
        if not any(nx.is_isomorphic(graph, other) for other in alike):
            alike.append(graph)
    return sum(map(len, kept.values()))


def wander(space, steps, count=32):
    """Makes random moves on the device. Gives the words, and the device's own view of their graphs."""
    coding = space.coding

    def run(tables, words, key):
        tables = coding.prepare(tables)
        form = coding.enter(tables, words)
        form = jax.lax.fori_loop(0, steps, lambda i, f: coding.move(tables, f, noise.fold(key, i)), form)
        return coding.leave(tables, form), coding.decode(tables, form)

    words = space.sample(np.random.default_rng(0), count).astype(np.int32)
    words, decoded = jax.jit(run)(space.tables, words, np.array([1, 2], np.uint32))
    return np.asarray(words).astype(np.uint8).T, jax.tree.map(np.asarray, decoded)


def test_every_graph_digraph_tree_and_bipartite_graph_is_reached():
    assert classes(every_graph(graphs(5, size=6))) == 34  # OEIS A000088
    assert classes(every_graph(graphs(3, directed=True))) == 16  # A000273
    assert classes(itertools.chain(*(every_graph(graphs(6, side=s)) for s in (1, 2, 3)))) == 35  # A033995
    trees = TreeSpace(7, 7)
    words = itertools.product(*map(range, range(1, 7)))
    assert classes(trees.graph(np.array(word, np.uint8)) for word in words) == 11  # A000055


@pytest.mark.parametrize(
    ("space", "belongs"),
    [
        (TreeSpace(12, 9), nx.is_tree),
        (graphs(9, size=12, side=4), nx.is_bipartite),
        (graphs(9, cycles([2, 6], 9), size=12), lambda graph: not nx.number_of_selfloops(graph)),
        (graphs(7, cycles([3, 3], 7), directed=True), lambda graph: not nx.number_of_selfloops(graph)),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_moves_stay_in_the_class_and_the_host_decodes_as_the_device_does(space, belongs):
    words, decoded = wander(space, 60)
    assert len({word.tobytes() for word in words}) > 8
    kind = nx.DiGraph if "digraphs" in space.name else nx.Graph
    for word, adjacency in zip(words, np.moveaxis(decoded.adjacency, -1, 0)):
        n, matrix = space.order, space.graph(word)
        graph = nx.from_numpy_array(matrix, create_using=kind)
        assert belongs(graph) and adjacency.sum() == matrix.sum()
        assert nx.is_isomorphic(graph, nx.from_numpy_array(adjacency[:n, :n], create_using=kind))


def test_any_tree_word_is_a_tree_and_trees_can_be_written_as_words():
    space, rng = TreeSpace(12, 10), np.random.default_rng(0)
    for word in rng.integers(12, size=(30, 11), dtype=np.uint8):
        tree = nx.from_numpy_array(space.graph(word))
        assert nx.is_tree(tree)
        shuffled = nx.to_numpy_array(tree, rng.permutation(10))
        assert nx.is_isomorphic(tree, nx.from_numpy_array(space.graph(space.adopt(shuffled, rng))))


@pytest.mark.parametrize(("n", "colours"), [(8, 2), (35, 3)])
def test_each_move_recolours_one_orbit_in_the_rows_of_bits(n, colours):
    coding = colouring_coding(n + 1, colours)
    space = OrbitSpace(coding, n + 1, cycles([n - 1], n), colouring=True)
    start = space.sample(np.random.default_rng(0), 1).astype(np.int32)

    @jax.jit
    def neighbours(tables):
        tables = coding.prepare(tables)
        rows = coding.neighbours(tables, coding.enter(tables, jax.numpy.asarray(start)), 0, 4, True)
        return coding.leave(tables, rows).T, rows

    words, rows = map(np.asarray, neighbours(space.tables))
    for move, word in enumerate(words):
        changed = start[:, 0].copy()
        changed[move // (colours - 1)] += move % (colours - 1) + 1
        assert (word == changed % colours)[: space.length].all()
        vertices = np.arange(n)
        bits = rows[..., :n, move][:, vertices // 32] >> (vertices % 32)[:, None] & 1
        assert (bits == [(space.graph(word) == c) & ~np.eye(n, dtype=bool) for c in range(colours)]).all()


def test_graphs_keep_their_symmetry_and_lie_in_the_spaces_of_its_subgroups():
    rng = np.random.default_rng(0)
    given = generated([[4, 5, 6, 7, 8, 9, 10, 11, 0, 1, 2, 3], [3, 1, 2, 0, 7, 5, 6, 4, 11, 9, 10, 8]])
    symmetries = [given, *cycle_types(12), *itertools.islice(group_actions(12, rng), 40)]
    assert len(symmetries) > 60
    for symmetry in symmetries:
        space = graphs(12, symmetry)
        matrix = space.graph(rng.integers(2, size=66, dtype=np.uint8))
        assert (matrix == matrix.T).all() and not matrix.trace()
        assert all((matrix[np.ix_(image, image)] == matrix).all() for image in symmetry.generators)
        for looser in (graphs(12, group) for group in subgroups(symmetry)):
            assert (looser.graph(looser.adopt(matrix, rng)) == matrix).all()


def test_there_is_one_symbol_for_each_orbit():
    assert graphs(17, cycles([17], 17)).length == 8
    assert graphs(28, cycles(parse_cycle_type("3x9"), 28)).length == 3 * 4 + 3 * 9 + 3
    assert cycles(parse_cycle_type("1x3 + 2X6"), 16).name == "2x6+1x3"


@pytest.mark.parametrize("text", ["", "3x", "0x4", "x", "3x9x2", "-2"])
def test_bad_cycle_types(text):
    with pytest.raises(InputError, match="cycle type"):
        parse_cycle_type(text)


@pytest.mark.parametrize(("cells", "doubled"), [(2, False), (3, True), (5, False), (8, False)])
def test_a_quotient_word_gives_a_connected_graph_with_that_partition(cells, doubled):
    space = QuotientSpace(cells, doubled, range(2, 200))
    words, decoded = wander(space, 2, count=200)
    small = np.flatnonzero(decoded.sizes.sum(0) * (1 + doubled) < 200)[:15]
    assert len(small) >= 3
    for b in small:
        (counts, sizes), matrix = space.quotient(words[b]), space.graph(words[b])
        members = np.repeat(np.eye(len(sizes), dtype=int), sizes, 0)
        assert (matrix @ members == members @ counts).all()
        assert (
            (matrix == matrix.T).all() and not matrix.trace() and nx.is_connected(nx.from_numpy_array(matrix))
        )
        assert (counts[:cells, -cells:] == decoded.counts[:cells, :cells, b]).all()
        assert (sizes[:cells] == decoded.sizes[:cells, b]).all()


def test_cells_are_as_small_as_the_matrix_allows():
    space = QuotientSpace(3, False, range(2, 100))
    word = np.zeros(space.coding.length, np.uint8)
    word[[6, 9, 11, 14]] = [6, 1, 2, 2]  # the counterexample to bound 11 of arXiv:2606.14550
    counts, sizes = space.quotient(word)
    assert counts.tolist() == [[0, 7, 0], [1, 0, 3], [0, 1, 2]] and sizes.tolist() == [1, 7, 21]


def test_components_are_joined():
    assert nx.is_isomorphic(
        nx.from_numpy_array(realise(np.array([[0, 2], [2, 0]]), np.array([6, 6]))), nx.cycle_graph(12)
    )


def test_resizing_keeps_the_graph_inside_or_around():
    matrix, rng = nx.to_numpy_array(nx.petersen_graph(), dtype=int), np.random.default_rng(0)
    grown = resize(matrix, 13, rng)
    assert (grown[:10, :10] == matrix).all() and (grown == grown.T).all() and not grown.trace()
    assert resize(matrix, 9, rng).sum() == 2 * 12
