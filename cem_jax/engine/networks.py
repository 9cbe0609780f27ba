"""The networks of all models in one space, run a chunk of generations at a time."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from cem_jax import backend, clock, limits, threads
from cem_jax.backend import Backend
from cem_jax.engine import course, footprints, hosts, sampling
from cem_jax.engine.cem import CrossEntropy, Info, State
from cem_jax.engine.protocols import Turn, candidates
from cem_jax.engine.tuning import ACCELERATOR, FUSING, NETWORKS
from cem_jax.errors import InputError
from cem_jax.programs import Devices, even_size, fetch, in_parts
from cem_jax.scores.score import Score
from cem_jax.settings import Learning
from cem_jax.spaces.space import Encoding, Space, pad


class _Report(NamedTuple):
    words: Any  # [L, K]: the survivors, and some samples
    scores: Any  # [K]
    diversity: Any
    figures: Any  # [G, 3], in the rows of `course.row`


def _diversity(words: Any, used: Any) -> Any:
    return ((words[..., 0] != words[..., -1]) & (np.arange(words.shape[-2]) < used)).sum(-1) / used


def chunk(
    method: CrossEntropy,
    encoding: Encoding,
    peers: tuple[Score, ...],
    state: State,
    tables: Any,
    used: Array,
    stop: Array,
    threshold: Array,
    which: Array,
    whole: Array,
) -> tuple[State, _Report]:
    """Runs up to generation `stop`, and reports the survivors and the first samples to reach the threshold.

    So false high scores, which would take all the survivors' places, hide no true one.
    """
    count = min(NETWORKS.passing, method.learning.batch_size)

    def score(words: Array) -> Array:
        return peers[0].among(peers, which, encoding.decode(tables, words)).walled()

    def generation(number: Array, carry: tuple[State, _Report]) -> tuple[State, _Report]:
        before, (words, scores, _, figures) = carry
        state, info = method.step(before, used, score)
        first = (info.scores[:count] >= threshold) & (scores < threshold)
        elites = method.ranked(before, info)[0][: method.learning.elites]
        return state, _Report(
            jnp.where(first, info.words[:, :count], words),
            jnp.where(first, info.scores[:count], scores),
            _diversity(info.words, used),
            figures.at[course.row(number)].set(course.figures(elites, info.scores, whole)),
        )

    none = jnp.zeros((method.length, count), jnp.int32), jnp.full(count, -jnp.inf, "f4")
    report = _Report(*none, jnp.float32(0), jnp.zeros((NETWORKS.most_generations, 3), "f4"))
    state, report = lax.fori_loop(state.generation, stop, generation, (state, report))
    words = jnp.hstack([state.survivors, report.words]).astype(jnp.uint8)
    return state, report._replace(words=words, scores=jnp.concatenate([state.scores, report.scores]))


def misfit(spaces: list[Space], learning: Learning, models: int) -> str | None:
    """Why there can be no networks for these spaces, the largest last, if there cannot."""
    weights = footprints.weights(spaces[-1], learning)
    size = min(
        footprints.peak_bytes(spaces, learning, models, where)
        for where in (backend.fastest(), backend.host())
    )
    if weights > limits.WEIGHTS or size > limits.MEMORY_BYTES:
        return (
            f"{models} networks of {weights:,} weights with batches of {learning.batch_size:,} need about "
            f"{size / 2**30:.1f} GiB a device; the limits are {limits.WEIGHTS:,} weights and "
            f"{limits.MEMORY_BYTES >> 30} GiB. Use fewer models, a smaller batch or a smaller order."
        )
    for space in {space.encoding: space for space in spaces}.values() if learning.policy else ():
        symbols = space.encoding.symbols
        if (shape := CrossEntropy(space.capacity, symbols, learning).logits_shape()) != (1, symbols):
            return f"The policy must give {symbols} logits for {space.name}, not {shape[1:]}."
    return None


def fuses(score: Score, space: Space, learning: Learning) -> bool:
    """Whether the score can be compiled into the networks' loop."""
    return learning.batch_size * score.cost(space) < FUSING.dearest_generation and sampling.fuses(
        score, space
    )


