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
def launch(tmp_path):
    """Starts `python ARGUMENTS` in an empty folder, on a given number of CPU devices."""
    started = []

    def start(*arguments, devices=1, prefix=()):
        environment = os.environ | {"PYTHONPATH": str(ROOT), "JAX_PLATFORMS": "cpu"}
        environment["JAX_NUM_CPU_DEVICES"] = str(devices)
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
