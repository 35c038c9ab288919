"""`Race-v0` for one car."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from slipstream_sim.arrays import Arrays
from slipstream_sim.racing.car import STATUSES
from slipstream_sim.racing.race import INFO_FIELDS, Race
from slipstream_sim.racing.settings import RaceSettings
from slipstream_sim.racing.vehicle import STEP_S

METADATA: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": round(1 / STEP_S)}


class RaceEnv(gymnasium.Env[Arrays, Any]):
    """One lap of a DeepRacer-like track, seen through the car's sensors.

    The keyword arguments are the fields of `RaceSettings`. `docs/racing.md` specifies the
    observations, actions, rewards, episode rules and `info`.
    """

    metadata = METADATA

    def __init__(self, render_mode: str | None = None, **settings: Any) -> None:
        self.race = Race(RaceSettings.parse(settings), cars=1)
        self.render_mode = render_mode
        self.observation_space = self.race.observation_space  # type: ignore[assignment]
        self.action_space = self.race.actions.space
        self.controls = self.race.actions.controls
        self._sensors: Arrays = {}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Arrays, dict[str, Any]]:
        """Start 5% further round than last time, or at `options["start"]`, a share of the lap."""
        super().reset(seed=seed)
        start = (options or {}).get("start")
        if seed is not None or start is not None or not self._sensors:
            self.race.spread(self.np_random, start)
        self._sensors = self.race.reset(self.np_random, np.arange(1))
        return self._observation(), self._info()

    def step(self, action: Any) -> tuple[Arrays, float, bool, bool, dict[str, Any]]:
        if not self._sensors:
            raise ResetNeeded("call reset before step")
        self._sensors, reward, terms = self.race.step([action])
        terminated, truncated = self.race.endings()
        info = self._info()
        info["reward_terms"] = {name: term.item() for name, term in terms.items()}
        return self._observation(), reward.item(), terminated.item(), truncated.item(), info

    def render(self) -> Any:
        from slipstream_sim.racing.picture import draw_race

        return draw_race(self.race, self._sensors)[0] if self.render_mode else None

    def close(self) -> None:
        self.race.close()

    def _observation(self) -> Arrays:
        return {name: reading[0] for name, reading in self._sensors.items()}

    def _info(self) -> dict[str, Any]:
        car = dict(zip(self.race.cars.dtype.names or (), self.race.cars.item(0), strict=True))
        info = {name: car[name] for name in INFO_FIELDS}
        info["status"] = STATUSES[car["status"]]
        return info | {name: values[0] for name, values in self.race.for_learners().items()}
