"""Two real processes, with different numbers of devices.

They run in a network namespace of their own, which has nothing but loopback.
"""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from test_runs import CHECKPOINT, FLAGS, arrays, lines, wait_for

from cem_jax.files import storage

_ISOLATE = "ip link set lo up && hostname localhost && echo ready && exec sleep 600"


@pytest.fixture
def pair(launch):
    if not all(map(shutil.which, ("unshare", "nsenter", "ip"))):
        pytest.skip("needs unshare, nsenter and ip")
    command = ["unshare", "--user", "--map-root-user", "--net", "--uts", "sh", "-c", _ISOLATE]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as holder:
        if holder.stdout.readline() != "ready\n":
            pytest.skip("cannot make a network namespace")
        enter = shlex.split(f"nsenter --target {holder.pid} --user --net --uts --preserve-credentials")
        ports = iter(range(7000, 7100))

        def start(*flags):
            cluster = [f"--coordinator=127.0.0.1:{next(ports)}", "--hosts=2"]
            return [
                launch(
                    "-m", "experiments.ramsey", *flags, *cluster, f"--host={i}", prefix=enter, devices=1 + i
                )
                for i in (0, 1)
            ]

        yield start
        holder.kill()


def finish(processes):
    outputs = [process.communicate(timeout=200) for process in processes]
    assert [process.returncode for process in processes] == [0, 0], outputs
    return [output for output, _ in outputs]


def test_two_processes_stop_on_the_witness_that_one_finds(pair, command, tmp_path):
    flags = ["--graphs=B4,B5", "--n=18", "--models=3", "--nopictures"]
    leader, follower = finish(pair(*flags))
    assert "on 2 hosts" in leader and "R(B4,B5) >= 19" in leader and "R(B4,B5)" not in follower
    (folder,) = (tmp_path / "runs").iterdir()
    command("ramsey", *flags, "--out=alone")
    (together,), (alone,) = lines(folder / "results.jsonl"), lines(tmp_path / "alone/results.jsonl")
    assert all(together[key] == alone[key] for key in ("graph6", "generations", "evaluations"))


def test_after_one_is_killed_the_run_resumes_and_agrees_with_one_process(pair, command, tmp_path):
    leader, follower = pair(*FLAGS, "--out=run", "--time_limit=200")
    wait_for(tmp_path / "run" / CHECKPOINT, leader)
    follower.kill()
    budget = f"--generations={storage.read_checkpoint(tmp_path / 'run' / CHECKPOINT)[0]['generations'] + 70}"
    command("ramsey", *FLAGS, "--out=alone", budget)  # while the leader waits for a heartbeat
    assert leader.wait(timeout=200) != 0
    finish(pair("--out=run", "--resume", budget))
    np.testing.assert_equal(arrays(tmp_path / "run"), arrays(tmp_path / "alone"))


def test_importing_changes_nothing_and_searching_opens_no_socket():
    program = """
import os, cem_jax, jax
from absl import flags
from jax._src import xla_bridge
before = set(flags.FLAGS), dict(os.environ), dict(jax.config.values)
[getattr(cem_jax, name) for name in cem_jax.__all__]
assert not xla_bridge.backends_are_initialized() and "models" not in flags.FLAGS
assert before[1] == dict(os.environ) and before[2].items() <= jax.config.values.items()
cem_jax.search(avoid="K3,K3", n=5, quiet=True)
assert not jax.distributed.is_initialized()
if os.path.isdir("/proc/self/fd") and jax.default_backend() == "cpu":
    assert not any("socket" in os.path.realpath(f"/proc/self/fd/{n}") for n in os.listdir("/proc/self/fd"))
"""
    root = Path(__file__).parent.parent
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=root, stdin=subprocess.DEVNULL, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()
