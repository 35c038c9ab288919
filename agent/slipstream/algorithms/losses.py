"""The samples that a gradient step takes, and PPO's losses on them."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import torch
from torch import Tensor

from slipstream.policy.policy import Policy


class Batch(NamedTuple):
    inputs: list[Tensor]
    critic_inputs: list[Tensor]
    actions: Tensor
    log_probs: Tensor
    """Under the policy that took the actions."""
    advantages: Tensor
    returns: Tensor
    targets: list[Tensor]
    """Whatever further losses need, such as each teacher's distribution."""

    def take(self, rows: Tensor) -> "Batch":
        # A critic that sees the observation shares the actor's list of inputs.
        inputs = [_take(part, rows) for part in self.inputs]
        shared = self.critic_inputs is self.inputs
        return Batch(
            inputs,
            inputs if shared else [_take(part, rows) for part in self.critic_inputs],
            self.actions[rows],
            self.log_probs[rows],
            self.advantages[rows],
            self.returns[rows],
            [_take(part, rows) for part in self.targets],
        )


def _take(tensor: Tensor, rows: Tensor) -> Tensor:
    if tensor.dim() == 4:
        # Selecting from the underlying layout keeps images in channels-last memory.
        return tensor.permute(0, 2, 3, 1).index_select(0, rows).permute(0, 3, 1, 2)
    return tensor.index_select(0, rows)


class Forward(NamedTuple):
    """The actor's pass over a minibatch, which all losses share."""

    policy: Policy
    batch: Batch
    features: Tensor
    distribution: Tensor


Loss: TypeAlias = Callable[[Forward], Tensor]
Objective: TypeAlias = dict[str, tuple[float, Loss]]
"""Named losses with their weights. The learner minimises the weighted sum."""


def clipped_surrogate(forward: Forward, clip: float) -> Tensor:
    """Minus REPAINT's equation 3.5."""
    policy, batch, _, distribution = forward
    ratio = (policy.head.log_prob(distribution, batch.actions) - batch.log_probs).exp()
    clipped = ratio.clamp(1 - clip, 1 + clip)
    return -torch.minimum(ratio * batch.advantages, clipped * batch.advantages).mean()


def entropy(forward: Forward) -> Tensor:
    return forward.policy.head.cross_entropy(forward.distribution, forward.distribution).mean()


def value_error(forward: Forward) -> Tensor:
    policy, batch, _, _ = forward
    predicted = policy.standardised_value(batch.critic_inputs)
    return torch.nn.functional.mse_loss(predicted, policy.value_scale(batch.returns))


def state_error(forward: Forward) -> Tensor:
    """Teaches the actor's encoder where the car is, far sooner than rewards alone would."""
    policy, batch, features, _ = forward
    return torch.nn.functional.smooth_l1_loss(policy.state_head(features), batch.critic_inputs[0])
