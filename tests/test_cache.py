"""The commands' cache of compiled programs changes nothing but the time."""

import json
import os
import stat

FLAGS = ["--claim=edges <= 2*n - min_degree", "--n=7", "--space=graphs", "--nopictures"]


def test_a_run_repeats_whatever_is_in_the_cache(command, tmp_path):
    cache = tmp_path / "cache"

    def run(name):
        done = command("conjecture", *FLAGS, f"--out={name}", CEM_JAX_CACHE=str(cache))
        assert (done.returncode, done.stderr) == (0, "")
        line = json.loads((tmp_path / name / "results.jsonl").read_text())
        return line["graph6"], line["evaluations"]

    def stored():
        return {file: file.stat().st_ino for file in sorted(cache.iterdir())}

    cold, entries = run("cold"), stored()
    assert stat.S_IMODE(cache.stat().st_mode) == 0o700 and len(entries) >= 2
    assert run("warm") == cold and stored() == entries

    first, second, *_ = entries
    second.write_bytes(first.read_bytes())  # whole, but another program
    first.write_bytes(first.read_bytes()[:-100])
    assert run("damaged") == cold and all(stored()[file] != entries[file] for file in (first, second))


def test_a_folder_that_others_can_write_is_not_used(command, tmp_path):
    (cache := tmp_path / "cache").mkdir()
    os.chmod(cache, 0o777)
    assert command("conjecture", *FLAGS, CEM_JAX_CACHE=str(cache)).returncode == 0 and not any(
        cache.iterdir()
    )
