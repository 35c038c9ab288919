"""Generalised advantage estimation."""

import numpy as np

from slipstream_sim.arrays import Flags, Floats


def estimate_advantages(
    rewards: Floats,
    values: Floats,
    next_values: Floats,
    terminated: Flags,
    ended: Flags,
    discount: float,
    gae_lambda: float,
) -> Floats:
    """REPAINT's equation 3.4, on arrays of steps × environments.

    `next_values` are of the state that each step reached, before any reset. A truncated episode
    is worth that value and a terminated one nothing; no advantage reaches back past either.
    """
    advantages: Floats = rewards + discount * np.where(terminated, 0.0, next_values) - values
    carried = discount * gae_lambda * ~ended
    for step in reversed(range(len(rewards) - 1)):
        advantages[step] += carried[step] * advantages[step + 1]
    return advantages
