"""Local search on an accelerator, beside the host's.

The host searches just as it would alone, and never waits. A second search, of the spaces whose loops can be
compiled, runs on the accelerator from another thread, and its candidates join the host's as they come. So
the accelerator's slow compiler and slow steps delay no find, and its many walkers add some.
"""

import collections
import functools
import itertools
import warnings
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace

import jax
import numpy as np

from cem_jax import backend, clock, threads
from cem_jax.engine.annealing import Annealing
from cem_jax.engine.local import Local
from cem_jax.engine.plan import Family, Plan
from cem_jax.engine.protocols import Method, Patience, Turn, saved_under
from cem_jax.engine.tuning import ACCELERATOR
from cem_jax.settings import Settings

MethodMaker = Callable[[Plan, Settings, int], Method]
_PREFIX = "accelerator/"  # of its part of a checkpoint


def accompanied(make: MethodMaker, plan: Plan, settings: Settings, seed: int) -> Method:
    """That method, with the accelerator beside it if there is one.

    Several hosts must stay in step, so there the method itself gives the accelerators their turns.
    """
    beside = backend.fastest().wide and jax.process_count() == 1
    return Beside(make, plan, settings, seed) if beside else make(plan, settings, seed)


def head_start(plan: Plan, settings: Settings) -> float:
    """The seconds for which the host searches alone. A search that is sure to last has none."""
    return 0 if plan.scale.open_ended or not settings.stop_on_find else ACCELERATOR.head_start


def _fused_families(plan: Plan, orders: range, rng: np.random.Generator, _: Patience) -> list[Family]:
    return [
        replace(
            family,
            spaces=itertools.takewhile(family.walk.fuses, family.spaces),
            delay=family.delay // ACCELERATOR.haste,
        )
        for family in plan.families(orders, rng, Patience(0))
        if isinstance(family.walk, Annealing)
    ]


class Beside(Method):
    def __init__(self, make: MethodMaker, plan: Plan, settings: Settings, seed: int):
        with backend.without_accelerator():
            self._host = make(plan, settings, seed)
        self._plan, self._settings, self._seed = plan, settings, seed
        # The seconds until the accelerator joins in. A budget in generations asks for a run that repeats.
        self._alone = np.inf if settings.generations else head_start(plan, settings)
        self._job: Future | None = None
        self._over = False  # whether the accelerator has nothing more to search
        self._request: tuple[int, float, bool] | None = None  # the arguments of the host's present step
        self._turns: collections.deque[Turn] = collections.deque()  # the accelerator's, not yet reported

    def init(self, generation: int, saved: dict[str, np.ndarray]) -> None:
        self._generation = generation
        self._saved = saved_under(_PREFIX, saved)
        self._host.init(generation, {name: a for name, a in saved.items() if not name.startswith(_PREFIX)})

    def save(self) -> dict[str, np.ndarray]:
        return self._host.save() | {_PREFIX + name: array for name, array in self._saved.items()}

    def step(self, generations: int, threshold: float, stop: bool) -> Turn | None:
        self._request = generations, threshold, stop
        try:
            self._keep_busy()
            with backend.without_accelerator():
                turn = self._host.step(generations, threshold, stop)
        finally:
            self._request = None
        self._alone -= clock.seconds()
        while turn and self._turns:
            turn = _joined(turn, self._turns.popleft())
        return turn

    def _keep_busy(self) -> None:
        if self._job and self._job.done():
            job, self._job = self._job, None
            job.result()  # raises what went wrong there
        if self._job is None and self._alone <= 0 and not self._over:
            self._job = threads.in_background(self._take_turns)

    @functools.cached_property
    def _local(self) -> Local:
        where = backend.fastest()
        plan = replace(self._plan, families=functools.partial(_fused_families, self._plan))
        settings = replace(self._settings, models=where.models * len(where.devices))
        local = Local(plan, settings, ~self._seed % 2**64)  # a seed that no host has
        local.init(self._generation, self._saved)
        return local

    def _take_turns(self) -> None:
        """Begins a turn only during one of the host's, so it stops by itself when the search does."""
        while request := self._request:
            try:
                turn = self._local.step(*request)
            except jax.errors.JaxRuntimeError as error:  # out of memory, on a card that others use too
                warnings.warn(f"The search goes on without the accelerator: {error}", stacklevel=1)
                turn = None
            if turn is None:
                self._over = True
                return
            self._saved = self._local.save()
            self._turns.append(turn)


def _joined(own: Turn, other: Turn) -> Turn:
    """The host's turn with one of the accelerator's, whose models are dealt out among the host's."""
    scores = own.scores.copy()
    np.maximum.at(scores, np.arange(len(other.scores)) % len(scores), other.scores)
    candidates = own.candidates + other.candidates
    return own._replace(evaluations=own.evaluations + other.evaluations, scores=scores, candidates=candidates)
