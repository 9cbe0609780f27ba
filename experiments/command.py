"""What the commands share: parsing the flags, a short `--help`, and exit statuses without tracebacks."""

import inspect
import io
import os
import sys
import textwrap
from collections.abc import Callable, Sequence
from typing import NoReturn

from absl import flags

from cem_jax.errors import InputError

HELP_WIDTH = 120
_HELP = {"-h", "-help", "--help", "--helpshort", "--helpfull"}


def run(
    main: Callable[[list[str]], int | None],
    shown: Sequence[flags.FlagHolder],
    epilogue: str = "",
    rare: Sequence[flags.FlagHolder] = (),
) -> NoReturn:
    """Parses the flags and exits with the status of `main(argv)`, as `absl.app.run` does.

    `argv[0]` is the program and the rest are the arguments that are not flags. `--help` shows the docstring
    of main's module, the `shown` flags and the epilogue. To fit a screen, it only names the `rare` ones.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack a symbol of the user's claim
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        if _HELP.intersection(sys.argv[1:]):
            listed = _help(shown, () if "--helpfull" in sys.argv else rare)
            print(f"{inspect.getdoc(sys.modules[main.__module__])}\n\n{listed}\n\n{epilogue}".strip())
            status = None
        else:
            status = main(_parse(sys.argv))
        sys.stdout.flush()  # so that a closed pipe shows here, not while Python shuts down
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        status = 2
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 141  # as if killed by SIGPIPE
    except KeyboardInterrupt:
        status = 130
    sys.exit(status)


def _parse(argv: list[str]) -> list[str]:
    try:
        return flags.FLAGS(argv)
    except (flags.Error, UnicodeDecodeError) as error:
        raise InputError(f"{' '.join(str(error).split())[:300]}\n--help lists the flags.") from None


def _help(shown: Sequence[flags.FlagHolder], rare: Sequence[flags.FlagHolder]) -> str:
    named = [holder.name for holder in rare]
    listed = [flags.FLAGS[holder.name] for holder in shown if holder.name not in named]
    # absl adds a long second line to the help of a flag that may be repeated.
    entries = {_spelling(flag): " ".join(flag.help.split(";\n")[0].split()) for flag in listed}
    entries["--flagfile=FILE"] = "Read more flags from a file, one a line."
    if named:
        entries["--helpfull"] = "Also explains --" + " --".join(named)
    width = min(26, max(map(len, entries)))
    lines = (f"  {spelling:{width}}  {text}" for spelling, text in entries.items())
    return "\n".join(textwrap.fill(line, HELP_WIDTH, subsequent_indent=" " * (width + 4)) for line in lines)


def _spelling(flag: flags.Flag) -> str:
    """The flag with its default."""
    if flag.boolean:
        return f"--{flag.name}" if flag.default is False else f"--[no]{flag.name}"
    default = ",".join(map(str, flag.default)) if isinstance(flag.default, list) else flag.default
    return f"--{flag.name}" if default in (None, "") else f"--{flag.name}={default}"
