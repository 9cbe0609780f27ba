"""Times `--exhaustive` on the connected graphs of order 10, and `geng | verify` on those of order 8.

python scripts/exhaustive.py [BOUND ...]    # by default 1, 44 and 52: at vertices, at edges, and a long one
"""

import re
import subprocess
import sys
import time

from measuring import ROOT, Setup, header, row, run

sys.path.insert(0, str(ROOT))
from cem_jax.exhaustive.nauty import program


def count(n: int) -> int:
    """nauty's own, of the connected graphs."""
    remarks = subprocess.run([program("geng"), "-cu", str(n)], capture_output=True, text=True).stderr
    return int(re.findall(r">Z (\d+)", remarks)[0])


def main(bounds: list[str]) -> None:
    counts, setup = {n: count(n) for n in range(2, 11)}, Setup(sys.executable, cores=2)
    header("Command", "Graphs examined", "Equal to nauty's counts", "Exhausted", "Seconds of the process")
    for flags in (*(f"--conj={bound} --n=10" for bound in bounds), f"--conj={','.join(bounds)} --n=2-10"):
        process = run(case := f"laplacian {flags} --exhaustive", setup)
        reports = [report for result in process.results for report in result["coverage"]]
        equal = all(report["examined"] == counts[report["n"]] for report in reports)
        exhausted = f"{sum(len(result['exhausted']) for result in process.results)} of {len(reports)} orders"
        row(f"`{case}`", f"{process.total('evaluations'):,}", equal, exhausted, f"{process.seconds:.1f}")

    pipe, start = f"{program('geng')} -cq 8 | {sys.executable} -m experiments.verify --conj=41 -", time.time()
    output = subprocess.run(
        ["taskset", "-c", "0-1", "sh", "-c", pipe], capture_output=True, text=True, cwd=ROOT
    )
    seconds, examined = time.time() - start, int(re.findall(r"of (\d+) graphs", output.stdout)[-1])
    row(r"`geng -c 8 \| verify --conj=41 -`", f"{examined:,}", examined == counts[8], "", f"{seconds:.1f}")


if __name__ == "__main__":
    main(sys.argv[1:] or ["1", "44", "52"])
