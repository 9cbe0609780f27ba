"""`--method=hybrid` and `--method=local`."""

from cem_jax.engine.local import Local
from cem_jax.engine.plan import Plan
from cem_jax.engine.protocols import Method
from cem_jax.settings import Settings


def local_search(plan: Plan, settings: Settings, seed: int) -> Method:
    return Local(plan, settings, seed)
