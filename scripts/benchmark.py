"""Measures the tables of benchmark_cases.py, and prints them or writes them into docs/benchmarks.md.

python scripts/benchmark.py [--only MEASURE ...] [--python PYTHON ...] [--baseline CHECKOUT] [--write]

Tables that compare releases run under each Python, and the others under the first.
Run nothing else meanwhile.
"""

import argparse
import functools
import math
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from benchmark_cases import FREE, INTRODUCTION, PAGE, STEADY, TABLES, TITLES
from measuring import ROOT, Setup, describe, header, machine, printed, row, run, success, write_section


class Benchmarks:
    """Each public method prints the table of its name."""

    def __init__(self, args: argparse.Namespace):
        self._args, self._setup = args, Setup(args.python[0])

    def _releases(self, python: str) -> list[Setup]:
        return [Setup(python, checkout) for checkout in (self._args.baseline, ROOT) if checkout]

    def _compare(self, cases: list[str], measure: Callable[[str, Setup], float], form: str) -> None:
        """Each release under each Python, and the ratio of the new to the old."""
        versions = [describe(python).split(",")[0] for python in self._args.python]
        names = ["{}: 0.1.0", "now", "ratio"] if self._args.baseline else ["{}"]
        header("Case", *(name.format(version) for version in versions for name in names))

        def cells(case: str) -> Iterator[str]:
            for python in self._args.python:
                figures = [measure(case, setup) for setup in self._releases(python)]
                yield from map(form.format, figures)
                yield from (f"{figures[-1] / old:.2f}" for old in figures[:-1])

        for case in cases:
            row(f"`{case}`", *cells(case))

    def rows(self, cases: list[str]) -> None:
        for number, case in enumerate(cases if self._args.data else ()):
            files = {(name := case.split()[1]): (self._args.data / name).read_bytes()}
            output = run(case, self._setup._replace(kernels=number > 1, timeout=3600), files).output
            print(f"\n`{case}`\n{output}", end="")

    def from_cold(self, cases: list[str]) -> None:
        def seconds(case: str, setup: Setup) -> float:
            return median(
                run(f"{case} --seed={seed}", setup._replace(kernels=False)).seconds
                for seed in range(1 if "time_limit" in case else 3)
            )

        self._compare(cases, seconds, "{:.1f}")

    def from_warm(self, cases: list[str]) -> None:
        with tempfile.TemporaryDirectory() as cache:
            for python in self._args.python:
                run(cases[0], Setup(python, cache=cache))
            self._compare(
                cases[1:],
                lambda case, setup: run(case, setup._replace(cache=cache, from_jax=True)).seconds,
                "{:.1f}",
            )

    def many_claims(self, cases: list[str]) -> None:
        header("Release", "Claims", "Median s a claim", "MiB after the tenth", "MiB at the end")
        for python in self._args.python:
            for setup in self._releases(python):
                name, count = ("now", 300) if setup.checkout == ROOT else ("0.1.0", 12)
                figures = run(f"{cases[0]} {count}", setup).output.split()
                row(f"{name}, {describe(python).split(',')[0]}", count, *figures)

    def overshoot(self, cases: list[str]) -> None:
        def cell(case: str, setup: Setup) -> str:
            process = run(f"{case} --nopictures", setup._replace(timeout=45))
            if process.seconds == math.inf:
                return "stopped at 45"
            return f"{process.seconds:.1f} ({process.seconds - process.total('compile_seconds'):.1f})"

        header("Case", *["0.1.0"] * bool(self._args.baseline), "Now")
        for case in cases:
            row(f"`{case}`", *(cell(case, setup) for setup in self._releases(self._setup.python)))

    def rates(self, cases: list[str]) -> None:
        def rate(case: str, setup: Setup) -> float:
            budget = f"stop_on_find=False, time_limit=2, models={self._args.models}, quiet=True"
            results = run(f"sweep({case}, {budget}, seeds='0-1')", setup).results
            return max(result["evaluations"] / result["seconds"] for result in results)

        self._compare(cases, rate, "{:,.0f}")

    def on_a_gpu(self, cases: list[str]) -> None:
        header("Case", "Round trips a step", "Peak MiB", "Graphs a second")
        for case in cases:
            print(run(f"accelerator.py {shlex.quote(case)}", self._setup).output, end="")

    def against_rlgt(self, cases: list[str]) -> None:
        def ours(case: str) -> tuple[float, float]:
            flags = case.removesuffix(" (one core)")
            process = run(f"{STEADY} {flags}", self._setup._replace(cores=1 if flags != case else None))
            return process.rate, process.mebibytes

        # The runs take turns, so that a slow minute of the machine falls on all of them.
        rounds = [(self._rlgt_rate(), [ours(case) for case in cases]) for _ in range(3)]
        header("Run", "Graphs a second", "Times RLGT", "Peak MiB")
        row("RLGT", f"{median(theirs for theirs, _ in rounds):,.0f}", 1, "")
        for i, case in enumerate(cases):
            rates, sizes = zip(*(figures[i] for _, figures in rounds))
            ratio = median(rate / theirs for rate, (theirs, _) in zip(rates, rounds))
            row(f"`{case}`", f"{median(rates):,.0f}", f"{ratio:.0f}", f"{median(sizes):.0f}")

    def _rlgt_rate(self) -> float:
        """One single-threaded process on each core, all at once."""
        if not self._args.rlgt:
            return math.nan
        environment = {k: v for k, v in os.environ.items() if "OPENBLAS" not in k} | {"OMP_NUM_THREADS": "1"}
        command = [self._args.rlgt, str(ROOT / "scripts/rlgt_baseline.py"), "5"]
        pinned = [["taskset", "-c", str(core), *command] for core in os.sched_getaffinity(0)]
        processes = [subprocess.Popen(line, stdout=subprocess.PIPE, env=environment) for line in pinned]
        return sum(float(process.communicate()[0]) for process in processes)

    def paper(self, cases: list[str]) -> None:
        header("Case", "cem")
        for case in cases:
            stated = f"{case}, {FREE}, method='cem', seeds=range(3), time_limit=60, quiet=True"
            row(f"`{case}`", success(run(f"sweep({stated})", self._setup).results))

    def methods(self, cases: list[str]) -> None:
        header("Case", "hybrid", "local", "hybrid / local, whole process")
        for case in cases:
            stated = f"{case}, seeds=range(5), time_limit=20, quiet=True"
            both = [run(f"sweep({stated}, method='{method}')", self._setup) for method in ("hybrid", "local")]
            ratio = both[0].seconds / both[1].seconds
            row(f"`{case}`", *(success(process.results) for process in both), f"{ratio:.2f}")

    def _script(self, case: str, more: str = "", files: dict[str, bytes] | None = None) -> None:
        print(f"\n`{case}`\n\n{run(case + more, self._setup._replace(timeout=3600), files).output.strip()}")

    def slow_scores(self, cases: list[str]) -> None:
        self._script(cases[0], f" --baseline {self._args.baseline.resolve()}" if self._args.baseline else "")
        self._script(cases[1])

    def exhaustive(self, cases: list[str]) -> None:
        self._script(cases[0])

    def extremal(self, cases: list[str]) -> None:
        name = cases[0].split()[1]
        self._script(cases[0], files={name: (self._args.data / name).read_bytes()})
        header("Command", "Edges", "Process, s")
        process = run(cases[1], self._setup)
        edges = (f"{result['score']:.0f}" for result in sorted(process.results, key=lambda own: own["n"]))
        row(f"`{cases[1]}`", ", ".join(edges), f"{process.seconds:.0f}")

    def commands(self, cases: list[str]) -> None:
        header("`python -m experiments.`...", "Found", "n", "Score", "Search, s", "Process, s")
        for case in cases:
            process = run(case, self._setup)
            (result,) = process.results
            outcome = "yes" if result["found"] else "no", result["n"], f"{result['score']:.4g}"
            row(f"`{case}`", *outcome, f"{result['seconds']:.2f}", f"{process.seconds:.1f}")

    def invariants(self, cases: list[str]) -> None:
        print(run(cases[0], self._setup._replace(cores=1)).output, end="")

    def outcomes(self, cases: list[str]) -> None:
        header("Script", "Outcome")
        for case in cases:
            row(f"`{case}`", run(case, self._setup).output.strip())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=[table.measure for table in TABLES])
    parser.add_argument("--python", nargs="+", default=[sys.executable])
    parser.add_argument("--baseline", type=Path, help="a checkout of version 0.1.0")
    parser.add_argument("--data", type=Path, help="the folder of the files of conjectures and of records")
    parser.add_argument("--rlgt", help="a Python that has rlgt==1.0.1 and torch")
    parser.add_argument("--models", type=int, help="for the sustained rates")
    parser.add_argument("--write", action="store_true", help="replace these tables of the page")
    args = parser.parse_args()

    measured_on = machine(args.python[0])
    for table in TABLES:
        lacks_data = table.measure in ("rows", "extremal") and not args.data
        if lacks_data or (args.only and table.measure not in args.only):
            continue
        if table.measure == "on_a_gpu" and "backend gpu" not in measured_on:
            continue
        rows = printed(functools.partial(getattr(Benchmarks(args), table.measure), table.cases))
        print(text := f"## {table.title}\n\n{table.text}\n{rows}\n{measured_on}\n", flush=True)
        if args.write:
            write_section(PAGE, INTRODUCTION, TITLES, text)


if __name__ == "__main__":
    main()
