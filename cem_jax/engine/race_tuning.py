"""The tuning constants of a race. Work is measured as in tuning.py."""

from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True)
class Racing:
    shares: ClassVar = {"symmetric": 0.55, "scouting": 0.35, "repair": 0.3, "deriving": 0.16, "plain": 0.02}
    collecting: float = 3  # the plain space's share once more witnesses are wanted,
    collectors: int = 8  # and its walkers for each model
    wary_from: int = 100  # orbits, from which a walker in a space of the catalogue is wary
    savings: float = 1e8  # the work of the whole race for which a kind's share is kept while it has no job
    turn: tuple[float, float] = (5e5, 2.5e7)  # the range of a turn's work for each model,
    turn_growth: float = 0.05  # within which it is this share of the work so far
    first_slice: float = 2e5  # the work of a trial's first job,
    slice_an_orbit: float = 3e3  # plus this for each orbit
    growth: float = 0.7  # later, this share of its work so far,
    longest_slice: float = 2.5e7  # up to this
    patience: float = 10  # idle steps after which a walker gives up,
    patience_by_length: float = 1.5  # times this power of its orbits,
    patience_a_life: float = 4  # and this for each walker that gave up before it
    most_trials: int = 10_000  # of a kind; the last in the queue make way
    most_entries: int = 50_000_000  # and in the matrices from which waiting repairs start
    memory: float = 5e8  # bytes of all walkers, at which some are dropped
    memory_kept: float = 4e8
    cost_of_a_job: float = 5e4
    cost_of_a_walker: float = 1.5e5  # to make one,
    cost_of_a_pair: float = 10  # plus this for each pair of vertices


@dataclass(frozen=True)
class Handicaps:
    """Factors by which a trial in a race gets less work."""

    bits: float = 2  # the power of the bits in its word,
    least_bits: float = 16  # counting no fewer than these
    best: float = 1  # the power of the clauses that its best word breaks
    best_of_a_repair: float = 2
    most_faults: int = 50  # that count against a repair, and are assumed until its best is known,
    most_bold_faults: int = 8  # or so many if its walker is bold
    life: float = 30  # for each walker that has given up there,
    most_lives: int = 8  # up to so many
    circulant: float = 0.025
    cells: float = 16
    distances: float = 0.5  # whose words are twice as long as a circulant's
    uneven: float = 16  # for each further size among its orbits of vertices
    larger: float = 3  # the power of one more than the vertices that it has too many
    smaller: float = 16  # if it has too few,
    passed: float = 10  # and this for each that it has fewer than the largest colouring found, plus one


@dataclass(frozen=True)
class Scouting:
    circulants: int = 8  # orders of a climb whose circulants enter at once
    climbing: float = 0.8  # the share of a climb's draws that leap ahead,
    leaps: tuple[float, ...] = (0.03, 0.06, 0.25)  # by about one of these shares of the order
    smaller: float = 0.15  # of the other draws, the share with too few vertices,
    larger: float = 0.2  # and with too many,
    step: float = 1.3  # by one and about so many more
    shortfall: float = 0.12  # the most that are too few, as a share of the order
    partitions: float = 0.01  # the share of draws that are cells,
    distances: float = 0.01  # and that are distance colourings
    most_orbits: int = 1000
    remembered: int = 300_000  # recipes and fingerprints
    forgetting: float = 0.1  # of the running share of new spaces,
    least_novelty: float = 0.01  # which is taken to be at least this
    cost_of_a_haul: float = 2e6
    cost_of_a_draw: float = 6e4
    cost_of_a_space: float = 1.5e5  # to build one,
    cost_of_a_pair: float = 10  # plus this for each pair of vertices


@dataclass(frozen=True)
class Repairing:
    sources: int = 100  # near misses that are kept
    saved: int = 8  # of them, in a checkpoint
    checked_starts: int = 4  # graphs to start from that are checked, so as to be extended as witnesses
    missing_vertex: float = 15  # counts as so many copies,
    missing_from_a_root: float = 2  # or so many in a witness
    root_unit: float = 8  # whose orbits have at least so many pairs, on average
    no_symmetry: float = 0.5  # the share of repairs that keep none
    factors: int = 6  # of the random element whose symmetry the others keep
    frozen: float = 0.5  # the share of extensions that leave the old edges as they are
    stepwise: float = 0.7  # and that add one orbit of vertices, and not all that are missing
    wary: float = 0.25  # the share of the frozen ones whose walker is wary
    census: float = 2e7  # the work for finding which vertices to delete
    cost: float = 6e5
    cost_of_a_pair: float = 30


@dataclass(frozen=True)
class Extremal:
    """Where the race for extremal graphs differs. A gap is the edges short of a record, in `gap` units."""

    shares: ClassVar = {"symmetric": 0.42, "scouting": 0.2, "repair": 0.3, "deriving": 0.05, "plain": 0.03}
    gap: float = 0.01  # of the record's edges, and at least one edge
    length: float = 1  # a trial's handicap has this power of its orbits,
    least_length: float = 16  # counting no fewer than these,
    behind: float = 2  # this power of one more than its gap,
    first_gap: float = 3  # which is taken to be this until it has walked,
    remote: float = 1  # and this power of one more than the vertices by which its shape is off
    exact: float = 0.3  # the share of draws of the wanted shape
    smaller: float = 0.3  # of the other sides and orders, the share with too few vertices,
    steps: tuple[float, ...] = (0.03, 0.1)  # and the shares of the order by which they are off, roughly
    leaps: tuple[float, ...] = (0.03, 0.1, 0.4)  # the same where the order is the objective
    least: float = 0.25  # the share of a descent's draws that begin from its least order
    catalogue: float = 0.25  # the share of draws from the colourings' catalogue,
    partitions: float = 0.01  # that are cells,
    bipartite: float = 0.15  # and that are bipartite though they need not be
    cells: int = 6  # the partitions into up to so many equal cells enter at once
    most_orbits: int = 3000
    orders: int = 64  # of a range, that are searched at once under the user's symmetry
    sources: int = 6  # graphs of each shape that are kept
    starts: int = 64  # graphs to start from that are used, the nearest in order
    homeward: float = 0.6  # the share of repairs that go straight to the wanted shape
    home: float = 8  # times as often are the graphs of that shape repaired
    deletions: int = 24  # greedy tries, of which the one that keeps the most edges is taken


RACING, HANDICAPS, SCOUTING, REPAIRING = Racing(), Handicaps(), Scouting(), Repairing()
EXTREMAL = Extremal()
