"""Everything that differs between a CPU and an accelerator is chosen here."""

import contextlib
import functools
import os
from dataclasses import dataclass
from typing import Any

import jax


@dataclass(frozen=True)
class Layout:
    """Default sizes and the shape of loops.

    A CPU core runs its models, and the terms of a count, one after another. An accelerator is `wide`:
    it runs them all at once.
    """

    wide: bool
    models: int
    walkers: int  # for each model


# A step of 64 walkers takes a CPU little longer than one of 32, and 16 are not vectorised at all.
CPU = Layout(wide=False, models=8, walkers=64)
ACCELERATOR = Layout(wide=True, models=64, walkers=128)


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


def layout() -> Layout:
    prepare()
    return CPU if jax.default_backend() == "cpu" else ACCELERATOR


def describe() -> str:
    prepare()
    devices = jax.devices()
    hosts = f" on {jax.process_count()} hosts" if jax.process_count() > 1 else ""
    kind = f"{len(devices)} x {devices[0].device_kind}{hosts}"
    return f"JAX {jax.__version__}, backend {jax.default_backend()}, devices: {kind}"


def compiler_options(counts_copies: bool) -> dict[str, Any]:
    """For a CPU, full-width vectors.

    Before JAX 0.12 a program can have loops that are one kernel, which counting copies needs, or barriers
    that outlast fusion (`folds.stored`), which the other invariants need. Both at once fail to compile.
    """
    if layout().wide:
        return {}
    options: dict[str, Any] = {"xla_cpu_prefer_vector_width": 512}
    if _older_compiler() and not counts_copies:
        options["xla_disable_hlo_passes"] = "cse_barrier_expander,small-while-loop-hoisting"
    return options


def _older_compiler() -> bool:
    return jax.__version_info__ < (0, 12)
