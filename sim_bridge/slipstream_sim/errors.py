"""The error raised for anything that a user supplied and can correct."""


class InputError(ValueError):
    """A bad setting, file or folder. The message is one line that names the cause."""
