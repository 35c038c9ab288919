"""What real halls add to a picture and the twin does not, without moving the road."""

import torch
from torch import Tensor

_PATCHES = (7, 4)
"""Cells down and across a picture, in the noise whose peaks become shadows."""


def restyle(images: Tensor, frames: Tensor, generator: torch.Generator) -> Tensor:
    """Add shadows, a patch of sheen and a faint copy of a target frame to N×C×H×W grey levels."""
    count, _, height, width = images.shape

    def between(low: float, high: float) -> Tensor:
        return low + (high - low) * torch.rand(count, 1, 1, 1, generator=generator).to(
            images.device
        )

    def bump(size: int, centre: Tensor, spread: Tensor) -> Tensor:
        return torch.exp(-(((torch.linspace(0, 1, size).to(centre) - centre) / spread) ** 2))

    noise = torch.randn(count, 1, *_PATCHES, generator=generator).to(images.device)
    hills = torch.nn.functional.interpolate(
        noise, (height, width), mode="bilinear", align_corners=True
    )
    images = images * (1 - between(0.2, 0.65) * (6 * (hills - between(0.2, 2.0))).clamp(0, 1))

    across = bump(width, between(0, 1), between(0.04, 0.3))
    down = bump(height, between(0.2, 0.9), between(0.15, 0.6)).mT
    images = images + (255 - images) * across * down * between(-0.6, 1.1).clamp(0, 1)

    ghosts = frames[torch.randint(len(frames), (count,), generator=generator)].float()
    ghosts -= ghosts.mean((2, 3), keepdim=True)
    return (images + between(-0.1, 0.35).clamp(min=0) * ghosts).clamp(0, 255)
