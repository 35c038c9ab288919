"""The samples that a gradient step takes, and the learners' losses on them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import torch
from torch import Tensor

from slipstream.policy.policy import Policy


class Batch(NamedTuple):
    inputs: list[Tensor]
    states: list[Tensor]
    """The critic's inputs, unless it sees what the actor sees."""
    targets: list[Tensor]
    """Whatever further losses need, such as each teacher's distribution."""
    actions: Tensor
    distributions: Tensor
    """Of the policy that took the actions."""
    log_probs: Tensor
    advantages: Tensor
    returns: Tensor
    advice: Tensor
    """The actions that the environment recommended, if it did."""

    def columns(self) -> list[Tensor]:
        return [*self.inputs, *self.states, *self.targets, *self[3:]]

    def refill(self, columns: Iterable[Tensor]) -> "Batch":
        """A batch of this one's form, from the first of the given columns."""
        source = iter(columns)
        inputs, states, targets = ([next(source) for _ in group] for group in self[:3])
        return Batch(inputs, states, targets, *(next(source) for _ in self[3:]))

    def take(self, rows: Tensor) -> "Batch":
        return self.refill(_take(column, rows) for column in self.columns())


def _take(tensor: Tensor, rows: Tensor) -> Tensor:
    if tensor.dim() == 4:
        # Selecting from the underlying layout keeps images in channels-last memory.
        return tensor.permute(0, 2, 3, 1).index_select(0, rows).permute(0, 3, 1, 2)
    return tensor.index_select(0, rows)


@dataclass
class Forward:
    """The actor's pass over a minibatch, made once for all the losses that need it."""

    policy: Policy
    batch: Batch

    @cached_property
    def features(self) -> Tensor:
        features: Tensor = self.policy.actor(self.batch.inputs)
        return features

    @cached_property
    def distribution(self) -> Tensor:
        distribution: Tensor = self.policy.head(self.features)
        return distribution

    def log_prob(self) -> Tensor:
        return self.policy.head.log_prob(self.distribution, self.batch.actions)

    def ratio(self) -> Tensor:
        """REPAINT's equation 3.6."""
        return (self.log_prob() - self.batch.log_probs).exp()


type Loss = Callable[[Forward], Tensor]
"""It may be compiled under its name, so whatever varies must come in the batch or the weight."""
type Objective = dict[str, tuple[float, Loss]]
"""Named losses with their weights. The learner minimises the weighted sum."""


class Part(NamedTuple):
    """Samples, and what to learn from them."""

    batch: Batch
    objective: Objective
    pure: bool = True
    """Whether the losses change nothing and draw no random numbers, and so can be compiled."""


def clipped_surrogate(forward: Forward, clip: float) -> Tensor:
    """Minus equation 3.5."""
    ratio, advantages = forward.ratio(), forward.batch.advantages
    return -torch.minimum(ratio * advantages, ratio.clamp(1 - clip, 1 + clip) * advantages).mean()


def plain_gradient(forward: Forward) -> Tensor:
    """Minus equation A.2."""
    return -(forward.log_prob() * forward.batch.advantages).mean()


def penalised_surrogate(forward: Forward, weight: float) -> Tensor:
    """Minus equation A.3."""
    batch = forward.batch
    divergence = forward.policy.head.divergence(batch.distributions, forward.distribution)
    return -(forward.ratio() * batch.advantages - weight * divergence).mean()


def entropy(forward: Forward) -> Tensor:
    return forward.policy.head.cross_entropy(forward.distribution, forward.distribution).mean()


def imitation(forward: Forward) -> Tensor:
    return -forward.policy.head.log_prob(forward.distribution, forward.batch.advice).mean()


def value_error(forward: Forward) -> Tensor:
    policy, batch = forward.policy, forward.batch
    if policy.shares_encoder:
        predicted = policy.value_head(forward.features)[:, 0]
    else:
        predicted = policy.standardised_value(batch.states or batch.inputs)
    return torch.nn.functional.mse_loss(predicted, batch.returns)


def value_difference(forward: Forward) -> Tensor:
    """The adversarial paper's equation 3, with the error clipped as in DQN."""
    values = forward.policy.action_values(forward.features)
    taken = values.gather(1, forward.batch.actions[:, None])[:, 0]
    return torch.nn.functional.smooth_l1_loss(taken, forward.batch.returns)


def state_error(forward: Forward) -> Tensor:
    """Teaches the actor's encoder where the car is, far sooner than rewards alone would."""
    estimate = forward.policy.state_head(forward.features)
    return torch.nn.functional.smooth_l1_loss(estimate, forward.batch.states[0])
