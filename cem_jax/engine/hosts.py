"""Several hosts running one command. All decide alike from the same data; host 0 owns the files."""

import pickle
from collections.abc import Callable
from typing import TypeVar

import jax
import numpy as np
from jax.experimental import multihost_utils

from cem_jax import backend
from cem_jax.errors import InputError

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
    backend.prepare()
    return jax.process_index() == 0


def greatest(*numbers: float) -> list[float]:
    """Each number's maximum over the hosts, whose clocks and signals differ."""
    if jax.process_count() == 1:
        return list(numbers)
    return multihost_utils.process_allgather(np.array(numbers, np.float32)).max(0).tolist()


def from_leader(function: Callable[[], T]) -> T:
    """Calls the function on host 0. Every host returns its value, or raises its InputError."""
    if jax.process_count() == 1:
        return function()
    try:
        message = pickle.dumps(function() if leads() else None)
    except InputError as error:
        message = pickle.dumps(error)
    size = int(multihost_utils.broadcast_one_to_all(np.int32(len(message))))
    data = np.frombuffer(message, np.uint8) if leads() else np.zeros(size, np.uint8)
    value = pickle.loads(np.asarray(multihost_utils.broadcast_one_to_all(data), np.uint8).tobytes())
    if isinstance(value, InputError):
        raise value
    return value
