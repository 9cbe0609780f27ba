"""A run's folder. docs/runs.md describes its files."""

import contextlib
import functools
import hashlib
import json
import platform
import re
import shlex
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent import futures
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

import filelock
import numpy as np

import cem_jax
from cem_jax.drawing import painter, paper, plots, portraits
from cem_jax.errors import InputError
from cem_jax.files import storage
from cem_jax.files.claims import Row
from cem_jax.history import History
from cem_jax.options import SweepOptions, saved_option
from cem_jax.results import Key, Result

_MAY_CHANGE = {"generations", "time_limit", "seeds", "pictures", "tensorboard"}
_LATER_OPTIONS = {"each_n": False, "exhaustive": False, "sides": None}  # in runs that do not name them
_NAME_LENGTH = 40  # of a problem in the name of its subfolder
_PAPER = "witness-paper.tex"
_PICTURES = 20  # of the last witnesses of one search
_BACKLOG = 8  # pictures that repay importing matplotlib here too
_LAST_PICTURE = 1.0  # seconds that an interrupted run waits for the picture in hand


class Saved(NamedTuple):
    """What an earlier run left of one search."""

    result: Result | None
    witnesses: list[Result]
    checkpoint: tuple | None


def new_path(label: str) -> Path:
    """A new, empty folder under runs/."""
    with storage.explained(Path("runs")):
        Path("runs").mkdir(exist_ok=True)
        name = tempfile.mkdtemp(prefix=time.strftime(f"%Y%m%d-%H%M%S-{label}-"), dir="runs")
        path = Path("runs", Path(name).name)
        path.chmod(path.parent.stat().st_mode)
    return path


def saved_run(path: Path) -> dict[str, Any] | None:
    """The contents of the folder's run.json, if it has one."""
    file = path / "run.json"
    try:
        with storage.explained(file):
            run = json.loads(file.read_bytes()) if file.exists() else None
    except json.JSONDecodeError:
        raise InputError(f"{file} is damaged. Nothing was changed.") from None
    if run is not None:
        storage.require_known_format(file, run)
    return run


def saved_claims(path: Path) -> list[Row]:
    """The folder's copy of the file of claims."""
    file = path / "claims.jsonl"
    try:
        rows = [Row(**line) for line in storage.read_lines(file)]
    except TypeError:
        rows = []
    if not rows:
        raise InputError(f"{file} is missing or damaged. Give the file of claims again, in --claims.")
    return rows


