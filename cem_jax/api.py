"""The library's entry points. The commands are `sweep` with flags for its options."""

import contextlib
import difflib
import functools
import importlib.util
import inspect
import shlex
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, ParamSpec, TypeVar

import jax
import numpy as np

from cem_jax import backend, limits
from cem_jax.checks.verdict import Verdict
from cem_jax.engine import hosts
from cem_jax.engine.judge import judge_fully
from cem_jax.engine.plan import Plan
from cem_jax.engine.search import validate
from cem_jax.errors import InputError
from cem_jax.exhaustive.exhaustion import validate_exhaustion
from cem_jax.files.claims import Row, read_claims
from cem_jax.files.folder import Folder, saved_claims, saved_run
from cem_jax.files.reading import as_matrices
from cem_jax.notation.ranges import parse_numbers
from cem_jax.notation.records import ColouringProblem, Problem
from cem_jax.options import LoopOptions, PlanOptions, SearchOptions, SweepOptions
from cem_jax.orders import leading, search_each
from cem_jax.plans.graphs import graph_plan
from cem_jax.plans.ramsey import orient, ramsey_plan
from cem_jax.progress import ClaimsProgress, OrdersProgress, Progress
from cem_jax.results import Result
from cem_jax.running import Interrupted, Run
from cem_jax.screening import Screening, parse_rows

if TYPE_CHECKING:
    from cem_jax.engine.cem import Info, State

Keywords = ParamSpec("Keywords")
Record = TypeVar("Record")
Returned = TypeVar("Returned")
_SIBLINGS = 12  # claims of a sweep in one compiled loop, which then takes a third longer to compile
_ANY_CLAIM = "edges >= 0"  # by which the options of a file of claims are tested, once for all its rows
_NEAR_A_START = (2, 4)  # the orders below and above it that are searched when the user gives none


def _taking(
    record: Callable[Keywords, Record],
) -> Callable[[Callable[[Record], Returned]], Callable[Keywords, Returned]]:
    """Gives a function of an options record that record's fields as its keyword arguments."""
    signature = inspect.signature(record)

    def decorate(function: Callable[[Record], Returned]) -> Callable[Keywords, Returned]:
        @functools.wraps(function)
        def public(*args: Keywords.args, **options: Keywords.kwargs) -> Returned:
            for unknown in sorted(options.keys() - signature.parameters.keys()):
                nearest = difflib.get_close_matches(unknown, signature.parameters, 1)
                raise InputError(
                    f"There is no option {unknown}." + "".join(f" Did you mean {n}?" for n in nearest)
                )
            return function(record(*args, **options))

        returned = function.__annotations__["return"]
        public.__signature__ = signature.replace(return_annotation=returned)  # type: ignore[attr-defined]
        return public

    return decorate


@_taking(SearchOptions)
def search(options: SearchOptions) -> Result:
    """Searches one problem with one seed. docs/library.md describes the options.

    With `each_n` it gives the leading result, whose `by_order` holds one for each order.

    >>> search(avoid="K3,K3", n=5, quiet=True).verdict.statement
    'R(K3,K3) >= 6'
    """
    problem, *others = options.problems()
    if others:
        raise InputError("search takes one problem and one seed; sweep takes several.")
    results = _sweep(
        SweepOptions(**{"seeds" if name == "seed" else name: v for name, v in vars(options).items()})
    )
    return replace(leading(results, problem), by_order=tuple(results)) if options.each_n else results[0]


@_taking(SweepOptions)
def sweep(options: SweepOptions) -> list[Result]:
    """One result for each problem, or each of the `claims` in a file, and seed; with `each_n`, and order.

    >>> [result.found for result in sweep(avoid="K3,K3", n=5, seeds=range(2), quiet=True)]
    [True, True]
    """
    return _sweep(options)


class Loop(NamedTuple):
    """The paper's method for one model, as pure functions to `jit`, `vmap` and `scan` as you like."""

    init: Callable[[jax.Array], "State"]  # of a JAX random key
    step: Callable[["State"], tuple["State", "Info"]]
    decode: Callable[[Any], np.ndarray]  # one word, such as `state.survivors[:, 0]`, to its matrix
    check: Callable[[np.ndarray], Verdict]
    ask: Callable[["State"], jax.Array]  # the first half of `step`: a batch of words, [L, B]
    tell: Callable[["State", jax.Array, jax.Array], "State"]  # the second half, given them and their scores


