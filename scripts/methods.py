"""Success and median search time of the three methods with every edge free, and of climbing.

python scripts/methods.py [--part paper|methods|climbing] [--help]
"""

import argparse
import math
from dataclasses import replace

from measuring import header, row, success

import cem_jax

FREE = {"space": "graphs", "symmetry": "none", "quiet": True}
THEOREMS = {"W5,W7": 13, "K2_5,K3_5": 19, "B3,B6": 16, "B4,B5": 17}
TUNED = [
    {"avoid": pair, "n": n} for pair, n in {"W5,W7": 14, "B3,B6": 18, "B4,B5": 18, "K2_5,K3_5": 20}.items()
]
TUNED += [{"conj": bound, "n": 20} for bound in (17, 36, 41, 59, 64, 65, 66, 67, 68)]
UNTUNED = [
    {"avoid": "C5,W6", "n": 12},
    {"avoid": "B2,K2_6", "n": 14},
    {"conj": 32, "n": 16},
    {"conj": 53, "n": 24},
]
CLIMBS = {"B4,B5": 18, "K3,K3,K3": 16, "K3,K6": 17, "W5,W7": 14}


def label(case: dict) -> str:
    return (f"({case['avoid']})" if "avoid" in case else f"bound {case['conj']}") + f", n={case['n']}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", nargs="+", default=["paper", "methods", "climbing"])
    parser.add_argument("--seeds", default="0-9")
    parser.add_argument("--cem_seeds", default="0-9", help="for the slow rows of cem")
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--cem_seconds", type=float, default=20, help="in the table of methods")
    args = parser.parse_args()
    if "paper" in args.part:
        header("Case", "cem, 180 s")
        case = {"conj": 41, "n": 20}
        row(
            label(case),
            success(cem_jax.sweep(**case, **FREE, method="cem", seeds=args.seeds, time_limit=180)),
        )
        for case in ({"avoid": pair, "n": n} for pair, n in THEOREMS.items()):
            row(
                label(case),
                success(cem_jax.sweep(**case, **FREE, method="cem", seeds=args.cem_seeds, time_limit=180)),
            )
    if "methods" in args.part:
        header("Case", "hybrid", "local", "cem")
        for case in TUNED + UNTUNED:
            budgets = [(method, args.seeds, args.seconds) for method in ("hybrid", "local")]
            slow = "avoid" in case or case in UNTUNED
            budgets.append(("cem", args.cem_seeds if slow else args.seeds, args.cem_seconds))
            runs = (cem_jax.sweep(**case, **FREE, method=m, seeds=s, time_limit=t) for m, s, t in budgets)
            row(label(case) + " (not tuned on)" * (case in UNTUNED), *map(success, runs))
    if "climbing" in args.part:
        header("Case", "Afresh at n", "Climbing from n-4")
        for pair, n in CLIMBS.items():
            options = {"avoid": pair, "seeds": args.seeds, "time_limit": args.seconds, **FREE}
            climbs = [
                replace(r, seconds=r.seconds if r.n == n else math.inf)
                for r in cem_jax.sweep(n=f"{n - 4}-{n}", **options)
            ]
            row(label({"avoid": pair, "n": n}), success(cem_jax.sweep(n=n, **options)), success(climbs))


if __name__ == "__main__":
    main()
