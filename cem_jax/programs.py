"""The model axis: the one place where a function of one model becomes a compiled program on many devices."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from cem_jax import backend, cache, clock, threads
from cem_jax.backend import Backend

_KEPT = 128  # programs in memory. Each holds up to 400 memory maps, and Linux allows a process 65,530


@dataclass(frozen=True)
class Devices:
    """The devices that share some models. Every array of a model's `own` has a leading model axis."""

    devices: tuple[Any, ...]
    wide: bool
    hasty: bool = False  # whether its programs are brief enough that compiling them quickly matters most

    @staticmethod
    def sharing(models: int, among: Backend) -> "Devices":
        """As few devices as finish the models soonest."""
        return Devices(among.devices[: even_size(models, len(among.devices))], among.wide)

    def padded(self, own: Any) -> Any:
        """Repeats models until every device has as many."""
        return jax.tree.map(lambda array: repeated(array, len(array) + -len(array) % len(self.devices)), own)

    def put(self, own: Any) -> Any:
        """Copies arrays to the devices once, rather than at every call."""
        return jax.device_put(own, NamedSharding(Mesh(self.devices, ("models",)), PartitionSpec("models")))

    def run(self, function: Callable[..., Any], static: tuple, own: tuple, shared: tuple = ()) -> Any:
        """`function(*static, *own, *shared)` for each model, compiled once for `static` and the shapes."""
        return self.program(function, static, own, shared)(own, shared)

    def program(
        self, function: Callable[..., Any], static: tuple, own: tuple, shared: tuple, in_place: bool = False
    ) -> Any:
        """To be called with `(own, shared)`. With `in_place`, the result reuses the memory of `own`."""
        arrays, tree = jax.tree.flatten((own, shared))
        shapes = tuple((array.shape, array.dtype.str) for array in arrays)
        return _compiled(self, function, static, tree, shapes, in_place)

    def over_models(self, function: Callable[..., Any], in_place: bool = False) -> Any:
        """Jits `function(*own, *shared)`: a CPU core takes its models in turn, and an accelerator at once."""

        def on_device(own: tuple, shared: tuple) -> Any:
            def one(own: tuple) -> Any:
                return function(*own, *shared)

            if not self.wide:
                return jax.lax.map(one, own)
            backend.tracing().models = len(jax.tree.leaves(own)[0])
            return jax.vmap(one)(own)

        mesh, specs = Mesh(self.devices, ("models",)), (PartitionSpec("models"), PartitionSpec())
        mapped = jax.shard_map(on_device, mesh=mesh, in_specs=specs, out_specs=specs[0], check_vma=False)
        shardings = tuple(NamedSharding(mesh, spec) for spec in specs)
        return jax.jit(mapped, in_shardings=shardings, donate_argnums=(0,) if in_place else ())


@functools.lru_cache(_KEPT)
def _compiled(
    devices: Devices, function: Callable[..., Any], static: tuple, tree: Any, shapes: tuple, in_place: bool
) -> Any:
    with clock.compiling():
        file = cache.entry(
            (function, static, str(tree), shapes, in_place, devices.wide, devices.hasty), devices.devices
        )
        if file and (compiled := cache.load(file, devices.devices)):
            return compiled
        arguments = jax.tree.unflatten(tree, [jax.ShapeDtypeStruct(*shape) for shape in shapes])
        with backend.tracing_for(devices.wide) as tracing:
            lowered = devices.over_models(functools.partial(function, *static), in_place).lower(*arguments)
        options = tracing.compiler_options(devices.devices[0].platform, devices.hasty)
        alone = jax.process_count() == 1  # hosts must stay in step
        compiled = threads.interruptibly(lowered.compile, options) if alone else lowered.compile(options)
        # JAX sets LAPACK up while it lowers, so a process that only loads such a program would crash.
        if file and "@lapack" not in lowered.as_text():
            cache.store(file, compiled)
        return compiled


def repeated(array: np.ndarray, count: int) -> np.ndarray:
    """The first `count` models of an endless repetition."""
    return array if len(array) == count else array[np.arange(count) % len(array)]


def in_parts(tree: Any, size: int) -> list[Any]:
    """The models in groups of exactly this size. The last group repeats its own to fill up."""

    def part(first: int) -> Any:
        return jax.tree.map(lambda array: repeated(array[first : first + size], size), tree)

    return list(map(part, range(0, len(jax.tree.leaves(tree)[0]), size)))


def even_size(models: int, most: int) -> int:
    """Of the fewest groups of at most so many, the least size that holds the models."""
    return -(-models // -(-models // most))


def stack(trees: list[Any]) -> Any:
    """The models' arrays, with a leading model axis."""
    return jax.tree.map(lambda *arrays: np.array(arrays), *trees)


def fetch(tree: Any, models: int | None = None) -> Any:
    """Device arrays as read-only NumPy arrays, without the models that were padding."""
    return jax.tree.map(lambda array: np.asarray(array)[:models], tree)
