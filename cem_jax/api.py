"""The library's entry points. The commands are `sweep` with flags for its arguments."""

import contextlib
import dataclasses
import difflib
import importlib.util
import os
import shlex
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np

from cem_jax import backend
from cem_jax.checks.verdict import Verdict
from cem_jax.engine import hosts
from cem_jax.engine.cem import CrossEntropy, Info, State
from cem_jax.engine.driver import Search
from cem_jax.engine.problem import Problem
from cem_jax.engine.settings import Learning, Settings
from cem_jax.errors import InputError
from cem_jax.files.folder import Folder, saved_run
from cem_jax.files.reading import as_matrices
from cem_jax.notation.ranges import parse_numbers
from cem_jax.problems.choices import as_text
from cem_jax.problems.functions import Function
from cem_jax.problems.posing import Statement
from cem_jax.progress import Progress, summary
from cem_jax.results import Result
from cem_jax.running import Interrupted, run_all


def search(*, seed: int = 0, **options: Any) -> Result:
    """Searches one problem with one seed. It takes the options of `sweep`.

    >>> search(avoid="K3,K3", n=5, quiet=True).verdict.statement
    'R(K3,K3) >= 6'
    """
    if "seeds" in options or len(_records(options, Statement, strict=False)[0].problems()) > 1:
        raise InputError("search takes one problem and one seed; sweep takes several.")
    return sweep(seeds=[seed], **options)[0]


def sweep(
    *,
    seeds: int | str | Iterable[int] = 0,
    start: Any = None,
    out: str | os.PathLike | Callable[[], Path] | None = None,
    resume: bool = False,
    pictures: bool = True,
    tensorboard: bool = False,
    quiet: bool = False,
    **options: Any,
) -> list[Result]:
    """One result for each problem and seed. Options are the fields of Statement, Settings and Learning."""
    statement, settings, learning = _records(options, Statement, Settings, Learning)
    problems = statement.problems()
    seeds = parse_numbers(as_text(seeds), "--seeds", 0, 2**63 - 1)
    if out is None and (resume or tensorboard):
        raise InputError("--resume and --tensorboard need the run's folder, in --out.")
    if tensorboard and not importlib.util.find_spec("tensorboardX"):
        raise InputError("TensorBoard logging needs `pip install tensorboardX`.")
    leads = hosts.leads()
    starts = hosts.from_leader(lambda: [] if start is None else _starts(start, problems[0], statement))
    if starts and statement.n is None:
        statement = statement.near(max(map(len, starts)))
        problems = statement.problems()
    earlier = hosts.from_leader(
        lambda: saved_run(Path(out)) if resume and out and not callable(out) else None
    )
    models = settings.models or (earlier["arguments"]["models"] if earlier else backend.layout().models)
    settings = dataclasses.replace(settings, models=models, learning=learning)
    Search(problems[0], settings, seeds[0], starts).validate()
    records = (statement, settings, learning)
    arguments = {
        name: _plain(value)
        for record in records
        for name, value in vars(record).items()
        if name != "learning"
    }
    arguments |= {"seeds": as_text(seeds), "pictures": pictures, "tensorboard": tensorboard}

    with contextlib.ExitStack() as stack:
        folders: list[Folder] = []

        def open_folder() -> list[np.ndarray]:
            if out is None:
                return starts
            folders.append(
                Folder(out() if callable(out) else Path(out), arguments, resume, backend.describe())
            )
            stack.callback(folders[0].close)
            return folders[0].starts(starts)

        starts = hosts.from_leader(open_folder)
        folder = folders[0] if folders else None
        progress = Progress(
            quiet or not leads, folder.path / "tensorboard" if folder and tensorboard else None
        )
        stack.callback(progress.close)
        progress.say(backend.describe())
        if folder:
            progress.say(f"{'Resuming' if earlier else 'Saving to'} {folder.path}")

        def searches() -> Iterator[Search]:
            for problem in problems:
                if problem.note:
                    progress.say(problem.note)
                yield from (Search(problem, settings, seed, starts) for seed in seeds)

        try:
            results = run_all(searches(), folder, progress, pictures)
        except Interrupted:
            if folder:
                progress.say(f"Saved. To carry on: --resume --out={shlex.quote(str(folder.path))}")
            raise
        if len(results) > 1:
            progress.say(summary(results))
    return results


class Loop(NamedTuple):
    """The paper's method for one model, as pure functions to `jit`, `vmap` and `scan` as you like."""

    init: Callable[[jax.Array], State]  # of a JAX random key
    step: Callable[[State], tuple[State, Info]]
    decode: Callable[[Any], np.ndarray]  # one word, such as `state.survivors[:, 0]`, to its matrix
    check: Callable[[np.ndarray], Verdict]


def cross_entropy(**options: Any) -> Loop:
    """`init` and `step` for one problem in one space. Options are the fields of Statement and Learning."""
    statement, learning = _records(options, Statement, Learning)
    problem, *others = statement.problems()
    arena, *more = problem.plain(problem.orders)
    if others or more:
        raise InputError("cross_entropy takes one problem at one order, in graphs, trees or digraphs.")
    method, space = CrossEntropy(arena.landscape, learning), arena.space
    shared = jax.tree.map(jax.numpy.asarray, (space.tables, arena.parameters, np.int32(space.length)))
    return Loop(
        init=lambda key: method.init(jax.random.bits(key, (2,), np.uint32)),
        step=lambda state: method.step(state, *shared),
        decode=lambda word: space.graph(np.asarray(word, np.uint8)),
        check=problem.judge,
    )


def _records(options: dict[str, Any], *kinds: type, strict: bool = True) -> list[Any]:
    """Deals the options out to the records that have fields of those names."""
    fields = [{field.name for field in dataclasses.fields(kind)} - {"learning"} for kind in kinds]
    known = sorted(set().union(*fields))
    if strict and (unknown := sorted(options.keys() - set(known))):
        nearest = difflib.get_close_matches(unknown[0], known, 1)
        raise InputError(
            f"There is no option {unknown[0]}." + "".join(f" Did you mean {n}?" for n in nearest)
        )
    return [
        kind(**{name: options[name] for name in names & options.keys()}) for kind, names in zip(kinds, fields)
    ]


def _starts(start: Any, problem: Problem, statement: Statement) -> list[np.ndarray]:
    if statement.space == "quotients":
        raise InputError("A search of quotients cannot start from a graph.")
    matrices = as_matrices(start, problem.directed, plain=not problem.colours)
    if problem.colours and (used := max(matrix.max() for matrix in matrices) + 1) > problem.colours:
        raise InputError(
            f"The graphs to start from have {used} colours, and the problem has {problem.colours}."
        )
    return [problem.orient(matrix) for matrix in matrices]


def _plain(value: Any) -> Any:
    """An option as run.json holds it. Of an object, only the name is kept."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, range):
        return as_text(value)
    if type(value) in (list, tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Function) or callable(value):
        return (value if isinstance(value, Function) else Function(value)).name
    return value if isinstance(value, str | int | float | None) else type(value).__name__
