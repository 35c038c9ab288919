"""The noise that an evaluation adds to what a policy sees and does."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from slipstream.policy.policy import Policy
from slipstream.policy.spec import centre_and_reach, flatten
from slipstream.runs.config import EvaluationSettings
from slipstream_sim.alterations import add_noise


class NoisyDriver:
    """Strengths are shares of half the range of each value, or of 1 where it has no bounds."""

    def __init__(self, policy: Policy, settings: EvaluationSettings, seed: int) -> None:
        self._policy, self._settings = policy, settings
        self._rng = np.random.default_rng(seed)
        self._held: list[NDArray[Any]] = []

    def act(self, observation: Any) -> NDArray[Any]:
        self._held = self._held or [self._choose(observation)] * self._settings.frame_every
        return self._held.pop()

    def _choose(self, observation: Any) -> NDArray[Any]:
        if self._settings.observation_noise:
            given = flatten(observation)
            observation = {name: self._see(name, given[name]) for name in self._policy.spec.inputs}
        actions = self._policy.act(observation)
        return self._fumble(actions) if self._settings.action_noise else actions

    def _see(self, name: str, values: NDArray[Any]) -> NDArray[Any]:
        spec, strength = self._policy.spec.inputs[name], self._settings.observation_noise
        if spec.kind == "image":
            return add_noise(values, strength * 127.5, self._rng)
        if spec.kind == "category":
            return values
        reach = centre_and_reach(spec.bounds)[1].reshape(spec.shape) if spec.bounds else 1.0
        return np.asarray(values + strength * reach * self._rng.normal(size=values.shape))

    def _fumble(self, actions: NDArray[Any]) -> NDArray[Any]:
        """A discrete action is replaced at random, with the strength as its chance."""
        action, strength, rng = self._policy.spec.action, self._settings.action_noise, self._rng
        if action.bounds is None:
            random = action.first + rng.integers(action.choices or 1, size=len(actions))
            return np.where(rng.random(len(actions)) < strength, random, actions)
        rows = actions.reshape(len(actions), -1)
        rows = rows + strength * centre_and_reach(action.bounds)[1] * rng.normal(size=rows.shape)
        return np.asarray(rows.clip(*action.bounds).reshape(actions.shape), actions.dtype)
