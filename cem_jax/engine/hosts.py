"""Several hosts running one command. All decide alike from the same data; host 0 owns the files."""

import contextlib
import pickle
from collections.abc import Callable
from typing import Any, TypeVar

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from cem_jax import backend, clock
from cem_jax.errors import InputError
from cem_jax.programs import even_size, in_parts, repeated

T = TypeVar("T")


def connect(coordinator: str | None = None, hosts: int | None = None, host: int | None = None) -> None:
    """Joins the other hosts. Call it first, on every host. Nothing else in the library touches the network.

    `coordinator` is host 0's `address:port`, and only that address is bound. With no arguments, JAX finds
    the cluster by itself, as it can under Slurm and on a TPU pod.
    """
    explicit = [value is not None for value in (coordinator, hosts, host)]
    if any(explicit) and not (coordinator and hosts and host is not None and 0 <= host < hosts):
        raise InputError(
            "Give --coordinator=ADDRESS:PORT, --hosts and --host (from 0 to hosts - 1) together."
        )
    backend.prepare()
    try:
        jax.distributed.initialize(
            coordinator,
            hosts,
            host,
            cluster_detection_method="deactivate" if coordinator else None,
            heartbeat_timeout_seconds=15,
            coordinator_bind_address=coordinator,
        )
    except (ValueError, RuntimeError) as error:
        raise InputError(f"Cannot join the cluster: {str(error).splitlines()[0]}") from None


def leads() -> bool:
    backend.available()
    return jax.process_index() == 0


def owns(number: int) -> bool:
    """Whether the thing with this number is this host's."""
    return number % jax.process_count() == jax.process_index()


def gather(value: T) -> list[T]:
    """Every host's value, in the order of the hosts."""
    if jax.process_count() == 1:
        return [value]
    message = np.frombuffer(pickle.dumps(value), np.uint8)
    longest = int(_gather_array(np.array([len(message)], np.int32)).max())
    size = 1 << longest.bit_length()  # few sizes, so few programs
    return [pickle.loads(row.tobytes()) for row in _gather_array(np.pad(message, (0, size - len(message))))]


def _gather_array(array: np.ndarray) -> np.ndarray:
    """Through one device of each host, so that the hosts need not have as many."""
    own = backend.host().devices[0]
    firsts = {device.process_index: device for device in reversed(jax.devices(own.platform))}
    mesh = Mesh([firsts[host] for host in sorted(firsts)], ("hosts",))
    parts = [jax.device_put(array[None], firsts[own.process_index])]
    split, whole = NamedSharding(mesh, PartitionSpec("hosts")), NamedSharding(mesh, PartitionSpec())
    stacked = jax.make_array_from_single_device_arrays((len(firsts), len(array)), split, parts)
    return np.asarray(jax.jit(jax.numpy.asarray, out_shardings=whole)(stacked).addressable_data(0))


def greatest(*numbers: float) -> list[float]:
    """Each number's maximum over the hosts, whose clocks and signals differ."""
    return np.max(gather(numbers), 0).tolist()


def from_leader(function: Callable[[], T]) -> T:
    """Calls the function on host 0. Every host returns its value, or raises its InputError or Expired."""
    if jax.process_count() == 1:
        return function()
    try:
        outcome: Any = function() if leads() else None
    except (InputError, clock.Expired) as error:
        outcome = error
    outcome = gather(outcome)[0]
    if isinstance(outcome, InputError | clock.Expired):
        raise outcome
    return outcome


def unless_expired(function: Callable[[], T]) -> T:
    """Calls the function on every host. If it raises Expired on one, it does on all."""
    outcomes: list[T] = []
    with contextlib.suppress(clock.Expired):
        outcomes.append(function())
    if not all(gather(bool(outcomes))):
        raise clock.Expired
    return outcomes[0]


def share(array: np.ndarray) -> np.ndarray:
    """This host's models. All hosts get as many, so the last ones may repeat the first."""
    each = -(-len(array) // jax.process_count())
    return repeated(array, each * jax.process_count())[each * jax.process_index() :][:each]


def join(tree: T, models: int) -> T:
    """The reverse of `share`, for a tree of arrays. The result is the caller's to change."""
    return _concatenate(gather(tree), models)


def in_groups(function: Callable[[Any], T], own: tuple, most: int) -> T:
    """Maps this host's models in equal groups of at most so many, and gives every host all the results."""
    models, own = len(own[-1]), jax.tree.map(share, own)
    count = len(own[-1])
    return join(_concatenate(list(map(function, in_parts(own, even_size(count, most)))), count), models)


def _concatenate(trees: list[T], models: int) -> T:
    return jax.tree.map(lambda *arrays: np.concatenate(arrays)[:models], *trees)
