"""Training a policy's encoder on unlabelled frames, under a frozen head.

Matching distributions alone could swap left for right. So the encoder must also give the
original's features and actions for the source's pictures, in their own look and in many others.
"""

import copy
from collections.abc import Iterator

import torch
from torch import Tensor
from torch.nn.functional import smooth_l1_loss

from slipstream.adaptation.pairs import Pairs
from slipstream.adaptation.restyling import restyle
from slipstream.adaptation.settings import AdaptSettings
from slipstream.errors import TrainingError
from slipstream.policy.policy import Policy
from slipstream.transfer.discrepancies import DISCREPANCIES

CAMERA = "camera"
_PLAIN, _RESTYLED_PLAIN, _SOURCE, _TARGET = 16, 16, 128, 48
"""In a minibatch. The other source pictures are of a varied look, and restyled."""
_UPDATES_PER_ROW = 100


def beside_source(frames: Tensor, pairs: Pairs, policy: Policy) -> list[Tensor]:
    """Compact inputs for the frames. They come without a lidar's readings, and borrow some."""
    rows = torch.linspace(0, len(pairs.features) - 1, len(frames)).long()
    others = zip(policy.spec.inputs, pairs.plain, strict=True)
    return [frames if name == CAMERA else each[rows] for name, each in others]


class Fitting:
    def __init__(
        self, original: Policy, pairs: Pairs, target: list[Tensor], settings: AdaptSettings
    ) -> None:
        self.policy = copy.deepcopy(original)
        self._pairs, self._target, self._settings = pairs, target, settings
        self._generator = torch.Generator().manual_seed(settings.seed)
        encoder = self.policy.actor.requires_grad_(True)
        self._optimizer = torch.optim.Adam(encoder.parameters(), fused=True)
        kind = DISCREPANCIES[settings.method]
        self._discrepancy = kind(encoder.size, original.device, settings.seed)
        self._feature_variance = pairs.features.var(dim=0).sum() + 1e-8
        self._preference_spread = (
            original.head.preferences(pairs.features).var(0).mean().sqrt() + 1e-8
        )

    def run(self) -> Iterator[dict[str, float]]:
        """Yields a row of metrics now and then. Its `steps` are gradient steps."""
        total, losses = self._settings.updates, []
        for done in range(1, total + 1):
            rate = self._settings.learning_rate * min(2 * (1 - (done - 1) / total), 1)
            self._optimizer.param_groups[0]["lr"] = rate
            losses.append(self._step())
            if done % _UPDATES_PER_ROW == 0 or done == total:
                means, losses = torch.stack(losses).mean(dim=0), []
                if not means.isfinite().all():
                    raise TrainingError("the loss is NaN or infinite; lower learning_rate")
                row = dict(zip(("imitation_loss", "alignment_loss"), means.tolist(), strict=True))
                yield {"steps": done} | row | self._discrepancy.metrics()
        self.policy.requires_grad_(False)

    def _step(self) -> Tensor:
        policy, preferences = self.policy, self.policy.head.preferences
        rows = torch.randint(len(self._pairs.features), (_SOURCE,), generator=self._generator)
        features = policy.actor(policy.senses.expand(self._inputs(rows)))
        (source, target), wanted = features.split([_SOURCE, _TARGET]), self._pairs.features[rows]
        missed = (preferences(source) - preferences(wanted)) / self._preference_spread
        imitation = smooth_l1_loss(missed, torch.zeros_like(missed), beta=0.2)
        imitation += (source - wanted).square().sum(dim=1).mean() / self._feature_variance
        alignment = self._discrepancy(source[_PLAIN:].detach(), target)
        self._optimizer.zero_grad()
        (imitation + self._settings.weight * alignment).backward()
        self._optimizer.step()
        return torch.stack([imitation, alignment]).detach()

    def _inputs(self, rows: Tensor) -> list[Tensor]:
        """Of these rows of the source, and then of some frames."""
        pairs, generator, inputs = self._pairs, self._generator, []
        chosen = torch.randint(len(self._target[0]), (_TARGET,), generator=generator)
        first, rest = rows.tensor_split([_PLAIN + _RESTYLED_PLAIN])
        for name, plain, varied, target in zip(
            self.policy.spec.inputs, pairs.plain, pairs.varied, self._target, strict=True
        ):
            both = torch.cat([plain[first], varied[rest], target[chosen]]).float()
            if name == CAMERA:
                both[_PLAIN:_SOURCE] = restyle(both[_PLAIN:_SOURCE], target, generator)
            inputs.append(both)
        return inputs
