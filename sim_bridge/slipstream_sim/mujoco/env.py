"""The weighted tasks as gymnasium environments."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from slipstream_sim.arrays import Flags, Floats
from slipstream_sim.errors import InputError
from slipstream_sim.lone import LoneEnv
from slipstream_sim.mujoco.robots import ROBOTS
from slipstream_sim.task import Task


class RobotVectorEnv(VectorEnv[Any, Any, Any]):
    """`robot` is `Reacher-v5` or `Ant-v5`, and `reward` has weights by feature."""

    def __init__(
        self,
        robot: str,
        num_envs: int = 1,
        reward: Mapping[str, float] | None = None,
        contacts: bool = True,
        threads: int | None = None,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    ) -> None:
        self._robot, self._mode = ROBOTS[robot], AutoresetMode(autoreset_mode)
        if self._mode is AutoresetMode.SAME_STEP:
            raise InputError("autoreset_mode must be NEXT_STEP or DISABLED")
        try:
            self._task = Task(self._robot.features, self._robot.weights(reward))
            from slipstream_sim.mujoco.physics import Physics
        except ValueError as error:
            raise InputError(f"reward: {error}") from None
        except ImportError:
            raise InputError(
                f"{robot} needs MuJoCo: run pip install '.[mujoco]' in Slipstream's folder"
            ) from None
        options: dict[str, Any] = {"render_mode": render_mode}
        if not contacts and "contact" in self._robot.features:
            options["include_cfrc_ext_in_observation"] = False
        self.physics = Physics(robot, num_envs, threads, options)
        self.envs = self.physics.envs
        self.num_envs, self.render_mode = num_envs, render_mode
        self.metadata = self.envs[0].metadata | {"autoreset_mode": self._mode}
        self.single_observation_space = self.envs[0].observation_space
        self.single_action_space = self.envs[0].action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._limit = gymnasium.spec(robot).max_episode_steps or 0
        self._steps, self._ended = np.zeros(num_envs, np.int64), np.zeros(num_envs, np.bool_)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        super().reset(seed=seed)
        self._restart((options or {}).get("reset_mask", np.ones(self.num_envs, np.bool_)))
        return self._observe(), {}

    def step(self, actions: Any) -> tuple[Floats, Floats, Flags, Flags, dict[str, Any]]:
        controls = np.asarray(actions, np.float64)
        if controls.shape != self.action_space.shape:
            raise InputError(f"expected actions of {self.action_space.shape}, got {controls.shape}")
        state = self.physics.step(controls)
        rewards, terms = self._task.score(state)
        terminated = self._robot.fallen(state)
        self._steps += 1
        if self._mode is AutoresetMode.NEXT_STEP and self._ended.any():
            for values in (rewards, terminated, *terms.values()):
                values[self._ended] = 0
            self._restart(self._ended)
        truncated = self._steps >= self._limit
        self._ended = terminated | truncated
        return self._observe(), rewards, terminated, truncated, {"reward_terms": terms}

    def render(self) -> Any:
        return tuple(env.render() for env in self.envs)

    def snapshot(self) -> dict[str, Any]:
        rng = self.np_random.bit_generator.state
        return {"physics": self.physics.snapshot(), "steps": self._steps.copy(), "rng": rng}

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self.physics.restore(snapshot["physics"])
        self._steps[:], self.np_random.bit_generator.state = snapshot["steps"], snapshot["rng"]

    def close_extras(self, **kwargs: Any) -> None:
        self.physics.close()

    def _observe(self) -> Floats:
        """Contact forces come last, where they can be left out."""
        return self._robot.observe(self.physics.state)[:, : self.envs[0].observation_space.shape[0]]

    def _restart(self, mask: Flags) -> None:
        self.physics.reset(np.flatnonzero(mask).tolist(), self.np_random)
        self._steps[mask], self._ended = 0, self._ended & ~mask


class RobotEnv(LoneEnv):
    def __init__(self, **settings: Any) -> None:
        super().__init__(RobotVectorEnv(autoreset_mode=AutoresetMode.DISABLED, **settings))
