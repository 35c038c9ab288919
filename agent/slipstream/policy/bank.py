"""A sample of the features that a policy's encoder gives."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn

SIZE = 4096


class FeatureBank:
    """Keeps batches at even intervals, however many there turn out to be."""

    def __init__(self) -> None:
        self._batches: list[Tensor] = []
        self._calls, self._stride = 0, 1

    @contextmanager
    def listening_to(self, encoder: nn.Module) -> Iterator[None]:
        with encoder.register_forward_hook(self._add):
            yield

    def features(self) -> Tensor:
        return thinned(torch.cat(self._batches), SIZE).cpu().half()

    def _add(self, module: nn.Module, inputs: Any, features: Tensor) -> None:
        if self._calls % self._stride == 0:
            self._batches.append(features.detach())
            if len(self._batches) * len(features) > 2 * SIZE:
                self._batches, self._stride = self._batches[::2], 2 * self._stride
        self._calls += 1


def thinned(rows: Tensor, most: int) -> Tensor:
    """A fixed random choice of the rows."""
    return rows[torch.randperm(len(rows), generator=torch.Generator().manual_seed(0))[:most]]
