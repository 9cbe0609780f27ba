import copy
import itertools
import json

import jax
import networkx as nx
import numpy as np
import pytest

from cem_jax import noise
from cem_jax.errors import InputError
from cem_jax.invariants.batches import Colourings, Quotients
from cem_jax.spaces.colourings import ColouringEncoding, ColouringSpace
from cem_jax.spaces.graphs import GraphEncoding
from cem_jax.spaces.groups import group_actions
from cem_jax.spaces.orbits import OrbitSpace
from cem_jax.spaces.quotients import QuotientSpace
from cem_jax.spaces.realising import realise
from cem_jax.spaces.space import pad, resize
from cem_jax.spaces.symmetry import cycle_types, cycles, generated, parse_cycle_type
from cem_jax.spaces.trees import TreeSpace


def graphs(n, symmetry=None, size=None, directed=False, **options):
    return OrbitSpace(GraphEncoding(size or n, directed), symmetry or cycles([], n), **options)


def every_graph(space):
    for symbols in itertools.product(range(space.encoding.symbols), repeat=space.length):
        yield space.graph(np.array(symbols, np.uint8))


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
    encoding = space.encoding

    def run(tables, words, key):
        words = jax.lax.fori_loop(0, steps, lambda i, w: encoding.move(tables, w, noise.fold(key, i)), words)
        return words, encoding.decode_moved(tables, words)

    words = pad(space.sample(np.random.default_rng(0), count), space.capacity).astype(np.int32)
    words, batch = jax.jit(run)(space.tables(space.capacity), words, np.array([1, 2], np.uint32))
    return encoding.tidy(np.asarray(words, np.uint8)[: space.length]).T, jax.tree.map(np.asarray, batch)


def test_every_graph_digraph_tree_and_bipartite_graph_is_reached():
    assert classes(every_graph(graphs(5, size=6))) == 34  # OEIS A000088
    assert classes(every_graph(graphs(3, directed=True))) == 16  # A000273
    assert classes(itertools.chain(*(every_graph(graphs(6, side=s)) for s in (1, 2, 3)))) == 35  # A033995
    trees = TreeSpace(7, 7)
    words = itertools.product(*map(range, range(1, 7)))
    assert classes(trees.graph(np.array(word, np.uint8)) for word in words) == 11  # A000055


def loopless(graph):
    return not nx.number_of_selfloops(graph)


SPACES = [
    (TreeSpace(12, 9), nx.is_tree),
    (graphs(9, size=12), loopless),
    (graphs(9, size=12, side=4), nx.is_bipartite),
    (graphs(9, cycles([2, 6], 9), size=12, racing=True), loopless),
    (graphs(7, cycles([3, 3], 7), directed=True), loopless),
    (QuotientSpace(3, False, range(2, 100)), nx.is_connected),
    (QuotientSpace(2, True, range(2, 100)), nx.is_bipartite),
    (ColouringSpace(ColouringEncoding(9, 3), cycles([4, 4], 8)), loopless),
]


def coloured(matrix, directed):
    return nx.from_numpy_array(matrix, create_using=nx.DiGraph if directed else nx.Graph)


def device_agrees(batch, b, space, word):
    matrix, n = space.graph(word), space.order
    if isinstance(batch, Quotients):
        degrees = np.repeat(batch.counts[..., b].sum(1), batch.sizes[:, b].astype(int))
        return len(matrix) == 1 or set(degrees) == set(matrix.sum(1))
    if isinstance(batch, Colourings):
        bits = batch.rows[:, 0, :, b, None] >> np.arange(space.encoding.size) & 1
        seen = np.tensordot(np.arange(len(bits)), bits, 1)
    else:
        seen = batch.adjacency[..., b]
    pair = (coloured(matrix, "digraphs" in space.name), coloured(seen[:n, :n], "digraphs" in space.name))
    return seen.sum() == matrix.sum() and nx.is_isomorphic(*pair, edge_match=dict.__eq__)


@pytest.mark.parametrize("wide", [False, True])
@pytest.mark.parametrize(("space", "belongs"), SPACES, ids=lambda value: getattr(value, "name", ""))
def test_the_contract_of_a_space(space, belongs, wide, request):
    """Samples, arbitrary words and moved words all decode into the class, alike on host and device."""
    if wide:
        request.getfixturevalue("accelerator")
    rng, encoding = np.random.default_rng(0), space.encoding
    samples = space.sample(rng, 12)
    assert (
        samples.shape == (space.length, 12) and samples.dtype == np.uint8 and samples.max() < encoding.symbols
    )
    assert space.length <= space.capacity and hash(encoding) == hash(copy.copy(encoding))
    words = np.hstack([samples, rng.integers(encoding.symbols, size=(space.length, 4), dtype=np.uint8)])
    decode = jax.jit(lambda *arguments: encoding.decode(*arguments))
    batch = decode(space.tables(space.capacity), pad(words, space.capacity).astype(np.int32))
    batches = [(words.T, jax.tree.map(np.asarray, batch))]
    if hasattr(encoding, "move"):
        batches.append(wander(space, 20))
        assert len({word.tobytes() for word in batches[1][0]}) > 8
    for words, batch in batches:
        for b, word in enumerate(words):
            matrix = space.graph(word)
            assert belongs(coloured(matrix, "digraphs" in space.name)) and device_agrees(
                batch, b, space, word
            )
            parts = json.loads(json.dumps(space.structure(word))).get("parts", [range(len(matrix))])
            assert sorted(itertools.chain(*parts)) == list(range(len(matrix)))
            for other in space.relaxed():
                assert (other.graph(other.adopt(matrix, rng)) == matrix).all()


def test_a_word_is_as_long_as_its_orbits():
    circulants = graphs(200, cycles([200], 200))
    assert (circulants.length, circulants.capacity) == (100, 128)
    assert graphs(200, cycles([200], 200), racing=True).capacity < graphs(200).capacity / 9


def test_any_tree_word_is_a_tree_and_trees_can_be_written_as_words():
    space, rng = TreeSpace(12, 10), np.random.default_rng(0)
    for word in rng.integers(12, size=(30, 9), dtype=np.uint8):
        tree = nx.from_numpy_array(space.graph(word))
        assert nx.is_tree(tree)
        shuffled = nx.to_numpy_array(tree, rng.permutation(10))
        assert nx.is_isomorphic(tree, nx.from_numpy_array(space.graph(space.adopt(shuffled, rng))))


def test_graphs_keep_their_symmetry_and_lie_in_the_spaces_of_its_subgroups():
    rng = np.random.default_rng(0)
    given = generated([[4, 5, 6, 7, 8, 9, 10, 11, 0, 1, 2, 3], [3, 1, 2, 0, 7, 5, 6, 4, 11, 9, 10, 8]])
    symmetries = [given, *cycle_types(12), *itertools.islice(group_actions(12, rng), 40)]
    assert len(symmetries) > 60
    for symmetry in symmetries:
        space = graphs(12, symmetry, racing=True)
        matrix = space.graph(rng.integers(2, size=space.length, dtype=np.uint8))
        assert (matrix == matrix.T).all() and not matrix.trace()
        assert all((matrix[np.ix_(image, image)] == matrix).all() for image in symmetry.generators)
        for looser in space.relaxed():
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
    word = np.zeros(space.length, np.uint8)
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
