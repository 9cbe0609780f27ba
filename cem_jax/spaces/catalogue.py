"""Graphs worth trying before any search: the small ones, the well-known ones, and a run's earlier finds."""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import networkx as nx
import numpy as np

from cem_jax import limits
from cem_jax.rows import pack, unpack
from cem_jax.spaces.space import HostSpace

Named = tuple[str, nx.Graph]

COMPLETE = 7  # the order up to which the atlas has every graph
_SMALL_SHELVES = (range(2, 6), range(6, 7), range(7, 12))  # beyond the atlas, they have the trees
_SMALL = 30  # vertices of the well-known graphs that are tried first
_FINDS_A_SHELF, _SHELVES_OF_FINDS = 32, 16  # older finds are forgotten, so that time and memory stay flat

_SPORADIC = {
    "Chvátal": nx.chvatal_graph,
    "Desargues": nx.desargues_graph,
    "dodecahedral": nx.dodecahedral_graph,
    "Frucht": nx.frucht_graph,
    "Heawood": nx.heawood_graph,
    "Hoffman-Singleton": nx.hoffman_singleton_graph,
    "icosahedral": nx.icosahedral_graph,
    "Möbius-Kantor": nx.moebius_kantor_graph,
    "Pappus": nx.pappus_graph,
    "Petersen": nx.petersen_graph,
    "truncated cubical": nx.truncated_cube_graph,
    "truncated tetrahedral": nx.truncated_tetrahedron_graph,
    "Tutte": nx.tutte_graph,
    "Grötzsch": lambda: nx.mycielski_graph(4),
    "Franklin": lambda: nx.LCF_graph(12, [5, -5], 6),
    "McGee": lambda: nx.LCF_graph(24, [12, 7, -7], 8),
    "Nauru": lambda: nx.LCF_graph(24, [5, -9, 7, -7, 9, -5], 4),
    "Tutte-Coxeter": lambda: nx.LCF_graph(30, [-13, -9, 7, -7, 9, 13], 5),
    "Dyck": lambda: nx.LCF_graph(32, [5, -5, 13, -13], 8),
    "Gray": lambda: nx.LCF_graph(54, [-25, 7, -7, 13, -13, 25], 9),
    "Harries": lambda: nx.LCF_graph(70, [-29, -19, -13, 13, 21, -27, 27, 33, -13, 13, 19, -21, -33, 29], 5),
    "Foster": lambda: nx.LCF_graph(90, [17, -9, 37, -37, 9, -17], 15),
    "Clebsch": lambda: nx.Graph((v, v ^ step) for v in range(16) for step in (1, 2, 4, 8, 15)),
}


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
    return _shelf(named for named in _well_known() if len(named[1]) <= _SMALL)


@functools.cache
def large() -> Shelf:
    return _shelf(named for named in _well_known() if len(named[1]) > _SMALL)


def _shelf(named: Iterable[Named]) -> Shelf:
    names, graphs = zip(*named)
    return Shelf("well-known graphs", list(map(_matrix, graphs)), names)


def _matrix(graph: nx.Graph) -> np.ndarray:
    """Equals `nx.to_numpy_array`, which takes five times as long on small graphs."""
    number, matrix = dict(zip(graph, itertools.count())), np.zeros((len(graph), len(graph)), bool)
    for vertex, neighbours in graph.adjacency():
        for other in neighbours:
            matrix[number[vertex], number[other]] = True
    return matrix


@functools.cache
def _well_known() -> list[Named]:
    return [*((f"the {name} graph", make()) for name, make in _SPORADIC.items()), *_families()]


def _families() -> Iterator[Named]:
    for n in (*range(8, 17), 20, 24, 30, 40):
        yield f"K{n}", nx.complete_graph(n)
        yield f"P{n}", nx.path_graph(n)
        yield f"C{n}", nx.cycle_graph(n)
        yield f"the wheel W{n}", nx.wheel_graph(n)
        for side in {1, 2, n // 3, n // 2}:
            yield f"K_{{{side},{n - side}}}", nx.complete_bipartite_graph(side, n - side)
        for parts in (3, n // 2):
            yield f"the Turán graph T({n},{parts})", nx.turan_graph(n, parts)
    for n in range(4, 14):
        yield f"the prism on C{n}", nx.circular_ladder_graph(n)
        yield f"the antiprism on C{n}", nx.circulant_graph(2 * n, [1, 2])
        yield f"the Möbius ladder on {2 * n} vertices", nx.circulant_graph(2 * n, [1, n])
    for n in range(3, 7):
        yield f"the hypercube Q{n}", nx.hypercube_graph(n)
        yield f"the {n} by {n} grid", nx.grid_2d_graph(n, n)
        yield f"the {n} by {n} rook's graph", nx.line_graph(nx.complete_bipartite_graph(n, n))
        yield f"the triangular graph T{n + 2}", nx.line_graph(nx.complete_graph(n + 2))
        yield f"the friendship graph F{n + 1}", nx.windmill_graph(n + 1, 3)
    for n, k in ((6, 2), (7, 2), (8, 2), (7, 3)):
        yield f"the Kneser graph K({n},{k})", nx.kneser_graph(n, k)
    for n in (5, 6):
        yield f"the Mycielski graph M{n}", nx.mycielski_graph(n)
    for prime in (13, 17, 29, 37, 41):
        yield f"the Paley graph of order {prime}", nx.paley_graph(prime)
