"""Altering some of the images that a learner acts on, so that it transfers better."""

from collections.abc import Mapping
from typing import Literal

import numpy as np
from pydantic import Field

from slipstream.policy.spec import Input
from slipstream_sim.arrays import Arrays, Pixels
from slipstream_sim.settings import Settings


class Augmentation(Settings):
    kind: Literal["none", "invert", "noise", "grid"] = "none"
    """How images are altered in training."""
    chance: float = Field(0.3, ge=0, le=1)
    """That an observation is altered. With `invert`, the adversarial paper's equation 7."""
    sigma: float = Field(50.0, gt=0, le=255)
    """Of `noise`, in grey levels."""
    spacing: int = Field(20, ge=2)
    """Of `grid`, in pixels."""

    def apply(
        self, inputs: Mapping[str, Input], observations: Arrays, rng: np.random.Generator
    ) -> Arrays:
        """An observation's images, and all the frames of a stack, are altered together."""
        altered = dict(observations)
        chosen = rng.random(len(next(iter(observations.values())))) < self.chance
        for name, spec in inputs.items():
            if spec.kind == "image" and chosen.any():
                altered[name] = observations[name].copy()
                planes = spec.planes(altered[name])
                planes[chosen] = self._alter(planes[chosen], rng)
        return altered

    def _alter(self, images: Pixels, rng: np.random.Generator) -> Pixels:
        from slipstream_sim import alterations  # Checking a config should not wait for OpenCV.

        match self.kind:
            case "invert":
                return alterations.invert(images)
            case "noise":
                return alterations.add_noise(images, self.sigma, rng)
            case "grid":
                return alterations.add_grid(images, self.spacing)
        return images
