"""`Atari-v0`: the last four grey 84×84 frames of a game, and its own points as the reward."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from slipstream_sim.alterations import VARIANTS
from slipstream_sim.arrays import Flags, Floats, Pixels
from slipstream_sim.atari.console import Console, Screens
from slipstream_sim.atari.settings import LEVELS_GAME, SIDE, STACK, AtariSettings
from slipstream_sim.errors import InputError
from slipstream_sim.lone import LoneEnv

_ZOOM = 4


def _open_console(settings: AtariSettings, count: int, threads: int | None) -> Console:
    if settings.game == LEVELS_GAME:
        from slipstream_sim.atari.breakout import Breakout

        return Breakout(settings.level, count)
    try:
        from slipstream_sim.atari.emulator import Emulator
    except ImportError:
        raise InputError(
            f"{settings.game} needs ale-py: run pip install '.[atari]' in Slipstream's folder"
        ) from None
    return Emulator(settings, count, threads)


class AtariVectorEnv(VectorEnv[Any, Any, Any]):
    """An episode is a whole game. `info` has `life_lost`, and the points' sign as
    `training_reward`, which is what learners conventionally see.
    """

    def __init__(
        self,
        num_envs: int = 1,
        threads: int | None = None,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **settings: Any,
    ) -> None:
        self._mode, chosen = AutoresetMode(autoreset_mode), AtariSettings.parse(settings)
        if self._mode is AutoresetMode.SAME_STEP:
            raise InputError("autoreset_mode must be NEXT_STEP or DISABLED")
        self.console = _open_console(chosen, num_envs, threads)
        self._alter = VARIANTS[chosen.variant]
        self.num_envs, self.render_mode = num_envs, render_mode
        self.metadata = LoneEnv.metadata | {"render_fps": 15, "autoreset_mode": self._mode}
        self.single_observation_space = spaces.Box(0, 255, (STACK, SIDE, SIDE), np.uint8)
        self.single_action_space = spaces.Discrete(self.console.choices)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._stacks = np.zeros((num_envs, STACK, SIDE, SIDE), np.uint8)
        self._lives, self._ended = np.zeros(num_envs, np.int64), np.zeros(num_envs, np.bool_)
        self._started = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Pixels, dict[str, Any]]:
        super().reset(seed=seed)
        everyone = np.ones(self.num_envs, np.bool_)
        mask = (options or {}).get("reset_mask", everyone) if self._started else everyone
        self._restart(mask, reseed=seed is not None or not self._started)
        self._started = True
        return self._stacks, {}

    def step(self, actions: Any) -> tuple[Pixels, Floats, Flags, Flags, dict[str, Any]]:
        if not self._started:
            raise ResetNeeded("call reset before step")
        chosen = np.ascontiguousarray(actions, np.int64)
        if not self.action_space.contains(chosen):
            raise InputError(f"expected actions in {self.action_space}, got {actions}")
        screens, points, over, out_of_time = self.console.step(chosen)
        life_lost = screens.lives < self._lives
        self._stacks = np.concatenate([self._stacks[:, 1:], self._see(screens)], axis=1)
        if self._mode is AutoresetMode.NEXT_STEP and self._ended.any():
            for values in (points, over, out_of_time, life_lost):
                values[self._ended] = 0
            self._restart(self._ended, reseed=False)
        self._ended = over | out_of_time
        info = {"training_reward": np.sign(points), "life_lost": life_lost}
        return self._stacks, points, over, out_of_time, info

    def render(self) -> Any:
        """What the policy sees, enlarged."""
        latest = self._stacks[:, -1, ..., None]
        return tuple(latest.repeat(3, axis=3).repeat(_ZOOM, axis=2).repeat(_ZOOM, axis=1))

    def snapshot(self) -> dict[str, Any]:
        return {
            "console": self.console.snapshot(),
            "stacks": self._stacks,
            "lives": self._lives.copy(),
            "rng": self.np_random.bit_generator.state,
        }

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self.console.restore(snapshot["console"])
        self._stacks, self._lives[:] = snapshot["stacks"], snapshot["lives"]
        self.np_random.bit_generator.state, self._started = snapshot["rng"], True

    def _see(self, screens: Screens) -> Pixels:
        self._lives[:] = screens.lives
        return self._alter(screens.frames, self.np_random)[:, None]

    def _restart(self, mask: Flags, reseed: bool) -> None:
        first = self._see(self.console.reset(mask, self.np_random, reseed))
        self._stacks = np.where(mask[:, None, None, None], first, self._stacks)
        self._ended = self._ended & ~mask


class AtariEnv(LoneEnv):
    def __init__(self, **settings: Any) -> None:
        super().__init__(AtariVectorEnv(autoreset_mode=AutoresetMode.DISABLED, **settings))
