"""Vector environments for a config, each able to save and restore its state."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, SyncVectorEnv, VectorEnv

from slipstream.errors import InputError
from slipstream.policy.spec import (
    ADVICE,
    STATE,
    Action,
    Input,
    PolicySpec,
    describe_action,
    describe_inputs,
)
from slipstream.runs.config import RACE_ID, AtariConfig, Config, RaceConfig, RobotConfig
from slipstream_sim.mujoco.env import RobotVectorEnv

type Envs = VectorEnv[Any, Any, Any]


def open_envs(run: Config, count: int, render: bool = False) -> Envs:
    """Environments that reset only when told to."""
    config, mode = run.env, "rgb_array" if render else None
    if isinstance(config, RobotConfig):
        return RobotVectorEnv(
            config.id,
            count,
            config.reward,
            config.contacts,
            run.threads,
            mode,
            AutoresetMode.DISABLED,
        )
    if isinstance(config, RaceConfig):
        settings = config.model_dump(exclude={"id", "count", "restarts"})
        return gymnasium.make_vec(RACE_ID, count, autoreset_mode=AutoresetMode.DISABLED, **settings)
    if isinstance(config, AtariConfig):
        settings = config.model_dump(exclude={"id", "count"}) | {"threads": run.threads}
        return gymnasium.make_vec(
            "Atari-v0", count, render_mode=mode, autoreset_mode=AutoresetMode.DISABLED, **settings
        )
    kwargs: dict[str, Any] = config.options | ({"render_mode": mode} if render else {})
    try:
        return _JournalledEnvs(
            [lambda: _Journal(gymnasium.make(config.id, **kwargs))] * count,
            autoreset_mode=AutoresetMode.DISABLED,
        )
    except (gymnasium.error.Error, ImportError, TypeError) as error:
        if isinstance(error, gymnasium.error.DependencyNotInstalled) and "mujoco" in str(error):
            raise InputError(
                f"{config.id} needs MuJoCo: run pip install '.[mujoco]' in Slipstream's folder"
            ) from None
        hint = " Try the pong preset with env.game=NAME." if config.id.startswith("ALE/") else ""
        raise InputError(f"env {config.id}: {str(error).splitlines()[0]}{hint}") from None


def describe_spaces(envs: Envs) -> tuple[dict[str, Input], Action]:
    action = describe_action(envs.single_action_space, getattr(envs.unwrapped, "controls", None))
    return describe_inputs(envs.single_observation_space), action


def policy_spec(envs: Envs, config: Config) -> PolicySpec:
    state_size, network = 0, config.network
    if network.critic == "state":
        _, info = envs.reset(seed=0)
        if STATE not in info:
            raise InputError(f"network.critic=state needs an environment whose info has {STATE!r}")
        state_size = info[STATE].shape[1]
    if config.advised and ADVICE not in envs.reset(seed=0)[1]:
        raise InputError(
            f"ppo.advice_weight needs {ADVICE!r} in info; a race has it with env.pilot=true"
        )
    inputs, action = describe_spaces(envs)
    if config.algorithm == "dqn" and not action.choices:
        raise InputError(f"algorithm=dqn needs discrete actions, and these are {action}")
    spec = PolicySpec(
        inputs=inputs,
        action=action,
        state_size=state_size,
        network=network,
        algorithm=config.algorithm,
    )
    if config.augmentation.kind != "none" and not spec.sees_images:
        raise InputError("augmentation alters images, and this environment gives none")
    return spec


class _Journal(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Seeds every episode and notes its actions, so that replaying them restores its state."""

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        super().__init__(env)
        self._seed, self._episode = 0, 0
        self._actions: list[Any] = []

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        self._seed, self._episode = (self._seed, self._episode + 1) if seed is None else (seed, 0)
        self._actions = []
        state = np.random.SeedSequence([self._seed, self._episode]).generate_state(1)
        return self.env.reset(seed=int(state[0] >> 1), options=options or None)

    def step(self, action: Any) -> Any:
        self._actions.append(action.copy())
        return self.env.step(action)

    def snapshot(self) -> dict[str, Any]:
        return {"seed": self._seed, "episode": self._episode, "actions": np.array(self._actions)}

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self._seed, self._episode = snapshot["seed"], snapshot["episode"] - 1
        self.reset()
        for action in snapshot["actions"]:
            self.step(action)


class _JournalledEnvs(SyncVectorEnv):
    def snapshot(self) -> list[dict[str, Any]]:
        return list(self.call("snapshot"))

    def restore(self, snapshots: list[dict[str, Any]]) -> None:
        for env, snapshot in zip(self.envs, snapshots, strict=True):
            env.get_wrapper_attr("restore")(snapshot)
