"""`--each_n`: one search for each order, which starts from its neighbours' results."""

import csv
import io
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from cem_jax.checks.isomorphism import fingerprint
from cem_jax.checks.rulings import is_open_ended
from cem_jax.engine.plan import Plan
from cem_jax.notation.records import ColouringProblem, GraphProblem, Problem
from cem_jax.progress import OrdersProgress, order_row
from cem_jax.results import Result
from cem_jax.running import Run, Task

_HANDED_UP, _HANDED_DOWN = 8, 2  # of the best graphs of one order


def search_each(
    run: Run,
    progress: OrdersProgress,
    problems: list[Problem],
    plan_at: Callable[[Problem, int], Plan],
    orders: range,
    seeds: list[int],
) -> list[Result]:
    with run.guarded():
        for problem in problems:
            progress.note(problem)
            for seed in seeds:
                tasks = [Task(problem, plan_at(problem, n), seed, order=n) for n in orders]
                results = _downward(run, tasks, _upward(run, tasks))
                progress.table(results)
                for result in results:
                    run.draw(result)
                run.save_orders(results, _as_csv(results))
    return run.results


def _upward(run: Run, tasks: list[Task]) -> list[Result]:
    results: list[Result] = []
    for task in tasks:
        if results:
            starts = [*task.plan.starts, *_best_graphs(results[-1], _HANDED_UP)]
            task = task._replace(plan=replace(task.plan, starts=starts, lessons=run.lessons))
        results.append(run.search(task))
    return results


def _downward(run: Run, tasks: list[Task], results: list[Result]) -> list[Result]:
    """A graph less one vertex may beat what the order below found, and then help the next one down."""
    for below in reversed(range(len(tasks) - 1)):
        result, above = results[below : below + 2]
        if above.found and (tasks[below].plan.scale.open_ended or not result.found):
            results[below] = run.reconsider(tasks[below], result, _less_a_vertex(above))
    return results


def _best_graphs(result: Result, most: int) -> list[np.ndarray]:
    return [graph.matrix for graph in (result.witnesses or (result,))[-most:]]


def _less_a_vertex(result: Result) -> list[np.ndarray]:
    """Vertices of extreme degree go first, in case the time runs out."""
    smaller: dict[int, np.ndarray] = {}
    for matrix in _best_graphs(result, _HANDED_DOWN)[::-1]:
        degrees = matrix.sum(1)
        for vertex in np.argsort(-abs(degrees - np.median(degrees)), kind="stable"):
            rest = np.delete(np.delete(matrix, vertex, 0), vertex, 1)
            smaller.setdefault(fingerprint(rest), rest)
    return list(smaller.values())


def _as_csv(results: Sequence[Result]) -> str:
    text, rows = io.StringIO(), list(map(order_row, results))
    writer = csv.DictWriter(text, rows[0], lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def leading(results: list[Result], problem: Problem) -> Result:
    """What stands for all orders: the largest colouring, the smallest witness, or the best graph."""
    found = [result for result in results if result.found]
    if found and isinstance(problem, ColouringProblem):
        return found[-1]
    if found and isinstance(problem, GraphProblem) and not is_open_ended(problem):
        return found[0]
    return max(found or results, key=lambda result: result.rank)
