"""From a learner's actions to steering and speed."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from slipstream_sim.arrays import Floats
from slipstream_sim.errors import InputError
from slipstream_sim.racing.settings import ContinuousActions

_DEGREES_PER_MPS = 10.0
"""Of steering, that are as far from a command as 1 m/s is."""


class Actions:
    """A discrete table, or two numbers from −1 to 1 that span the given ranges."""

    def __init__(self, settings: list[tuple[float, float]] | ContinuousActions) -> None:
        self.space: spaces.Discrete[np.int64] | spaces.Box
        if isinstance(settings, ContinuousActions):
            self.space = spaces.Box(-1.0, 1.0, (2,), np.float32)
            self.controls: Floats = np.array([settings.steering_deg, settings.speed_mps]).T
            """Steering (degrees) and speed (m/s): of each table entry, or of actions −1 and 1."""
        else:
            self.space = spaces.Discrete(len(settings))
            self.controls = np.array(settings, np.float64)

    def commands(self, actions: ArrayLike, cars: int) -> Floats:
        """N×2 steering and speed."""
        given = np.asarray(actions)
        if isinstance(self.space, spaces.Box):
            if given.shape == (cars, 2) and np.isfinite(given).all():
                low, high = self.controls
                commands: Floats = low + (given.clip(-1, 1) + 1) / 2 * (high - low)
                return commands
        elif (
            given.shape == (cars,)
            and given.dtype.kind in "iu"
            and given.min() >= 0
            and given.max() < len(self.controls)
        ):
            return self.controls.take(given, axis=0)
        raise InputError(f"expected {cars} action(s) from {self.space}, got {given.tolist()!s:.80}")

    def nearest(self, commands: Floats) -> NDArray[Any]:
        """The actions that come closest to N×2 steering and speed."""
        if isinstance(self.space, spaces.Box):
            low, high = self.controls
            return np.asarray(2 * (commands - low) / (high - low) - 1, np.float32).clip(-1, 1)
        gaps = (commands[:, None] - self.controls) / (_DEGREES_PER_MPS, 1)
        return np.asarray(np.square(gaps).sum(axis=2).argmin(axis=1))
