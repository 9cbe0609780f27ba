"""The one error that is the user's to mend."""


class InputError(ValueError):
    """Bad input. The message names the cause in a line or two; the commands print it and exit with 2."""
