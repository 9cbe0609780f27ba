"""What the benchmarks share."""

import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple


class Process(NamedTuple):
    seconds: float  # of the whole process
    first_generation: float  # seconds until it was reported
    mebibytes: float  # at the peak
    results: list[dict]


def run_command(name: str, *flags: str, cores: int | None = None) -> Process:
    """Runs `python -m experiments.NAME FLAGS` into a scratch folder, on some or all cores."""
    with tempfile.TemporaryDirectory() as folder:
        pin = ["taskset", "-c", f"0-{cores - 1}"] if cores else []
        command = [*pin, sys.executable, "-m", f"experiments.{name}", *flags, f"--out={folder}"]
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            reports = [
                time.perf_counter() - start for line in process.stdout or () if " s: generation" in line
            ]
            usage = os.wait4(process.pid, 0)[2]
        seconds = time.perf_counter() - start
        results = [json.loads(line) for line in Path(folder, "results.jsonl").read_text().splitlines()]
    return Process(seconds, reports[0], usage.ru_maxrss / 1024, results)


def header(*columns: str) -> None:
    print()
    row(*columns)
    print("|---" * len(columns) + "|")


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def success(results: list) -> str:
    """How many searches found a witness, and their median time. A miss counts as infinitely long."""
    times = [result.seconds if result.found else math.inf for result in results]
    found, median = sum(map(math.isfinite, times)), statistics.median(times)
    return f"{found}/{len(times)}" + (f", {median:.2f} s" if median < math.inf else "")
