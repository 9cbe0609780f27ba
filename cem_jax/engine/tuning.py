"""The engine's tuning constants. They are the same for every problem.

Work is measured in estimated nanoseconds of one CPU core, never by a clock, so that a run on a CPU repeats.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Turns:
    shortest: float = 2e6  # work for each model at first, so that finds come soon
    longest: float = 20e6
    growth: float = 1 / 300  # between those, the share of all the work so far
    least_steps: int = 6
    models_a_core: int = 4  # in one call of a program; the clock is read between calls
    hurried: int = 8  # times that a turn may end early at a candidate. If they fail, it stops doing so
    candidates: int = 24  # for the check, spread from the highest score to the lowest
    tie_interval: int = 8  # turns between checks of a graph that only ties; one more after each
    tie_width: float = 1e-5  # of a tie, relative to the threshold


@dataclass(frozen=True)
class Fusing:
    """A walk starts step by step, on programs that any formula can share. Later its loop is compiled."""

    patience: float = 1e9  # the work that one walk may waste on stepping: nearly what compiling takes
    patience_in_all: float = 2.5e9  # and all the walks of a search together,
    patience_for_a_target: float = 0.3e9  # or this, since a target for an objective is seldom easy,
    share_of_limit: float = 0.25  # and then at most this share of a time limit
    waste: float = 3000  # on each graph that is stepped, beside what the score adds on the host,
    waste_a_pair: float = 3  # plus this for each pair of vertices,
    waste_by_cost: float = 3  # plus this many times the score's own cost
    models: int = 8  # that step together
    walkers: int = 32  # for each: with so few steps to spend, going far matters more than going wide
    shared_step: float = 3e6  # the work of a step from which it pays to split it among the cores
    dearest: float = 5e7  # the work of one model's step beyond which the loop is never compiled
    dearest_generation: float = 2e8  # and likewise of one network's generation
    shortest_turn: float = 8e6  # the work for each model that repays a call of a compiled loop
    call_seconds: float = 0.25  # that one call of a compiled loop should take at most


@dataclass(frozen=True)
class Annealing:
    accepted: tuple[float, float] = (0.001, 0.03)  # the range of the shares of losses that walkers accept
    cooling: float = 0.04  # the fall in temperature on accepting a loss
    first_temperature: float = 0.1  # relative to the first loss
    memory: float = 0.95  # of the running mean of the losses
    noise: float = 1e-4  # a loss this far below that mean is rounding
    surprise: float = 1e3  # and one this far above it starts the walker's estimates again
    pressure: float = 0.002  # the change of the penalty on each step
    least_penalty: float = 1e-3  # relative to the mean loss
    greatest_penalty: float = 1e22
    few_walkers: int = 4  # where a batch is no quicker than its graphs in turn:
    slow_score: float = 1e5  # at this work for a graph,
    large_order: int = 96  # or above this order


@dataclass(frozen=True)
class Sparing:
    """The walkers of a slow score."""

    costly: float = 6e5  # the work of a graph from which built-in invariants count as slow,
    sample: int = 8  # judged on so many,
    orders: range = range(24, 65)  # if the least order is among these
    models: int = 8  # at most, since more would only spread the calls thinly
    steps: int = 8  # in a turn
    moves: int = 20  # that a step weighs,
    unguided_moves: int = 6  # or with no network
    one_program: int = 32  # up to this padded order, making them all is cheaper than compiling twice
    temperature: float = 0.1  # relative to a typical loss
    forgetting: float = 0.1  # of that, and of the cost of a call
    patience: int = 100  # steps without a better word, after which a walker restarts
    remembered: int = 2**18  # scores


@dataclass(frozen=True)
class Guiding:
    """The hybrid's network."""

    head_start: float = 1e8  # the work of the calls before it is compiled
    cost: float = 8e5  # its work for each call at 20 vertices,
    cost_by_order: float = 1.7  # which grows as this power of the order
    worth: float = 0.5  # the share of that which a call must cost, since it saves more calls than it leaves
    pass_mark: float = 0.56  # the share of new pairs that it must rank rightly,
    trial: int = 1200  # once there are so many,
    memory: float = 0.85  # of which this share is kept from turn to turn
    width: int = 24
    gain: float = 4  # of its output
    learning_rate: float = 0.007
    window: int = 8  # graphs of one walker that are compared with each other,
    windows: int = 8  # and such stretches in a step of training
    steps_a_call: float = 0.2  # of training,
    early: tuple[float, float] = (200, 100)  # and a / (b + calls) more, since the first calls teach the most
    most_owed: int = 150  # steps
    remembered: int = 4000  # graphs of each padded order
    recency: float = 2  # the power of a uniform number that gives a stretch's age
    noise: float = 0.05  # beside its estimates, which are log odds
    chance: float = 0.05  # the share of a walker's moves that ignore it,
    doubt: float = 300  # and it rises by 1 over so many steps without a gain
    lag: float = 0.5  # the log odds by which a walker must trail the best one
    unpaid: float = 0.5  # to take this share of its moves without paying


