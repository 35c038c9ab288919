"""The errors that the command line reports in one line."""

from slipstream_sim.errors import InputError, SimulatorError

__all__ = ["InputError", "SimulatorError", "TrainingError"]


class TrainingError(RuntimeError):
    """Work that began well could not go on. What was saved before is intact."""
