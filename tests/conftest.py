import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parent.parent

settings.register_profile("quick", max_examples=100, deadline=None, database=None)
settings.register_profile("fuzz", max_examples=10**9, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture
def accelerator(monkeypatch):
    """Runs the programs of an accelerator, on whatever devices there are."""
    from cem_jax import backend

    wide = backend.accelerator(backend.available().devices)
    monkeypatch.setattr(backend, "available", lambda: wide)
    return wide


@pytest.fixture
def tune():
    """Changes tuning constants for one test."""
    changed = []

    def change(record, **values):
        for name, value in values.items():
            changed.append((record, name, getattr(record, name)))
            object.__setattr__(record, name, value)

    yield change
    for setting in reversed(changed):
        object.__setattr__(*setting)


@pytest.fixture
def launch(tmp_path, tmp_path_factory):
    """Starts `python ARGUMENTS` in an empty folder, on a given number of CPU devices."""
    started = []

    def start(*arguments, devices=1, prefix=(), **variables):
        environment = os.environ | {
            "PYTHONPATH": os.pathsep.join([str(ROOT), *sys.path]),
            "JAX_PLATFORMS": "cpu",
        }
        cache = tmp_path_factory.getbasetemp() / "cache"
        environment |= {"JAX_NUM_CPU_DEVICES": str(devices), "CEM_JAX_CACHE": str(cache), **variables}
        command = [*prefix, sys.executable, *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        started.append(subprocess.Popen(command, cwd=tmp_path, env=environment, text=True, **pipes))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture
def command(launch):
    """Runs `python -m experiments.NAME FLAGS` to its end."""

    def run(name, *flags, **options):
        process = launch("-m", f"experiments.{name}", *flags, **options)
        output, errors = process.communicate(timeout=240)
        return subprocess.CompletedProcess(process.args, process.returncode, output, errors)

    return run
