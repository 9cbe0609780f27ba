"""Graphs worth trying before any search: the small ones, the well-known ones, and a run's earlier finds."""

import functools
import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from cem_jax import limits
from cem_jax.rows import pack, unpack
from cem_jax.spaces import classical
from cem_jax.spaces.space import HostSpace

COMPLETE, COMPLETE_TREES = 7, 11  # the orders up to which it has every graph, and every tree
EVERY_ORDER = 16  # up to which it has paths, cycles and the like of each order
_SMALL_SHELVES = (range(2, 6), range(6, 7), range(COMPLETE, COMPLETE_TREES + 1))
_SMALL = 30  # vertices of the well-known graphs that are tried first
_FINDS_A_SHELF, _SHELVES_OF_FINDS = 32, 16  # older finds are forgotten, so that time and memory stay flat

_SPORADIC: dict[str, tuple[int, Callable[[], nx.Graph]]] = {
    "Chvátal": (12, nx.chvatal_graph),
    "Desargues": (20, nx.desargues_graph),
    "dodecahedral": (20, nx.dodecahedral_graph),
    "Frucht": (12, nx.frucht_graph),
    "Heawood": (14, nx.heawood_graph),
    "Hoffman-Singleton": (50, nx.hoffman_singleton_graph),
    "icosahedral": (12, nx.icosahedral_graph),
    "Möbius-Kantor": (16, nx.moebius_kantor_graph),
    "Pappus": (18, nx.pappus_graph),
    "Petersen": (10, nx.petersen_graph),
    "truncated cubical": (24, nx.truncated_cube_graph),
    "truncated tetrahedral": (12, nx.truncated_tetrahedron_graph),
    "Tutte": (46, nx.tutte_graph),
    "Grötzsch": (11, lambda: nx.mycielski_graph(4)),
    "Franklin": (12, lambda: nx.LCF_graph(12, [5, -5], 6)),
    "McGee": (24, lambda: nx.LCF_graph(24, [12, 7, -7], 8)),
    "Nauru": (24, lambda: nx.LCF_graph(24, [5, -9, 7, -7, 9, -5], 4)),
    "Tutte-Coxeter": (30, lambda: nx.LCF_graph(30, [-13, -9, 7, -7, 9, 13], 5)),
    "Dyck": (32, lambda: nx.LCF_graph(32, [5, -5, 13, -13], 8)),
    "Gray": (54, lambda: nx.LCF_graph(54, [-25, 7, -7, 13, -13, 25], 9)),
    "Harries": (
        70,
        lambda: nx.LCF_graph(70, [-29, -19, -13, 13, 21, -27, 27, 33, -13, 13, 19, -21, -33, 29], 5),
    ),
    "Foster": (90, lambda: nx.LCF_graph(90, [17, -9, 37, -37, 9, -17], 15)),
    "Clebsch": (16, lambda: nx.Graph((v, v ^ step) for v in range(16) for step in (1, 2, 4, 8, 15))),
}


class _Known(NamedTuple):
    """It is made only when it is wanted."""

    name: str
    order: int
    make: Callable[..., nx.Graph]
    arguments: tuple = ()

    def matrix(self) -> np.ndarray:
        return _matrix(self.make(*self.arguments))


class Shelf(HostSpace):
    """A list of graphs. A word is a number in the list."""

    listed, length, capacity = True, 2, 2

    def __init__(self, name: str, matrices: Sequence[np.ndarray], names: Sequence[str] = ()):
        self.name, self._names = name, names
        self.rows, self.orders = pack(matrices)
        self.order = int(self.orders.max())
        self.measured: Any = None  # its invariants, which one claim leaves for the next

    def words(self, numbers: np.ndarray) -> np.ndarray:
        return np.array(np.divmod(numbers, 256), np.uint8)

    def sample(self, rng: np.random.Generator, count: int) -> np.ndarray:
        return self.words(rng.integers(len(self.orders), size=count))

    def graph(self, word: np.ndarray) -> np.ndarray:
        number = int.from_bytes(word.tobytes())
        return unpack(self.rows[number], self.orders[number])

    def structure(self, word: np.ndarray) -> dict[str, Any]:
        name = self._names and self._names[int.from_bytes(word.tobytes())]
        return {"space": self.name} | ({"name": name} if name else {})


class Finds:
    """The witnesses of a run's earlier claims."""

    def __init__(self) -> None:
        self._groups: list[list[np.ndarray]] = []
        self._shelves: list[Shelf] = []

    @property
    def shelves(self) -> list[Shelf]:
        """The newest first."""
        return self._shelves[::-1]

    def add(self, matrix: np.ndarray) -> None:
        known = itertools.chain(*self._groups)
        if len(matrix) > limits.ORDER or any(np.array_equal(matrix, other) for other in known):
            return
        if not self._groups or len(self._groups[-1]) == _FINDS_A_SHELF:
            self._groups = [*self._groups[1 - _SHELVES_OF_FINDS :], []]
            self._shelves = self._shelves[1 - _SHELVES_OF_FINDS :]
        else:
            self._shelves.pop()
        self._groups[-1].append(matrix)
        self._shelves.append(Shelf("earlier finds", self._groups[-1]))


