"""Streams every graph of a class, once up to isomorphism, from the generators of nauty."""

import contextlib
import functools
import hashlib
import io
import queue
import re
import shutil
import subprocess
import threading
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace

import numpy as np

from cem_jax import clock
from cem_jax.errors import InputError
from cem_jax.exhaustive.restrictions import Restrictions
from cem_jax.files.batches import BATCH, Batch, characters_for

Command = tuple[str, ...]

_FLAGS = {  # of geng, which has some of them only from nauty 2.8
    "connected": "-c",
    "biconnected": "-C",
    "bipartite": "-b",
    "triangle-free": "-t",
    "C4-free": "-f",
    "K4-free": "-k",
    "chordal": "-T",
    "claw-free": "-F",
}
_PARTS = 16  # of a class, which are generated side by side, and between which a run can resume
_SPLIT_FROM = {"geng": 10, "gentreeg": 20, "genbg": 12}  # vertices
_KEPT_BYTES = 2**27  # which hold all graphs of up to 10 vertices
_AHEAD = 16  # batches that a generator may have waiting


def program(name: str) -> str:
    if path := shutil.which(name) or shutil.which(f"nauty-{name}"):
        return path
    raise InputError(
        f"--exhaustive needs {name}, a program of nauty. Install it with `apt install nauty`, "
        "`brew install nauty` or `conda install -c conda-forge nauty`."
    )


@functools.cache
def _manual(path: str) -> str:
    try:
        shown = [subprocess.run([path, flag], capture_output=True) for flag in ("-help", "-version")]
    except OSError as error:
        raise InputError(f"Cannot run {path}: {error.strerror}.") from None
    return "".join((done.stdout + done.stderr).decode(errors="replace") for done in shown)


def fingerprint(commands: Sequence[Command]) -> str:
    """Another release of nauty may split a class in another way."""
    return hashlib.sha256(repr([(_manual(path), rest) for path, *rest in commands]).encode()).hexdigest()[:16]


def commands(wanted: Restrictions, sides: tuple[int, int] | None) -> list[Command]:
    """Between them, they give each graph that meets the restrictions. Only genbg's may be isomorphic."""
    n, edges, degrees, properties = wanted.n, wanted.edges, wanted.degrees, wanted.properties
    if not edges or not degrees:
        return []
    if "regular" in properties and len(degrees) > 1:
        possible = (d for d in degrees if n * d % 2 == 0 and n * d // 2 in edges)
        each = (
            replace(wanted, degrees=range(d, d + 1), edges=range(n * d // 2, n * d // 2 + 1))
            for d in possible
        )
        return [command for regular in each for command in commands(regular, sides)]
    sizes = [str(n), f"{edges[0]}:{edges[-1]}"]
    if sides:
        most = min(edges[-1], *(own * min(degrees[-1], other) for own, other in (sides, sides[::-1])))
        if max(edges[0], degrees[0] * max(sides)) > most:
            return []
        name, sizes = "genbg", [*map(str, sides), f"{edges[0]}:{most}"]
        flags = [f"-d{degrees[0]}", f"-D{degrees[-1]}"]
        flags += ["-c"] * ("connected" in properties) + ["-Z1"] * ("C4-free" in properties)
    elif wanted.trees:
        name, flags, sizes = "gentreeg", ["-p", f"-D{degrees[-1]}"], [str(n)]
    else:
        name, flags = "geng", [f"-d{degrees[0]}", f"-D{degrees[-1]}"]
        known = re.findall(r"(?m)^\s+(-\w)\s+:", _manual(program(name)))
        if properties & {"bipartite", "triangle-free", "C4-free"}:  # geng refuses some sizes of such mixtures
            properties = properties - {"K4-free", "chordal", "claw-free"}
        flags += [flag for word, flag in _FLAGS.items() if word in properties and flag in known]
    whole = (program(name), *flags, *sizes)
    return [whole] if n < _SPLIT_FROM[name] else [(*whole, f"{part}/{_PARTS}") for part in range(_PARTS)]


class Source:
    """Runs commands. It keeps what the first ones gave, since a sweep asks for the same graphs again."""

    def __init__(self) -> None:
        self._kept: dict[Command, list[Batch]] = {}
        self._room = _KEPT_BYTES

    def parts(self, listed: Sequence[Command], n: int, cores: int) -> Generator[Iterator[Batch], None, None]:
        """The batches of each command in turn, while the next few run ahead. Closing it ends them all."""
        running: dict[Command, _Generator] = {}
        try:
            for number, command in enumerate(listed):
                if command in self._kept:
                    yield iter(self._kept[command])
                    continue
                for coming in listed[number : number + cores]:
                    if coming not in running and coming not in self._kept:
                        running[coming] = _Generator(coming, n)
                yield self._keeping(command, running[command].batches())
                running.pop(command).close()
        finally:
            for generator in running.values():
                generator.close()

    def _keeping(self, command: Command, batches: Iterator[Batch]) -> Iterator[Batch]:
        kept, room = [], self._room
        for batch in batches:
            if (room := room - batch.codes.nbytes) >= 0:
                kept.append(batch)
            yield batch
        if room >= 0:
            self._kept[command], self._room = kept, room


class _Generator:
    """One process, and a thread that reads it."""

    def __init__(self, command: Command, n: int):
        self._command, self._n, self._trees = command, n, "-p" in command
        # Ctrl-C is for the search. If that is killed, the process ends when it next writes.
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self._process = subprocess.Popen(command, start_new_session=True, **pipes)  # type: ignore[call-overload]
        self._texts: queue.Queue[bytes] = queue.Queue(_AHEAD)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self) -> None:
        output = self._process.stdout
        try:
            if self._trees:  # whose lines differ in length
                while lines := b"".join(line for _, line in zip(range(BATCH), output)):
                    self._texts.put(lines)
            else:
                while lines := output.read(BATCH * (characters_for(self._n) + 2)):
                    self._texts.put(lines)
        finally:
            self._texts.put(b"")

    def batches(self) -> Iterator[Batch]:
        """Ends without an error only if the program did, and counts as many graphs as were read."""
        count = 0
        while text := self._next():
            try:
                batch = self._decoded(text)
            except (ValueError, IndexError):
                raise self._failure("its output is cut off or damaged") from None
            count += len(batch)
            yield batch
        remarks = self._process.stderr.read().decode(errors="replace")
        if status := self._process.wait():
            raise self._failure(
                " ".join([f"it ended with status {status}", *re.findall(">E.*", remarks)[:1]])
            )
        if re.findall(r">Z (\d+) ", remarks) != [str(count)]:
            raise self._failure(f"it does not confirm the count of {count} graphs")

    def _next(self) -> bytes:
        while not clock.expired():
            with contextlib.suppress(queue.Empty):
                return self._texts.get(timeout=0.1)
        raise clock.Expired

    def _decoded(self, text: bytes) -> Batch:
        if self._trees:
            batch = Batch.from_parents(np.loadtxt(io.BytesIO(text), np.uint8, ndmin=2) - np.uint8(1))
        else:
            batch = Batch.from_lines(text)
        if batch.n != self._n:
            raise ValueError
        return batch

    def _failure(self, cause: str) -> InputError:
        return InputError(f"`{' '.join(self._command)}` failed: {cause}. Order {self._n} is not exhausted.")

    def close(self) -> None:
        self._process.kill()
        while self._reader.is_alive():  # it may be waiting for room
            with contextlib.suppress(queue.Empty):
                self._texts.get(timeout=0.001)
        self._process.communicate()
