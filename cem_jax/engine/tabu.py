"""Local search for one model, where all moves can be scored at once: one walker takes the best of them.

A position that was changed lately is tabu, unless changing it again beats the walker's best.
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax

from cem_jax import backend, noise
from cem_jax.engine.problem import Landscape, Walkers
from cem_jax.spaces.space import Form, Tables

_TENURE = (
    0.02,
    0.2,
)  # a position stays tabu for up to a share of L steps; each turn draws one from this range


class _Walk(NamedTuple):
    step: Array
    form: Form
    tabu: Array  # [L] steps left
    best_form: Form
    best: Array


def walk(
    landscape: Landscape,
    walkers: Walkers,
    tables: Tables,
    parameters: Any,
    key: Array,
    steps: Array,
    goal: Array,
) -> Walkers:
    """Takes `steps` steps, or stops at a word that reaches `goal`. The first step only scores."""
    coding = landscape.coding
    assert coding.neighbours
    neighbours, choices = coding.neighbours, coding.symbols - 1
    used, tables = tables.length, coding.prepare(tables)
    lanes = coding.length * choices if backend.layout().wide else backend.CPU.walkers
    share = _TENURE[0] * (_TENURE[1] / _TENURE[0]) ** noise.uniform(key, 0)

    def step(now: _Walk) -> _Walk:
        step_key = noise.fold(key, now.step)

        def try_some(block: Array, chosen: tuple[Array, Array, Array]) -> tuple[Array, Array, Array]:
            moves = block * lanes + jnp.arange(lanes)
            tried = neighbours(tables, now.form, block * lanes, lanes, now.step > 0)
            value = landscape.evaluate(tables, parameters, tried, guided=True).value
            tabu = lax.dynamic_slice_in_dim(now.tabu, block * lanes, lanes) > 0
            # Scores are whole numbers, so the noise only breaks ties.
            merit = value + 0.5 * noise.uniform(noise.fold(step_key, block), 0, (lanes,))
            merit = jnp.where(tabu & (value <= now.best), merit - 1e20, merit)
            merit = jnp.where(moves < used * choices, merit, -jnp.inf)
            return jax.tree.map(
                lambda new, old: jnp.where(merit > chosen[0], new, old), (merit, value, moves), chosen
            )

        start = (jnp.full(lanes, -jnp.inf), jnp.zeros(lanes), jnp.zeros(lanes, jnp.int32))
        blocks = 1 if backend.layout().wide else -(-used * choices // lanes)
        merit, value, move = lax.fori_loop(0, blocks, try_some, start)
        lane = jnp.argmax(merit)
        form = neighbours(tables, now.form, move[lane], 1, now.step > 0)
        tenure = 3 + noise.uniform(step_key, 1) * jnp.maximum(4, share * used)
        tabu = jnp.where(jnp.arange(len(now.tabu)) // choices == move[lane] // choices, tenure, now.tabu - 1)
        best_form = jnp.where(value[lane] > now.best, form, now.best_form)
        return _Walk(now.step + 1, form, tabu, best_form, jnp.maximum(now.best, value[lane]))

    form = coding.enter(tables, walkers.words.astype(jnp.int32))
    tabu = jnp.pad(jnp.repeat(walkers.dials[:, 0], choices), (0, lanes))
    start = _Walk(jnp.int32(0), form, tabu, form, walkers.best[0])
    end = lax.while_loop(lambda now: (now.step < steps) & (now.best < goal), step, start)
    dials = end.tabu[: coding.length * choices : choices, None]
    return walkers.moved(coding, tables, end.form, end.best_form, end.best[None], dials)
