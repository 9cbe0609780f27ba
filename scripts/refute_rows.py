"""Runs `conjecture --claims` on the rows of a CSV that have certain statuses, and counts the finds by status.

python scripts/refute_rows.py FILE.csv refuted,proved --time_limit=30 [other flags of the command]

The search gets only each row's id, statement and hypotheses. The run is kept under runs/.
"""

import csv
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from measuring import header, row

path, statuses, *flags = sys.argv[1:]
with open(path, encoding="utf-8") as file:
    rows = {own["id"]: own for own in csv.DictReader(file) if own["status"] in statuses.split(",")}
Path("runs").mkdir(exist_ok=True)
folder = Path(tempfile.mkdtemp(dir="runs"))
with (folder / "rows.csv").open("w", encoding="utf-8") as file:
    writer = csv.DictWriter(file, ["id", "statement", "hypotheses"], extrasaction="ignore")
    writer.writeheader()
    writer.writerows(rows.values())

start = time.monotonic()
flags += [f"--claims={folder}/rows.csv", f"--out={folder}/run"]
with (folder / "output.txt").open("w") as output:
    subprocess.run([sys.executable, "-m", "experiments.conjecture", *flags], stdout=output, check=True)
seconds = time.monotonic() - start

groups = defaultdict(list)
for result in map(json.loads, (folder / "run/results.jsonl").read_text().splitlines()):
    source = rows[result["problem"]]
    groups[f"{source['status']} {source.get('kind', '')}".strip()].append(result | source)

header("Rows", "Refuted", "Median s, with compilation", "No larger than the smallest known", "Missed")
for name, results in groups.items():
    found = [result for result in results if result["found"]]
    sized = [result for result in results if result["smallest_known_order"]]
    small = sum(own["found"] and own["n"] <= int(own["smallest_known_order"]) for own in sized)
    odd = [own["id"] for own in results if own["status"] == "refuted" and not own["found"]]
    times = [result["seconds"] + result["compile_seconds"] for result in found]
    sizes = f"{small} of {len(sized)}" if sized else ""
    row(
        name,
        f"{len(found)} of {len(results)}",
        f"{median(times):.3f}" if times else "",
        sizes,
        ", ".join(odd),
    )
mebibytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024
print(f"\n{seconds:.0f} s for the process, and {mebibytes} MiB at its peak.")
print(f"The run is in {folder}.", file=sys.stderr)
