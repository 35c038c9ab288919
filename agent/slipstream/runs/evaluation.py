"""Playing the deterministic policy for whole episodes."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from slipstream.errors import InputError
from slipstream.policy.bank import FeatureBank
from slipstream.policy.policy import Policy
from slipstream.runs.config import EvaluationSettings
from slipstream.runs.environments import Envs
from slipstream.runs.noise import NoisyDriver
from slipstream_sim.arrays import Flags, Floats

FILMED_STEPS = 3000

type Onlooker = Callable[[Any, Flags], None]
"""Is shown each step's observation, and which environments' episodes count."""


class Scorecard:
    """Follows one evaluation. Environments with more to tell extend it."""

    def __init__(self, envs: Envs) -> None:
        self.envs = envs
        self.returns: list[float] = []
        self.bank = FeatureBank()

    def reset_options(self, seed: int, share: float) -> dict[str, Any] | None:
        """For the next round, which follows this share of the evaluation's episodes."""
        return None

    def observe(self, observation: Any, info: Mapping[str, Any], running: Flags) -> None:
        """See one step, in which only the episodes marked as running count."""

    def close_round(self, returns: Floats) -> None:
        """The episodes of the first `len(returns)` environments are over."""
        self.returns += returns.tolist()

    def summary(self) -> dict[str, Any]:
        return {"episodes": len(self.returns), "mean_return": float(np.mean(self.returns))}

    def rank(self) -> list[float]:
        """Greater is better."""
        return [float(np.mean(self.returns))]

    def recording(self) -> dict[str, Any]:
        """What a report draws."""
        return {}


class FilmCard(Scorecard):
    """Also keeps what the first environment renders during its first episode."""

    def __init__(self, envs: Envs) -> None:
        super().__init__(envs)
        self._frames: list[Any] = []

    def observe(self, observation: Any, info: Mapping[str, Any], running: Flags) -> None:
        if running[0] and not self.returns and len(self._frames) < FILMED_STEPS:
            try:
                self._frames.append(self._render_first())
            except Exception as error:  # Each environment's renderer fails in its own way.
                raise InputError(f"the environment cannot render a video: {error}") from error

    def _render_first(self) -> Any:
        envs: Any = self.envs
        return envs.envs[0].render() if hasattr(envs, "envs") else envs.render()[0]

    def recording(self) -> dict[str, Any]:
        return {"film": self._frames, "fps": self.envs.metadata.get("render_fps", 30)}


def play(
    policy: Policy,
    card: Scorecard,
    settings: EvaluationSettings,
    seed: int,
    between_steps: Callable[[], None] = lambda: None,
    onlooker: Onlooker = lambda observation, running: None,
) -> None:
    """Fill in the card, in rounds of one episode per environment."""
    envs, driver = card.envs, NoisyDriver(policy, settings, seed)
    while (left := settings.episodes - len(card.returns)) > 0:
        options = card.reset_options(seed, len(card.returns) / settings.episodes)
        running = np.arange(envs.num_envs) < left
        options = options and options | {"counted": running}
        observation, _ = envs.reset(seed=seed + len(card.returns), options=options)
        returns, idle = np.zeros((2, envs.num_envs))
        for _ in range(settings.max_steps):
            between_steps()
            observation, rewards, terminated, truncated, info = envs.step(driver.act(observation))
            returns += np.where(running, rewards, 0.0)
            card.observe(observation, info, running)
            onlooker(observation, running)
            ended = terminated | truncated
            idle = np.where(rewards, 0, idle + 1)
            running = running & ~ended & (idle < (settings.idle_steps or np.inf))
            if not running.any():
                break
            if ended.any():
                observation, _ = envs.reset(options={"reset_mask": ended})
        card.close_round(returns[:left])
