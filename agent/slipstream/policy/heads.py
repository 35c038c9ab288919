"""From features to a distribution over actions.

A distribution is a plain tensor with a row per sample, which its head knows how to read.
"""

import math
from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn

from slipstream.policy.encoders import initialised
from slipstream.policy.spec import PolicySpec, centre_and_reach

_OUTPUT_GAIN = 0.01
_LOG_ROOT_TWO_PI = math.log(2 * math.pi) / 2


class Head(nn.Module, ABC):
    @abstractmethod
    def preferences(self, features: Tensor) -> Tensor:
        """The last layer's outputs: logits, or mean actions."""

    @abstractmethod
    def sample(self, distribution: Tensor, generator: torch.Generator) -> Tensor:
        """Draw actions. The generator is on the CPU, so that a run resumes on any device."""

    @abstractmethod
    def mode(self, distribution: Tensor) -> Tensor: ...

    @abstractmethod
    def log_prob(self, distribution: Tensor, actions: Tensor) -> Tensor: ...

    @abstractmethod
    def cross_entropy(self, target: Tensor, distribution: Tensor) -> Tensor:
        """H(target ‖ distribution). With the same distribution twice, its entropy."""

    def divergence(self, target: Tensor, distribution: Tensor) -> Tensor:
        """KL(target ‖ distribution)."""
        return self.cross_entropy(target, distribution) - self.cross_entropy(target, target)

    @abstractmethod
    def soften(self, share: float, least_log_std: float) -> None:
        """Keep this share of the preferences, and at least this spread."""

    def spread_like(self, other: "Head") -> None:
        """Take another head's spread, where that does not depend on the features."""

    @abstractmethod
    def to_environment(self, actions: Tensor) -> Tensor:
        """The actions as members of the environment's action space."""

    @abstractmethod
    def to_controls(self, actions: Tensor, controls: Tensor) -> Tensor:
        """The actions in the physical units of `Action.controls`."""


class Categorical(Head):
    """The distribution is log-probabilities."""

    def __init__(self, features: int, choices: int, first: int) -> None:
        super().__init__()
        self.logits = initialised(nn.Linear(features, choices), _OUTPUT_GAIN)
        self._first = first

    def forward(self, features: Tensor) -> Tensor:
        return torch.log_softmax(self.preferences(features), dim=1)

    def preferences(self, features: Tensor) -> Tensor:
        logits: Tensor = self.logits(features)
        return logits

    def sample(self, distribution: Tensor, generator: torch.Generator) -> Tensor:
        waits = torch.empty(distribution.shape).exponential_(generator=generator)
        return (distribution - waits.to(distribution.device).log()).argmax(dim=1)

    def mode(self, distribution: Tensor) -> Tensor:
        return distribution.argmax(dim=1)

    def log_prob(self, distribution: Tensor, actions: Tensor) -> Tensor:
        return distribution.gather(1, actions[:, None])[:, 0]

    def cross_entropy(self, target: Tensor, distribution: Tensor) -> Tensor:
        return -(target.exp() * distribution).sum(dim=1)

    def soften(self, share: float, least_log_std: float) -> None:
        for parameter in self.logits.parameters():
            parameter.mul_(share)

    def to_environment(self, actions: Tensor) -> Tensor:
        return actions + self._first

    def to_controls(self, actions: Tensor, controls: Tensor) -> Tensor:
        return controls[actions]


class ActionValues(Categorical):
    """DQN's head. Its distribution is ε-greedy, so it can also teach a policy-gradient student."""

    def __init__(self, features: int, choices: int, first: int, duelling: bool) -> None:
        super().__init__(features, choices, first)
        self.state_value = initialised(nn.Linear(features, 1), _OUTPUT_GAIN) if duelling else None
        self.epsilon = 0.05

    def values(self, features: Tensor) -> Tensor:
        values = self.preferences(features)
        if self.state_value:
            values = self.state_value(features) + values - values.mean(dim=1, keepdim=True)
        return values

    def forward(self, features: Tensor) -> Tensor:
        order = self.preferences(features)
        best = torch.zeros_like(order).scatter(1, order.argmax(dim=1, keepdim=True), 1.0)
        # The best action stays the likeliest at ε = 1, and no logarithm is infinite at 0.
        epsilon = min(max(self.epsilon, 1e-6), 1 - 1e-4)
        return torch.log((1 - epsilon) * best + epsilon / order.shape[1])

    def soften(self, share: float, least_log_std: float) -> None:
        self.epsilon = 1 - share * (1 - self.epsilon)


class Gaussian(Head):
    """The distribution is means, then log standard deviations. ±1 spans an action's bounds."""

    scaling: Tensor

    def __init__(
        self,
        features: int,
        shape: tuple[int, ...],
        bounds: tuple[list[float], list[float]],
        initial_std: float,
    ) -> None:
        super().__init__()
        self._shape = shape
        self.mean = initialised(nn.Linear(features, math.prod(shape)), _OUTPUT_GAIN)
        self.log_std = nn.Parameter(torch.full((math.prod(shape),), math.log(initial_std)))
        scaling = torch.tensor([*(part.tolist() for part in centre_and_reach(bounds)), *bounds])
        self.register_buffer("scaling", scaling, persistent=False)

    def forward(self, features: Tensor) -> Tensor:
        mean = self.preferences(features)
        return torch.cat([mean, self.log_std.expand_as(mean)], dim=1)

    def preferences(self, features: Tensor) -> Tensor:
        mean: Tensor = self.mean(features)
        return mean

    def sample(self, distribution: Tensor, generator: torch.Generator) -> Tensor:
        mean, log_std = distribution.chunk(2, dim=1)
        return mean + log_std.exp() * torch.randn(mean.shape, generator=generator).to(mean.device)

    def mode(self, distribution: Tensor) -> Tensor:
        return distribution.chunk(2, dim=1)[0]

    def log_prob(self, distribution: Tensor, actions: Tensor) -> Tensor:
        mean, log_std = distribution.chunk(2, dim=1)
        return -(((actions - mean) / log_std.exp()) ** 2 / 2 + log_std + _LOG_ROOT_TWO_PI).sum(
            dim=1
        )

    def cross_entropy(self, target: Tensor, distribution: Tensor) -> Tensor:
        target_mean, target_log_std = target.chunk(2, dim=1)
        mean, log_std = distribution.chunk(2, dim=1)
        spread = (2 * target_log_std).exp() + (target_mean - mean) ** 2
        return (spread / (2 * (2 * log_std).exp()) + log_std + _LOG_ROOT_TWO_PI).sum(dim=1)

    def soften(self, share: float, least_log_std: float) -> None:
        for parameter in self.mean.parameters():
            parameter.mul_(share)
        self.log_std.clamp_(min=least_log_std)

    def spread_like(self, other: Head) -> None:
        self.log_std.detach().copy_(other.get_parameter("log_std"))

    def to_environment(self, actions: Tensor) -> Tensor:
        centre, reach, low, high = self.scaling.unbind()
        return (centre + reach * actions).clamp(low, high).reshape(-1, *self._shape)

    def to_controls(self, actions: Tensor, controls: Tensor) -> Tensor:
        return controls[0] + (actions.clamp(-1, 1) + 1) / 2 * (controls[1] - controls[0])


def make_head(features: int, spec: PolicySpec) -> Head:
    action, network = spec.action, spec.network
    if spec.algorithm == "dqn":
        return ActionValues(features, action.choices or 0, action.first, network.duelling)
    if action.bounds:
        return Gaussian(features, action.shape, action.bounds, network.initial_std)
    return Categorical(features, action.choices or 0, action.first)
