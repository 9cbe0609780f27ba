"""What an earlier run left of a search, as far as today's check and the user's code still bear it out."""

import contextlib
import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from cem_jax.engine.plan import ANY_SCORE, Plan
from cem_jax.errors import InputError
from cem_jax.files.folder import Folder, Saved
from cem_jax.functions import Function, as_float, call
from cem_jax.notation import vocabulary
from cem_jax.notation.records import ColouringProblem, GraphProblem, Problem
from cem_jax.notation.typesetting import typeset
from cem_jax.results import Key


def recall(folder: Folder, key: Key, problem: Problem, plan: Plan, say: Callable[[str], None]) -> Saved:
    """Sets aside any witness that fails the check. Refuses to go on if the user's function has changed."""
    earlier, witnesses, checkpoint = folder.recall(key)
    by_function = isinstance(problem, GraphProblem) and isinstance(problem.subject, Function)
    failed = []
    for saved in [*witnesses, earlier] if earlier else witnesses:
        if change := _changed_invariant(problem, saved.matrix, saved.invariants):
            raise _refusal(folder, *change)
        if not (saved.found or by_function):
            continue
        verdict = plan.check(saved.matrix)
        if by_function and _differ(saved.score, verdict.score):
            raise _refusal(folder, "function", saved.score, verdict.score)
        if saved.found and not verdict.found:
            failed.append(saved)
            say(f"A saved graph is no witness, and is set aside: {verdict.statement}")
    stale = checkpoint and _is_stale(problem, plan, by_function, *checkpoint)
    kept = [witness for witness in witnesses if witness not in failed]
    if failed:
        folder.set_aside(failed)
    if earlier in failed or stale:
        return Saved(None, kept, None)
    if earlier is None or (kept and not earlier.found):  # killed between a witness and its result
        return Saved(None, kept, checkpoint)
    *shown, result = (replace(saved, typeset=typeset(problem)) for saved in (*kept, earlier))
    return Saved(replace(result, witnesses=tuple(shown)), kept, checkpoint)


def _refusal(folder: Folder, what: str, old: float | None, new: float | None) -> InputError:
    return InputError(
        f"Your {what} gave {old} on a graph of the run in {folder.path}, and now gives {new}. "
        "Nothing was changed; give the new function another out."
    )


def own_values(problem: Problem, matrix: np.ndarray) -> dict[str, float | None]:
    """The user's invariants that the problem names, on this graph. By them a resumed run sees a change."""
    if isinstance(problem, ColouringProblem):
        return {}
    own = {part.name: part.function for part in vocabulary.own_in(problem.subject, *problem.constraints)}
    values: dict[str, float | None] = dict.fromkeys(own)
    for name, function in own.items():
        with contextlib.suppress(Exception):  # it need not be defined on this graph
            value = as_float(call(function, matrix, problem.graphs.directed)[0])
            values[name] = value if math.isfinite(value) else None
    return values


def _changed_invariant(
    problem: Problem, matrix: np.ndarray, saved: dict[str, float | None]
) -> tuple[str, float | None, float | None] | None:
    """The first of the user's invariants that has another value than it had, with both values."""
    for name, new in own_values(problem, matrix).items() if saved else ():
        old = saved.get(name)
        if _differ(old, new) or (old is None) != (new is None):
            return f"invariant {name}", old, new
    return None


def _differ(old: float | None, new: float | None) -> bool:
    return old is not None and new is not None and not math.isclose(old, new, rel_tol=1e-9, abs_tol=1e-9)


def _is_stale(problem: Problem, plan: Plan, by_function: bool, facts: dict, arrays: dict) -> bool:
    """Whether the user's code now values a checkpoint's best graph otherwise, beyond what 32 bits explain."""
    if "best" not in arrays:
        return False
    best = arrays["best"].astype(int)
    if _changed_invariant(problem, best, facts.get("invariants", {})):
        return True
    if not by_function or facts["best_rank"] < ANY_SCORE:
        return False
    score = plan.scale.score(plan.check(best).score)
    return not math.isclose(score, facts["best_rank"], rel_tol=1e-2, abs_tol=1e-2)
