"""Varied observations on which to compare an export with its policy, needing no environment."""

import math

import torch
from torch import Tensor

from slipstream.policy.policy import Policy
from slipstream.policy.preprocessing import VectorPreprocessor

_PATCHES = 6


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
