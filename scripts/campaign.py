"""The search for results/: Ramsey bounds above the table, small counterexamples, and the open bounds.

python scripts/campaign.py ramsey|smallest|open SECONDS [--seed 0] [--only NAME ...]

Each search has its own folder under runs/campaign, so running the same line again carries on where it
stopped. Of results/, only the orders are read: a search looks beyond them, and never sees their graphs.
"""

import argparse
import math
import re
from pathlib import Path

import cem_jax
from cem_jax import limits
from cem_jax.files import storage
from cem_jax.notation.bounds import bounds
from cem_jax.notation.ramsey_records import records

RESULTS = Path(__file__).parent.parent / "results"


def kept(kind: str) -> dict[str, dict]:
    return {line["problem"]: line for line in storage.read_lines(RESULTS / f"{kind}.jsonl")}


def attempt(kind: str, flags: dict) -> None:
    """Runs the search that `python -m experiments.KIND` runs with these flags, and keeps a better witness."""
    typed = " ".join(f"--{name}" if value is True else f"--{name}={value}" for name, value in flags.items())
    options = {"avoid" if name == "graphs" else name: value for name, value in flags.items()}
    out = Path("runs/campaign", re.sub(r"\W+", "-", f"{kind} {typed}"))
    try:
        result = cem_jax.search(**options, out=out, resume=True, pictures=False, quiet=True)
    except cem_jax.InputError as error:
        print(f"{typed}: {error}", flush=True)
        return
    print(
        f"{typed}: {result!r} {result.verdict.figures.get('comparison', '')} {result.evaluations:.2g} graphs",
        flush=True,
    )
    best, sign = kept(kind), 1 if kind == "ramsey" else -1
    if result.found and (result.problem not in best or sign * (result.n - best[result.problem]["n"]) > 0):
        line = result.to_json() | {"command": f"python -m experiments.{kind} {typed}"}
        best[result.problem] = line
        storage.write_lines(RESULTS / f"{kind}.jsonl", [best[name] for name in sorted(best)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=["ramsey", "smallest", "open"])
    parser.add_argument("seconds", type=float, help="for each search")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--only", nargs="+", help="graphs such as B4,B8; a status or tier; or numbers of bounds"
    )
    args = parser.parse_args()
    budget = {"seed": args.seed, "time_limit": args.seconds}
    for record in records() if args.part == "ramsey" else ():
        name = ",".join(record.graphs)
        if not args.only or {name, record.status, record.tier} & set(args.only):
            low = max(record.lower - 1, kept("ramsey").get(f"ramsey:{name}", {"n": 0})["n"] + 1)
            high = min(low + 6, (record.upper or math.inf) - 1, limits.RAMSEY_ORDER)
            if low <= high:
                attempt("ramsey", {"graphs": name, "n": f"{low}-{high}", **budget})
    for number, bound in bounds().items():
        if args.only and str(number) not in args.only:
            continue
        if args.part == "smallest" and bound.status == "refuted":
            high = kept("laplacian").get(f"laplacian:{number}", {"n": 0})["n"] - 1
            orders = {"n": f"2-{high}"} if 2 <= high <= 48 else {}
            attempt("laplacian", {"conj": number, "smallest": True, **orders, **budget})
        if args.part == "open" and bound.status == "open":
            attempt("laplacian", {"conj": number, **budget})


if __name__ == "__main__":
    main()
