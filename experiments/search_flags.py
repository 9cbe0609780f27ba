"""The flags of every search, and the call to the library that they stand for."""

import gc
import os
import sys
from pathlib import Path
from typing import Any

from absl import flags

from cem_jax.drawing import painter
from cem_jax.errors import InputError
from cem_jax.files.folder import new_path, saved_run
from cem_jax.options import SweepOptions
from experiments import option_flags

_NAMES = """
    models seeds n method space sides symmetry generations time_limit stop_on_find smallest each_n exhaustive
    witnesses start out resume pictures tensorboard
"""
_NETWORK_NAMES = """
    hidden batch_size learn_share survive_share learning_rate
    random_start random_factor random_wait random_max
"""
_BUDGETS = {"generations", "time_limit"}

_OPTIONS = option_flags.define(SweepOptions, _NAMES.split())
_NETWORK = option_flags.define(SweepOptions, _NETWORK_NAMES.split())
_DISTRIBUTED = flags.DEFINE_bool(
    "distributed",
    False,
    "Share the models among the hosts of a TPU pod, or a Slurm job with one task for each GPU,",
)
_CLUSTER: tuple[Any, ...] = (
    flags.DEFINE_string("coordinator", None, "or among hosts that meet at host 0's ADDRESS:PORT,"),
    flags.DEFINE_integer("hosts", None, "this many of them,"),
    flags.DEFINE_integer("host", None, "of which this is the one with this number, from 0."),
)
flags.DEFINE_alias("seed", "seeds")
RARE = [*_NETWORK, _DISTRIBUTED, *_CLUSTER]
FLAGS = [*_OPTIONS, *RARE]


def sweep(argv: list[str], label: str, subjects: list[str], **stated: Any) -> int:
    """Runs the searches. `stated` holds the command's own flags; one of `subjects` must have a value."""
    if len(argv) > 1:
        raise InputError(
            f"{argv[1]!r} is not a flag. Write flags as --name=value, and quote values with spaces."
        )
    given = {name: value for name, value in stated.items() if value is not None}
    given |= option_flags.given([*_OPTIONS, *_NETWORK])
    options = SweepOptions(**given)
    if options.pictures:
        painter.start()

    import cem_jax.api  # slow, so only once the flags are known to be good
    from cem_jax import backend, cache, threads
    from cem_jax.engine import hosts

    clustered = _DISTRIBUTED.value or any(flag.present for flag in _CLUSTER)
    if clustered:
        hosts.connect(*(flag.value for flag in _CLUSTER))
    backend.available()  # before anything else starts JAX, which would then have one CPU device
    cache.enable()
    gc.freeze()  # so that the collector does not walk through the libraries again and again
    out, saved = options.out, {}
    if not options.resume:
        given.setdefault("out", lambda: new_path(label))
    elif isinstance(out, Path) and (run := hosts.from_leader(lambda: saved_run(out))):
        # A new budget of either kind replaces the old one.
        cleared = dict.fromkeys(_BUDGETS) if given.keys() & _BUDGETS else {}
        saved = run["arguments"] | cleared
    if all((saved | given).get(subject) is None for subject in subjects):
        cause = "--out holds no such run to resume" if options.resume else "Say what to search for"
        raise InputError(f"{cause}. --help lists the flags of experiments.{label}.")
    saved.pop("claims", None)  # the folder has a copy, and the file may have moved
    try:
        cem_jax.sweep(**saved | given)
    except cem_jax.Interrupted as interruption:
        if not clustered:
            _exit_at_once(128 + interruption.signal_number)
        return 128 + interruption.signal_number
    if threads.busy():
        _exit_at_once(0)
    return 0


def _exit_at_once(status: int) -> None:
    """All is saved, and an ordinary exit would wait for any compilation."""
    sys.stdout.flush()
    os._exit(status)
