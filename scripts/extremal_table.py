"""Searches the rows of a table of extremal records, and prints a Markdown table.

    python scripts/extremal_table.py extremal_records.csv [--all] [--beyond] [--seconds=30]

The CSV has the columns problem, parameters and best_known. Of its rows with up to 64 vertices, a seeded
random third is searched, in this one process and with no symmetry given. The best known value is the target,
so a match ends a search early. With --beyond there is no target, and each search uses all its time.
"""

import argparse
import csv
import random
import sys
from pathlib import Path
from typing import Any, NamedTuple

from measuring import ROOT, header, row

sys.path.insert(0, str(ROOT))

import cem_jax

LARGEST = 64
NEAR = 0.03
FORBIDDING = {"ex(n;{C3,C4})": "girth >= 5", "ex(n;C4)": "copies(C4) == 0", "z(m,n;3,3)": "copies(K3_3) == 0"}


class Case(NamedTuple):
    name: str
    order: int
    known: int
    options: dict[str, Any]


def case(line: dict[str, str]) -> Case:
    problem, known = line["problem"].partition(":")[0], int(line["best_known"])
    values = {name: int(value) for name, value in (own.split("=") for own in line["parameters"].split(";"))}
    name = f"{problem}, {line['parameters'].replace(';', ', ')}"
    if problem == "degree-diameter":
        limits = "max_degree <= {degree}; diameter <= {diameter}".format(**values)
        return Case(name, known, known, {"maximize": "n", "subject_to": limits})
    shape = {"sides": (values["m"], values["n"])} if "m" in values else values
    return Case(
        name, sum(values.values()), known, {"maximize": "edges", "subject_to": FORBIDDING[problem], **shape}
    )


def cases(path: Path) -> list[Case]:
    with path.open(encoding="utf-8") as file:
        return [own for own in map(case, csv.DictReader(file)) if own.order <= LARGEST]


def third(listed: list[Case]) -> list[Case]:
    return [listed[i] for i in sorted(random.Random(0).sample(range(len(listed)), -(-len(listed) // 3)))]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("table", type=Path)
    parser.add_argument("--all", action="store_true", help="every row, and not a third")
    parser.add_argument("--beyond", action="store_true", help="go on past the best known value")
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--seed", type=int, default=0, help="of the searches")
    flags = parser.parse_args()
    listed = cases(flags.table)
    chosen = listed if flags.all else third(listed)
    ending = "" if flags.beyond else ", or until the best known value is reached"
    print(f"{len(chosen)} of the {len(listed)} rows with up to {LARGEST} vertices, in one process.")
    print(f"Each has {flags.seconds:g} s{ending}.")
    header("Problem", "Best known", "Found", "Seconds to a witness", "graph6, if above the best known")
    matched, near = [], []
    for own in chosen:
        target = None if flags.beyond else own.known
        result = cem_jax.search(
            **own.options, target=target, time_limit=flags.seconds, seed=flags.seed, quiet=True
        )
        # A miss counts only if its best graph passes the check without the target.
        stated = {name: value for name, value in own.options.items() if name != "n"}
        (verdict,) = cem_jax.verify(result.matrix, **stated)
        value = int(verdict.score) if verdict.found else 0
        seconds = f"{result.witnesses[-1].seconds:.1f}" if result.found else "-"
        graph6 = f"`` {result.graph6} ``".replace("|", "\\|") if value > own.known else ""
        row(own.name, own.known, value or "-", seconds, graph6)
        matched.append(value >= own.known)
        near += [value >= (1 - NEAR) * own.known] * (own.options["maximize"] == "edges")
    print(f"\nAt least the best known value on {sum(matched)} of {len(matched)} rows.")
    print(f"Within {NEAR:.0%} on {sum(near)} of {len(near)} edge counts.")


if __name__ == "__main__":
    main()
