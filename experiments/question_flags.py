"""The flags that state a claim or an objective."""

from typing import Any

from absl import flags

_FLAGS = (
    flags.DEFINE_string("claim", None, 'A claim to refute, such as "energy >= 2 * sqrt(n - 1)".'),
    flags.DEFINE_string("maximize", None, "An expression to make large, such as edges."),
    flags.DEFINE_string("minimize", None, "An expression to make small."),
    flags.DEFINE_multi_string("subject_to", [], 'A constraint, such as "copies(C4) == 0". May be repeated.'),
    flags.DEFINE_string("target", None, "The value of the objective that counts as a find."),
    flags.DEFINE_bool("connected", None, "Connected graphs only. Default: for claims, not for objectives."),
)


def question_arguments() -> dict[str, Any]:
    """The flags as keyword arguments of `parse_question` and `verify`."""
    return {flag.name: flag.value for flag in _FLAGS}
