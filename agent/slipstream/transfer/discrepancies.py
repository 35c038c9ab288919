"""Losses that draw a target encoder's features towards a source encoder's."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from slipstream.algorithms.adam import Adam
from slipstream.policy.weights import Weighted, seeded

_WIDTH, _RATE = 256, 1e-4


class Discrepancy(Weighted):
    def __init__(self, size: int, device: torch.device, seed: int) -> None:
        super().__init__()

    def forward(self, source: Tensor, target: Tensor) -> Tensor:
        raise NotImplementedError

    def metrics(self) -> dict[str, float]:
        """On the calls since this was last asked."""
        return {}


class Coral(Discrepancy):
    """The squared difference of the covariances (Sun and Saenko, 2016), and of the means.

    The first is relative to the source's, so that one weight suits features of any scale.
    """

    def forward(self, source: Tensor, target: Tensor) -> Tensor:
        ours, theirs = (each.T.cov(correction=0) for each in (target, source))
        shape = (ours - theirs).square().sum() / (theirs.square().sum() + 1e-8)
        return shape + (target.mean(0) - source.mean(0)).square().sum() / (theirs.trace() + 1e-8)


class Adversary(Discrepancy):
    """A discriminator, as in ADDA. Each call first gives it one step of its own."""

    def __init__(self, size: int, device: torch.device, seed: int) -> None:
        super().__init__(size, device, seed)
        with seeded(seed):
            self.logit = nn.Sequential(
                *(nn.Linear(size, _WIDTH), nn.LeakyReLU(0.2)),
                *(nn.Linear(_WIDTH, _WIDTH), nn.LeakyReLU(0.2)),
                nn.Linear(_WIDTH, 1),
            ).to(device)
        self._optimizer = Adam(self, beta_1=0.5, epsilon=1e-8)
        self._accuracies: list[Tensor] = []

    def forward(self, source: Tensor, target: Tensor) -> Tensor:
        logits = self.logit(torch.cat([source, target]).detach())
        of_source, of_target = logits.split([len(source), len(target)])
        loss = softplus(-of_source).mean() + softplus(of_target).mean()  # Equation 5.
        self._optimizer.step(torch.autograd.grad(loss, list(self.parameters())), _RATE)
        self._accuracies.append((of_source > 0).float().mean() + (of_target < 0).float().mean())
        return softplus(-self.logit(target)).mean()  # Equation 6.

    def metrics(self) -> dict[str, float]:
        found, self._accuracies = self._accuracies, []
        return {"discriminator_accuracy": torch.stack(found).mean().item() / 2} if found else {}

    def snapshot(self) -> dict[str, Any]:
        return {"weights": super().snapshot(), "adam": self._optimizer.snapshot()}

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        super().restore(snapshot["weights"])
        self._optimizer.restore(snapshot["adam"])


DISCREPANCIES: dict[str, type[Discrepancy]] = {"adversarial": Adversary, "coral": Coral}