@_taking(LoopOptions)
def cross_entropy(options: LoopOptions) -> Loop:
    """`init` and `step` for one problem in one space.

    >>> loop = cross_entropy(avoid="K3,K3", n=4, hidden=8)
    >>> state, info = jax.jit(lambda key: loop.step(loop.init(key)))(jax.random.key(0))
    >>> loop.check(loop.decode(state.survivors[:, 0])).statement
    'R(K3,K3) >= 5'
    """
    from cem_jax.engine.cem import CrossEntropy, Info  # flax is slow to import
    from cem_jax.engine.networks import misfit

    (_, plan), *others = make_plans(options)
    (space, score), *more = plan.plain(plan.orders)
    if others or more:
        raise InputError("cross_entropy takes one problem at one order, in graphs, trees or digraphs.")
    if reason := misfit([space], options.learning, 1):
        raise InputError(reason)
    method = CrossEntropy(space.capacity, space.encoding.symbols, options.learning)
    tables, used = jax.tree.map(jax.numpy.asarray, (space.tables(space.capacity), np.int32(space.length)))
    return Loop(
        init=lambda key: method.init(jax.random.bits(key, (2,), np.uint32)),
        step=lambda state: method.step(
            state, used, lambda w: score(space.encoding.decode(tables, w)).walled()
        ),
        decode=lambda word: space.graph(np.asarray(word, np.uint8)[: space.length]),
        check=functools.partial(judge_fully, plan),
        ask=lambda state: method.ask(state, used),
        tell=lambda state, words, scores: method.tell(state, Info(words, scores), used),
    )


def make_plans(options: PlanOptions) -> list[tuple[Problem, Plan]]:
    planned: list[tuple[Problem, Plan]] = []
    problems: list[Any] = options.problems()
    for number, problem in enumerate(problems):
        if isinstance(problem, ColouringProblem):
            planned.append((problem, ramsey_plan(problem, options)))
        else:
            siblings = problems[number - number % _SIBLINGS :][:_SIBLINGS]
            planned.append((problem, graph_plan(problem, options, tuple(siblings))))
    return planned


def _sweep(options: SweepOptions) -> list[Result]:
    out = options.out
    if out is None and (options.resume or options.tensorboard):
        raise InputError("--resume and --tensorboard need the run's folder, in --out.")
    if options.tensorboard and not importlib.util.find_spec("tensorboardX"):
        raise InputError("TensorBoard logging needs `pip install tensorboardX`.")
    backend.available()
    earlier = hosts.from_leader(lambda: saved_run(out) if options.resume and isinstance(out, Path) else None)
    saved = earlier["arguments"] if earlier else {}
    rows = hosts.from_leader(lambda: _rows(options, saved))
    options = replace(options, claims=options.claims or saved.get("claims"))
    starts = hosts.from_leader(lambda: _starts(options))
    if options.n is None:
        orders = _orders_near(max(map(len, starts)), options) if starts else saved.get("n")
        options = replace(options, n=orders)
    if options.models is None:
        options = replace(options, models=saved.get("models") or backend.host().models)
    seeds = parse_numbers(str(options.seeds), "--seeds", 0, 2**63 - 1)
    if options.n is None and (options.each_n or options.exhaustive):
        raise InputError("--each_n and --exhaustive need their orders, as in --n=2-9.")
    if options.exhaustive:
        validate_exhaustion(options, seeds)
        options = replace(options, smallest=False)  # it begins with the smallest anyway
    if rows and options.each_n:
        raise InputError("--each_n does not go with a file of claims; run it for one --claim at a time.")
    if rows:
        return _sweep_claims(options, rows, seeds, starts, bool(earlier))
    if options.each_n:
        return _sweep_orders(options, seeds, starts, bool(earlier))
    planned = make_plans(options)
    validate(planned[0][1], options)
    progress = Progress(options.quiet)
    with _opened(options, progress, starts, bool(earlier)) as (folder, starts):
        planned = [(problem, replace(plan, starts=starts)) for problem, plan in planned]
        results = Run(options, folder, progress).search_all(planned, seeds)
        progress.conclude(results)
    return results


