"""Lists of whole numbers, such as `3,15,33-40`."""

import re
from collections.abc import Iterable

from cem_jax.errors import InputError

MOST = 100_000  # numbers in one list
_PART = re.compile(r"([0-9]{1,30})(?:\s*[-–−]\s*([0-9]{1,30}))?")


def as_text(numbers: int | str | Iterable[int]) -> str:
    """Numbers given in Python, as they would be typed in a flag."""
    if isinstance(numbers, range) and numbers.step == 1 and len(numbers) > 1:
        return f"{numbers[0]}-{numbers[-1]}"
    if isinstance(numbers, Iterable) and not isinstance(numbers, str):
        return ",".join(map(str, numbers))
    return str(numbers)


def parse_numbers(text: str, what: str, low: int, high: int) -> list[int]:
    """The numbers in the order given, each once, all from `low` to `high`. `what` names them in errors.

    >>> parse_numbers("7,2-4,3", "--seeds", 0, 9)
    [7, 2, 3, 4]
    """
    numbers: list[int] = []
    for part in map(str.strip, text.split(",")):
        match = _PART.fullmatch(part)
        if not match:
            raise InputError(f"{what}: {part[:40]!r} is not a whole number or a range such as 3-7.")
        first, last = int(match[1]), int(match[2] or match[1])
        if first > last:
            raise InputError(f"{what}: the range {part} runs backwards.")
        if first < low or last > high:
            raise InputError(f"{what}: {part} is not within {low} to {high}.")
        if len(numbers) + last - first >= MOST:
            raise InputError(f"{what}: a list may hold at most {MOST} numbers.")
        numbers += range(first, last + 1)
    return list(dict.fromkeys(numbers))
