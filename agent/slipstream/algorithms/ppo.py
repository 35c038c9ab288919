"""The policy-gradient learner. What it learns from, and by which losses, is passed in."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from slipstream.algorithms import losses
from slipstream.algorithms.advantages import estimate_advantages
from slipstream.algorithms.losses import Batch, Forward, Objective
from slipstream.algorithms.rollout import Rollout
from slipstream.algorithms.settings import PPOSettings
from slipstream.errors import TrainingError
from slipstream.policy.policy import Observations, Policy

_CHUNK = 256
_FINAL_RATE = 0.1


class PPO:
    def __init__(self, policy: Policy, settings: PPOSettings, seed: int) -> None:
        self.policy, self.settings = policy, settings
        self._parameters = list(policy.parameters())
        self._optimizer = torch.optim.Adam(self._parameters, eps=1e-5, fused=True)
        self._generator = torch.Generator().manual_seed(seed)
        self.objective: Objective = {
            "policy_loss": (1.0, partial(losses.clipped_surrogate, clip=settings.clip)),
            "value_loss": (settings.value_weight, losses.value_error),
            "entropy": (-settings.entropy_weight, losses.entropy),
        }
        if settings.state_weight:
            self.objective["state_loss"] = (settings.state_weight, losses.state_error)

    @torch.no_grad()
    def digest_own(self, rollout: Rollout) -> Batch:
        """Learn the scale of our own observations and returns, and standardise advantages."""
        policy = self.policy
        for senses in filter(None, (policy.senses, policy.state_senses)):
            senses.update(rollout.observations)
        batch = self.digest(rollout)
        policy.value_scale.update(batch.returns[:, None])
        return batch._replace(advantages=standardise(batch.advantages))

    @torch.no_grad()
    def digest(self, rollout: Rollout) -> Batch:
        """Score anyone's rollout with our critic. Advantages are in the reward's units."""
        policy, settings = self.policy, self.settings
        inputs = in_chunks(policy.senses, rollout.observations)
        critic_inputs = policy.state_senses(rollout.observations) if policy.state_senses else inputs
        values = self._values(critic_inputs).reshape(rollout.rewards.shape)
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
            critic_inputs=critic_inputs,
            actions=rollout.actions,
            log_probs=rollout.log_probs,
            advantages=flat(advantages.ravel()),
            returns=flat((advantages + values).ravel()),
            targets=[],
        )

    def update(self, batch: Batch, objective: Objective, steps_done: int) -> dict[str, float]:
        """Minimise `objective` over epochs of minibatches, and return each loss's mean."""
        policy, settings = self.policy, self.settings
        annealed = min(steps_done / (settings.anneal_steps or math.inf), 1.0)
        rate = settings.learning_rate * (1 - (1 - _FINAL_RATE) * annealed)
        self._optimizer.param_groups[0]["lr"] = rate
        if (samples := len(batch.actions)) == 0:
            return {"learning_rate": rate}

        weights = torch.tensor([weight for weight, _ in objective.values()], device=policy.device)
        history = []
        for _ in range(settings.epochs):
            order = torch.randperm(samples, generator=self._generator).to(policy.device)
            for rows in order.tensor_split(math.ceil(samples / settings.minibatch)):
                minibatch = batch.take(rows)
                features = policy.actor(minibatch.inputs)
                forward = Forward(policy, minibatch, features, policy.head(features))
                terms = torch.stack([loss(forward) for _, loss in objective.values()])
                self._descend(terms @ weights)
                history.append(terms.detach())
        means = torch.stack(history).mean(dim=0).tolist()
        return {"learning_rate": rate} | dict(zip(objective, means, strict=True))

    def snapshot(self) -> dict[str, Any]:
        names = dict(enumerate(dict(self.policy.named_parameters())))
        moments = self._optimizer.state_dict()["state"]
        return {
            "weights": self.policy.snapshot(),
            "adam": {
                names[index]: {key: value.cpu().numpy() for key, value in state.items()}
                for index, state in sorted(moments.items())
            },
            "generator": self._generator.get_state().numpy(),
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
        self._generator.set_state(torch.tensor(snapshot["generator"]))

    def _descend(self, loss: Tensor) -> None:
        # Adam skips parameters without a gradient, so a loss that ignores the critic leaves it be.
        self._optimizer.zero_grad(set_to_none=True)
        loss.backward()
        norm = torch.nn.utils.clip_grad_norm_(
            self._parameters, self.settings.max_grad_norm, foreach=True
        )
        if not math.isfinite(norm.item() + loss.item()):
            raise TrainingError("the loss is NaN or infinite; stopped before the weights took it")
        self._optimizer.step()

    def _values(self, critic_inputs: list[Tensor]) -> np.ndarray[Any, np.dtype[np.float64]]:
        chunks = zip(*(part.split(_CHUNK) for part in critic_inputs), strict=True)
        standardised = torch.cat([self.policy.standardised_value(list(chunk)) for chunk in chunks])
        return self.policy.value_scale.invert(standardised).cpu().double().numpy()


def standardise(advantages: Tensor) -> Tensor:
    return (advantages - advantages.mean()) / (advantages.std() + 1e-8)


def in_chunks(
    function: Callable[[Observations], list[Tensor]], observations: Observations
) -> list[Tensor]:
    """Apply `function` a few rows at a time, which bounds the memory that images take."""
    chunks = zip(*(part.split(_CHUNK) for part in observations.values()), strict=True)
    results = [function(dict(zip(observations, chunk, strict=True))) for chunk in chunks]
    return [torch.cat(parts) for parts in zip(*results, strict=True)]
