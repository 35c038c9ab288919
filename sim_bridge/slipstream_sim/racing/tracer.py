"""Each episode of a batch of cars, as the rows of a DeepRacer trace."""

from collections.abc import Callable, Mapping
from typing import Any, cast

import numpy as np
from gymnasium.vector import VectorEnv, VectorWrapper

from slipstream_sim.arrays import Flags, Floats
from slipstream_sim.racing.car import STATUSES
from slipstream_sim.racing.vector_env import RaceVectorEnv
from slipstream_sim.racing.vehicle import STEP_S

COLUMNS = (
    *("steps", "X", "Y", "yaw", "steer", "throttle", "action", "reward", "done"),
    *("all_wheels_on_track", "progress", "closest_waypoint", "track_len", "tstamp"),
    *("episode_status", "pause_duration"),
)
"""A status is its place in `STATUSES`, and a continuous action is −1."""


class Tracer(VectorWrapper):
    """Above a race that does not reset by itself. Under race rules, each lap is an episode."""

    def __init__(
        self,
        env: VectorEnv[Any, Any, Any],
        keep: Callable[[Floats], None],
        first_only: bool = False,
    ) -> None:
        """With `first_only`, a car is followed from a reset of all until its first ending.

        The option `counted` of such a reset leaves the other cars out.
        """
        super().__init__(env)
        self._keep, self._first_only = keep, first_only
        self._race = cast(RaceVectorEnv, env.unwrapped)
        self._lengths = np.array([track.length for track in self._race.race.tracks])
        self._clocks, self._followed = np.zeros(env.num_envs), np.ones(env.num_envs, np.bool_)
        self._rows: list[list[Floats]] = [[] for _ in range(env.num_envs)]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        if (chosen := (options or {}).get("reset_mask")) is None:
            chosen = np.ones(self.num_envs, np.bool_)
            self._followed = (options or {}).get("counted", chosen)
        for car in np.flatnonzero(chosen):
            self._rows[car] = []
        self._note(info, chosen, 0, 0.0, False)
        return observation, info

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        observation, rewards, terminated, truncated, info = self.env.step(actions)
        ended = info.get("lap_ended", terminated | truncated)
        self._clocks += STEP_S
        self._note(info, self._followed, actions, rewards, ended)
        self._clocks += info.get("penalty_s", 0.0)
        for car in np.flatnonzero(ended & self._followed):
            self._keep(np.array(self._rows[car]))
            self._rows[car] = []
        if self._first_only:
            self._followed = self._followed & ~(terminated | truncated)
        return observation, rewards, terminated, truncated, info

    def snapshot(self) -> dict[str, Any]:
        rows = [np.array(each) for each in self._rows]
        return {"race": self._race.snapshot(), "clocks": self._clocks, "rows": rows}

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self._race.restore(snapshot["race"])
        self._clocks[:], self._rows = snapshot["clocks"], [list(each) for each in snapshot["rows"]]

    def _note(
        self, info: Mapping[str, Any], cars: Flags, actions: Any, rewards: Any, ended: Any
    ) -> None:
        columns = (
            info["steps"] + 1,
            *(info[name] for name in ("x", "y", "heading", "steering", "throttle")),
            -1 if self.single_action_space.shape else actions,
            rewards,
            ended,
            *(info[name] for name in ("all_wheels_on_track", "progress", "closest_waypoint")),
            self._lengths[info["track"]],
            self._clocks,
            [STATUSES.index(each) for each in info["status"]],
            info.get("penalty_s", 0.0),
        )
        table = np.column_stack(np.broadcast_arrays(*columns))
        for car in np.flatnonzero(cars):
            self._rows[car].append(table[car].copy())
