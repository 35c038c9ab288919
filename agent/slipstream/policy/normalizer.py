"""Running mean and spread, kept inside the model so that they are saved and exported with it."""

import torch
from torch import Tensor, nn


class Normalizer(nn.Module):
    """Changes only in `update`, so a loaded policy's statistics stay as they were saved."""

    mean: Tensor
    std: Tensor
    variance: Tensor
    count: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("std", torch.ones(size))
        self.register_buffer("variance", torch.zeros(size))
        self.register_buffer("count", torch.zeros((), dtype=torch.int64))

    def forward(self, values: Tensor) -> Tensor:
        return (values - self.mean) / self.std

    def invert(self, standardised: Tensor) -> Tensor:
        return standardised * self.std + self.mean

    def update(self, values: Tensor) -> None:
        """Merge in the statistics of N×size values."""
        variance, mean = torch.var_mean(values, dim=0, correction=0)
        self.count += len(values)
        share, shift = len(values) / self.count, mean - self.mean
        self.mean += share * shift
        self.variance += share * (variance - self.variance + (1 - share) * shift**2)
        self.std.copy_((self.variance + 1e-8).sqrt())
