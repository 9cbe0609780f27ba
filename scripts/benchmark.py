"""Prints this machine's throughput as a Markdown table. Runs on a CPU, GPU or TPU.

python scripts/benchmark.py [--models 8 256] [--seconds 2] [--only TEXT]
"""

import argparse
import itertools

import cem_jax
from cem_jax import backend

CASES = {
    "bound 41, n=20": {"conj": 41, "n": 20, "space": "graphs"},
    "bound 44, quotients": {"conj": 44, "space": "quotients"},
    "second eigenvalue, n=30": {"maximize": "adjacency_eigenvalue(2)", "n": 30, "space": "graphs"},
    "(B4,B5), n=19": {"avoid": "B4,B5", "n": 19},
    "(K4,K5), n=25": {"avoid": "K4,K5", "n": 25},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=int, nargs="+", default=[backend.layout().models])
    parser.add_argument("--seconds", type=float, default=2)
    parser.add_argument("--only", default="", help="run the rows that hold this text")
    args = parser.parse_args()
    print(backend.describe())
    print("\n| Problem | Method | Models | Graphs a second | Compilation, s |\n|---|---|--:|--:|--:|")
    for (name, case), method, models in itertools.product(CASES.items(), ("cem", "local"), args.models):
        row = f"| {name} | {method} | {models} |"
        if args.only in row and (method, case.get("space")) != ("cem", "quotients"):
            options = {"method": method, "models": models, "symmetry": "none", "stop_on_find": False}
            warm_up = cem_jax.search(**case, **options, generations=1, quiet=True)
            result = cem_jax.search(**case, **options, time_limit=args.seconds, quiet=True)
            print(
                f"{row} {result.evaluations / result.seconds:,.0f} | {warm_up.compile_seconds:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
