"""Changes to the look of grey images, whose last two axes are height and width."""

import functools
from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import NDArray

from slipstream_sim.arrays import Pixels

_LEAST_GRAIN = 2**20


def add_noise(images: Pixels, sigma: float, rng: np.random.Generator) -> Pixels:
    # Drawing for every pixel would take several times as long as rendering it.
    grain = _grain(sigma, max(2 ** (images.size.bit_length() + 1), _LEAST_GRAIN))
    grain = grain[rng.integers(len(grain) - images.size) :][: images.size]
    return np.asarray((images + grain.reshape(images.shape)).clip(0, 255), np.uint8)


@functools.lru_cache(4)
def _grain(sigma: float, size: int) -> NDArray[np.int16]:
    return np.random.default_rng(0).normal(0, sigma, size).round().astype(np.int16)


def add_grid(images: Pixels, spacing: int) -> Pixels:
    """White lines, one pixel wide."""
    ruled = images.copy()
    ruled[..., ::spacing, :] = ruled[..., ::spacing] = 255
    return ruled


def invert(images: Pixels) -> Pixels:
    return ~images


def scale_down(images: Pixels, share: float) -> Pixels:
    """Centred on black. The images have one leading axis."""
    height, width = (round(side * share) for side in images.shape[1:])
    top, left = (images.shape[1] - height) // 2, (images.shape[2] - width) // 2
    padded = np.zeros_like(images)
    for image, place in zip(
        images, padded[:, top : top + height, left : left + width], strict=True
    ):
        place[:] = cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA)
    return padded


VARIANTS: dict[str, Callable[[Pixels, np.random.Generator], Pixels]] = {
    "plain": lambda images, rng: images,
    "noise": lambda images, rng: add_noise(images, 50, rng),
    "grid": lambda images, rng: add_grid(images, 20),
    "scale": lambda images, rng: scale_down(images, 0.75),
    "invert": lambda images, rng: invert(images),
}
"""The adversarial paper's section 5.1."""