def shelves(finds: Sequence[Shelf], brief: bool) -> list[Callable[[], Shelf]]:
    """What makes each shelf, the smaller graphs first. A slow score should be `brief`."""
    tiny, smaller, rest = (functools.partial(small, orders) for orders in _SMALL_SHELVES)
    earlier = [functools.partial(finds.__getitem__, number) for number in range(len(finds))]
    if brief:
        return [tiny, smaller, well_known, *earlier]
    return [tiny, smaller, rest, well_known, *earlier, large]


@functools.cache
def small(orders: range) -> Shelf:
    """Like the other shelves, it is made when it is first needed, and then kept with its invariants."""
    trees = (tree for order in orders if order > COMPLETE for tree in nx.nonisomorphic_trees(order))
    graphs = itertools.chain((graph for graph in _atlas() if len(graph) in orders), trees)
    return Shelf("small graphs", list(map(_matrix, graphs)))


@functools.cache
def _atlas() -> list[nx.Graph]:
    return nx.graph_atlas_g()


@functools.cache
def well_known() -> Shelf:
    return _shelf(known for known in _well_known() if known.order <= _SMALL)


@functools.cache
def large() -> Shelf:
    return _shelf(known for known in _well_known() if known.order > _SMALL)


@functools.lru_cache(2)
def families(order: int) -> Shelf:
    return Shelf("classical families", classical.members(order))


@functools.cache
def of_order(order: int) -> list[tuple[str, np.ndarray]]:
    """The well-known graphs on so many vertices, with their names."""
    return [(known.name, known.matrix()) for known in _well_known() if known.order == order]


def _shelf(graphs: Iterable[_Known]) -> Shelf:
    names, matrices = zip(*((known.name, known.matrix()) for known in graphs))
    return Shelf("well-known graphs", matrices, names)


def _matrix(graph: nx.Graph) -> np.ndarray:
    """Equals `nx.to_numpy_array`, which takes five times as long on small graphs."""
    number, matrix = dict(zip(graph, itertools.count())), np.zeros((len(graph), len(graph)), bool)
    for vertex, neighbours in graph.adjacency():
        for other in neighbours:
            matrix[number[vertex], number[other]] = True
    return matrix


def _well_known() -> Iterator[_Known]:
    for name, (order, make) in _SPORADIC.items():
        yield _Known(f"the {name} graph", order, make)
    for n in (*range(COMPLETE + 1, EVERY_ORDER + 1), 20, 24, 30, 40):
        yield _Known(f"K{n}", n, nx.complete_graph, (n,))
        yield _Known(f"P{n}", n, nx.path_graph, (n,))
        yield _Known(f"C{n}", n, nx.cycle_graph, (n,))
        yield _Known(f"the wheel W{n}", n, nx.wheel_graph, (n,))
        for side in {1, 2, n // 3, n // 2}:
            yield _Known(f"K_{{{side},{n - side}}}", n, nx.complete_bipartite_graph, (side, n - side))
        for parts in (3, n // 2):
            yield _Known(f"the Turán graph T({n},{parts})", n, nx.turan_graph, (n, parts))
    for n in range(4, 14):
        yield _Known(f"the prism on C{n}", 2 * n, nx.circular_ladder_graph, (n,))
        yield _Known(f"the antiprism on C{n}", 2 * n, nx.circulant_graph, (2 * n, [1, 2]))
        yield _Known(f"the Möbius ladder on {2 * n} vertices", 2 * n, nx.circulant_graph, (2 * n, [1, n]))
    for n in range(3, 7):
        yield _Known(f"the hypercube Q{n}", 2**n, nx.hypercube_graph, (n,))
        yield _Known(f"the {n} by {n} grid", n * n, nx.grid_2d_graph, (n, n))
        yield _Known(f"the {n} by {n} rook's graph", n * n, _rooks, (n,))
        yield _Known(f"the triangular graph T{n + 2}", math.comb(n + 2, 2), _triangular, (n + 2,))
        yield _Known(f"the friendship graph F{n + 1}", 2 * n + 3, nx.windmill_graph, (n + 1, 3))
    for n, k in ((6, 2), (7, 2), (8, 2), (7, 3)):
        yield _Known(f"the Kneser graph K({n},{k})", math.comb(n, k), nx.kneser_graph, (n, k))
    for n in (5, 6):
        yield _Known(f"the Mycielski graph M{n}", 3 * 2 ** (n - 2) - 1, nx.mycielski_graph, (n,))
    for prime in (13, 17, 29, 37, 41):
        yield _Known(f"the Paley graph of order {prime}", prime, nx.paley_graph, (prime,))


def _rooks(n: int) -> nx.Graph:
    return nx.line_graph(nx.complete_bipartite_graph(n, n))


def _triangular(n: int) -> nx.Graph:
    return nx.line_graph(nx.complete_graph(n))
