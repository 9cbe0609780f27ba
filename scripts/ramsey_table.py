"""Looks for a colouring that matches each core row of the table of known bounds, given only the graphs and n.

python scripts/ramsey_table.py [SECONDS] > docs/ramsey-table.md
"""

import sys

from measuring import header, row

import cem_jax
from cem_jax import backend
from cem_jax.notation.ramsey_records import records


def main(seconds: float) -> None:
    print("# The Ramsey table\n")
    print(
        f"Written by `python scripts/ramsey_table.py {seconds:g}`: seed 0, the defaults, {seconds:g} s a row."
    )
    print(f"{backend.describe()}.")
    header("Graphs", "n", "Search, s", "Symmetry that won")
    core, misses = [record for record in records() if record.tier == "core"], []
    for record in core:
        name, n = ",".join(record.graphs), record.lower - 1
        result = cem_jax.search(avoid=name, n=n, time_limit=seconds, quiet=True)
        row(
            name,
            n,
            *((f"{result.seconds:.2f}", result.structure["symmetry"]) if result.found else ("missed", "")),
        )
        misses += [] if result.found else [f"({name}) at {n}"]
    print(f"\nFound {len(core) - len(misses)} of {len(core)}. Missed: {'; '.join(misses) or 'none'}.")


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 60)
