"""Runs one case in a process of its own, and prints Markdown tables."""

import contextlib
import io
import json
import math
import os
import re
import shlex
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parent.parent

# A case that is no command is Python. If its value holds results, they are saved as a command's would be.
_CALL = """
import json, cem_jax, networkx as nx
{imports}
value = {case}
results = [r for r in (value if isinstance(value, list) else [value]) if hasattr(r, "to_json")]
open("results.jsonl", "w").writelines(json.dumps(r.to_json()) + "\\n" for r in results)
"""
_AFTER_JAX = """
import jax, runpy, sys, time
open("imported", "w").write(str(time.time()))
sys.argv = sys.argv[1:]
runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
"""
_NAMES = ("search", "sweep", "verify", "read_graphs", "cross_entropy", "Function")
_NAMES += ("plot_history", "plot_orders", "gallery")


class Setup(NamedTuple):
    python: str
    checkout: Path = ROOT
    cache: str = ""  # a folder; empty for none
    kernels: bool = True  # whether Numba has the kernels of earlier runs
    cores: int | None = None
    from_jax: bool = False  # whether the clock starts once JAX is imported
    timeout: float = 600


class Process(NamedTuple):
    seconds: float  # infinite if it was stopped
    mebibytes: float  # at the peak
    results: list[dict]
    output: str

    def total(self, key: str) -> float:
        return sum(result[key] for result in self.results)

    @property
    def rate(self) -> float:
        return self.total("evaluations") / self.total("seconds")


def _arguments(case: str, from_jax: bool) -> list[str]:
    name, *flags = case.split(" ", 1)
    if name in ("laplacian", "ramsey", "conjecture", "verify"):
        flags = [*shlex.split(flags[0]), *["--out=."] * (name != "verify")]
        return [*(["-c", _AFTER_JAX] if from_jax else ["-m"]), f"experiments.{name}", *flags]
    if name.endswith(".py"):
        return [str(ROOT / "scripts" / name), *shlex.split("".join(flags))]
    imports = [f"from cem_jax import {name}" for name in _NAMES if f"{name}(" in case]
    return ["-c", _CALL.format(imports="\n".join(imports + ["import jax"] * ("jax." in case)), case=case)]


def run(case: str, setup: Setup, files: dict[str, bytes] | None = None) -> Process:
    """A case is a command without its `python -m experiments.`, a script, or a call of the library."""
    pin = ["taskset", "-c", f"0-{setup.cores - 1}"] if setup.cores else []
    path = os.pathsep.join([str(setup.checkout), os.environ.get("PYTHONPATH", "")])
    environment = os.environ | {"PYTHONPATH": path, "CEM_JAX_CACHE": setup.cache}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        environment |= {} if setup.kernels else {"NUMBA_CACHE_DIR": str(folder / "kernels")}
        for file, content in (files or {}).items():
            (folder / file).write_bytes(content)
        command, start = [*pin, setup.python, *_arguments(case, setup.from_jax)], time.time()
        with subprocess.Popen(
            command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True
        ) as child:
            (timer := threading.Timer(setup.timeout, child.kill)).start()
            output = child.stdout.read()
            _, status, usage = os.wait4(child.pid, 0)
            timer.cancel()
        end = time.time() if time.time() - start < setup.timeout else math.inf
        if end < math.inf and os.waitstatus_to_exitcode(status) not in (0, case.startswith("verify ")):
            raise RuntimeError(f"{case} failed")
        start = float((folder / "imported").read_text()) if setup.from_jax else start
        lines = (folder / "results.jsonl").read_text().splitlines() if any(folder.glob("results.*")) else []
    return Process(end - start, usage.ru_maxrss / 1024, list(map(json.loads, lines)), output)


def success(results: list[dict]) -> str:
    """How many searches found a witness, and their median time. A miss counts as infinitely long."""
    times = [result["seconds"] if result["found"] else math.inf for result in results]
    found, median = sum(map(math.isfinite, times)), statistics.median(times)
    return f"{found}/{len(times)}" + (f", {median:.2f} s" if median < math.inf else "")


def header(*columns: str) -> None:
    print()
    row(*columns)
    print("|---" * len(columns) + "|")


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def printed(measure: Callable[[], None]) -> str:
    with contextlib.redirect_stdout(io.StringIO()) as text:
        measure()
    return text.getvalue()


def describe(python: str) -> str:
    return run("print(__import__('cem_jax.backend').backend.describe())", Setup(python)).output.strip()


def machine(python: str) -> str:
    """The line that ends each table."""
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    version = run("print(cem_jax.__version__)", Setup(python)).output.strip()
    return f"{processor[1] if processor else 'An unknown processor'}; {describe(python)}; cem_jax {version}."


def write_section(page: Path, introduction: str, titles: list[str], text: str) -> None:
    """Replaces the section that has the text's heading. Those with these titles are kept, in order."""
    parts = [*re.split(r"(?m)^(?=## )", page.read_text("utf-8")), text]
    kept = {part.partition("\n")[0][3:]: part.strip() + "\n" for part in parts}
    page.write_text("\n".join([introduction, *(kept[title] for title in titles if title in kept)]), "utf-8")
