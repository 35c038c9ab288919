"""A natively batched environment as a plain one."""

from collections.abc import Mapping
from typing import Any

import gymnasium
from gymnasium.vector import VectorEnv


class LoneEnv(gymnasium.Env[Any, Any]):
    """Takes a batch of one that does not reset itself."""

    metadata = {"render_modes": ["rgb_array"]}

    def __init__(self, batch: VectorEnv[Any, Any, Any]) -> None:
        self._batch, self.render_mode = batch, batch.render_mode
        self.metadata = self.metadata | {"render_fps": batch.metadata["render_fps"]}
        self.observation_space = batch.single_observation_space
        self.action_space = batch.single_action_space

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        return self._batch.reset(seed=seed)[0][0], {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        seen, reward, terminated, truncated, info = self._batch.step([action])
        return seen[0], reward.item(), terminated.item(), truncated.item(), _first(info)

    def render(self) -> Any:
        return (self._batch.render() or [None])[0]

    def close(self) -> None:
        self._batch.close()


def _first(info: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: _first(values) if isinstance(values, Mapping) else values.item()
        for name, values in info.items()
    }
