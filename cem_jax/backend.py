"""Where programs run: on the host's cores, or on an accelerator if there is one."""

import contextlib
import functools
import glob
import os
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import jax

from cem_jax.errors import InputError

LANES = 64  # a batch of this many takes a CPU little longer than one of 32, and 16 are not vectorised at all
BLOCK_BYTES = 2**28  # for the terms of a count that an accelerator takes at once, over all its models
_HELD = (
    "Another process holds the accelerator. In a notebook that is the kernel, once a cell has used JAX:"
    " restart the session, or call the library instead."
)


@dataclass(frozen=True)
class Backend:
    """Some of this host's devices.

    A CPU core runs its models, and the terms of a count, one after another. An accelerator is `wide`:
    it runs them all at once.
    """

    devices: tuple[Any, ...]
    wide: bool = False
    models: int = 8  # that keep it busy; on an accelerator, for each device


@functools.cache
def prepare() -> None:
    """Makes two settings that take effect only if JAX has not started, and only where the user made none.

    A CPU gets one device a core. And small loops compile to one kernel, without XLA's fixed cost for each
    operation, as they do by default from JAX 0.12.
    """
    flags = os.environ.get("XLA_FLAGS", "")
    if "xla_force_host_platform_device_count" not in flags and jax.config.jax_num_cpu_devices < 0:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        with contextlib.suppress(RuntimeError):
            jax.config.update("jax_num_cpu_devices", cores or 1)
    if "xla_backend_extra_options" not in flags and _older_compiler():
        option = f"xla_cpu_small_while_loop_byte_threshold={2**17}"
        os.environ["XLA_FLAGS"] = f"{flags} --xla_backend_extra_options={option}".strip()


def accelerator(devices: tuple[Any, ...]) -> Backend:
    return Backend(devices, wide=True, models=64)


def available() -> Backend:
    """The accelerator, or the host's cores if there is none."""
    prepare()
    try:
        devices = tuple(jax.local_devices())
    except RuntimeError as error:
        cause = _HELD if _is_held(error) else str(error)
        raise InputError(f"{cause}\nJAX_PLATFORMS=cpu runs without the accelerator.") from None
    return host() if devices[0].platform == "cpu" else accelerator(devices)


def _is_held(error: RuntimeError) -> bool:
    return any(sign in str(error) for sign in ("already in use", "busy", "libtpu_lockfile"))


_confined: ContextVar[bool] = ContextVar("confined", default=False)


@contextlib.contextmanager
def without_accelerator() -> Iterator[None]:
    """Inside, this thread works as it would on a machine that has none."""
    token = _confined.set(True)
    try:
        with jax.default_device(host().devices[0]):
            yield
    finally:
        _confined.reset(token)


def fastest() -> Backend:
    """For long batched work."""
    return host() if _confined.get() else available()


@functools.cache
def host() -> Backend:
    """For short or branching work."""
    prepare()
    try:
        return Backend(tuple(jax.local_devices(backend="cpu")))
    except RuntimeError:  # JAX_PLATFORMS leaves the CPU out
        return Backend(tuple(jax.local_devices()))


def describe() -> str:
    available()
    devices = jax.devices()
    hosts = f" on {jax.process_count()} hosts" if jax.process_count() > 1 else ""
    kind = f"{len(devices)} x {devices[0].device_kind}{hosts}"
    return f"JAX {jax.__version__}, backend {jax.default_backend()}, devices: {kind}"


def advice() -> str | None:
    """For a machine whose accelerator goes unused, unless the user has chosen that."""
    if available().wide or jax.config.jax_platforms or os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return None
    if glob.glob("/dev/nvidia[0-9]*"):
        return 'This machine has a GPU, but JAX does not see it. In a clone of cem_jax: pip install ".[cuda]"'
    try:
        jax.devices("tpu")
    except RuntimeError as error:  # JAX may fall back to the CPU, and keep the reason for whoever asks
        return _HELD if _is_held(error) else None
    return None


@dataclass
class Tracing:
    """What is known of the program that is being traced."""

    wide: bool
    models: int = 1  # that a device runs at once, each with its own copy of every array
    small_loops: bool = False  # set by code whose loops must compile to one kernel

    def compiler_options(self, platform: str, hasty: bool = False) -> dict[str, Any]:
        """For a CPU, full-width vectors. For a GPU, no tuning, which takes seconds and gains little.

        Before JAX 0.12 a program can have loops that are one kernel, or barriers that outlast fusion
        (`folds.stored`), which most invariants need. Both at once fail to compile.
        """
        if platform == "gpu":
            return {"xla_gpu_autotune_level": 0, "xla_gpu_enable_triton_gemm": False}
        if platform != "cpu":
            return {}
        options: dict[str, Any] = {"xla_cpu_prefer_vector_width": 512}
        if hasty:
            options["xla_backend_optimization_level"] = 1
        if _older_compiler() and not self.small_loops:
            options["xla_disable_hlo_passes"] = "cse_barrier_expander,small-while-loop-hoisting"
        return options


_tracing: ContextVar[Tracing | None] = ContextVar("tracing", default=None)


@contextlib.contextmanager
def tracing_for(wide: bool) -> Iterator[Tracing]:
    token = _tracing.set(Tracing(wide))
    try:
        yield tracing()
    finally:
        _tracing.reset(token)


def tracing() -> Tracing:
    """Under a user's own `jit`, the program is taken to be for the default backend."""
    return _tracing.get() or Tracing(fastest().wide)


def _older_compiler() -> bool:
    return jax.__version_info__ < (0, 12)
