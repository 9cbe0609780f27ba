"""The paper's method on bound 41 at n=20: against RLGT, stage by stage, and at ten times the work.

python scripts/throughput.py [PYTHON_WITH_RLGT]
"""

import os
import subprocess
import sys
import time
from pathlib import Path

import jax
import numpy as np
from measuring import header, row, run_command

from cem_jax import backend, noise
from cem_jax.engine import policy
from cem_jax.engine.cem import CrossEntropy
from cem_jax.engine.settings import Learning
from cem_jax.problems.posing import Statement

FLAGS = ("--conj=41", "--method=cem", "--n=20", "--nostop_on_find", "--nopictures", "--time_limit=5")
RUNS = {
    "8 models of 200": [],
    "one core": [],
    "80 models": ["--models=80"],
    "batch 2000": ["--batch_size=2000"],
    "local": ["--method=local"],
    "local, one core": ["--method=local"],
}
ROUNDS = 10


def rlgt_rate(python: str) -> float:
    """One single-threaded process on each core, all at once."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS")} | {
        "OMP_NUM_THREADS": "1"
    }
    script = str(Path(__file__).with_name("rlgt_baseline.py"))
    commands = [["taskset", "-c", str(core), python, script, "5"] for core in os.sched_getaffinity(0)]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) for command in commands]
    return sum(float(process.communicate()[0]) for process in processes)


def measure(name: str) -> tuple[float, float, float]:
    process = run_command("laplacian", *FLAGS, *RUNS[name], cores=1 if "one core" in name else None)
    result = process.results[0]
    return result["evaluations"] / result["seconds"], process.first_generation, process.mebibytes


def scaling(python: str | None) -> None:
    """The runs take turns, so that a slow minute of the machine falls on all of them."""
    rounds = [(rlgt_rate(python) if python else np.nan, [*map(measure, RUNS)]) for _ in range(ROUNDS)]
    baselines, figures = map(np.array, zip(*rounds, strict=True))
    header("Run", "Graphs a second", "Times RLGT (least to most)", "First generation, s", "Peak MiB")
    row("RLGT 1.0.1", f"{np.median(baselines):,.0f}", 1, "", "")
    for name, own in zip(RUNS, figures.swapaxes(0, 1), strict=True):
        (rate, first, mebibytes), ratios = np.median(own, 0), own[:, 0] / baselines
        ratio = f"{np.median(ratios):.0f} ({ratios.min():.0f} to {ratios.max():.0f})"
        row(name, f"{rate:,.0f}", ratio, f"{first:.1f}", f"{mebibytes:.0f}")
    rates = dict(zip(RUNS, figures[..., 0].T, strict=True))
    cem, local = rates["8 models of 200"] / rates["one core"], rates["local"] / rates["local, one core"]
    print(
        f"\nAll cores against one: {np.median(cem):.2f} times for `cem`, {np.median(local):.2f} for `local`."
    )


def stages() -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    (problem,) = Statement(conj=41, n=20).problems()
    (arena,) = problem.plain(problem.orders)
    method = CrossEntropy(arena.landscape, Learning())
    state, data, used = (
        jax.jit(method.init)(np.zeros(2, np.uint32)),
        (arena.space.tables, arena.parameters),
        190,
    )
    uniforms = noise.uniform(state.key, 0, (used, 200))
    words = (uniforms < 0.3).astype(np.int32)
    timed = {
        "random numbers": (lambda key: noise.uniform(key, 0, uniforms.shape), state.key),
        "rollout": (lambda w, u: policy.sample(method.policy, w, u, 0.005, used, 2), state.weights, uniforms),
        "score": (arena.landscape.rank, *data, words),
        "gradient": (
            lambda w, e: jax.grad(policy.loss, 1)(method.policy, w, e, used, 2),
            state.weights,
            words[:, :20],
        ),
        "whole step": (method.step, state, *data, used),
    }
    header("Stage, on one core", "Microseconds a graph")
    for name, (function, *arguments) in timed.items():
        arguments = jax.device_put(arguments)
        compiled = jax.jit(function).lower(*arguments).compile(backend.compiler_options(False))
        times = []
        for _ in range(200):
            start = time.perf_counter()
            jax.block_until_ready(compiled(*arguments))
            times.append(time.perf_counter() - start)
        row(name, f"{np.median(times) / 200 * 1e6:.2f}")


if __name__ == "__main__":
    scaling(sys.argv[1] if sys.argv[1:] else None)
    stages()
    print(f"\nJAX {jax.__version__}")
