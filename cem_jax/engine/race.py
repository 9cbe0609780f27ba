"""The search for colourings by the pool: thousands of spaces race for the host's cores.

A turn is a list of jobs, each with its own seed, so the outcome does not depend on which core takes which.
Spaces from the catalogue, repairs and the plain space each get a share of the work. Within a kind, the trial
whose work times its handicap is least goes next.
"""

import functools
import heapq
import itertools
import math
import random
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from cem_jax import backend, clock, limits, threads
from cem_jax.engine import hosts, repair
from cem_jax.engine.plan import Plan
from cem_jax.engine.protocols import Candidate, Method, Turn
from cem_jax.engine.tuning import RACING
from cem_jax.pool.board import Forbidden
from cem_jax.pool.ties import fingerprint
from cem_jax.pool.walker import UNKNOWN, Style, Walker
from cem_jax.settings import Settings
from cem_jax.spaces import actions
from cem_jax.spaces.symmetry import Symmetry, cycles
from cem_jax.spaces.tied import TiedSpace, free_space

LOG = []


@dataclass(eq=False)
class Trial:
    number: int
    kind: str
    space: TiedSpace
    length: int
    wary: bool
    work: float = 0.0
    moves: int = 0
    lives: int = 0
    best: int = UNKNOWN
    word: np.ndarray | None = None
    size: int = 0
    repairs: int = 0
    place: float = 0.0


class Report(NamedTuple):
    work: float
    moves: int
    best: int
    word: np.ndarray
    ended: bool
    size: int


