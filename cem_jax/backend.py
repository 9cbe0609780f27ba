"""Where programs run: on the host's cores, or on an accelerator if there is one."""

import contextlib
import functools
import os
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import jax

LANES = 64  # a batch of this many takes a CPU little longer than one of 32, and 16 are not vectorised at all


@dataclass(frozen=True)
class Backend:
    """Some of this host's devices, and the default sizes for them.

    A CPU core runs its models, and the terms of a count, one after another. An accelerator is `wide`:
    it runs them all at once.
    """

    devices: tuple[Any, ...]
    wide: bool = False
    models: int = 8
    walkers: int = LANES  # for each model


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
    return Backend(devices, wide=True, models=64, walkers=128)


def fastest() -> Backend:
    """For long batched work."""
    prepare()
    return host() if jax.default_backend() == "cpu" else accelerator(tuple(jax.local_devices()))


@functools.cache
def host() -> Backend:
    """For short or branching work."""
    prepare()
    try:
        return Backend(tuple(jax.local_devices(backend="cpu")))
    except RuntimeError:  # JAX_PLATFORMS leaves the CPU out
        return Backend(tuple(jax.local_devices()))


def describe() -> str:
    prepare()
    devices = jax.devices()
    hosts = f" on {jax.process_count()} hosts" if jax.process_count() > 1 else ""
    kind = f"{len(devices)} x {devices[0].device_kind}{hosts}"
    return f"JAX {jax.__version__}, backend {jax.default_backend()}, devices: {kind}"


@dataclass
class Tracing:
    """What is known of the program that is being traced."""

    wide: bool
    small_loops: bool = False  # set by code whose loops must compile to one kernel

    def compiler_options(self, platform: str, hasty: bool = False) -> dict[str, Any]:
        """For a CPU, full-width vectors.

        Before JAX 0.12 a program can have loops that are one kernel, or barriers that outlast fusion
        (`folds.stored`), which most invariants need. Both at once fail to compile.
        """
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
