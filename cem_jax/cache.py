"""Compiled programs on disk, for the commands.

JAX's own cache is looked up by the lowered program, and getting that far takes a third as long as compiling.
This one is looked up by name. Its entries are code, so it is used only in a folder that is the user's alone.
"""

import contextlib
import dataclasses
import gzip
import hashlib
import os
import pickle
import platform
import tempfile
from fractions import Fraction
from pathlib import Path
from types import FunctionType
from typing import Any

import jax
import jaxlib
import numpy as np
from jax.experimental import serialize_executable

_MOST_ENTRIES = 2000  # of about 50 KiB each; those unused for longest go first

_folder: Path | None = None
_release = b""


def enable() -> None:
    """Uses CEM_JAX_CACHE, or else cem_jax in the user's cache folder. An empty CEM_JAX_CACHE turns it off."""
    global _folder, _release
    home = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    name = os.environ.get("CEM_JAX_CACHE", f"{home}/cem_jax")
    with contextlib.suppress(OSError, RuntimeError):
        folder = Path(name).expanduser()
        if name and _make_private(folder):
            _folder, _release = folder, _describe_release()
            entries = sorted(folder.glob("*.program"), key=lambda file: file.stat().st_mtime)
            for unused in entries[:-_MOST_ENTRIES]:
                unused.unlink()


def _make_private(folder: Path) -> bool:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if os.name == "nt":  # modes mean nothing there, and the user's profile is private
        return folder.is_relative_to(Path.home())
    return folder.stat().st_uid == os.getuid() and not folder.stat().st_mode & 0o022


def _describe_release() -> bytes:
    """All that decides the machine code of a named program: our source, the libraries and the processor."""
    features = np._core._multiarray_umath.__cpu_features__  # type: ignore[attr-defined]
    settings = {name: value for name, value in os.environ.items() if name.startswith(("XLA_", "JAX_"))}
    versions = (jax.__version__, jaxlib.__version__, np.__version__, platform.python_version())
    digest = hashlib.sha256(repr((versions, platform.machine(), features, sorted(settings.items()))).encode())
    for source in sorted(Path(__file__).parent.rglob("*.py")):
        digest.update(source.read_bytes())
    return digest.digest()


def _name(key: Any) -> str:
    """A text that only equal keys have. Raises TypeError for a key that holds anything of the user's."""
    if isinstance(key, tuple):
        return f"({','.join(map(_name, key))})"
    if isinstance(key, str | int | float | Fraction | None):
        return repr(key)
    if isinstance(key, FunctionType) and key.__module__.startswith("cem_jax."):
        return f"{key.__module__}.{key.__qualname__}"
    if dataclasses.is_dataclass(key) and type(key).__module__.startswith("cem_jax."):
        values = tuple(getattr(key, field.name) for field in dataclasses.fields(key) if field.compare)
        return type(key).__qualname__ + _name(values)
    raise TypeError


def entry(key: tuple, devices: tuple[Any, ...]) -> Path | None:
    """The file for a program, if it can have one."""
    if _folder is None:
        return None
    hardware = tuple((device.id, device.device_kind, device.client.platform_version) for device in devices)
    try:
        name = _name((key, hardware))
    except TypeError:
        return None
    return _folder / f"{hashlib.sha256(_release + name.encode()).hexdigest()[:32]}.program"


def load(file: Path, devices: tuple[Any, ...]) -> Any:
    """None if the entry is missing, or is not what `store` wrote under this name."""
    try:
        name, serialized = pickle.loads(gzip.decompress(file.read_bytes()))
        if name != file.name:
            return None
        file.touch()
        code, inputs, outputs = serialized
        return serialize_executable.deserialize_and_load(code, inputs, outputs, devices[0].client, devices)
    except Exception:  # whatever is wrong with an entry, compiling mends it
        return None


def store(file: Path, compiled: Any) -> None:
    """Other processes see all of the entry or none. A failure only costs a later compilation."""
    with contextlib.suppress(Exception), tempfile.TemporaryDirectory(dir=file.parent) as scratch:
        written = Path(scratch, file.name)
        written.write_bytes(
            gzip.compress(pickle.dumps((file.name, serialize_executable.serialize(compiled))), 1)
        )
        written.chmod(0o600)
        written.replace(file)
