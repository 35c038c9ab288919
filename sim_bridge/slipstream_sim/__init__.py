"""Slipstream's environments. Importing this package registers them with gymnasium."""

from typing import TYPE_CHECKING

import gymnasium

from slipstream_sim.errors import InputError, SimulatorError

if TYPE_CHECKING:
    from slipstream_sim.racing.tracks.track import Track

__all__ = ["InputError", "SimulatorError", "Track"]

gymnasium.register(
    "Race-v0",
    entry_point="slipstream_sim.racing.env:RaceEnv",
    vector_entry_point="slipstream_sim.racing.vector_env:RaceVectorEnv",
)
gymnasium.register(
    "Atari-v0",
    entry_point="slipstream_sim.atari.env:AtariEnv",
    vector_entry_point="slipstream_sim.atari.env:AtariVectorEnv",
)
for _robot in ("Reacher", "Ant"):
    gymnasium.register(
        f"Weighted{_robot}-v0",
        entry_point="slipstream_sim.mujoco.env:RobotEnv",
        vector_entry_point="slipstream_sim.mujoco.env:RobotVectorEnv",
        kwargs={"robot": f"{_robot}-v5"},
    )


def __getattr__(name: str) -> object:
    # Track brings in numba, which reading a config should not have to wait for.
    if name == "Track":
        from slipstream_sim.racing.tracks.track import Track

        return Track
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
