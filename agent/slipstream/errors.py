"""The errors that the command line reports in one line."""

from slipstream_sim.errors import InputError

__all__ = ["InputError", "TrainingError"]


class TrainingError(RuntimeError):
    """Work that began well could not go on. What was saved before is intact."""
