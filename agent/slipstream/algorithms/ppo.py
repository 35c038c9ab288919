"""The policy-gradient learner. What it learns from, and by which losses, is passed in."""

from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from slipstream.algorithms import losses
from slipstream.algorithms.advantages import estimate_advantages
from slipstream.algorithms.learner import Learner, in_chunks
from slipstream.algorithms.losses import Batch, Loss, Objective, Part
from slipstream.algorithms.rollout import Rollout
from slipstream.algorithms.settings import PPOSettings
from slipstream.policy.policy import Policy
from slipstream.policy.spec import ADVICE

_RESCALINGS = 3
"""Each moves a new critic's outputs too. A few find the returns' level, and many diverge."""


class PPO(Learner):
    settings: PPOSettings

    def __init__(self, policy: Policy, settings: PPOSettings, seed: int) -> None:
        surrogates: dict[str, Loss] = {
            "clip": partial(losses.clipped_surrogate, clip=settings.clip),
            "a2c": losses.plain_gradient,
            "kl": partial(losses.penalised_surrogate, weight=settings.kl_weight),
        }
        objective: Objective = {
            "policy_loss": (1.0, surrogates[settings.objective]),
            "value_loss": (settings.value_weight, losses.value_error),
            "entropy": (-settings.entropy_weight, losses.entropy),
        }
        if settings.advice_weight:
            objective["advice_loss"] = (settings.advice_weight, losses.imitation)
        super().__init__(policy, settings, seed, objective)

    @torch.no_grad()
    def digest_own(self, rollout: Rollout) -> Batch:
        """Learn the scale of our own observations and returns, and standardise by it."""
        policy = self.policy
        policy.learn_scales(rollout.observations)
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
            advice=rollout.observations.get(ADVICE, rollout.actions),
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

    def _values(self, critic_inputs: list[Tensor]) -> np.ndarray[Any, np.dtype[np.float64]]:
        (standardised,) = in_chunks(
            lambda chunk: [self.policy.standardised_value([*chunk.values()])],
            {str(place): part for place, part in enumerate(critic_inputs)},
        )
        return self.policy.value_scale.invert(standardised).cpu().double().numpy()


def standardise(advantages: Tensor) -> Tensor:
    spread = advantages.std() if len(advantages) > 1 else 1.0
    return (advantages - advantages.mean()) / (spread + 1e-8)
