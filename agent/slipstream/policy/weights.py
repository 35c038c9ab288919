"""Seeding a module's weights, and holding them as plain arrays."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import torch
from torch import nn


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Leaves the caller's random numbers as they were."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield


@contextmanager
def at_most(weights: int) -> Iterator[None]:
    """Refuse to make more parameters than this, before their memory is touched."""

    def count(module: nn.Module, name: str, parameter: nn.Parameter) -> None:
        nonlocal weights
        if (weights := weights - parameter.numel()) < 0:
            raise ValueError("its network is larger than its weights")

    with nn.modules.module.register_module_parameter_registration_hook(count):
        yield


class Weighted(nn.Module):
    def snapshot(self) -> dict[str, Any]:
        return {name: value.cpu().numpy().copy() for name, value in self.state_dict().items()}

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self.load_state_dict({name: torch.tensor(value) for name, value in snapshot.items()})
