"""Local search for one model: a batch of Metropolis walkers that set their own temperatures.

Each walker aims to accept its own share of the moves that lose score. A walker that is stuck accepts none,
so it warms until it leaves, whatever the scale of the score.
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from cem_jax import noise
from cem_jax.engine.problem import WALL, Landscape, Score, Walkers
from cem_jax.spaces.space import Form, Tables

_ACCEPTED = (0.001, 0.03)  # the range of the walkers' aims
_COOLING = 0.04  # the fall in temperature on accepting a loss
_PRESSURE = 0.002  # the change of the penalty on each step


class Dials(NamedTuple):
    """[B] each, and all 0 for a walker that has yet to meet a loss."""

    temperature: Any
    scale: Any  # of a typical loss
    penalty: Any  # for a unit of violation. It rises while constraints are broken and falls while they hold


def _adjust(dials: Dials, loss: Array, accepted: Array, now: Score) -> Dials:
    aim = np.geomspace(*_ACCEPTED, len(loss), dtype=np.float32)
    # Tiny losses are rounding, between isomorphic graphs; huge ones are walls. Neither says anything.
    counts = (loss > 1e-4 * dials.scale) & (loss < 0.1 * WALL)
    fresh = loss > 1e3 * dials.scale
    adjusted = Dials(
        jnp.where(fresh, 0.1 * loss, dials.temperature * (1 + _COOLING * (aim - accepted))),
        jnp.where(fresh, loss, 0.95 * dials.scale + 0.05 * loss),
        jnp.where(fresh, loss, dials.penalty),
    )
    dials = jax.tree.map(lambda new, old: jnp.where(counts, new, old), adjusted, dials)
    penalty = dials.penalty * jnp.where(now.violation > 0, 1 + _PRESSURE, 1 - _PRESSURE)
    return dials._replace(penalty=jnp.clip(penalty, 1e-3 * dials.scale, 1e20))


def walk(
    landscape: Landscape,
    walkers: Walkers,
    tables: Tables,
    parameters: Any,
    key: Array,
    steps: Array,
    goal: Array,
) -> Walkers:
    """Takes `steps` steps, the first of which only scores. A best word that reaches `goal` is kept."""
    coding = landscape.coding
    assert coding.move
    move, tables = coding.move, coding.prepare(tables)
    batch = len(walkers.best)

    def step(
        i: Array, carry: tuple[Form, Score, Form, Array, Dials]
    ) -> tuple[Form, Score, Form, Array, Dials]:
        form, now, best_form, best, dials = carry
        step_key = noise.fold(key, i)
        tried = _choose(i > 0, move(tables, form, step_key), form)
        score = landscape.evaluate(tables, parameters, tried, guided=True)
        penalty = jnp.where(dials.penalty > 0, dials.penalty, 1.0)
        loss = jnp.where(i > 0, now.value - score.value + penalty * (score.violation - now.violation), 0)
        accepted = loss <= -dials.temperature * jnp.log(noise.uniform(step_key, 99, (batch,)))
        form, now = _choose(accepted, (tried, score), (form, now))
        best_form, best = _choose(
            (score.rank() > best) & (best < goal), (tried, score.rank()), (best_form, best)
        )
        return form, now, best_form, best, _adjust(dials, loss, accepted, now)

    form, zeros = coding.enter(tables, walkers.words.astype(jnp.int32)), jnp.zeros(batch)
    start = (form, Score(zeros, zeros), form, walkers.best, Dials(*walkers.dials))
    form, _, best_form, best, dials = lax.fori_loop(0, steps, step, start)
    return walkers.moved(coding, tables, form, best_form, best, jnp.stack(dials))


def _choose(condition: Array, yes: Any, no: Any) -> Any:
    return jax.tree.map(lambda a, b: jnp.where(condition, a, b), yes, no)
