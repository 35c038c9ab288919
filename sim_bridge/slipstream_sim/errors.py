"""The errors that a caller can act on."""


class InputError(ValueError):
    """A bad setting, file or folder. The message is one line that names the cause."""


class SimulatorError(RuntimeError):
    """A simulator died or stopped answering. Its episodes are lost; a reset starts it again."""
