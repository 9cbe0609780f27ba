"""Everything that differs between a CPU and an accelerator is chosen here."""

import contextlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import jax
from jax.experimental.xla_metadata import set_xla_metadata


@dataclass(frozen=True)
class Layout:
    """Default sizes and the shape of loops.

    A CPU core runs its models, and the terms of a count, one after another. An accelerator is `wide`:
    it runs them all at once.
    """

    wide: bool
    models: int
    walkers: int  # for each model


# Below 32 walkers LLVM unrolls the loop over the batch and no longer vectorises it.
CPU = Layout(wide=False, models=8, walkers=32)
ACCELERATOR = Layout(wide=True, models=64, walkers=128)


def use_all_cores() -> None:
    """Asks for one CPU device a core, unless the user chose a count or JAX has already started."""
    chosen = "xla_force_host_platform_device_count" in os.environ.get("XLA_FLAGS", "")
    if not chosen and jax.config.jax_num_cpu_devices < 0:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        with contextlib.suppress(RuntimeError):
            jax.config.update("jax_num_cpu_devices", cores or 1)


def layout() -> Layout:
    use_all_cores()
    return CPU if jax.default_backend() == "cpu" else ACCELERATOR


def describe() -> str:
    use_all_cores()
    devices = jax.devices()
    hosts = f" on {jax.process_count()} hosts" if jax.process_count() > 1 else ""
    kind = f"{len(devices)} x {devices[0].device_kind}{hosts}"
    return f"JAX {jax.__version__}, backend {jax.default_backend()}, devices: {kind}"


def compiler_options() -> dict[str, Any]:
    return {} if layout().wide else {"xla_cpu_prefer_vector_width": 512}


def one_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """The same function, compiled for a CPU as one kernel, which removes XLA's fixed cost per operation.

    Only for loops of small elementwise operations: such a kernel can call neither BLAS nor LAPACK.
    """

    def marked(*args: Any) -> Any:
        (first, *rest), tree = jax.tree.flatten(jax.jit(function)(*args))
        first = set_xla_metadata(first, xla_cpu_small_call="true", inlineable="false")
        return tree.unflatten([first, *rest])

    return function if layout().wide else marked
