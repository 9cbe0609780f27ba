"""The search for colourings: its walkers, its catalogue and its constructions, against plain recounts."""

import itertools
import random
import re

import jax
import networkx as nx
import numpy as np
import pytest

import cem_jax
from cem_jax.engine.race import _near_misses
from cem_jax.engine.race_tuning import RACING
from cem_jax.notation.patterns import parse_patterns
from cem_jax.pool.rules import BOLD, WARY
from cem_jax.pool.ties import fingerprint
from cem_jax.scores.copies import rules
from cem_jax.spaces import actions
from cem_jax.spaces.colourings import ColouringEncoding, ColouringSpace
from cem_jax.spaces.symmetry import Symmetry, cycles, no_symmetry
from cem_jax.spaces.tied import TiedSpace


def search(**options):
    return cem_jax.search(**{"models": 4, "generations": 300, "quiet": True, **options})


def drawn(order, count, alike=()):
    rng = random.Random(order)
    draws = filter(None, (actions.draw_action(order, rng, alike) for _ in itertools.count()))
    return [actions.symmetry_of(action) for action in itertools.islice(draws, count)]


def colour_graph(matrix, colour):
    return nx.from_numpy_array((matrix == colour) & ~np.eye(len(matrix), dtype=bool))


def cliques(matrix, sizes):
    for colour, size in enumerate(sizes):
        small = nx.enumerate_all_cliques(colour_graph(matrix, colour))
        yield from (
            own for own in itertools.takewhile(lambda own, k=size: len(own) <= k, small) if len(own) == size
        )


def walked(avoid, space, style, work):
    ties = space.ties()
    walker = rules(parse_patterns(avoid)).walker(
        ties, space.first_word(ties, np.random.default_rng(0)), style, 1
    )
    walker.walk(work, 10**9)
    return walker, ties


@pytest.mark.parametrize("style", [BOLD._replace(enough=50, gathered=64), WARY], ids=["bold", "wary"])
def test_a_walker_s_best_is_the_number_of_clauses_that_its_word_breaks(style):
    spaces = [TiedSpace(symmetry, 3) for symmetry in drawn(18, 40, [(0, 1)])]
    spaces += [TiedSpace(no_symmetry(18), 3, by_distance=True)]
    counted = 0
    for space in spaces:
        walker, ties = walked("K3,K3,K3", space, style, 3e6)
        copies = cliques(space.matrix(walker.best_word), (3, 3, 3))
        orbits = ({ties.orbit[pair] for pair in itertools.combinations(copy, 2)} for copy in copies)
        clauses = {frozenset(orbit for orbit in own if not ties.fixed[orbit]) for own in orbits}
        assert clauses and walker.best in (len(clauses), 2**40)  # R(3,3,3) = 17
        counted += walker.best == len(clauses)
    assert counted > 25 and any(space.symmetry.cycle for space in spaces)


@pytest.mark.parametrize("style", [BOLD, WARY], ids=["bold", "wary"])
def test_no_copy_inside_a_whole_clique_is_overlooked(style):
    """Any edge of a K4 may go, and leave a K4 - e. R(J4,J4) = 10."""
    for symmetry in [no_symmetry(10), *drawn(10, 30), *drawn(12, 30)]:
        assert walked("J4,J4", TiedSpace(symmetry, 2), style, 2e6)[0].best > 0


