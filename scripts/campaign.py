"""The searches for results/: Ramsey bounds above the table, Laplacian bounds, and open conjectures.

python scripts/campaign.py ramsey|match|smallest|open --time_limit=60 [--seed=0] [--only NAME ...]
python scripts/campaign.py exhaust
python scripts/campaign.py conjectures FILE.csv --time_limit=30

Each search has its own folder under runs/campaign, so running the same line again carries on where it
stopped. No search sees a graph of results/, but for a colouring that `--extend` names.
"""

import argparse
import csv
import math
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

import cem_jax
from cem_jax import limits
from cem_jax.files import storage
from cem_jax.notation.bounds import bounds
from cem_jax.notation.ramsey_records import Record, records

RESULTS, RUNS = Path(__file__).parent.parent / "results", Path("runs/campaign")
EXHAUSTED = "2-10"


def kept(kind: str) -> dict[str, dict]:
    return {line["problem"]: line for line in storage.read_lines(RESULTS / f"{kind}.jsonl")}


def typed(flags: dict) -> str:
    return shlex.join(f"--{name}" if value is True else f"--{name}={value}" for name, value in flags.items())


def sweep(flags: dict, **options: object) -> list[cem_jax.Result]:
    """Runs the searches of the command with these flags."""
    options |= {{"graphs": "avoid", "seed": "seeds"}.get(name, name): value for name, value in flags.items()}
    out = RUNS / re.sub(r"\W+", "-", typed(flags)).strip("-")
    return cem_jax.sweep(**options, out=out, resume=True, pictures=False, quiet=True)


def keep(kind: str, results: list[cem_jax.Result], command: str, sign: int = -1) -> None:
    """Each witness that is the first of its problem, or the smallest so far; with `sign` 1, the largest."""
    best = kept(kind)
    for result in (result for result in results if result.found):
        if result.problem not in best or sign * (result.n - best[result.problem]["n"]) > 0:
            best[result.problem] = result.to_json() | {"command": f"python -m experiments.{command}"}
            print(f"{result!r} {result.verdict.figures.get('comparison', '')}", flush=True)
    storage.write_lines(RESULTS / f"{kind}.jsonl", [best[name] for name in sorted(best)])


def _cells(only: list[str] | None) -> Iterator[tuple[str, Record, int]]:
    """The graphs of each row that is wanted, the row, and the order of our colouring or 0."""
    lines = kept("ramsey")
    for record in records():
        name = ",".join(record.graphs)
        if not only or {name, record.status, record.tier} & set(only):
            yield name, record, lines.get(f"ramsey:{name}", {"n": 0})["n"]


def ramsey(budget: dict, args: argparse.Namespace) -> None:
    """A climb begins below the best order, since the colourings there may be the ones that extend."""
    for name, record, ours in _cells(args.only):
        best = max(record.lower - 1, ours)
        low, flags = round(args.start_at * best), dict(budget)
        high = min(
            best + max(2, round(args.beyond * best)), (record.upper or math.inf) - 1, limits.RAMSEY_ORDER
        )
        if args.extend:
            start = cem_jax.Result.from_json(kept("ramsey")[f"ramsey:{args.extend}"])
            flags["start"] = RUNS / f"{args.extend}-n{start.n}.txt"
            storage.write(flags["start"], start.text)
        flags = {"graphs": name, "n": f"{min(low, best + 1)}-{high}", **flags}
        if best < high:
            keep("ramsey", sweep(flags), f"ramsey {typed(flags)}", sign=1)


def match(budget: dict, args: argparse.Namespace) -> None:
    """The rows that no kept colouring reaches."""
    for name, record, ours in _cells(args.only):
        if ours < record.lower - 1:
            flags = {"graphs": name, "n": record.lower - 1, **budget}
            keep("ramsey", sweep(flags), f"ramsey {typed(flags)}", sign=1)


def smallest(budget: dict, args: argparse.Namespace) -> None:
    for number, bound in bounds().items():
        if bound.status == "refuted" and (not args.only or str(number) in args.only):
            high = kept("laplacian").get(f"laplacian:{number}", {"n": 0})["n"] - 1
            flags = {"conj": number, "smallest": True, **({"n": f"2-{high}"} if high >= 2 else {}), **budget}
            keep("laplacian", sweep(flags), f"laplacian {typed(flags)}")


def open_bounds(budget: dict, args: argparse.Namespace) -> None:
    """By default, then among templates, then under the groups at orders that have many."""
    for where in ({}, {"space": "templates"}, {"space": "graphs", "n": "24-64"}):
        flags = {"conj": "open", **where, **budget}
        keep("laplacian", results := sweep(flags), f"laplacian {typed(flags)}")
        print(typed(flags), *(f"{result!r} {result.evaluations:,} graphs" for result in results), flush=True)


def exhaust(budget: dict, args: argparse.Namespace) -> None:
    flags = {"conj": "all", "n": EXHAUSTED, "exhaustive": True}
    keep("laplacian", results := sweep(flags), f"laplacian {typed(flags)}")
    lines = [
        {"problem": own.problem, "exhausted": list(own.exhausted), "found": own.found} for own in results
    ]
    storage.write_lines(RESULTS / "laplacian_exhausted.jsonl", lines)


def conjectures(budget: dict, args: argparse.Namespace) -> None:
    """The open rows of a file, and then smaller counterexamples to those that fell."""
    with args.file.open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["status"] == "open"]
    for stage, more in (("open", {}), ("fallen", {"smallest": True})):
        path = RUNS / f"{stage}-{args.file.name}"
        with path.open("w", encoding="utf-8") as file:
            writer = csv.DictWriter(file, ["id", "statement", "hypotheses"], extrasaction="ignore")
            writer.writeheader()
            writer.writerows(rows)
        flags = {**more, **budget}
        results = sweep({"claims": path, **flags}) if rows else []
        keep("conjectures", results, f"conjecture --claims={args.file.name} {typed(flags)}")
        rows = [row for row in rows if row["id"] in kept("conjectures")]


def main() -> None:
    parts = {own.__name__: own for own in (ramsey, match, smallest, exhaust, conjectures)}
    parts["open"] = open_bounds
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("file", nargs="?", type=Path, help="of conjectures, with a column `status`")
    parser.add_argument("--time_limit", type=float, help="for each search")
    parser.add_argument("--generations", type=int, help="likewise")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", help="graphs such as B4,B8; a status or tier; or bounds")
    parser.add_argument("--start_at", type=float, default=0.92, help="a climb's first order / the best")
    parser.add_argument("--beyond", type=float, default=0.25, help="and its reach past the best, likewise")
    parser.add_argument("--extend", help="the graphs of a kept colouring to start from, such as J4,K14")
    args = parser.parse_args()
    RUNS.mkdir(parents=True, exist_ok=True)
    budget = {name: getattr(args, name) for name in ("seed", "time_limit", "generations")}
    parts[args.part]({name: value for name, value in budget.items() if value is not None}, args)


if __name__ == "__main__":
    main()