class Folder:
    """Holds the folder's lock, which the system frees however the process ends, until `close`."""

    def __init__(self, path: Path, options: SweepOptions, backend: str):
        self.path, self._many, self._drawn = path, options.claims is not None, options.pictures
        subjects = (options.claim, options.maximize, options.minimize, options.claims)
        self._named_by_user = any(isinstance(subject, str) for subject in subjects)
        self._pictures: list[tuple[futures.Future, Path, painter.Drawing]] = []
        self._troubles: list[str] = []
        with storage.explained(path):
            path.mkdir(parents=True, exist_ok=True)
            self._lock = filelock.FileLock(path / ".lock", timeout=0)
            try:
                self._lock.acquire()
            except filelock.Timeout:
                raise InputError(
                    f"Another run is using {path}. Wait for it, or choose another --out."
                ) from None
        try:
            self._open(options.to_json(), options.resume, backend)
        except BaseException:
            self.close()
            raise
        if options.pictures:
            painter.start()

    def _open(self, arguments: dict[str, Any], resume: bool, backend: str) -> None:
        run = saved_run(self.path)
        in_use = run or any((self.path / name).exists() for name in ("results.jsonl", "witnesses.jsonl"))
        if in_use and not (resume and run):
            hint = "Add --resume to carry it on, or choose" if run else "Choose"
            raise InputError(f"{self.path} already holds a run. {hint} another --out.")
        run = run or {"format": storage.FORMAT, "arguments": arguments, "commands": []}
        for name, value in (_LATER_OPTIONS | run["arguments"]).items():
            edited = name == "claims" and value and self._many
            if not (name in _MAY_CHANGE or edited) and arguments.get(name) != saved_option(name, value):
                raise InputError(
                    f"The run in {self.path} has {name}={value}, not {arguments.get(name)}. "
                    "Only the budget and the seeds may change when resuming."
                )
        self._results = {_key(line): line for line in self._read("results.jsonl")}
        self._witnesses: dict[Key, list[dict[str, Any]]] = {}
        for line in self._read("witnesses.jsonl"):
            self._witnesses.setdefault(_key(line), []).append(line)
        versions = {name: metadata.version(name) for name in ("jax", "jaxlib", "flax", "optax", "numpy")}
        versions |= {"cem_jax": cem_jax.__version__, "python": platform.python_version()}
        run["commands"].append(
            {"command": shlex.join(["python", *sys.orig_argv[1:]]), "backend": backend, "versions": versions}
        )
        storage.write(self.path / "run.json", json.dumps(run | {"arguments": arguments}, indent=1))

    def _read(self, name: str) -> list[dict[str, Any]]:
        lines = storage.read_lines(self.path / name)
        try:
            for line in lines:
                Result.from_json(line)
        except (KeyError, TypeError, ValueError):
            raise InputError(
                f"{self.path / name} holds a line that is no result. Nothing was changed."
            ) from None
        return lines

    def close(self) -> None:
        futures.wait([future for future, _, _ in self._pictures if not future.cancel()], _LAST_PICTURE)
        self._lock.release()

    def place(self, key: Key) -> Path:
        """The subfolder of one search. Of a text, only letters, digits and a digest reach the path."""
        name = re.sub(r"[^A-Za-z0-9]+", "-", key.problem).strip("-")
        short = name if len(name) <= _NAME_LENGTH else f"{name[:32]}-{_digest(key.problem)[:6]}"
        ending = f"n{key.order}-" * bool(key.order) + f"seed{key.seed}"
        plain = self.path / f"{short}-{ending}"
        # Older runs gave the plain name to the user's text too, and held only one such problem.
        if not self._named_by_user or (not self._many and plain.exists()):
            return plain
        digest = _digest(json.dumps([key.problem, key.claim]))[:12]
        return self.path / f"{name[:_NAME_LENGTH].rstrip('-') or 'claim'}-{digest}-{ending}"

    def checkpoint_file(self, key: Key) -> Path:
        return self.place(key) / "checkpoint.npz"

    def recall(self, key: Key) -> Saved:
        witnesses = [Result.from_json(line) for line in self._witnesses.get(key, [])]
        file = self.checkpoint_file(key)
        checkpoint = storage.read_checkpoint(file) if file.exists() else None
        if key not in self._results:
            return Saved(None, witnesses, checkpoint)
        result = Result.from_json(self._results[key])
        if (file := self.place(key) / "history.csv").exists():
            result = replace(result, history=History.from_csv(file.read_text("utf-8")))
        return Saved(result, witnesses, checkpoint)

    def starts(self, given: list[np.ndarray]) -> list[np.ndarray]:
        """Keeps the graphs to start from, so that resuming does not need their file."""
        file = self.path / "start.jsonl"
        if given:
            storage.write_lines(file, [{"matrix": matrix.tolist()} for matrix in given])
        return [np.array(line["matrix"]) for line in storage.read_lines(file)]

    def keep_claims(self, rows: list[Row], texts: Mapping[str, str]) -> None:
        """Copies the file's rows, and sets aside each result whose problem now has another of the `texts`."""
        outdated = [key for key in self._results if texts.get(key.problem, key.claim) != key.claim]
        for key in outdated:
            storage.append_line(self.path / "set_aside.jsonl", self._results.pop(key))
        if outdated:
            storage.write_lines(self.path / "results.jsonl", list(self._results.values()))
        storage.write_lines(self.path / "claims.jsonl", [row._asdict() for row in rows])

    def set_aside(self, false: list[Result]) -> None:
        """Moves these graphs of one search, which are no witnesses, to set_aside.jsonl."""
        key, graphs = false[0].key, {result.text for result in false}
        for result in {result.text: result for result in false}.values():
            storage.append_line(self.path / "set_aside.jsonl", result.to_json())
        for name in ("results.jsonl", "witnesses.jsonl"):
            lines = storage.read_lines(self.path / name)
            kept = [line for line in lines if _key(line) != key or Result.from_json(line).text not in graphs]
            storage.write_lines(self.path / name, kept)
        self._results = {_key(line): line for line in storage.read_lines(self.path / "results.jsonl")}

    def add_witness(self, witness: Result) -> None:
        storage.append_line(self.path / "witnesses.jsonl", witness.to_json())

    def save_checkpoint(self, key: Key, checkpoint: tuple) -> None:
        storage.write_checkpoint(self.checkpoint_file(key), *checkpoint)

    def add_result(self, result: Result, final: bool) -> None:
        """A search that is not `final` keeps its checkpoint, so that a larger budget can carry it on."""
        key = result.key
        self._write_texts(result)
        again, self._results[key] = key in self._results, result.to_json()
        if again:
            storage.write_lines(self.path / "results.jsonl", list(self._results.values()))
        else:
            storage.append_line(self.path / "results.jsonl", self._results[key])
        for outdone in ("best.*" if result.found else "witness.*", "*.png", _PAPER):
            for file in self.place(key).glob(outdone):
                file.unlink()
        if result.found and not self._drawn:  # otherwise `draw` leaves it to the painter
            with self._noting_trouble(file := self.place(key) / _PAPER):
                _writer(file)(result.paper.encode())
        if final:
            self.checkpoint_file(key).unlink(missing_ok=True)

    def file_of(self, result: Result) -> Path:
        """Where `add_result` puts the graph."""
        return self._named(result)[-1][0].with_suffix(_suffix(result))

    def _named(self, result: Result) -> list[tuple[Path, Result]]:
        place = self.place(result.key)
        others = [(place / f"witness-{i}-n{w.n}", w) for i, w in enumerate(result.witnesses[:-1], 1)]
        return [*others, (place / ("witness" if result.found else "best"), result)]

    def _write_texts(self, result: Result) -> None:
        for outdone in self.place(result.key).glob("witness-*-n*.*"):
            outdone.unlink()
        for stem, graph in self._named(result):
            texts = {_suffix(graph): graph.text, ".tex": graph.latex, ".txt": graph.report()}
            for suffix, text in texts.items():
                storage.write(stem.with_suffix(suffix), text.rstrip("\n") + "\n", durable=False)
        if len(result.history.scores):
            storage.write(stem.with_name("history.csv"), result.history.to_csv())

    def draw(self, result: Result) -> None:
        """Has those of a search's pictures that are missing drawn in the background."""
        drawings: dict[Path, painter.Drawing]
        drawings = {stem.with_suffix(".png"): graph.draw for stem, graph in self._named(result)[-_PICTURES:]}
        if not self._many and result.exhausted is None:
            drawings[self.place(result.key) / "history.png"] = result.plot_history
        if result.found:
            drawings[self.place(result.key) / _PAPER] = functools.partial(paper.document, result)
        self._submit({file: draw for file, draw in drawings.items() if not file.exists()})

    def draw_seeds(self, results: list[Result]) -> None:
        """The histories of all seeds of one problem, in one plot."""
        stem = self.place(results[0].key).name.rpartition("-seed")[0]
        self._submit({self.path / f"{stem}-history.png": functools.partial(plots.plot_history, results)})

    def save_orders(self, results: list[Result], table: str) -> None:
        """Saves the table and pictures of one problem and seed, which has a result for each order."""
        place = self.place(results[0].key._replace(order=0))
        storage.write(place / "orders.csv", table, durable=False)
        pictures = {"orders.png": plots.plot_orders, "gallery.png": portraits.gallery} if self._drawn else {}
        self._submit({place / name: functools.partial(draw, results) for name, draw in pictures.items()})

    def _submit(self, drawings: dict[Path, painter.Drawing]) -> None:
        for file, draw in drawings.items():
            self._pictures.append((painter.submit(draw, _writer(file)), file, draw))
        # Pictures that are done need not keep their results in memory.
        self._pictures = [entry for entry in self._pictures if not entry[0].done() or entry[0].exception()]

    def finish_pictures(self, interrupted: Callable[[], object]) -> list[str]:
        """Waits for the pictures, and helps with them if many are left. Says which could not be made."""
        while self._pictures and not interrupted():
            future, file, draw = self._pictures.pop()
            with self._noting_trouble(file):
                if len(self._pictures) >= _BACKLOG and future.cancel():
                    _writer(file)(painter.render(draw))
                else:
                    future.result()
        return self._troubles

    @contextlib.contextmanager
    def _noting_trouble(self, file: Path) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # a picture is never worth a run
            self._troubles.append(
                f"No {'picture' if file.suffix == '.png' else 'document'} in {file}: {error}"
            )


def _key(line: dict[str, Any]) -> Key:
    return Key(line["problem"], line.get("claim", ""), line["seed"], line.get("order", 0))


def _suffix(graph: Result) -> str:
    return ".g6" if graph.graph6 else ".matrix"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _writer(file: Path) -> Callable[[bytes], None]:
    return functools.partial(storage.write, file, durable=False)
