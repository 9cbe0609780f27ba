"""The memory that networks need, estimated before anything is allocated."""

from collections.abc import Sequence

from cem_jax import backend
from cem_jax.backend import Backend
from cem_jax.engine.tuning import ACCELERATOR
from cem_jax.settings import Learning
from cem_jax.spaces.space import Space

_MATRICES = 8  # of floats, that an accelerator holds for each graph while it scores a whole batch


def weights(space: Space, learning: Learning) -> int:
    return space.encoding.symbols * space.capacity * learning.hidden[0]


def _working_bytes(space: Space, learning: Learning, wide: bool) -> int:
    """The memory that one model needs during a generation."""
    # Floats for each position: samples and their graphs, then activations or a user's observations.
    activations = space.encoding.symbols * space.capacity if learning.policy else sum(learning.hidden)
    floats = space.capacity * (12 * learning.batch_size + 4 * learning.elites * activations)
    return 4 * (floats + wide * _MATRICES * learning.batch_size * space.encoding.size**2)


def at_once(space: Space, learning: Learning) -> int:
    """The most models that one accelerator runs in one call."""
    return max(1, ACCELERATOR.group_bytes // _working_bytes(space, learning, wide=True))


def peak_bytes(spaces: Sequence[Space], learning: Learning, models: int, where: Backend) -> int:
    """An upper estimate, on each device, for networks in all these spaces, the largest last."""
    on_device = -(-models // where.devices[0].client.device_count())
    kept = 4 * (5 + 3 * len(spaces)) * weights(spaces[-1], learning) * on_device
    working = _working_bytes(spaces[-1], learning, where.wide)
    if not where.wide:
        return kept + working
    return kept + working * min(on_device, at_once(spaces[-1], learning)) + 2 * backend.BLOCK_BYTES
