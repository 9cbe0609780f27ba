"""Writes that a kill or a full disk cannot leave half done."""

import contextlib
import io
import json
import os
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from cem_jax.errors import InputError

FORMAT = 1  # of run folders and checkpoints


class StorageError(InputError):
    """The system refused to read or write, so that a run cannot keep what it finds."""


@contextlib.contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(f"Cannot use {path}: {error.strerror}. What was saved before is intact.") from None


def write(path: Path, content: bytes | str, durable: bool = True) -> None:
    """Replaces the file at once. If `durable`, even a power cut leaves the old file or the new."""
    temporary = path.with_name(path.name + ".tmp")
    with explained(path):
        path.parent.mkdir(exist_ok=True)
        try:
            with temporary.open("wb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                if durable:
                    os.fsync(file.fileno())
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)


def append_line(path: Path, record: dict[str, Any]) -> None:
    line = json.dumps(record).encode() + b"\n"
    with explained(path), path.open("ab", buffering=0) as file:
        end = file.tell()
        try:
            while line:
                line = line[file.write(line) :]
            os.fsync(file.fileno())
        except OSError:
            file.truncate(end)
            raise


def read_lines(path: Path) -> list[dict[str, Any]]:
    """The records of a JSON Lines file, if there is one. A last line cut short by a kill is removed."""
    with explained(path):
        lines = path.read_bytes().splitlines(keepends=True) if path.exists() else []
    records = []
    for number, line in enumerate(lines, 1):
        try:
            records += [json.loads(line)] if line.strip() else []
        except ValueError:
            if line.endswith(b"\n"):
                raise InputError(f"{path} is damaged at line {number}. Nothing was changed.") from None
    if lines and not lines[-1].endswith(b"\n"):
        write_lines(path, records)
    return records


def write_lines(path: Path, records: list[dict[str, Any]]) -> None:
    write(path, "".join(json.dumps(record) + "\n" for record in records))


def write_checkpoint(path: Path, facts: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
    buffer = io.BytesIO()
    members: dict[str, Any] = {"facts": np.array(json.dumps({"format": FORMAT, **facts})), **arrays}
    np.savez(buffer, **members)
    write(path, buffer.getvalue())


def read_checkpoint(path: Path) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    try:
        with explained(path), path.open("rb") as file, np.load(file, allow_pickle=False) as saved:
            arrays = dict(saved)
        facts = json.loads(str(arrays.pop("facts")))
    except (zipfile.BadZipFile, ValueError, KeyError, EOFError, NotImplementedError):
        raise InputError(
            f"The checkpoint {path} is damaged. Nothing was changed.\n"
            "Delete it to run that one search again; results and witnesses are kept."
        ) from None
    require_known_format(path, facts)
    return facts, arrays


def require_known_format(path: Path, facts: dict[str, Any]) -> None:
    if facts.get("format") != FORMAT:
        raise InputError(f"{path} has format {facts.get('format')}, and this release reads format {FORMAT}.")