def _sweep_orders(
    options: SweepOptions, seeds: list[int], starts: list[np.ndarray], resuming: bool
) -> list[Result]:
    def plan_at(problem: Any, n: int) -> Plan:
        make = ramsey_plan if isinstance(problem, ColouringProblem) else graph_plan
        return replace(make(problem, replace(options, n=n)), starts=starts)

    problems, orders = options.problems(), options.orders(limits.CHECKED_ORDER)
    assert orders
    for n in (orders[-1], orders[0]):
        validate(plan_at(problems[0], n), options)
    progress = OrdersProgress(options.quiet)
    with _opened(options, progress, starts, resuming) as (folder, starts):
        return search_each(Run(options, folder, progress), progress, problems, plan_at, orders, seeds)


def _sweep_claims(
    options: SweepOptions, rows: list[Row], seeds: list[int], starts: list[np.ndarray], resuming: bool
) -> list[Result]:
    validate(graph_plan(options.claim_of_file(_ANY_CLAIM), options), options)
    claims, bad_rows = parse_rows(rows, options)
    texts = {claim.problem.name: claim.text for claim in claims}
    progress = ClaimsProgress(options.quiet, len(seeds) > 1)
    with _opened(options, progress, starts, resuming) as (folder, starts):
        hosts.from_leader(lambda: folder.keep_claims(rows, texts) if folder else None)
        for row in bad_rows:
            progress.bad_row(row)
        run = Run(options, folder, progress)
        results = Screening(run, options, progress, starts).search_all(claims, seeds)
        progress.conclude(results)
    return results


@contextlib.contextmanager
def _opened(
    options: SweepOptions, progress: Progress, starts: list[np.ndarray], resuming: bool
) -> Iterator[tuple[Folder | None, list[np.ndarray]]]:
    """The run's folder, if this host has one, and the graphs to start from, which it may have kept."""
    with contextlib.ExitStack() as stack:
        folder: Folder | None = None

        def open_folder() -> list[np.ndarray]:
            nonlocal folder
            if options.out is None:
                return starts
            path = options.out() if callable(options.out) else Path(options.out)
            folder = stack.enter_context(contextlib.closing(Folder(path, options, backend.describe())))
            return folder.starts(starts)

        kept = hosts.from_leader(open_folder)
        stack.enter_context(contextlib.closing(progress))
        progress.say(backend.describe())
        if advice := backend.advice():
            progress.say(advice)
        if folder:
            progress.say(f"{'Resuming' if resuming else 'Saving to'} {folder.path}")
        if folder and options.tensorboard:
            progress.log_to(folder.path / "tensorboard")
        try:
            yield folder, kept
        except Interrupted:
            if folder:
                progress.say(f"Saved. To carry on: --resume --out={shlex.quote(str(folder.path))}")
            raise


def _rows(options: SweepOptions, saved: dict[str, Any]) -> list[Row]:
    """Of the file of claims, if the run has one. On resuming without it, of the folder's copy."""
    if options.claims is not None:
        return read_claims(options.claims)
    return saved_claims(options.out) if saved.get("claims") and isinstance(options.out, Path) else []


def _starts(options: SweepOptions) -> list[np.ndarray]:
    if options.start is None:
        return []
    if options.space == "quotients":
        raise InputError("A search of quotients cannot start from a graph.")
    problem = options.claim_of_file(_ANY_CLAIM) if options.claims else options.problems()[0]
    if isinstance(problem, ColouringProblem):
        return [orient(problem.patterns, matrix) for matrix in as_matrices(options.start)]
    return as_matrices(options.start, problem.graphs.directed, plain=True)


def _orders_near(order: int, options: SweepOptions) -> range:
    """The orders that suit a start from a graph of this order."""
    limit = limits.ORDER if options.avoid is None else limits.RAMSEY_ORDER
    if order > limit:
        raise InputError(f"The graph to start from has {order} vertices; give an --n of at most {limit}.")
    if options.avoid is not None:
        return range(max(2, order), limit + 1)
    least, most = (2, order) if options.smallest else (order - _NEAR_A_START[0], order + _NEAR_A_START[1])
    return range(max(2, least), min(limit, max(2, most)) + 1)
