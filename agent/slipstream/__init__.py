"""Train, evaluate and export policies. Each function does what the command of its name does."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from slipstream.api import (
        adapt,
        evaluate,
        export,
        import_deepracer,
        load_policy,
        report,
        robustness,
        study,
        train,
    )
    from slipstream.errors import InputError, SimulatorError, TrainingError
    from slipstream.runs.remote import Remote

__all__ = [
    "InputError",
    "Remote",
    "SimulatorError",
    "TrainingError",
    "adapt",
    "evaluate",
    "export",
    "import_deepracer",
    "load_policy",
    "report",
    "robustness",
    "study",
    "train",
]


def __getattr__(name: str) -> object:
    # The command line lives in this package, and `--help` should not wait for its libraries.
    if name in __all__:
        from slipstream import api

        return getattr(api, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