def test_gains_and_costs_stay_exact_while_the_pool_grows_and_forgets():
    walker, _ = walked("K4,K5", TiedSpace(cycles([5] * 5, 25), 2), BOLD._replace(room=200), 3e7)
    pool = walker._pool
    gain, cost = np.zeros_like(pool.gain), np.zeros_like(pool.cost)
    for clause in pool.clauses[: pool.sizes["clauses"][0]]:
        literals = pool.literals[clause["start"] : clause["stop"]]
        failing = literals[pool.word[literals // 2] != literals % 2]
        gain[literals // 2] += clause["weight"] * (len(failing) == 0)
        cost[failing] += clause["weight"] * (len(failing) == 1)
    assert pool.sizes["added"] > 2 * pool.sizes["clauses"] and cost.any()
    np.testing.assert_equal((pool.gain, pool.cost), (gain, cost))


@pytest.mark.parametrize(("avoid", "limits"), [("B3,K2_4", (2, 3)), ("K2_3,B1,B2", (2, 0, 1))])
def test_the_faults_of_books_are_the_common_neighbours_to_spare(avoid, limits):
    for symmetry in [no_symmetry(24), *drawn(24, 15)]:
        space = TiedSpace(symmetry, len(limits))
        walker, ties = walked(avoid, space, BOLD, 1e6)
        matrix, (u, v, _) = space.matrix(walker.best_word), ties.pairs[ties.start[:-1]].T
        faults = 0
        for colour, (name, limit) in enumerate(zip(avoid.split(","), limits)):
            own = nx.to_numpy_array(colour_graph(matrix, colour))
            faults += (np.maximum(own @ own - limit, 0) * (own if name[0] == "B" else 1))[u, v].sum()
        assert walker.best == faults


def test_fingerprints_ignore_the_numbering_and_tell_groups_apart():
    rng, prints = np.random.default_rng(0), set()
    for symmetry in drawn(36, 60):
        names = rng.permutation(36)
        renamed = Symmetry("", names[symmetry.generators[:, np.argsort(names)]].copy())
        prints.add(own := fingerprint(TiedSpace(symmetry, 2).ties()))
        assert own == fingerprint(TiedSpace(renamed, 2).ties())
    assert len(prints) > 30


def test_groups_that_differ_only_in_the_orders_of_their_elements_are_both_tried():
    groups = (actions.Action(own, (), (actions.Block(own, ()),)) for own in [(49,), (7, 7)])
    assert len({fingerprint(TiedSpace(actions.symmetry_of(own), 2).ties()) for own in groups}) == 2


def test_the_catalogue_holds_the_cubic_classes_of_the_field_of_16():
    """Greenwood and Gleason's colouring is the only one in its space."""
    spaces = (TiedSpace(own, 3) for own in drawn(16, 2000) if own.name == "Z2xZ2xZ2xZ2:5 on 16")
    assert not list(cliques(next(spaces).matrix(np.arange(3)), (3, 3, 3)))


def rebuilt(lines, n):
    """The colouring that a reader would make of a construction."""

    def value(text, point):
        return sum(
            int(a or 1) * point.get(name, 0) if name else int(a)
            for a, name in re.findall(r"(?:^|\+ )(\d*) ?([a-z]\d?)?", text)
        )

    text, matrix, symmetries = "\n".join(lines), np.full((n, n), -1), []
    orbits = [
        (number, dict(re.findall(r"(\w+) in Z(\d+)", ranges)))
        for number, ranges in re.findall(r"vertices is (.*?), for (.*)", text)
    ]
    for sentence in re.findall(r"A symmetry is (.*)\.", text):
        image, (maps, _, turn) = np.arange(n), sentence.partition(", while the colours go ")
        maps, _, shift = maps.partition(", then adding ")
        for number, sizes in orbits:
            for values in itertools.product(*(range(int(size)) for size in sizes.values())):
                old = dict(zip(sizes, values))
                new = old | {name: value(to, old) for name, to in re.findall(r"(\w+) -> ([^,]*)", maps)}
                if shift and new.get(layer := shift.split()[-3], 0) % int(sizes.get(layer, 1)) == 0:
                    new |= {name: new[name] + int(a) for a, name in re.findall(r"(\d+) to (\w+)", shift)}
                image[value(number, old)] = value(
                    number, {k: new[k] % int(size) for k, size in sizes.items()}
                )
        symmetries.append((image, dict(itertools.pairwise(map(int, re.findall(r"\d+", turn))))))
    seeds = re.findall(r"Colour (\d) joins vertex (\d+) to \{(.*)\}", text)
    waiting = {
        (int(v), w): int(re.findall(r"Colour (\d)", text)[-1])
        for _, v, _ in seeds
        for w in range(n)
        if w != int(v)
    }
    waiting |= {
        (int(v), int(w)): int(colour) for colour, v, joined in seeds for w in re.findall(r"\d+", joined)
    }
    while waiting:
        (u, v), colour = waiting.popitem()
        if matrix[u, v] < 0:
            matrix[u, v] = matrix[v, u] = colour
            waiting |= {(image[u], image[v]): turn.get(colour, colour) for image, turn in symmetries}
    return np.maximum(matrix, -1 + np.eye(n, dtype=int))


@pytest.mark.parametrize("order", [24, 27, 34])
def test_a_construction_is_enough_to_build_the_colouring_again(order):
    rng, read = np.random.default_rng(0), 0
    for symmetry in drawn(order, 70, [(0, 1)]):
        space = TiedSpace(symmetry, 3)
        word = space.first_word(space.ties(), rng)
        matrix, lines = space.graph(word), space.structure(word).get("construction", [""])
        if lines[0].startswith("A circulant"):
            for colour, distances in re.findall(r"Colour (\d): \{(.*)\}", "\n".join(lines)):
                circulant = nx.circulant_graph(order, [*map(int, re.findall(r"\d+", distances))])
                assert nx.utils.edges_equal(circulant.edges, colour_graph(matrix, int(colour)).edges)
        elif lines[0]:
            assert (rebuilt(lines, order) == matrix).all(), lines
            read += 1
    assert read > 25


def test_the_paley_graph_of_order_101_is_found_with_its_squares():
    result = search(avoid="K6,K6", n=101)
    (listed,) = re.findall(r"\{(.*)\}", " ".join(result.construction))
    squares = {pow(x, 2, 101) for x in range(1, 101)}
    assert set(map(int, listed.split(","))) in (squares & set(range(51)), set(range(1, 51)) - squares)


def test_a_record_with_next_to_no_symmetry_comes_by_repair():
    result = search(avoid="K5,K5", n=42)
    assert result.found and not list(cliques(result.matrix, (5, 5)))


def test_a_start_is_extended():
    smaller = nx.Graph(nx.paley_graph(101)).subgraph(range(99))
    result = search(avoid="K6,K6", n=100, start=smaller, symmetry="none")
    assert result.found and "graph to start from" in result.construction[-1]


def elliptic_quadric():
    """The strongly regular (64, 27, 10, 12) graph, which has no J5 and whose complement has no J7."""
    a, b, c, d, e, f = (np.arange(64)[:, None] ^ np.arange(64)) >> np.arange(6)[:, None, None] & 1
    return ((a * b + c * d + e + e * f + f) % 2 == 0) & ~np.eye(64, dtype=bool)


def test_a_colouring_against_a_large_clique_is_extended_by_several_vertices():
    result = search(
        avoid="J5,K8", n=70, start=1 - elliptic_quadric() - np.eye(64, dtype=int), symmetry="none"
    )
    assert result.found and max(map(len, nx.find_cliques(colour_graph(result.matrix, 1)))) < 8


def test_a_climb_keeps_its_symmetric_colourings_to_extend(tmp_path):
    """The circulant on 13 vertices is the only colouring there, and there is none on 14."""
    search(avoid="K3,K5", n="8-14", generations=25, out=tmp_path, pictures=False)
    with np.load(tmp_path / "ramsey-K3-K5-seed0/checkpoint.npz") as saved:
        roots = [saved[name] for name in saved if "root" in name]
    assert not any(list(cliques(root, (3, 5))) for root in roots)
    assert len(roots) > 1 and nx.is_isomorphic(colour_graph(roots[0], 0), nx.circulant_graph(13, [1, 5]))


@pytest.mark.parametrize(("avoid", "n"), [("C9,C9", 16), ("B6,B7", 26), ("K30,K30", 200)])
def test_long_cycles_books_and_large_cliques(avoid, n):
    assert search(avoid=avoid, n=n).found


def test_an_imposed_symmetry_is_never_repaired_away():
    """No circulant on 42 vertices avoids K5, though its near misses can be repaired."""
    result = search(avoid="K5,K5", symmetry="1x42", generations=60)
    assert not result.found and (np.roll(result.matrix, (1, 1), (0, 1)) == result.matrix).all()


def test_a_resumed_race_goes_on_from_its_nearest_miss(tmp_path):
    options = {"avoid": "K4,K5", "n": 25, "symmetry": "5x5", "out": tmp_path, "pictures": False}
    first = search(**options, generations=10)
    with np.load(tmp_path / "ramsey-K4-K5-seed0/checkpoint.npz") as saved:
        assert (saved["method/near miss 0"] == first.matrix).all()
    assert search(**options, generations=11, resume=True).rank >= first.rank


def test_all_the_colourings_of_an_order_are_collected():
    """There are 12 on 12 vertices, by McKay's list of Ramsey graphs."""
    assert len(search(avoid="K3,K5", n=12, witnesses=12).witnesses) == 12


def test_a_race_that_must_drop_walkers_still_finds(tune):
    tune(RACING, memory=3e5, memory_kept=2e5)
    assert search(avoid="K4,K6", n=33).found


def test_words_of_a_format_1_checkpoint_become_near_misses():
    space = ColouringSpace(ColouringEncoding(24, 3), cycles([2, 6, 6], 15))
    word = space.sample(np.random.default_rng(0), 1)[:, 0]
    (matrix,) = _near_misses({space.name: np.pad(word, (0, 100))}, 3)
    assert (matrix == space.graph(word)).all()


def test_the_library_s_step_scores_a_clique_too_large_to_place():
    loop = cem_jax.cross_entropy(avoid="K3,K12", n=40, batch_size=3, hidden=[2])
    _, info = jax.jit(loop.step)(loop.init(jax.random.key(0)))
    matrix = np.zeros((40, 40), int)
    matrix[np.triu_indices(40, 1)] = info.words[:, 0]
    assert info.scores[0] == -len(list(cliques(matrix + matrix.T, (3, 12))))
