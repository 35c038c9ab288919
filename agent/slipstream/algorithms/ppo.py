"""The policy-gradient learner. What it learns from, and by which losses, is passed in."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from slipstream.algorithms import losses
from slipstream.algorithms.advantages import estimate_advantages
from slipstream.algorithms.gradients import Gradient, Result, can_compile
from slipstream.algorithms.losses import Batch, Loss, Objective, Part
from slipstream.algorithms.rollout import Rollout
from slipstream.algorithms.settings import PPOSettings
from slipstream.errors import TrainingError
from slipstream.policy.policy import Observations, Policy

_CHUNK = 256
_FINAL_RATE = 0.1
_RESCALINGS = 3
"""Each moves a new critic's outputs too. A few find the returns' level, and many diverge."""


class PPO:
    def __init__(self, policy: Policy, settings: PPOSettings, seed: int) -> None:
        self.policy, self.settings = policy, settings
        self.generator = torch.Generator().manual_seed(seed)
        self._parameters = list(policy.parameters())
        self._optimizer = torch.optim.Adam(self._parameters, eps=1e-5, fused=True)
        self._taken: Counter[str] = Counter()
        """Gradient steps of each kind so far."""
        self._compiled: dict[str, Callable[..., Result]] = {}
        surrogates: dict[str, Loss] = {
            "clip": partial(losses.clipped_surrogate, clip=settings.clip),
            "a2c": losses.plain_gradient,
            "kl": partial(losses.penalised_surrogate, weight=settings.kl_weight),
        }
        self.objective: Objective = {
            "policy_loss": (1.0, surrogates[settings.objective]),
            "value_loss": (settings.value_weight, losses.value_error),
            "entropy": (-settings.entropy_weight, losses.entropy),
        }
        if settings.state_weight:
            self.objective["state_loss"] = (settings.state_weight, losses.state_error)

    @torch.no_grad()
    def digest_own(self, rollout: Rollout) -> Batch:
        """Learn the scale of our own observations and returns, and standardise by it."""
        policy = self.policy
        for senses in filter(None, (policy.senses, policy.state_senses)):
            senses.update(rollout.observations)
        batch = self.digest(rollout)
        policy.value_scale.update(batch.returns[:, None])
        return batch._replace(
            advantages=standardise(batch.advantages), returns=policy.value_scale(batch.returns)
        )

    @torch.no_grad()
    def digest(self, rollout: Rollout) -> Batch:
        """Score anyone's rollout with our critic, in the reward's units."""
        return self._score(rollout, in_chunks(self.policy.senses, rollout.observations))

    @torch.no_grad()
    def _score(self, rollout: Rollout, inputs: list[Tensor]) -> Batch:
        policy, settings = self.policy, self.settings
        states = policy.state_senses(rollout.observations) if policy.state_senses else []
        values = self._values(states or inputs).reshape(rollout.rewards.shape)
        next_values = np.roll(values, -1, axis=0)
        if rollout.cut.any():
            senses = policy.state_senses or policy.senses
            next_values[rollout.cut] = self._values(senses(rollout.after_cuts))
        advantages = estimate_advantages(
            rollout.rewards,
            values,
            next_values,
            rollout.terminated,
            rollout.ended,
            settings.discount,
            settings.gae_lambda,
        )
        flat = partial(torch.tensor, dtype=torch.float32, device=policy.device)
        return Batch(
            inputs=inputs,
            states=states,
            targets=[],
            actions=rollout.actions,
            distributions=rollout.distributions,
            log_probs=policy.head.log_prob(rollout.distributions, rollout.actions),
            advantages=flat(advantages.ravel()),
            returns=flat((advantages + values).ravel()),
        )

    def fit_critic(self, rollout: Rollout, rounds: int) -> None:
        """Train the critic alone, each round on returns that its last one has improved."""
        policy, objective = self.policy, {"value_loss": self.objective["value_loss"]}
        scale, unscaled = policy.value_scale, policy.value_scale.count == 0
        if policy.state_senses and unscaled:
            policy.state_senses.update(rollout.observations)
        inputs = [] if policy.state_senses else in_chunks(policy.senses, rollout.observations)
        for done in range(rounds):
            batch = self._score(rollout, inputs)
            if unscaled and done < _RESCALINGS:
                scale.count.zero_()
                scale.update(batch.returns[:, None])
            self.update([Part(batch._replace(returns=scale(batch.returns)), objective)], 0)

    def update(self, parts: Sequence[Part], steps_done: int) -> dict[str, float]:
        """Minimise the parts' objectives over epochs of minibatches; return each loss's mean."""
        settings = self.settings
        annealed = min(steps_done / (settings.anneal_steps or math.inf), 1.0)
        rate = settings.learning_rate * (1 - (1 - _FINAL_RATE) * annealed)
        self._optimizer.param_groups[0]["lr"] = rate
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
            # Adam skips a parameter with no gradient, so a loss without the critic leaves it be.
            for parameter, found in zip(self._parameters, gradients, strict=True):
                parameter.grad = found
            self._optimizer.step()
        names = [*(name for part in parts for name in part.objective), "gradient_norm"]
        means = np.mean(history, axis=0).tolist()
        return {"learning_rate": rate} | dict(zip(names, means, strict=True))

    def snapshot(self) -> dict[str, Any]:
        names = dict(enumerate(dict(self.policy.named_parameters())))
        moments = self._optimizer.state_dict()["state"]
        return {
            "weights": self.policy.snapshot(),
            "adam": {
                names[index]: {key: value.cpu().numpy() for key, value in state.items()}
                for index, state in sorted(moments.items())
            },
            "generator": self.generator.get_state().numpy(),
            "taken": dict(self._taken),
        }

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self.policy.restore(snapshot["weights"])
        for name, state in snapshot["adam"].items():
            parameter = self.policy.get_parameter(name)
            # Fused Adam reads its moments in the parameter's own memory layout.
            self._optimizer.state[parameter] = {
                key: torch.tensor(value, device=parameter.device)
                if key == "step"
                else torch.empty_like(parameter).copy_(torch.tensor(value))
                for key, value in state.items()
            }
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
        gradient = Gradient(self.policy, parts, self.settings.max_grad_norm)
        kind, after = gradient.kind, self.settings.compile_after
        even = len({tuple(map(len, rows)) for rows in schedule}) == 1
        if after is None or not (even and can_compile(self.policy)):
            return gradient
        if self._taken[kind] < after:
            self._taken[kind] += len(schedule)
            return gradient
        if kind not in self._compiled:
            self._compiled[kind] = gradient.compile_kind(schedule[0])
        return gradient.bind(self._compiled[kind])

    def _values(self, critic_inputs: list[Tensor]) -> np.ndarray[Any, np.dtype[np.float64]]:
        chunks = zip(*(part.split(_CHUNK) for part in critic_inputs), strict=True)
        standardised = torch.cat([self.policy.standardised_value(list(chunk)) for chunk in chunks])
        return self.policy.value_scale.invert(standardised).cpu().double().numpy()


def standardise(advantages: Tensor) -> Tensor:
    spread = advantages.std() if len(advantages) > 1 else 1.0
    return (advantages - advantages.mean()) / (spread + 1e-8)


def in_chunks(
    function: Callable[[Observations], list[Tensor]], observations: Observations
) -> list[Tensor]:
    """Apply `function` a few rows at a time, which bounds the memory that images take."""
    chunks = zip(*(part.split(_CHUNK) for part in observations.values()), strict=True)
    results = [function(dict(zip(observations, chunk, strict=True))) for chunk in chunks]
    return [torch.cat(parts) for parts in zip(*results, strict=True)]
