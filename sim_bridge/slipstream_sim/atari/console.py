"""What `Atari-v0` needs of a batch of games."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

import numpy as np

from slipstream_sim.arrays import Flags, Floats, Ints, Pixels


class Screens(NamedTuple):
    frames: Pixels
    """N×84×84."""
    lives: Ints


class Outcome(NamedTuple):
    screens: Screens
    points: Floats
    over: Flags
    out_of_time: Flags


class Console(Protocol):
    choices: int
    """How many actions there are."""

    def reset(self, mask: Flags, rng: np.random.Generator, reseed: bool) -> Screens:
        """Start new games. With `reseed`, they depend on `rng` alone."""

    def step(self, actions: Ints) -> Outcome: ...

    def snapshot(self) -> dict[str, Any]: ...

    def restore(self, snapshot: Mapping[str, Any]) -> None: ...
