"""The model axis: the one place where a function of one model becomes a program on all devices and hosts."""

import functools
import time
from collections.abc import Callable
from typing import Any

import jax
import numpy as np
from jax.experimental import multihost_utils
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from cem_jax import backend

compile_seconds = 0.0  # spent by this process so far


@functools.cache
def _sharding(models: int) -> NamedSharding:
    backend.prepare()
    devices = jax.devices()
    if jax.process_count() == 1:
        devices = devices[: -(-models // -(-models // len(devices)))]
    return NamedSharding(Mesh(devices, ("models",)), PartitionSpec("models"))


def spread(tree: Any) -> Any:
    """Puts host arrays, [M, ...] and the same on every host, on the devices. Model 0 fills spare places."""

    def put(array: np.ndarray) -> jax.Array:
        sharding = _sharding(len(array))
        if spare := -len(array) % sharding.num_devices:
            array = np.concatenate([array, np.repeat(array[:1], spare, 0)])
        return jax.make_array_from_callback(array.shape, sharding, array.__getitem__)

    return jax.tree.map(put, tree)


def gather(tree: Any, models: int) -> Any:
    """The reverse of `spread`. The arrays are the caller's to change."""
    if jax.process_count() > 1:
        tree = multihost_utils.process_allgather(tree, tiled=True)
    return jax.tree.map(lambda array: np.array(array)[:models], tree)


def stack(trees: list[Any]) -> Any:
    return jax.tree.map(lambda *arrays: np.array(arrays), *trees)


def over_models(function: Callable[..., Any], models: int, in_place: bool = False) -> Any:
    """Jits `function(own, shared)`, where each array of `own` and of the result has a leading model axis."""

    def on_device(own: Any, shared: Any) -> Any:
        if backend.layout().wide:
            return jax.vmap(function, (0, None))(own, shared)
        return jax.lax.map(lambda one: function(one, shared), own)

    sharding = _sharding(models)
    specs = (sharding.spec, PartitionSpec())
    mapped = jax.shard_map(on_device, mesh=sharding.mesh, in_specs=specs, out_specs=specs[0], check_vma=False)
    return jax.jit(mapped, donate_argnums=(0,) if in_place else ())


class Program:
    """`over_models`, compiled at its first call, with the time that takes counted apart."""

    def __init__(
        self, function: Callable[..., Any], models: int, counts_copies: bool = False, in_place: bool = False
    ):
        """With `in_place`, the result reuses the memory of `own`."""
        self._jitted = over_models(function, models, in_place)
        self._options = backend.compiler_options(counts_copies)
        self._compiled: Any = None

    def __call__(self, own: Any, shared: Any) -> Any:
        global compile_seconds
        if self._compiled is None:
            start = time.perf_counter()
            self._compiled = self._jitted.lower(own, shared).compile(self._options)
            compile_seconds += time.perf_counter() - start
        return self._compiled(own, shared)
