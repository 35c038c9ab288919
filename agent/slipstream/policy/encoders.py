"""An encoder per input, joined into one vector of features."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from slipstream.errors import InputError
from slipstream.policy.settings import NetworkSettings


def initialised[Layer: (nn.Linear, nn.Conv2d)](layer: Layer, gain: float = math.sqrt(2)) -> Layer:
    nn.init.orthogonal_(layer.weight, gain)
    if layer.bias is not None:
        nn.init.zeros_(layer.bias)
    return layer


class Encoder(nn.Module):
    def __init__(self, shapes: Sequence[tuple[int, ...]], network: NetworkSettings) -> None:
        super().__init__()
        branches = [
            _convolutions(shape, network)
            if len(shape) == 3
            else _dense(shape[0], network.vector_dense, network)
            for shape in shapes
        ]
        self.branches = nn.ModuleList(layers for layers, _ in branches)
        self.joined, self.size = _dense(sum(size for _, size in branches), network.dense, network)

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        parts = [branch(part) for branch, part in zip(self.branches, inputs, strict=True)]
        features: Tensor = self.joined(torch.cat(parts, dim=1) if len(parts) > 1 else parts[0])
        return features


class _FlattenChannelsLast(nn.Module):
    """Costs no copy in channels-last memory, and is the order that TensorFlow flattens in."""

    def forward(self, maps: Tensor) -> Tensor:
        return maps.permute(0, 2, 3, 1).flatten(1)


class _OnDifferences(nn.Conv2d):
    """Sees a stack's older frames as twice their difference from the newest, in which whatever
    stands still has vanished. Changing the weights instead of the images makes that free.
    """

    def forward(self, input: Tensor) -> Tensor:
        return torch.conv2d(input, kernel_of(self), self.bias, self.stride)


def kernel_of(layer: nn.Conv2d) -> Tensor:
    """The weights that meet the layer's input."""
    if not isinstance(layer, _OnDifferences):
        return layer.weight
    older, newest = 2 * layer.weight[:, :-1], layer.weight[:, -1:]
    return torch.cat([older, newest - older.sum(dim=1, keepdim=True)], dim=1)


def _convolutions(shape: tuple[int, ...], network: NetworkSettings) -> tuple[nn.Module, int]:
    channels, height, width = shape
    layers = nn.Sequential()
    for filters, kernel, stride in network.convolutions:
        if kernel > min(height, width):
            raise InputError(
                f"network.convolutions: a kernel of {kernel} does not fit the {height}×{width} "
                f"that remains of a {shape[1]}×{shape[2]} image"
            )
        kind = _OnDifferences if network.frame_differences and not layers else nn.Conv2d
        layers.append(initialised(kind(channels, filters, kernel, stride)))
        layers.append(nn.ReLU(inplace=True))
        channels, height, width = (
            filters,
            *((side - kernel) // stride + 1 for side in (height, width)),
        )
    layers.append(_FlattenChannelsLast())
    return layers.to(memory_format=torch.channels_last), channels * height * width  # type: ignore[call-overload]


def _dense(size: int, widths: Sequence[int], network: NetworkSettings) -> tuple[nn.Module, int]:
    layers = nn.Sequential()
    for width in widths:
        layers.append(initialised(nn.Linear(size, width)))
        if network.layer_norm:
            layers.append(nn.LayerNorm(width))
        layers.append(nn.Tanh() if network.activation == "tanh" else nn.ReLU(inplace=True))
        size = width
    return layers, size
