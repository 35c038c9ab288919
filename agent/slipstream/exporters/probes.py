"""Comparing an export with its policy, on varied observations that need no environment."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from slipstream.algorithms.learner import in_chunks
from slipstream.errors import TrainingError
from slipstream.policy.policy import Observations, Policy
from slipstream.policy.preprocessing import VectorPreprocessor

_PATCHES = 6
_PROBES = 1000
_BATCH_SIZES = (1, 7)
_TOLERANCE = 1e-3


@torch.no_grad()
def require_agreement(policy: Policy, export: Callable[[Observations], NDArray[Any]]) -> None:
    """`export` must give `policy.command`."""
    probes = probe_observations(policy, _PROBES)
    expected = in_chunks(lambda seen: [policy.command(seen)], probes)[0].numpy()
    decided = np.ones(_PROBES, np.bool_)
    if (policy.spec.action.choices or 0) > 1:
        # Rounding may break a tie between two choices either way.
        (preferences,) = in_chunks(
            lambda seen: [policy.head.preferences(policy.features(seen))], probes
        )
        best, second = preferences.topk(2).values.unbind(dim=1)
        decided = (best - second > _TOLERANCE / 10).numpy()
    for size in _BATCH_SIZES:
        batches = (
            {name: part[start : start + size] for name, part in probes.items()}
            for start in range(0, _PROBES, size)
        )
        exported = np.concatenate([export(batch) for batch in batches])
        agrees = np.isclose(exported, expected, _TOLERANCE, _TOLERANCE).reshape(_PROBES, -1)
        if (wrong := decided & ~agrees.all(axis=1)).any():
            raise TrainingError(
                f"the exported model answers {exported[wrong][0]} where the policy answers "
                f"{expected[wrong][0]}; nothing was written"
            )


def probe_observations(policy: Policy, count: int) -> dict[str, Tensor]:
    generator = torch.Generator().manual_seed(0)
    probes = {}
    for (name, spec), stage in zip(policy.spec.inputs.items(), policy.senses.stages, strict=True):
        size = (count, math.prod(spec.shape))
        if isinstance(stage, VectorPreprocessor):
            values = stage.normalizer.invert(torch.randn(size, generator=generator))
        elif spec.bounds:
            low, high = torch.tensor(spec.bounds)
            values = (low + (high + 1 - low) * torch.rand(size, generator=generator)).floor().long()
        else:
            # Pixel noise would average out to the same action every time; large patches do not.
            patches = (count, *(min(side, _PATCHES) for side in spec.shape))
            values = torch.randint(256, patches, generator=generator, dtype=torch.uint8)
            for axis, side in enumerate(spec.shape, start=1):
                values = values.index_select(axis, torch.arange(side) * patches[axis] // side)
        probes[name] = values.reshape(count, *spec.shape)
    return probes
