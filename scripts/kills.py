"""Kills a sweep at random moments, resumes it each time, and checks that nothing saved is ever lost.

python scripts/kills.py [KILLS]
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cem_jax
from cem_jax.files import storage

SWEEP = ["-m", "experiments.ramsey", "--graphs=B4,B5", "--n=15-18", "--symmetry=none", "--resume"]


def whole_lines(file: Path) -> list[str]:
    return file.read_text().split("\n")[:-1] if file.exists() else []


def main(kills: int) -> None:
    rng = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, *SWEEP, f"--out={folder}"]
        files = [Path(folder, "results.jsonl"), Path(folder, "witnesses.jsonl")]
        saved: list[list[str]] = [[], []]
        for _ in range(kills):
            with subprocess.Popen([*command, "--seeds=0-9999"], stdout=subprocess.DEVNULL) as process:
                time.sleep(rng.uniform(0.3, 4.5))
                assert process.poll() is None, "the folder could not be resumed"
                process.kill()
            now = [whole_lines(file) for file in files]
            assert all(new[: len(old)] == old for old, new in zip(saved, now)), "a line was lost"
            saved = now
            for checkpoint in Path(folder).glob("*/checkpoint.npz"):
                storage.read_checkpoint(checkpoint)
        last = len(saved[0])
        subprocess.run([*command, f"--seeds=0-{last}"], stdout=subprocess.DEVNULL, check=True)
        assert [json.loads(line)["seed"] for line in whole_lines(files[0])] == list(range(last + 1))
        assert all(verdict.found for file in files for verdict in cem_jax.verify(file, avoid="B4,B5"))
        witnesses = len(whole_lines(files[1]))
        print(f"{kills} kills; {last + 1} results and {witnesses} witnesses, none lost or repeated.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 50)