class Race(Method):
    def __init__(self, forbidden, alike, imposed, plan: Plan, settings: Settings, seed: int):
        self._forbidden, self._alike, self._imposed = forbidden, alike, imposed
        self._plan, self._models, self._seed = plan, settings.model_count, seed
        self._order, self._colours = plan.orders[0], len(forbidden.order)
        self._queues = {kind: [] for kind in ("plain", "symmetric", "repair")}
        self._spent = dict.fromkeys(RACING.shares, 0.0)
        self._walkers: dict[int, Walker] = {}
        self._resident: dict[int, Trial] = {}
        self._seen: set[Any] = set()
        self._sources: list[Trial] = []
        self._numbers = itertools.count()
        self._novelty = 1.0
        self._work = 0.0
        self._nearest = math.inf

    def init(self, generation: int, saved: dict[str, np.ndarray]) -> None:
        self._rng = random.Random(f"{self._seed} {generation}")
        n = self._order
        self._enter("plain", TiedSpace(self._imposed or cycles([], n), self._colours))
        if not self._imposed:
            self._enter("symmetric", TiedSpace(actions.symmetry_of(actions.cyclic(n)), self._colours))
        for matrix in self._plan.starts:
            space = free_space(len(matrix), self._colours)
            self._sources.append(Trial(-1, "start", space, 1, True, best=0, word=matrix[np.triu_indices(len(matrix), 1)]))

    def save(self):
        return {}

    def _enter(self, kind, space, length=0):
        length = length or int((~space.ties().fixed).sum())
        wary = kind != "symmetric" or (length >= RACING.wary_from and self._rng.random() < RACING.wary_share)
        self._queue(Trial(next(self._numbers), kind, space, length, wary))

    def _slice(self, trial):
        first = RACING.first_slice + RACING.slice_an_orbit * trial.length
        return min(RACING.longest_slice, max(first, RACING.growth * trial.work))

    def _queue(self, trial):
        ahead = trial.space.symmetry.order - self._order
        if trial.kind == "symmetric":
            bits = trial.length * math.log2(self._colours)
            handicap = max(bits, RACING.small) ** RACING.by_length * min(trial.best, RACING.far) ** RACING.by_best
            handicap *= RACING.by_lives ** trial.lives
            if len(self._plan.orders) == 1 or ahead < 0:
                handicap *= (1 + abs(ahead)) ** RACING.by_order * (RACING.below if ahead < 0 else 1)
        else:
            handicap = min(trial.best, 1000) ** RACING.repair_by_best * RACING.by_lives ** trial.lives
        trial.place = (trial.work + self._slice(trial)) * handicap
        if trial.kind == "repair" and not trial.work:
            trial.place = 0
        heapq.heappush(self._queues[trial.kind], (trial.place, trial.number, trial))

    def step(self, generations: int, threshold: float, stop: bool) -> Turn | None:
        work = self._models * float(np.clip(RACING.turn_growth * self._work / self._models, *RACING.turn))
        jobs, planned = [], dict(self._spent)
        shares = dict(RACING.shares)
        shares["drawing"] *= max(self._novelty, 0.01) ** 0.5
        if self._imposed:
            shares = {"plain": 1}
        while work > 0 and shares:
            kind = min(shares, key=lambda kind: planned[kind])
            seed = self._rng.getrandbits(31)
            if kind == "drawing":
                cost, job = RACING.draws * (RACING.cost_of_a_draw + 10 * self._order**2), (kind, None, functools.partial(self._draw, seed))
            elif kind == "deriving" and self._sources:
                source = min(self._sources, key=lambda s: self._distance(s) ** RACING.by_distance * (1 + s.repairs))
                source.repairs += 1
                cost, job = RACING.cost_of_deriving, (kind, None, functools.partial(self._derive, source, seed))
            elif self._queues.get(kind):
                trial = heapq.heappop(self._queues[kind])[-1]
                cost = self._slice(trial)
                job = (kind, trial, functools.partial(self._walk, trial, cost, seed))
            else:
                del shares[kind]
                self._spent[kind] = max(self._spent[kind], min(self._spent[k] for k in shares) - 1e8) if shares else 0
                continue
            planned[kind] += cost / shares[kind]
            work -= cost
            jobs.append((cost, shares[kind], *job))
        jobs.sort(key=lambda job: -job[0])
        outcomes = threads.share_out([job[-1] for job in jobs], min(self._models, len(backend.host().devices)))
        found, moves = [], 0
        for (cost, share, kind, trial, _), outcome in zip(jobs, outcomes):
            if kind == "drawing":
                new, spent = 0, outcome[-1]
                self._seen.update(outcome[0])
                for key, space, length in outcome[1]:
                    if key not in self._seen:
                        self._seen.add(key)
                        self._enter("symmetric", space, length)
                        new += 1
                self._novelty += 0.1 * (new / RACING.draws - self._novelty)
            elif kind == "deriving":
                space, length, spent = outcome
                self._enter("repair", space, length)
            else:
                spent = outcome.work
                moves += outcome.moves
                found += self._take(trial, outcome)
            self._spent[kind] += spent / share
            self._work += spent
        self._make_room()
        return Turn(1, moves, np.full(self._models, -self._nearest), sorted(found, key=lambda c: (-c.score, -c.space.order)))

    def _distance(self, trial):
        n = trial.space.symmetry.order
        copies = trial.best * n * (n - 1) / 2 / max(trial.length, 1)
        k = self._forbidden.order.min()
        return 1 + copies * (1 - k / n) ** max(0, n - self._order) + RACING.missing_vertex * max(0, self._order - n)

    def _take(self, trial, report):
        trial.work += report.work
        trial.moves += report.moves
        trial.size = report.size
        found, n = [], trial.space.symmetry.order
        if report.best < trial.best or report.best == 0:
            if trial.best == UNKNOWN and trial.kind == "symmetric":
                self._sources.append(trial)
            trial.best, trial.word, trial.repairs = report.best, report.word, 0
            copies = round(trial.best * n * (n - 1) / 2 / max(trial.length, 1))
            if n >= self._order and (copies < self._nearest or not copies):
                self._nearest = copies or self._nearest
                found.append(Candidate(-copies, replace(trial.space, order=min(n, self._plan.orders[-1])), trial.word))
                if not copies: LOG.append((trial, self))
        if report.ended:
            trial.lives += 1
            self._walkers.pop(trial.number, None)
            self._resident.pop(trial.number, None)
        else:
            self._resident[trial.number] = trial
        if trial.kind == "plain" or (trial.best and math.log(1 + trial.moves / 30) < trial.length * math.log(self._colours)):
            self._queue(trial)
        return found

    def _make_room(self):
        if sum(trial.size for trial in self._resident.values()) > RACING.memory:
            ranked = sorted(self._resident.values(), key=lambda trial: -trial.work)
            for trial, total in zip(ranked, itertools.accumulate(trial.size for trial in ranked)):
                if total > 0.8 * RACING.memory:
                    self._walkers.pop(trial.number, None)
                    del self._resident[trial.number]
        if len(self._sources) > 400:
            self._sources = sorted(self._sources, key=self._distance)[:200]

    def _walk(self, trial, work, seed):
        if (walker := self._walkers.get(trial.number)) is None:
            ties = trial.space.ties()
            word = trial.space.first_word(ties, np.random.default_rng(seed))
            style = Style(*(RACING.wary if trial.wary else RACING.bold))
            walker = self._walkers[trial.number] = Walker(self._forbidden, ties, word, style, seed)
            work_before, moves = -RACING.cost_of_a_walker - 5 * ties.orbit.size, 0
        else:
            work_before, moves = walker.work - RACING.cost_of_a_job, walker.moves
        patience = RACING.patience * (trial.length + 1) ** RACING.patience_power * 4**trial.lives
        walker.walk(work, patience)
        ended = walker.idle >= int(patience) or not walker.best or walker.jammed
        return Report(walker.work - work_before, walker.moves - moves, walker.best, walker.best_word.astype(np.uint8), ended, walker.size)

    def _derive(self, source, seed):
        space, work = repair.derive(self._forbidden, source.space, source.space.matrix(source.word), self._order, random.Random(seed))
        return space, int((~space.ties().fixed).sum()), work + RACING.cost_of_deriving

    def _draw(self, seed):
        rng, drawn, new, work = random.Random(seed), set(), [], 0
        for _ in range(RACING.draws):
            order, chance = self._order, rng.random()
            if chance < RACING.smaller:
                order -= 1 + int(rng.expovariate(1))
            elif len(self._plan.orders) > 1:
                order += int(rng.expovariate(1 / (1 + RACING.leap * order)))
            elif chance < RACING.smaller + RACING.larger:
                order += 1 + int(rng.expovariate(0.6))
            work += RACING.cost_of_a_draw
            if not 3 <= order <= limits.RAMSEY_ORDER:
                continue
            chance = rng.random()
            if chance < RACING.partitions:
                space = TiedSpace(actions.draw_partition(order, rng), self._colours)
                action = space.name
            elif chance < RACING.partitions + RACING.distances and 2 * order <= limits.RAMSEY_ORDER:
                space = TiedSpace(cycles([], order), self._colours, by_distance=True)
                action = space.name
            elif action := actions.draw_action(order, rng, self._alike):
                space = None
            if not action or action in self._seen or action in drawn:
                continue
            drawn.add(action)
            space = space or TiedSpace(actions.symmetry_of(action), self._colours)
            ties, work = space.ties(), work + RACING.cost_of_a_space + 10 * order**2
            length = int((~ties.fixed).sum())
            if 0 < length <= RACING.longest_word and (len(space.symmetry.cycle) < self._colours or length == len(ties.fixed)):
                new.append(((order, space.symmetry.cycle, fingerprint(ties)), space, length))
        return drawn, new, work
