import errno
import json
import os
import shutil
import signal
import time
from pathlib import Path

import filelock
import numpy as np
import pytest
from PIL import Image

import cem_jax
from cem_jax import InputError
from cem_jax.files import storage

HOPELESS = {"avoid": "K3,K4", "n": 9, "method": "cem", "models": 3, "hidden": [4], "batch_size": 20}
FLAGS = [
    "--graphs=K3,K4",
    "--n=9",
    "--method=cem",
    "--models=3",
    "--hidden=4",
    "--batch_size=20",
    "--nopictures",
]
CHECKPOINT = "ramsey-K3-K4-seed0/checkpoint.npz"


def run(out, **options):
    return cem_jax.sweep(
        **{**HOPELESS, "generations": 10, "out": out, "quiet": True, "pictures": False, **options}
    )


def lines(file):
    return [json.loads(line) for line in file.read_text().splitlines()]


def contents(folder):
    return {
        file: file.read_bytes()
        for file in folder.rglob("*")
        if file.is_file() and file.name not in (".lock", "run.json")
    }


def arrays(folder):
    return {
        k: v for k, v in storage.read_checkpoint(folder / CHECKPOINT)[1].items() if k.startswith("method")
    }


def wait_for(file, process):
    while not file.exists():
        assert process.poll() is None, process.communicate()
        time.sleep(0.02)


def test_the_main_command_leaves_a_witness_that_verify_accepts(command, tmp_path):
    done = command("laplacian", "--conj=41", "--models=8", "--tensorboard", devices=2)
    assert done.returncode == 0 and "backend cpu, devices: 2" in done.stdout, done.stderr
    (folder,) = (tmp_path / "runs").iterdir()
    (line,) = lines(folder / "results.jsonl")
    assert (line["problem"], line["found"], line["check"]) == ("laplacian:41", True, "exact")
    assert line["graph6"] in done.stdout
    assert "--conj=41" in json.loads((folder / "run.json").read_text())["commands"][0]["command"]
    place = folder / "laplacian-41-seed0"
    expected = {"witness.g6", "witness.tex", "witness.txt", "witness.png", "history.csv", "history.png"}
    expected.add("witness-paper.tex")
    assert {file.name for file in place.iterdir()} == expected and any((folder / "tensorboard").iterdir())
    assert Image.open(place / "witness.png").convert("RGB").getpixel((0, 0)) == (255, 255, 255)
    for file in (place / "witness.g6", place / "witness.tex", folder / "results.jsonl"):
        assert cem_jax.verify(file, conj=41)[0].found


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("laplacian", []),
        ("laplacian", ["--conj=69"]),
        ("ramsey", ["--graphs=K3,K3", "--models=x"]),
        ("conjecture", ["--claim=edgs < 3"]),
    ],
)
def test_bad_flags_exit_with_2_and_leave_nothing(command, tmp_path, name, flags):
    done = command(name, *flags)
    assert done.returncode == 2 and 1 <= len(done.stderr.splitlines()) <= 2 and not any(tmp_path.iterdir())


def test_help_is_one_screen(command):
    text = command("conjecture", "--help").stdout
    assert "--subject_to" in text and "where(" in text and "--models" in text and len(text.splitlines()) <= 50


def test_a_larger_budget_ends_exactly_as_an_unbroken_run(tmp_path):
    (whole,) = run(tmp_path / "whole", generations=130)
    run(tmp_path / "parts", generations=37)
    (resumed,) = run(tmp_path / "parts", generations=130, resume=True)
    np.testing.assert_equal(arrays(tmp_path / "parts"), arrays(tmp_path / "whole"))
    assert (resumed.score, resumed.evaluations) == (whole.score, whole.evaluations)
    assert [line["generations"] for line in lines(tmp_path / "parts/results.jsonl")] == [130]


def test_a_model_does_the_same_on_any_number_of_devices(command, tmp_path):
    assert command("ramsey", *FLAGS, "--out=whole", "--generations=60", devices=1).returncode == 0
    command("ramsey", *FLAGS, "--out=parts", "--generations=20", devices=4)
    command("ramsey", "--out=parts", "--resume", "--generations=60", devices=1)
    np.testing.assert_equal(arrays(tmp_path / "parts"), arrays(tmp_path / "whole"))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_climb_carries_on_with_its_witnesses(launch, tmp_path, number):
    process = launch("-m", "experiments.ramsey", "--graphs=K4,K4", "--n=12-18", "--models=2", "--out=run")
    wait_for(tmp_path / "run/witnesses.jsonl", process)
    time.sleep(0.2)
    process.send_signal(number)
    output, errors = process.communicate(timeout=60)
    if number != signal.SIGKILL:
        assert process.returncode == 128 + number and "interrupted" in output and "Traceback" not in errors
    saved = lines(tmp_path / "run/witnesses.jsonl")
    options = {"avoid": "K4,K4", "n": "12-18", "time_limit": 0.1, "pictures": False, "quiet": True}
    result = cem_jax.search(**options, out=tmp_path / "run", resume=True)
    assert [w.graph6 for w in result.witnesses[: len(saved)]] == [line["graph6"] for line in saved]
    assert len(lines(tmp_path / "run/results.jsonl")) == 1


