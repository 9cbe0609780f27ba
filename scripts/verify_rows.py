"""Parses every row of a CSV of conjectures, and checks each witness that it gives.

    python scripts/verify_rows.py FILE.csv

The columns are id, statement, hypotheses and witness_graph6. Exits with 1 if a row fails.
"""

import csv
import sys
import time

from cem_jax.checks.problems import check
from cem_jax.errors import InputError
from cem_jax.notation.claims import parse_problem
from cem_jax.notation.graph6 import from_graph6

SLOWEST = 5

with open(sys.argv[1], encoding="utf-8", newline="") as file:
    rows = list(csv.DictReader(file))
parsed, confirmed, times = 0, 0, []
for row in rows:
    try:
        problem = parse_problem("claim", row["statement"], filter(str.strip, row["hypotheses"].split(";")))
        witness = from_graph6(row["witness_graph6"]) if row["witness_graph6"] else None
    except InputError as error:
        print(f"{row['id']}: {error}")
        continue
    parsed += 1
    if witness is not None:
        start = time.perf_counter()
        verdict = check(problem, witness)
        times.append((time.perf_counter() - start, row["id"], len(witness)))
        confirmed += verdict.found
        if not verdict.found:
            print(f"{row['id']}: {verdict.statement}")

print(f"{parsed} of {len(rows)} rows parse. {confirmed} of {len(times)} witnesses are confirmed.")
if times:
    times.sort(reverse=True)
    print(f"The median check takes {times[len(times) // 2][0] * 1000:.1f} ms. The slowest:")
    for seconds, name, order in times[:SLOWEST]:
        print(f"{seconds:8.3f} s  {name}, on {order} vertices")
sys.exit(parsed < len(rows) or confirmed < len(times))
