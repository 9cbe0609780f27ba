"""What the hybrid's network saves on slow scores. It prints tables for docs/benchmarks.md.

python scripts/slow_scores.py calls [--baseline CHECKOUT] [--carried] | clock | targets

Each score is a Python function on connected graphs, padded to 2 ms a call. Run nothing else beside `clock`.
"""

import argparse
import json
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean, median

import numpy as np
from measuring import ROOT, Setup, header, row, run
from slow_cases import CASES

SEEDS, CALL, DONE = range(5), 0.002, 1e9
MOST_CALLS = {
    "hybrid": 10_000,
    "local": 20_000,
    "0.1.0": 40_000,
}  # a search that is stopped counts as so many


class Counted:
    """It keeps a count, so the search calls it in one process. Only the hybrid needs it to be slow.

    Once it has reached the target or its most calls, it stops counting, and ends the search with DONE.
    """

    def __init__(self, score: Callable, target: float, most: int, slow: bool):
        self.score, self.target, self.most, self.slow = score, target, most, slow
        self.calls, self.best = 0, -np.inf

    @property
    def done(self) -> bool:
        return self.best >= self.target or self.calls >= self.most

    def __call__(self, adjacency: np.ndarray) -> float:
        if self.done:
            return DONE
        time.sleep(CALL * self.slow)
        value = self.score(adjacency)
        self.calls, self.best = self.calls + 1, max(self.best, value)
        return value


def options(function: Callable, n: int, method: str) -> dict:
    from cem_jax import Function

    return {"maximize": Function(function, takes="numpy"), "connected": True, "n": n, "method": method}


def counted(name: str, label: str, seed: int, target: float, most: int) -> Counted:
    from cem_jax import search

    function = Counted(CASES[name].score, target, most, slow=label == "hybrid")
    stated = options(function, CASES[name].n, "local" if label == "local" else "hybrid")
    search(**stated, target=DONE / 2, seed=seed, time_limit=3600, quiet=True)
    return function


def one_count(name: str, label: str) -> None:
    print([counted(name, label, seed, CASES[name].target, MOST_CALLS[label]).calls for seed in SEEDS])


def one_clock(name: str, method: str, seed: str) -> None:
    from cem_jax import search

    score, n, target = CASES[name][:3]

    def busy(adjacency: np.ndarray) -> float:
        start, value = time.thread_time(), score(adjacency)
        while time.thread_time() < start + CALL:
            pass
        return value

    print(search(**options(busy, n, method), target=target, seed=int(seed), time_limit=20, quiet=True).found)


def one_carried(name: str) -> None:
    """The calls at n, with fresh weights and with those of 1,000 calls at n - 1. No graph is handed on."""
    from cem_jax.api import make_plans
    from cem_jax.engine.search import Search
    from cem_jax.options import SweepOptions

    def searched(n: int, seed: int, target: float, most: int, lessons: dict) -> tuple[int, dict]:
        function = Counted(CASES[name].score, target, most, slow=True)
        settings = SweepOptions(**options(function, n, "hybrid"), target=DONE / 2, models=8, time_limit=3600)
        search = Search(replace(make_plans(settings)[0][1], lessons=lessons), settings, seed)
        while not function.done:
            search.advance()
        return function.calls, search.lessons

    _, n, target, _ = CASES[name]
    taught = (searched(n - 1, seed, np.inf, 1000, {})[1] for seed in SEEDS)
    print([searched(n, seed, target, MOST_CALLS["hybrid"], own)[0] for seed, own in zip(SEEDS, taught)])


def in_a_process(*arguments: str, checkout: Path = ROOT) -> list[int]:
    return json.loads(
        run(f"slow_scores.py {' '.join(arguments)}", Setup(sys.executable, checkout, timeout=3600)).output
    )


def table(columns: dict[str, dict[str, list]], form: str, most: Callable[[str], float]) -> None:
    """Geometric means over the seeds, with the searches that missed, and each column over the first."""
    first, *others = columns
    header("Score", "n", *columns, *(f"{label} / {first}" for label in others))

    def line(title: str, n: object, names: list[str]) -> None:
        figures = {label: [x for name in names for x in own[name]] for label, own in columns.items()}
        means = {label: geometric_mean(own) for label, own in figures.items()}
        misses = {label: sum(x >= most(label) for x in own) for label, own in figures.items()}
        cells = (
            form.format(means[label]) + f" ({misses[label]} missed)" * bool(misses[label])
            for label in columns
        )
        row(title, n, *cells, *(f"{means[label] / means[first]:.1f}" for label in others))

    for name, case in CASES.items():
        line(case.score.__doc__ + " †" * case.unseen, case.n, [name])
    line("**Those with †**", "", [name for name, case in CASES.items() if case.unseen])
    line("**All**", "", list(CASES))


def calls(baseline: Path | None, carried: bool) -> None:
    jobs: dict[str, Callable] = {"hybrid": lambda name: in_a_process("one_count", name, "hybrid")}
    jobs["local"] = lambda name: in_a_process("one_count", name, "local")
    if baseline:
        jobs["0.1.0"] = lambda name: in_a_process("one_count", name, "0.1.0", checkout=baseline)
    if carried:
        jobs["carried"] = lambda name: in_a_process("one_carried", name)
    with ThreadPoolExecutor(3) as pool:  # they sleep for much of the time
        counts = {label: pool.map(job, CASES) for label, job in jobs.items()}
        columns = {label: dict(zip(CASES, own)) for label, own in counts.items()}
    table(columns, "{:,.0f}", lambda label: MOST_CALLS.get(label, MOST_CALLS["hybrid"]))


def clock() -> None:
    def seconds(name: str, method: str, seed: int) -> float:
        return run(f"slow_scores.py one_clock {name} {method} {seed}", Setup(sys.executable)).seconds

    columns: dict[str, dict[str, list]] = {"hybrid": {}, "local": {}}
    for name in CASES:
        for seed in SEEDS:
            for method, own in columns.items():
                own.setdefault(name, []).append(seconds(name, method, seed))
    table(columns, "{:.1f}", lambda method: 20)


def targets(*names: str) -> None:
    for name in names or CASES:
        print(
            name,
            median(counted(name, "local", seed, np.inf, 5000).best for seed in range(100, 103)),
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parts = {own.__name__: own for own in (calls, clock, targets, one_count, one_clock, one_carried)}
    parser.add_argument("part", choices=parts)
    parser.add_argument("arguments", nargs="*")
    parser.add_argument("--baseline", type=Path, help="a checkout of version 0.1.0")
    parser.add_argument("--carried", action="store_true", help="also with the weights of the order below")
    args = parser.parse_args()
    parts[args.part](*(args.baseline, args.carried) if args.part == "calls" else args.arguments)


if __name__ == "__main__":
    main()
