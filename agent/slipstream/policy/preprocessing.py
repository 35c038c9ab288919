"""The steps between a raw observation and a network that no gradient changes."""

import math

import torch
from torch import Tensor, nn

from slipstream.errors import InputError
from slipstream.policy.normalizer import Normalizer
from slipstream.policy.settings import NetworkSettings
from slipstream.policy.spec import Input, centre_and_reach

CLIP = 10.0
LEAST_CONTRAST = 4.0
_MOST_CATEGORIES, _LONGEST_ROW, _MOST_VALUES = 1_000_000, 8192, 2**26


class Preprocessor(nn.Module):
    shape: tuple[int, ...]
    """Of one output: a vector's size, or an image's channels, height and width."""

    def update(self, raw: Tensor) -> None:
        """Learn any statistics from a batch."""

    def compact(self, raw: Tensor) -> Tensor:
        """As much as replay must keep, for `expand` to finish."""
        return raw

    def expand(self, compact: Tensor) -> Tensor:
        inputs: Tensor = self(compact)
        return inputs


class ImagePreprocessor(Preprocessor):
    """Crops, shrinks and scales. The result is N×C×H×W in channels-last memory."""

    pooling: Tensor

    def __init__(self, spec: Input, network: NetworkSettings) -> None:
        super().__init__()
        shape = (*spec.shape, 1)[:3]
        self._channels_first = spec.channels_first
        height, width, channels = (*shape[1:], shape[0]) if self._channels_first else shape
        self._top, self._shrink, self._level = (
            network.crop_top,
            network.shrink,
            network.level_images,
        )
        self._raw_shape = shape
        self.shape = (channels, (height - self._top) // self._shrink, width // self._shrink)
        if min(self.shape) < 1:
            raise InputError(f"network: crop_top and shrink leave nothing of a {spec}")
        if width * (1 if self._channels_first else channels) > _LONGEST_ROW:
            raise InputError(
                f"an image's rows may have {_LONGEST_ROW:,} values at most, unlike a {spec}"
            )
        # As a matrix product, averaging along rows is several times quicker than pooling.
        columns = torch.arange(width)[:, None] // self._shrink == torch.arange(self.shape[2])
        interleaved = torch.eye(1 if self._channels_first else channels)
        pooling = torch.kron(columns.float(), interleaved) / self._shrink**2
        self.register_buffer("pooling", pooling, persistent=False)

    def forward(self, raw: Tensor) -> Tensor:
        return self._scaled(self._shrunk(raw))

    def compact(self, raw: Tensor) -> Tensor:
        """Shrunk and rounded, as N×C×H×W."""
        return self._shrunk(raw).round().to(torch.uint8).permute(0, 3, 1, 2).contiguous()

    def expand(self, compact: Tensor) -> Tensor:
        return self._scaled(compact.permute(0, 2, 3, 1).float())

    def _shrunk(self, raw: Tensor) -> Tensor:
        """N×H×W×C."""
        channels, height, width = self.shape
        images = raw.reshape(-1, *self._raw_shape)
        planes = images.flatten(0, 1) if self._channels_first else images.flatten(2)
        rows = planes[:, self._top : self._top + height * self._shrink].float()
        if self._shrink > 1:
            rows = rows.unflatten(1, (height, self._shrink)).sum(2) @ self.pooling
        if self._channels_first:
            return rows.reshape(-1, channels, height, width).permute(0, 2, 3, 1)
        return torch.unflatten(rows, 2, (width, channels))

    def _scaled(self, images: Tensor) -> Tensor:
        rows = images.flatten(2)
        if self._level:
            rows = rows - rows.mean((1, 2), keepdim=True)
            rows = rows / (2 * rows.abs().mean((1, 2), keepdim=True) + LEAST_CONTRAST)
        else:
            rows = rows / 255
        return torch.unflatten(rows, 2, (self.shape[2], self.shape[0])).permute(0, 3, 1, 2)


class VectorPreprocessor(Preprocessor):
    def __init__(self, spec: Input, network: NetworkSettings) -> None:
        super().__init__()
        self.shape = (math.prod(spec.shape),)
        self.normalizer = Normalizer(*self.shape)
        self._learns = network.normalize
        if spec.bounds and not self._learns:
            centre, reach = centre_and_reach(spec.bounds)
            self.normalizer.mean[:], self.normalizer.std[:] = (
                torch.tensor(centre),
                torch.tensor(reach),
            )

    def forward(self, raw: Tensor) -> Tensor:
        standardised: Tensor = self.normalizer(raw.reshape(-1, *self.shape))
        return standardised.clamp(-CLIP, CLIP) if self._learns else standardised

    def update(self, raw: Tensor) -> None:
        if self._learns:
            self.normalizer.update(raw.reshape(-1, *self.shape))


class CategoryPreprocessor(Preprocessor):
    """One-hot codes, side by side."""

    elements: Tensor
    values: Tensor

    def __init__(self, spec: Input, network: NetworkSettings) -> None:
        super().__init__()
        ranges = [
            range(int(low), int(high) + 1) for low, high in zip(*spec.bounds or (), strict=True)
        ]
        if sum(each.stop - each.start for each in ranges) > _MOST_CATEGORIES:
            raise InputError(f"a discrete observation may have {_MOST_CATEGORIES:,} values at most")
        codes = torch.tensor([(i, value) for i, values in enumerate(ranges) for value in values])
        self.register_buffer("elements", codes[:, 0], persistent=False)
        self.register_buffer("values", codes[:, 1], persistent=False)
        self.shape, self._size = (len(codes),), len(ranges)

    def forward(self, raw: Tensor) -> Tensor:
        return (raw.reshape(-1, self._size)[:, self.elements] == self.values).float()


def make_preprocessor(spec: Input, network: NetworkSettings) -> Preprocessor:
    if math.prod(spec.shape) > _MOST_VALUES:
        raise InputError(
            f"an observation may have {_MOST_VALUES:,} values at most, unlike a {spec}"
        )
    kinds = {
        "image": ImagePreprocessor,
        "vector": VectorPreprocessor,
        "category": CategoryPreprocessor,
    }
    return kinds[spec.kind](spec, network)
