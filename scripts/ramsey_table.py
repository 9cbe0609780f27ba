"""Looks for colourings that match the table of known bounds, given only the graphs and n.

python scripts/ramsey_table.py [--only SECTION ...] [--write]

It prints the sections of docs/ramsey-table.md, or writes them there. Run nothing else meanwhile.
"""

import argparse
import math
import sys
from statistics import median

from measuring import ROOT, Setup, header, machine, printed, row, run, write_section

import cem_jax
from cem_jax.notation.ramsey_records import records

INTRODUCTION = """# The Ramsey table

`python scripts/ramsey_table.py` writes this page. Every search has the defaults, and is given only the graphs
and n. "Search" includes the check, and leaves out starting Python and loading the kernels, which are compiled
already. The defaults were tuned with these rows in view, but nothing in them depends on a row.
"""

CLASSICAL = {
    "K5,K5": 42,
    "K4,K7": 48,
    "K3,K3,K3,K3": 50,
    "K4,K9": 72,
    "K5,K7": 79,
    "K3,K16": 81,
    "K3,K17": 91,
    "K4,K10": 91,
    "K6,K6": 101,
    "K3,K19": 105,
    "K3,K20": 110,
    "K4,K12": 127,
    "K4,K4,K4": 127,
    "K4,K14": 147,
}
BRIEF_FROM = 132  # vertices. Such rows get less time, to keep the run short
HARD = {"K5,K8": 100, "K4,K6": 35, "K3,K10": 39}
OTHERS = [
    "--graphs=B19,B20 --n=78 --time_limit=60",
    "--graphs=B4,B5 --n=18 --symmetry=none",
    "--graphs=K3,K5 --n=11 --witnesses=100",
    "--graphs=K4,K10 --time_limit=20",
    "--graphs=K7,K13 --n=512 --time_limit=30",
    "--graphs=K30,K30 --n=512",
    "--graphs=B63,B64 --n=512 --time_limit=5",
]


def classical() -> None:
    """Classical records

    Five seeds of 40 s, each in a process of its own. Times are medians, a miss counting as infinitely long.
    """
    header("Graphs", "n", "Found", "Search, s", "Slowest", "Process, s")
    for name, n in CLASSICAL.items():
        flags = f"ramsey --graphs={name} --n={n} --time_limit=40"
        processes = [run(f"{flags} --seed={seed}", Setup(sys.executable)) for seed in range(5)]
        times = [
            (own.total("seconds"), own.seconds) if own.total("found") else (math.inf,) * 2
            for own in processes
        ]
        searches, wholes = zip(*times)
        figures = (f"{figure:.2f}" for figure in (median(searches), max(searches), median(wholes)))
        row(name, n, f"{sum(map(math.isfinite, searches))}/5", *figures)


def _tier(tier: str) -> None:
    header("Graphs", "n", "Search, s", "Symmetry")
    rows, misses = [record for record in records() if record.tier == tier], []
    for record in sorted(rows, key=lambda record: record.lower):
        name, n = ",".join(record.graphs), record.lower - 1
        result = cem_jax.search(avoid=name, n=n, time_limit=30 if n < BRIEF_FROM else 10, quiet=True)
        print(name, n, result.found, result.seconds, file=sys.stderr, flush=True)
        if result.found:
            row(name, n, f"{result.seconds:.2f}", result.structure["symmetry"])
        else:
            misses.append(f"({name}) at {n}")
    print(f"\nFound {len(rows) - len(misses)} of {len(rows)}. Missed: {'; '.join(misses) or 'none'}.")


def benchmark() -> None:
    """Large rows

    The table's `benchmark` rows: seed 0, and 30 s each, but only 10 s from 132 vertices on.
    """
    _tier("benchmark")


def core() -> None:
    """Small rows

    The table's `core` rows, of at most 40 vertices: seed 0, and 30 s each.
    """
    _tier("core")


def _commands(cases: list[str]) -> None:
    header("`ramsey`...", "Found", "n", "Copies in the best", "Search, s", "Process, s", "Peak MiB")
    for case in cases:
        process = run(f"ramsey {case}", Setup(sys.executable, timeout=700))
        (result,) = process.results
        copies = "too many to count" if result["score"] is None else f"{abs(result['score']):g}"
        times = f"{result['seconds']:.1f}", f"{process.seconds:.1f}"
        row(
            f"`{case}`",
            "yes" if result["found"] else "no",
            result["n"],
            copies,
            *times,
            f"{process.mebibytes:.0f}",
        )


def hard() -> None:
    """Ten minutes each

    Seed 0.
    """
    _commands([f"--graphs={name} --n={n} --time_limit=600" for name, n in HARD.items()])


def others() -> None:
    """Other commands, and 512 vertices

    Seed 0. A climb uses all its time.
    """
    _commands(OTHERS)


def main() -> None:
    sections = {section.__name__: section for section in (classical, benchmark, hard, others, core)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=sections, default=list(sections))
    parser.add_argument("--write", action="store_true", help="replace these sections of the page")
    args = parser.parse_args()
    titles = {name: section.__doc__.splitlines()[0] for name, section in sections.items()}
    # The tiers search in this process. They go last, since a later child's peak would count its memory.
    for name in sorted(args.only, key=lambda name: name in ("benchmark", "core")):
        method = sections[name].__doc__.splitlines()[2].strip()
        text = f"## {titles[name]}\n\n{method}\n{printed(sections[name])}\n{machine(sys.executable)}\n"
        print(text, flush=True)
        if args.write:
            write_section(ROOT / "docs/ramsey-table.md", INTRODUCTION, list(titles.values()), text)


if __name__ == "__main__":
    main()
