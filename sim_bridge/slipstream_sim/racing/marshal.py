"""DeepRacer's race rules: continuous laps, in which a mishap costs a reset and a penalty."""

from typing import Any

import numpy as np
from gymnasium.vector import VectorWrapper

from slipstream_sim.racing import car
from slipstream_sim.racing.settings import RaceRules
from slipstream_sim.racing.vector_env import RaceVectorEnv


class Marshal(VectorWrapper):
    """An episode is a whole race. The environment below must not reset by itself.

    `info` describes a car before it was put back, and gains `penalty_s` and `lap_ended`.
    """

    env: RaceVectorEnv

    def __init__(self, env: RaceVectorEnv, rules: RaceRules) -> None:
        super().__init__(env)
        self._rules = rules
        self._laps, self._resets = np.zeros((2, env.num_envs), np.int64)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        chosen = (options or {}).get("reset_mask", slice(None))
        self._laps[chosen] = self._resets[chosen] = 0
        return self.env.reset(seed=seed, options=options)

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        observation, rewards, _, _, info = self.env.step(actions)
        race, rules = self.env.race, self._rules
        status = race.cars["status"].copy()
        lapped, out_of_time = status == car.LAP_COMPLETE, status == car.TIME_UP
        stopped = (status > car.IN_PROGRESS) & ~lapped & ~out_of_time
        penalties = stopped * np.where(
            status == car.CRASHED, rules.crash_penalty_s, rules.off_track_penalty_s
        )
        self._laps += lapped
        self._resets += stopped
        finished = self._laps >= rules.laps
        retired = out_of_time | (self._resets > rules.max_resets)

        if (lapped & ~finished).any():
            closed = np.array([track.closed for track in race.tracks])[race.cars["track"]]
            race.begin_next_lap(lapped & ~finished & closed)
            if (again := lapped & ~finished & ~closed).any():
                observation, _ = self.env.reset(options={"reset_mask": again})
        if (chosen := np.flatnonzero(stopped & ~retired)).size:
            observation = self.env.put_back(chosen, penalties[chosen])
        rulings = {"penalty_s": penalties, "lap_ended": lapped | retired}
        return observation, rewards, finished, retired, info | rulings
