"""Carrying on when a simulator in another process is lost."""

import logging
from collections.abc import Callable

from slipstream.errors import SimulatorError


def with_restarts[Result](work: Callable[[], Result], restarts: int) -> Result:
    """Repeat `work`, which must begin with a reset, if the simulator fails under it."""
    for attempt in range(1, restarts + 1):
        try:
            return work()
        except SimulatorError as error:
            logging.getLogger("slipstream").warning(
                "Restart %d of %d: %s", attempt, restarts, error
            )
    return work()
