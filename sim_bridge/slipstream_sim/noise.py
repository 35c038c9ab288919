"""Random numbers that are a pure function of a seed and an index, so that they need no state."""

import numpy as np

from slipstream_sim.compiled import kernel


@kernel
def uniform(seed: float, index: int) -> float:
    """A number in [0, 1), by the SplitMix64 finaliser."""
    bits = (np.uint64(seed) << np.uint64(32)) + np.uint64(index) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) / 2.0**53
