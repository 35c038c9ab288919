"""`Race-v0` for a batch of cars."""

from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from slipstream_sim.arrays import Arrays, Flags, Floats, Ints
from slipstream_sim.errors import InputError
from slipstream_sim.racing.car import STATUSES
from slipstream_sim.racing.env import METADATA
from slipstream_sim.racing.race import INFO_FIELDS, Race
from slipstream_sim.racing.settings import RaceSettings

MAX_CARS = 16_384
_STATUS_NAMES = np.array(STATUSES, dtype=object)


class RaceVectorEnv(VectorEnv[Any, Any, Any]):
    """`RaceEnv`, natively batched, in any of gymnasium's autoreset modes."""

    def __init__(
        self,
        num_envs: int = 1,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **settings: Any,
    ) -> None:
        if not 1 <= num_envs <= MAX_CARS:
            raise InputError(f"num_envs must be from 1 to {MAX_CARS:,}, got {num_envs}")
        self._mode = AutoresetMode(autoreset_mode)
        self.race = Race(RaceSettings.parse(settings), num_envs)
        self.num_envs, self.render_mode = num_envs, render_mode
        self.metadata = METADATA | {"autoreset_mode": self._mode}
        self.single_observation_space = self.race.observation_space
        self.single_action_space = self.race.actions.space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.controls = self.race.actions.controls
        self._sensors: Arrays = {}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Arrays, dict[str, Any]]:
        """Reset the cars in `options["reset_mask"]`, or all, spread from `options["start"]`."""
        super().reset(seed=seed)
        options = options or {}
        if "reset_mask" in options and self._sensors:
            self._sensors = {name: reading.copy() for name, reading in self._sensors.items()}
            self._restart(options["reset_mask"])
        else:
            if seed is not None or "start" in options or not self._sensors:
                self.race.spread(self.np_random, options.get("start"), options.get("episode", 0))
            self._sensors = self.race.reset(self.np_random, np.arange(self.num_envs))
        return dict(self._sensors), self._info({})

    def step(self, actions: Any) -> tuple[Arrays, Floats, Flags, Flags, dict[str, Any]]:
        if not self._sensors:
            raise ResetNeeded("call reset before step")
        stale = np.logical_or(*self.race.endings())
        self._sensors, rewards, terms = self.race.step(actions)
        if self._mode is AutoresetMode.NEXT_STEP and stale.any():
            self._restart(stale)
            for values in (rewards, *terms.values()):
                values[stale] = 0
        terminated, truncated = self.race.endings()
        info = self._info(terms)

        if self._mode is AutoresetMode.SAME_STEP and (ended := terminated | truncated).any():
            last_seen = np.full(self.num_envs, None)
            for i in np.flatnonzero(ended):
                last_seen[i] = {name: reading[i].copy() for name, reading in self._sensors.items()}
            final = _with_masks({"final_obs": last_seen, "final_info": info}, ended)
            self._restart(ended)
            info = self._info(terms) | final
        return dict(self._sensors), rewards, terminated, truncated, info

    def put_back(self, chosen: Ints, held_s: Floats) -> Arrays:
        """As `Race.put_back`, and return every car's observation."""
        self._sensors = {name: reading.copy() for name, reading in self._sensors.items()}
        for name, reading in self.race.put_back(chosen, held_s).items():
            self._sensors[name][chosen] = reading
        return dict(self._sensors)

    def render(self) -> Any:
        from slipstream_sim.racing.picture import draw_race

        return draw_race(self.race, self._sensors) if self.render_mode else None

    def snapshot(self) -> dict[str, Any]:
        """Arrays and plain values, from which `restore` carries on exactly."""
        rng = self.np_random.bit_generator.state
        return {"race": self.race.snapshot(), "sensors": dict(self._sensors), "rng": rng}

    def restore(self, snapshot: dict[str, Any]) -> None:
        self.race.restore(snapshot["race"])
        self._sensors = dict(snapshot["sensors"])
        self.np_random.bit_generator.state = snapshot["rng"]

    def close_extras(self, **kwargs: Any) -> None:
        self.race.close()

    def _restart(self, mask: Flags) -> None:
        chosen = np.flatnonzero(mask)
        for name, reading in self.race.reset(self.np_random, chosen).items():
            self._sensors[name][chosen] = reading

    def _info(self, terms: dict[str, Floats]) -> dict[str, Any]:
        cars, everyone = self.race.cars, np.ones(self.num_envs, np.bool_)
        info: dict[str, Any] = {name: cars[name].copy() for name in INFO_FIELDS}
        info["status"] = _STATUS_NAMES[cars["status"]]
        info |= self.race.for_learners()
        if terms:
            info["reward_terms"] = _with_masks(terms, everyone)
        return _with_masks(info, everyone)


def _with_masks(info: dict[str, Any], mask: Flags) -> dict[str, Any]:
    """Gymnasium pairs each key with `_key`, which says which environments have a value."""
    return info | {f"_{name}": mask for name in info}
