"""Local search for one model, where all moves can be scored: one walker takes the best of them.

A position that was changed lately is tabu, unless changing it again beats the walker's best.
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax

from cem_jax import backend, noise
from cem_jax.engine.problem import Landscape, Walkers
from cem_jax.spaces.space import Form, Tables

_TENURE = (0.02, 0.2)  # a position stays tabu for up to a share of L steps, which each turn draws from here
_OVERRUN = 10  # times its work, which a turn may take to reach one step a position, and so a local optimum
_LONGEST_STEP = 1e8  # nanoseconds, after which a step takes the best move that it has seen


class _Walk(NamedTuple):
    step: Array
    work: Array  # nanoseconds that a bounded score has reported
    form: Form
    value: Array
    tabu: Array  # [moves] steps left
    best_form: Form
    best: Array


class _Choice(NamedTuple):
    merit: Array
    value: Array
    move: Array


def _best_move(
    landscape: Landscape, tables: Tables, parameters: Any, moves: Array, now: _Walk, key: Array
) -> tuple[_Choice, Array]:
    """Scores all moves, a batch at a time."""
    coding = landscape.coding
    lanes = coding.length * (coding.symbols - 1) if backend.layout().wide else backend.CPU.walkers

    def try_some(block: Array, chosen: _Choice) -> _Choice:
        assert coding.neighbours
        move = block * lanes + jnp.arange(lanes)
        tried = coding.neighbours(tables, now.form, block * lanes, lanes, now.step > 0)
        value = landscape.evaluate(tables, parameters, tried, guided=True).value
        tabu = lax.dynamic_slice_in_dim(now.tabu, block * lanes, lanes) > 0
        # Scores are whole numbers, so the noise only breaks ties.
        merit = value + 0.5 * noise.uniform(noise.fold(key, block), 0, (lanes,))
        merit = jnp.where(tabu & (value <= now.best), merit - 1e20, merit)
        return _better(_Choice(jnp.where(move < moves, merit, -jnp.inf), value, move), chosen)

    start = _Choice(jnp.full(lanes, -jnp.inf), jnp.zeros(lanes), jnp.zeros(lanes, jnp.int32))
    chosen = lax.fori_loop(0, 1 if backend.layout().wide else -(-moves // lanes), try_some, start)
    return jax.tree.map(lambda array: array[jnp.argmax(chosen.merit)], chosen), jnp.float32(0)


def _first_good_move(
    landscape: Landscape, tables: Tables, parameters: Any, moves: Array, now: _Walk, key: Array
) -> tuple[_Choice, Array]:
    """Scores moves one by one until one gains, each only as far as it takes to see that it loses."""
    offset = noise.below(key, 0, moves)

    def try_one(carry: tuple[Array, _Choice, Array]) -> tuple[Array, _Choice, Array]:
        assert landscape.coding.neighbours and landscape.bounded
        count, chosen, work = carry
        move = (offset + count) % moves
        tried = landscape.coding.neighbours(tables, now.form, move, 1, now.step > 0)
        tabu = (now.tabu[move] > 0) & (now.step > 0)
        floor = 1 + jnp.where(tabu, jnp.maximum(chosen.merit, now.best), chosen.merit)
        value, spent = landscape.bounded(tables, tried, floor)
        merit = jnp.where(value >= floor, value, -jnp.inf)
        return count + 1, _better(_Choice(merit, value, move), chosen), work + spent

    def looking(carry: tuple[Array, _Choice, Array]) -> Array:
        count, chosen, work = carry
        return (count < moves) & (chosen.merit <= now.value) & (work < _LONGEST_STEP)

    start = _Choice(jnp.float32(-jnp.inf), jnp.float32(-jnp.inf), offset)
    return lax.while_loop(looking, try_one, (jnp.int32(0), start, jnp.float32(0)))[1:]


def _better(new: _Choice, old: _Choice) -> _Choice:
    return jax.tree.map(lambda a, b: jnp.where(new.merit > old.merit, a, b), new, old)


def walk(
    landscape: Landscape,
    walkers: Walkers,
    tables: Tables,
    parameters: Any,
    key: Array,
    steps: Array,
    work: Array,
    goal: Array,
) -> tuple[Walkers, Array, Array]:
    """Walks until the steps or the work are spent, or a word reaches `goal`. Gives both as taken.

    The first step only scores.
    """
    coding = landscape.coding
    choices = coding.symbols - 1
    used, tables = tables.length, coding.prepare(tables)
    share = _TENURE[0] * (_TENURE[1] / _TENURE[0]) ** noise.uniform(key, 0)
    choose = _first_good_move if landscape.bounded else _best_move

    def step(now: _Walk) -> _Walk:
        assert coding.neighbours
        step_key = noise.fold(key, now.step)
        (_, value, move), spent = choose(landscape, tables, parameters, used * choices, now, step_key)
        form = coding.neighbours(tables, now.form, move, 1, now.step > 0)
        tenure = 3 + noise.uniform(step_key, 1) * jnp.maximum(4, share * used)
        tabu = jnp.where(jnp.arange(len(now.tabu)) // choices == move // choices, tenure, now.tabu - 1)
        best_form = jnp.where(value > now.best, form, now.best_form)
        return _Walk(
            now.step + 1, now.work + spent, form, value, tabu, best_form, jnp.maximum(now.best, value)
        )

    def going(now: _Walk) -> Array:
        allowed = jnp.where(now.step < used, _OVERRUN * work, work)
        return (now.step < steps) & ((now.work < allowed) | (now.step < 2)) & (now.best < goal)

    form = coding.enter(tables, walkers.words.astype(jnp.int32))
    tabu = jnp.pad(jnp.repeat(walkers.dials[:, 0], choices), (0, backend.CPU.walkers))
    start = _Walk(jnp.int32(0), jnp.float32(0), form, jnp.float32(-jnp.inf), tabu, form, walkers.best[0])
    end = lax.while_loop(going, step, start)
    dials = end.tabu[: coding.length * choices : choices, None]
    return walkers.moved(coding, tables, end.form, end.best_form, end.best[None], dials), end.step, end.work
