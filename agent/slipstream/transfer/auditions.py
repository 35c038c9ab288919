"""Short trials of policies on the target task, which need nothing but its rewards."""

from typing import NamedTuple

import numpy as np

from slipstream.algorithms.rollout import Rollout
from slipstream_sim.arrays import Floats

SIZE = (8, 512)
"""Of an audition: environments, and steps over all of them."""


class Worth(NamedTuple):
    """The discounted return of always earning a rollout's mean reward, and ending as often."""

    value: float
    deviations: Floats
    """Each environment's effect on the value. They add up to nothing."""

    @classmethod
    def of(cls, rollout: Rollout, discount: float) -> "Worth":
        rewards, endings = rollout.rewards.mean(axis=0), rollout.terminated.mean(axis=0)
        fading = max(1 - discount, 1e-3) + discount * endings
        value = float(rewards.mean() / fading.mean())
        return cls(value, (rewards - value * fading) / fading.sum())

    @property
    def error(self) -> float:
        return float(np.linalg.norm(self.deviations))

    def beats(self, other: "Worth", errors: float) -> bool:
        """By this many standard errors, in auditions that began from the same states."""
        error = np.linalg.norm(self.deviations - other.deviations)
        return bool(self.value - other.value > errors * error)