class Networks:
    """Each host holds its own share of the models, in groups between which it reads the clock.

    `among` lists all the spaces that will have networks at once, the largest last. With a `head_start`
    they begin on the host's cores, and so many seconds later their loop is compiled for the accelerator, in
    the background. They move there when it is ready. `whole` is that of the plan's scale.
    """

    def __init__(
        self,
        space: Space,
        score: Score,
        learning: Learning,
        keys: np.ndarray,
        among: Sequence[Space] = (),
        head_start: float = 0,
        whole: bool = False,
    ):
        self.space, self._score, self._models = space, score, len(keys)
        self._method = CrossEntropy(space.capacity, space.encoding.symbols, learning)
        self._whole, self._course = np.bool_(whole), course.Course(self._models)
        self._fused = fuses(score, space, learning)
        network = space.capacity * (0.4 * learning.hidden[0] + 3 * space.encoding.symbols)
        self._cost = learning.batch_size * (score.cost(space) + network)  # of one model's generation
        self._own = len(hosts.share(keys))
        where = self._place(among or [space], self._cost if self._fused else learning.batch_size * network)
        later = where.wide and self._fused and head_start > 0 and jax.process_count() == 1
        self._destination, self._alone = where if later else None, head_start
        self._compiling: Future | None = None
        self._size, self._devices = self._grouping(backend.host() if later else where)
        self._groups = self._initial(keys)
        self._reached = np.zeros(self._models, int)  # each model's generation

    def _place(self, among: Sequence[Space], work: float) -> Backend:
        """The accelerator, unless the networks do not fit there, or are so few that the cores are quicker.

        `work` is what one model's generation gives the devices. Several hosts must all choose alike.
        """
        fastest, host = backend.fastest(), backend.host()
        few = -(-self._own // len(host.devices)) * work < ACCELERATOR.position * self.space.capacity
        size = footprints.peak_bytes(among, self._method.learning, self._models, fastest)
        return host if size > limits.MEMORY_BYTES or (few and jax.process_count() == 1) else fastest

    def _grouping(self, where: Backend) -> tuple[int, Devices]:
        """The size of a group, and the devices that share it."""
        on_a_core = max(1, int(NETWORKS.group / self._cost))
        most = footprints.at_once(self.space, self._method.learning) if where.wide else on_a_core
        size = even_size(self._own, most * len(where.devices))
        return size, Devices.sharing(size, where)

    def _move_when_ready(self, where: Backend) -> None:
        size, devices = self._grouping(where)
        if self._compiling is None and self._alone <= 0:
            group = devices.padded(in_parts(self._join(self._groups), size)[0])
            self._compiling = threads.in_background(lambda: self._program(devices, group, 0, 0))
        elif self._compiling and self._compiling.done():
            state = self._join(self._groups)
            self._size, self._devices, self._destination = size, devices, None
            self._scatter(state)

    @property
    def generation(self) -> int:
        return int(self._reached.min())

    @property
    def work(self) -> float:
        return self.generation * self._models * self._cost

    def step(self, most: int, threshold: float) -> Turn:
        """A group that the clock leaves behind catches up next time, so a resumed run ends the same."""
        if self._destination:
            self._move_when_ready(self._destination)
        stop = self.generation + (min(most, self._to_end_of_chunk()) if self._fused else 1)
        reports: list[_Report] = []
        for group in range(len(self._groups)):
            if reports and hosts.greatest(clock.expired())[0]:
                break
            reports.append(
                self._chunk(group, stop, threshold) if self._fused else self._generation(group, stop)
            )
        before, self._reached = self._reached, self._join([state.generation for state in self._groups])
        reports += reports[:1] * (len(self._groups) - len(reports))
        words, scores, diversity, figures = self._join(reports)
        generations, scores = self.generation - int(before.min()), scores.astype(np.float64)
        found = candidates([self.space] * self._models, list(words), scores, threshold, self.generation)
        evaluations = int((self._reached - before).sum(dtype=int)) * self._method.learning.batch_size
        self._alone -= clock.seconds()
        figures = self._course.add(figures, before, self._reached)
        return Turn(generations, evaluations, scores.max(1), found, float(diversity.mean()), figures)

    def _to_end_of_chunk(self) -> int:
        """Chunks end at fixed generations, so a resumed run meets the same."""
        in_turn = max(1 if self._devices.wide else self._models, backend.host().models)
        size = int(np.clip(NETWORKS.chunk / (in_turn * self._cost), 1, NETWORKS.most_generations))
        return size - self.generation % size

    def _program(self, devices: Devices, state: State, stop: int, threshold: float) -> Callable[[], Any]:
        """Compiles the chunk that takes this group up to generation `stop`."""
        space, peers = self.space, self._score.peers
        counts = np.int32(space.length), np.int32(stop), np.float32(threshold)
        shared = (space.tables(space.capacity), *counts, np.int32(peers.index(self._score)), self._whole)
        program = devices.program(
            chunk, (self._method, space.encoding, peers), (state,), shared, in_place=True
        )
        return lambda: program((state,), shared)

    def _chunk(self, group: int, stop: int, threshold: float) -> _Report:
        self._groups[group], report = self._program(self._devices, self._groups[group], stop, threshold)()
        return fetch(report)

    def _generation(self, group: int, stop: int) -> _Report:
        """Scored on the host. The networks need only the order of the scores, which 32 bits can hold."""
        state, static, used = self._groups[group], (self._method,), (np.int32(self.space.length),)
        samples: Any = np.asarray(self._devices.run(CrossEntropy.ask, static, (state,), used))
        words, survivors = np.concatenate([state.survivors, samples], -1), self._method.learning.survivors
        scores = hosts.unless_expired(lambda: sampling.on_host(self._score, self.space, words[: self._size]))
        scores = self._devices.padded(scores)
        scores[:, :survivors][np.isinf(fetch(state.scores))] = -np.inf
        # Once the time is up, a slow score may have left some graphs out.
        if not clock.expired():
            places: Any = np.array([np.unique(own, return_inverse=True)[1] for own in scores], "f4")
            own = (state._replace(scores=places[:, :survivors]), Info(samples, places[:, survivors:]))
            told = fetch(self._devices.run(CrossEntropy.tell, static, own, used))
            behind = fetch(state.generation) < stop
            self._groups[group] = jax.tree.map(
                lambda new, old: np.where(behind, new.T, old.T).T, told, fetch(state)
            )
        elites = -np.sort(-scores)[:, : self._method.learning.elites]
        figures = course.figures(elites, scores[:, survivors:], self._whole)
        figures = figures[:, None].repeat(NETWORKS.most_generations, 1)
        return _Report(words.astype(np.uint8), scores, _diversity(samples, self.space.length), figures)

    def _initial(self, keys: np.ndarray) -> list[State]:
        def init(own: np.ndarray) -> State:
            clock.poll()
            return jax.block_until_ready(self._devices.run(CrossEntropy.init, (self._method,), (own,)))

        return hosts.unless_expired(lambda: list(map(init, self._split(keys))))

    def _split(self, tree: Any) -> list[Any]:
        """From all the models' arrays to this host's groups."""
        own = jax.tree.map(hosts.share, tree)
        return list(map(self._devices.padded, in_parts(own, self._size)))

    def _join(self, groups: list[Any]) -> Any:
        """The reverse, on every host. The arrays are the caller's to change."""
        own = jax.tree.map(lambda *parts: np.concatenate(parts)[: self._own], *fetch(groups, self._size))
        return hosts.join(own, self._models)

    def _scatter(self, state: State) -> None:
        self._groups = list(map(self._devices.put, self._split(state)))

    def start_from(self, words: np.ndarray) -> None:
        """Makes `words`, [M, L, S], the survivors."""
        state, words = self._join(self._groups), np.array([pad(own, self.space.capacity) for own in words])
        state.survivors[:], state.scores[:] = words, sampling.on_host(self._score, self.space, words)
        self._scatter(state)

    def save(self) -> dict[str, np.ndarray]:
        """The state, by names that do not depend on the version of flax or optax, and the latest figures."""
        state = self._join(self._groups)
        return dict(zip(_names(state), jax.tree.leaves(state))) | {"course": self._course.rows.copy()}

    def load(self, arrays: dict[str, np.ndarray]) -> None:
        leaves, tree = jax.tree.flatten(self._groups[0])
        saved = [self._shortened(name, arrays) for name in _names(self._groups[0]) if name in arrays]
        if [array.shape for array in saved] != [(self._models, *leaf.shape[1:]) for leaf in leaves]:
            raise InputError("The checkpoint's networks do not fit these settings.")
        self._scatter(jax.tree.unflatten(tree, saved))
        self._reached = arrays["generation"]
        if np.shape(arrays.get("course", ())) == self._course.rows.shape:  # older checkpoints have none
            self._course.rows[:] = arrays["course"]

    def _shortened(self, name: str, arrays: dict[str, np.ndarray]) -> np.ndarray:
        """A checkpoint may pad its words further. The policy's inputs for those positions were never used."""
        array, symbols, length = arrays[name], self._method.symbols, self._method.length
        saved = arrays["survivors"].shape[1]
        if name == "survivors":
            return array[:, :length]
        if saved > length and array.ndim == 3 and array.shape[1] == symbols * saved:
            return array[:, np.r_[: (symbols - 1) * length, (symbols - 1) * saved + np.arange(length)]]
        return array


def _names(state: Any) -> list[str]:
    names = []
    for field, part in state._asdict().items():
        count = len(jax.tree.leaves(part))
        names += [field] if count == 1 else [f"{field}.{i}" for i in range(count)]
    return names
