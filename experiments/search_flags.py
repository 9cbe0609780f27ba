"""The flags of every search, and the call to the library that they stand for."""

import dataclasses
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from absl import flags

from cem_jax.engine.settings import Learning
from cem_jax.errors import InputError
from cem_jax.files.folder import new_path, saved_run

_LEARNING = {
    "batch_size": "Graphs for each model in each generation of a network.",
    "learn_share": "The best share of a batch, which trains the network.",
    "survive_share": "The best share of a batch, which joins the next.",
    "learning_rate": "Of Adam.",
    "random_start": "The share of random actions after progress.",
    "random_factor": "Their growth while the best score stalls,",
    "random_wait": "after each so many generations,",
    "random_max": "up to this share.",
}
_BUDGETS = {"generations", "time_limit"}
_KINDS: dict[type, Any] = {int: flags.DEFINE_integer, float: flags.DEFINE_float}
_DEFAULTS = dataclasses.asdict(Learning())

_FLAGS = (
    flags.DEFINE_integer("models", None, "Independent models. Default: 8 on a CPU, 64 on an accelerator."),
    flags.DEFINE_string("seeds", "0", "One seed, a list or a range; one search for each. Also --seed."),
    flags.DEFINE_string("n", None, "An order, or a range a-b. Left out, the search chooses."),
    flags.DEFINE_string("method", "hybrid", "hybrid, cem (the paper's) or local (no network)."),
    flags.DEFINE_string("space", "auto", "auto, graphs, trees, bipartite, quotients or digraphs."),
    flags.DEFINE_string("symmetry", "auto", "auto, none, or a cycle type such as 3x9 or 2x6+1x3."),
    flags.DEFINE_integer("generations", None, "The most generations for one problem and seed."),
    flags.DEFINE_float("time_limit", None, "The most seconds for one problem and seed, compilation aside."),
    flags.DEFINE_bool("stop_on_find", True, "Stop at a witness; otherwise use the whole budget."),
    flags.DEFINE_bool("smallest", False, "After a counterexample, look for one with fewer vertices."),
    flags.DEFINE_integer("witnesses", 1, "How many to collect, distinct up to isomorphism."),
    flags.DEFINE_string("start", None, "A file of graphs to continue from, of this order or a nearby one."),
    flags.DEFINE_string("out", None, "The run's folder. Default: a new one under runs/."),
    flags.DEFINE_bool("resume", False, "Carry on the run in --out; flags left out are those of that run."),
    flags.DEFINE_bool("pictures", True, "Draw the witnesses and the history."),
    flags.DEFINE_bool("tensorboard", False, "Log to the run's folder; needs tensorboardX."),
    flags.DEFINE_list("hidden", list(map(str, Learning.hidden)), "The network's hidden sizes."),
    *(
        _KINDS[type(_DEFAULTS[name])](name, _DEFAULTS[name], text, module_name=__name__)
        for name, text in _LEARNING.items()
    ),
)
_DISTRIBUTED = flags.DEFINE_bool(
    "distributed", False, "Share the models among the hosts of a Slurm job or TPU pod,"
)
_CLUSTER: tuple[Any, ...] = (
    flags.DEFINE_string("coordinator", None, "or among hosts that meet at host 0's ADDRESS:PORT,"),
    flags.DEFINE_integer("hosts", None, "this many of them,"),
    flags.DEFINE_integer("host", None, "of which this is the one with this number, from 0."),
)
flags.DEFINE_alias("seed", "seeds", module_name="aliases")


def sweep(argv: list[str], label: str, goals: Iterable[str], **stated: Any) -> int:
    """Runs the searches. `stated` holds the command's own flags; one of `goals` must have a value."""
    if len(argv) > 1:
        raise InputError(
            f"{argv[1]!r} is not a flag. Write flags as --name=value, and quote values with spaces."
        )
    given = {name: value for name, value in stated.items() if value not in (None, [])}
    given |= {flag.name: flag.value for flag in _FLAGS if flag.present or flag.value != flag.default}
    if "hidden" in given:
        if not all(width.strip().isdecimal() for width in given["hidden"]):
            raise InputError("--hidden must be whole numbers, such as 72,12.")
        given["hidden"] = list(map(int, given["hidden"]))

    import cem_jax.api  # slow, so only once the flags are known to be good
    from cem_jax.engine import hosts

    if _DISTRIBUTED.value or any(flag.present for flag in _CLUSTER):
        hosts.connect(*(flag.value for flag in _CLUSTER))
    if not given.get("resume"):
        given.setdefault("out", lambda: new_path(label))
    elif "out" in given and (run := hosts.from_leader(lambda: saved_run(Path(given["out"])))):
        # A new budget of either kind replaces the old one.
        cleared = dict.fromkeys(_BUDGETS) if given.keys() & _BUDGETS else {}
        given = run["arguments"] | cleared | given
    if all(given.get(goal) is None for goal in goals):
        cause = "--out holds no such run to resume" if given.get("resume") else "Say what to search for"
        raise InputError(f"{cause}. --help lists the flags of experiments.{label}.")
    try:
        cem_jax.sweep(**given)
    except cem_jax.Interrupted as interruption:
        return 128 + interruption.signal_number
    return 0