@dataclass(frozen=True)
class Accelerator:
    head_start: float = 2.0  # seconds of search by the host alone, whom compiling beside it would slow
    walkers: int = 1024  # for each model at most,
    pairs: int = 2**19  # and with at most so many pairs of vertices between them, which bounds the memory
    steps: int = 500  # in a turn, which repays the host's care of so many walkers,
    work: float = 1e9  # or fewer, if they come to this much for each model
    haste: int = 20  # its turns are long, so a family waits this many times fewer before it starts
    position: float = 7e3  # the work that a core does while an accelerator samples one position of a word
    group_bytes: int = 2**32  # of working memory, for the networks that a device runs at once


@dataclass(frozen=True)
class Evolution:
    models: int = 2  # at once, each on a thread. More would only wait for Python
    styles_at_once: int = 2  # among graphs of one size. A population that stalls gives way to another style
    turn: int = 4  # times the usual work of a model's turn, since there are so few
    step: tuple[float, float] = (3e6, 15e6)  # the range of the work of one batch of children,
    step_growth: float = 1 / 30  # within which it is this share of the population's work so far
    children: tuple[int, int] = (8, 1024)  # in a batch
    chances: tuple[float, ...] = (1, 0.3, 0.08)  # that a child has a first, a second and a third move
    moves: tuple[float, ...] = (0.65, 0.1, 0.1, 0.15)  # the first shares of the four kinds of move,
    template_moves: tuple[float, ...] = (0.1, 0.05, 0.05, 0.8)  # and those among templates
    favour: tuple[float, float] = (0.05, 4)  # the range of the factor by which its record changes a share
    memory: float = 0.98  # of that record, from step to step
    gain_of_a_tie: float = 0.1  # for a child that only takes its equal's place
    places: int = 2039  # in a population; a prime
    coarse_places: int = 509  # and in one of templates
    fine_orders: float = 40  # orders have a band each up to about this,
    coarse_orders: float = 12  # or among templates this
    greed_in_a_kind: float = 1.5  # the power of its rank there by which a graph's share of the time falls
    tries: float = 150  # children without a gain that halve it
    pull_of_orders: float = 6  # below the wanted orders, it falls as this power of the order
    outside: float = 0.2  # the share of the time for graphs that break a constraint
    patience: float = 1e9  # a population starts again after this, and twice its age at its last gain
    remembered: int = 2**17 - 1  # hashes of children, which are not scored again
    budget: tuple[float, float] = (5e5, 5e7)  # the range of the work for one invariant of one graph,
    budget_growth: float = 1 / 500  # within which it is this share of all the work so far
    reported: int = 4  # graphs of each turn, as candidates
    cost_of_a_child: float = 4e3  # to make one of 20 vertices takes twice this
    cost_of_a_step: float = 1e6
    cost_of_a_gain: float = 1e5  # as a first guess
    padding: float = 1e6  # pairs of vertices, which cost about as much as a step


@dataclass(frozen=True)
class Shrinking:
    work: float = 3e8  # at most, for one find
    round: float = 1e7  # the work of one batch of smaller graphs,
    tries: tuple[int, int] = (9, 96)  # which has from so many to so many
    cost: float = 1.0  # times n**3, as a first guess at one graph's
    cost_of_a_round: float = 1e6
    budget: float = 2e7  # for one invariant of one graph


@dataclass(frozen=True)
class Restarts:
    patience: int = 30  # steps without a better word, for each symbol of the word
    impatient: int = 4  # one walker in so many waits only `patience` steps in all, and so tries many starts
    progress: float = 1e-5  # the relative gain that counts as better
    at_equality: int = 60  # steps in which a walker that meets the bound with equality may still pass it
    from_best: float = 0.5  # the share of restarts that begin at the model's best word
    from_start: float = 0.75  # the share of fresh words that come from the graphs to start from
    from_known: int = 4  # in a space whose best word is known, one new walker in so many begins there


@dataclass(frozen=True)
class Scheduling:
    newcomers: float = 0.3  # the share of a family's work for spaces not yet tried
    relaxed: float = 0.15  # the share for near misses, searched again with less symmetry
    leaders: float = 0.25  # the share of a family's spaces whose best graphs count as near misses
    with_walkers: int = 24  # spaces in a family; the rest keep only their best word, to bound the memory
    most_spaces: int = 400  # in a family; the worst make way for newcomers
    exhausted: int = 30  # a space is left after this many times as many scores as it has words
    remembered: int = 64  # spaces whose best word goes into a checkpoint


@dataclass(frozen=True)
class Networks:
    chunk: float = 240e6  # work between two visits to the host, for all models together
    group: float = 1.5e8  # the work of one core in one call; the clock is read between calls
    most_generations: int = 50  # in a chunk
    passing: int = 32  # samples of a generation that are watched for a score at the threshold
    samples_at_once: int = 256  # as many as fit a CPU's cache
    elites_at_once: int = 32


TURNS, FUSING, ANNEALING = Turns(), Fusing(), Annealing()
ACCELERATOR, EVOLUTION, SHRINKING = Accelerator(), Evolution(), Shrinking()
RESTARTS, SCHEDULING, NETWORKS = Restarts(), Scheduling(), Networks()
SPARING, GUIDING = Sparing(), Guiding()
