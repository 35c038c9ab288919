"""What PPO and DQN share: gradient steps on whatever samples and losses they are given."""

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from slipstream.algorithms.adam import Adam
from slipstream.algorithms.gradients import Gradient, Result, can_compile
from slipstream.algorithms.losses import Batch, Objective, Part, state_error
from slipstream.algorithms.rollout import Rollout
from slipstream.algorithms.settings import LearnerSettings
from slipstream.errors import TrainingError
from slipstream.policy.policy import Observations, Policy

_CHUNK_VALUES, _LEAST_CHUNK = {"cpu": 2**19, "cuda": 2**24}, 64
_FINAL_RATE = 0.1


class Learner(ABC):
    def __init__(
        self, policy: Policy, settings: LearnerSettings, seed: int, objective: Objective
    ) -> None:
        self.policy, self.settings, self.objective = policy, settings, objective
        if settings.state_weight:
            objective["state_loss"] = (settings.state_weight, state_error)
        self.generator = torch.Generator().manual_seed(seed)
        self._optimizer = Adam(policy, beta_1=0.9, epsilon=1e-5)
        self._taken: Counter[str] = Counter()
        """Gradient steps of each kind so far."""
        self._compiled: dict[str, Callable[..., Result]] = {}

    @abstractmethod
    def digest_own(self, rollout: Rollout) -> Batch:
        """The samples for `objective`, after the policy's own latest rollout."""

    def prepare(self, batch: Batch) -> Batch:
        """Make a minibatch ready for the losses."""
        return batch

    def metrics(self) -> dict[str, float]:
        return {}

    def update(self, parts: Sequence[Part], steps_done: int) -> dict[str, float]:
        """Minimise the parts' objectives over epochs of minibatches; return each loss's mean."""
        settings = self.settings
        annealed = min(steps_done / (settings.anneal_steps or math.inf), 1.0)
        rate = settings.learning_rate * (1 - (1 - _FINAL_RATE) * annealed)
        if not (parts := [part for part in parts if len(part.batch.actions)]):
            return {"learning_rate": rate}

        schedule = list(self._minibatches([len(part.batch.actions) for part in parts]))
        gradient, history = self._gradient(parts, schedule), []
        for rows in schedule:
            figures, *gradients = gradient(rows)
            history.append(figures.tolist())
            if not math.isfinite(sum(history[-1])):
                raise TrainingError(
                    "the loss is NaN or infinite; stopped before the weights took it"
                )
            self._optimizer.step(gradients, rate)
        names = [*(name for part in parts for name in part.objective), "gradient_norm"]
        means = np.mean(history, axis=0).tolist()
        return {"learning_rate": rate} | dict(zip(names, means, strict=True))

    def snapshot(self) -> dict[str, Any]:
        return {
            "weights": self.policy.snapshot(),
            "adam": self._optimizer.snapshot(),
            "generator": self.generator.get_state().numpy(),
            "taken": dict(self._taken),
        }

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self.policy.restore(snapshot["weights"])
        self._optimizer.restore(snapshot["adam"])
        self.generator.set_state(torch.tensor(snapshot["generator"]))
        self._taken = Counter(snapshot["taken"])

    def _minibatches(self, sizes: list[int]) -> Iterator[tuple[Tensor, ...]]:
        """The first part sets their number. One with fewer samples than that repeats them."""
        count = math.ceil(sizes[0] / self.settings.minibatch)
        for _ in range(self.settings.passes):
            orders = [torch.randperm(size, generator=self.generator) for size in sizes]
            padded = [order.repeat(math.ceil(count / len(order))) for order in orders]
            splits = [order.to(self.policy.device).tensor_split(count) for order in padded]
            yield from zip(*splits, strict=True)

    def _gradient(
        self, parts: Sequence[Part], schedule: list[tuple[Tensor, ...]]
    ) -> Callable[[Sequence[Tensor]], Result]:
        """Compiling changes the last bits, so when it happens depends on the past alone."""
        gradient = Gradient(self.policy, parts, self.settings.max_grad_norm, self.prepare)
        kind, after = gradient.kind, self.settings.compile_after
        even = len({tuple(map(len, rows)) for rows in schedule}) == 1
        pure = all(part.pure for part in parts)
        if after is None or not (even and pure and can_compile(self.policy)):
            return gradient
        if self._taken[kind] < after:
            self._taken[kind] += len(schedule)
            return gradient
        if kind not in self._compiled:
            self._compiled[kind] = gradient.compile_kind(schedule[0])
        return gradient.bind(self._compiled[kind])


def in_chunks(
    function: Callable[[Observations], list[Tensor]], observations: Observations
) -> list[Tensor]:
    """Apply `function` a few rows at a time, so that images stay in the processor's cache."""
    parts = observations.values()
    values = sum(math.prod(part.shape[1:]) for part in parts)
    room = _CHUNK_VALUES[next(iter(parts)).device.type]
    chunks = zip(*(part.split(max(room // values, _LEAST_CHUNK)) for part in parts), strict=True)
    results = [function(dict(zip(observations, chunk, strict=True))) for chunk in chunks]
    return [torch.cat(parts) for parts in zip(*results, strict=True)]