def test_a_sweep_neither_repeats_nor_loses_results_and_mends_a_cut_line(tmp_path):
    run(tmp_path, n=5, seeds="0-1", generations=200)
    file = tmp_path / "results.jsonl"
    before = lines(file)
    file.write_bytes(file.read_bytes()[:-30])
    run(tmp_path, n=5, seeds="0-2", generations=200, resume=True)
    after = lines(file)
    assert [line["seed"] for line in after] == [0, 1, 2] and after[0] == before[0]
    assert all(after[1][key] == before[1][key] for key in ("graph6", "generations", "found"))


def test_clashes_get_a_message_and_destroy_nothing(tmp_path):
    run(tmp_path)
    before = contents(tmp_path)
    with pytest.raises(InputError, match="already holds a run"):
        run(tmp_path)
    with pytest.raises(InputError, match="avoid=K3,K4, not K4,K4"):
        run(tmp_path, avoid="K4,K4", resume=True)
    with filelock.FileLock(tmp_path / ".lock"), pytest.raises(InputError, match="Another run"):
        run(tmp_path, resume=True)
    with pytest.raises(InputError, match="Cannot use"):
        run(tmp_path / "results.jsonl" / "below")
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    "damage", [lambda b: b[: len(b) // 2], lambda b: b"", lambda b: b[:600] + b"xxxx" + b[604:]]
)
def test_a_damaged_checkpoint_is_reported_and_left_alone(tmp_path, damage):
    run(tmp_path)
    (tmp_path / CHECKPOINT).write_bytes(damage((tmp_path / CHECKPOINT).read_bytes()))
    before = contents(tmp_path)
    with pytest.raises(InputError, match="damaged"):
        run(tmp_path, resume=True, generations=20)
    assert contents(tmp_path) == before


def test_a_full_disk_keeps_what_was_saved(tmp_path, monkeypatch):
    run(tmp_path)
    before = contents(tmp_path)

    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        run(tmp_path, resume=True, generations=20)
    with pytest.raises(InputError, match="No space left"):
        storage.append_line(tmp_path / "results.jsonl", {"seed": 1})
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["cem", "hybrid"])
def test_folders_of_format_1_open_and_carry_on(tmp_path, name):
    folder = shutil.copytree(Path(__file__).parent / "data/format_1" / name, tmp_path / "run")
    (before,) = lines(folder / "results.jsonl")
    arguments = json.loads((folder / "run.json").read_text())["arguments"] | {
        "out": folder,
        "resume": True,
        "quiet": True,
    }
    (same,) = cem_jax.sweep(**arguments)
    assert same.to_json() == before and len(same.history.generations) > 0
    (later,) = cem_jax.sweep(**arguments | {"generations": before["generations"] + 1})
    assert later.generations == before["generations"] + 1 and later.evaluations > before["evaluations"]
    assert later.n == before["n"] and later.score >= before["score"]
    assert [w.graph6 for w in later.witnesses] == [w.graph6 for w in same.witnesses]


def test_a_users_text_stays_out_of_paths_and_markup(tmp_path):
    def function(adjacency):
        return adjacency.sum()

    function.__name__ = "../<b>$x^$"
    result = cem_jax.search(
        maximize=function, n=4, space="graphs", generations=1, out=tmp_path / "run", quiet=True
    )
    assert [file.name for file in tmp_path.iterdir()] == ["run"] and (
        tmp_path / "run/maximize-b-x-seed0/witness.png"
    ).exists()
    assert "<b>" not in result._repr_html_() and "<img" in result._repr_html_()


def test_a_run_from_before_sides_existed_is_not_resumed_with_them(tmp_path):
    stated = {"claim": "edges < 1", "space": "bipartite", "n": 5, "out": tmp_path, "pictures": False}
    cem_jax.search(**stated)
    run = json.loads((tmp_path / "run.json").read_text())
    del run["arguments"]["sides"]
    (tmp_path / "run.json").write_text(json.dumps(run))
    assert cem_jax.search(**stated, resume=True).found
    (tmp_path / "run.json").write_text(json.dumps(run))
    with pytest.raises(cem_jax.InputError, match="sides=None"):
        cem_jax.search(**stated, sides="2,3", resume=True)
