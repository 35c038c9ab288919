"""What can differ between two episodes: the look of the world, the camera and the handling."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from slipstream_sim.racing.vehicle import CAMERA, VEHICLE


class Variation(NamedTuple):
    """A quantity's nominal value, and the range that its group draws it from at full strength."""

    group: str
    nominal: float
    low: float
    high: float

    @property
    def limits(self) -> tuple[float, float]:
        """What a user may hold it at: as far again beyond each end, but no less than half."""
        span = self.high - self.low
        return max(self.low - span, self.low / 2 if self.low >= 0 else -math.inf), self.high + span


# Surfaces are grey levels. The nominal look is DeepRacer's re:Invent 2018 world; the ranges
# reach to a printed indoor track, with its mid-grey cloth, pale field and low barriers.
VARIATIONS = {
    "road": Variation("brightness", 41, 20, 125),
    "line": Variation("brightness", 185, 170, 255),
    "field": Variation("brightness", 112, 55, 215),
    "dash": Variation("brightness", 120, 110, 215),
    "prop": Variation("brightness", 215, 150, 255),
    "exposure": Variation("brightness", 1.0, 0.6, 1.15),
    "texture": Variation("texture", 0, 0, 22),
    "glare": Variation("glare", 0, 0, 70),
    "sheen": Variation("lighting", 0, 0, 200),
    "shadow": Variation("lighting", 0, 0, 0.6),
    "wall": Variation("clutter", 61, 25, 200),
    "sky": Variation("clutter", 170, 30, 230),
    "clutter": Variation("clutter", 0, 0, 110),
    "wall_height_m": Variation("clutter", 1.0, 0.2, 1.0),
    "wall_margin_m": Variation("clutter", 1.2, 0.7, 2.0),
    "blur": Variation("blur", 0, 0, 1),
    "pixel_noise": Variation("noise", 0, 0, 8),
    "lidar_noise_m": Variation("noise", 0, 0, 0.02),
    "camera_height_m": Variation("camera", CAMERA.height_m, 0.115, 0.15),
    "camera_pitch_deg": Variation("camera", CAMERA.pitch_deg, 9.5, 18),
    "camera_yaw_deg": Variation("camera", 0, -2, 2),
    "camera_fov_deg": Variation("camera", CAMERA.fov_deg, 59, 76),
    "delay_s": Variation("delay", VEHICLE.delay_s, 0.03, 0.12),
    "grip_g": Variation("grip", VEHICLE.grip_g, 0.38, 0.6),
    "steering_gain": Variation("steering", VEHICLE.steering_gain, 0.6, 0.82),
}
GROUPS = tuple(dict.fromkeys(variation.group for variation in VARIATIONS.values()))

CONDITIONS = np.dtype([(name, np.float64) for name in (*VARIATIONS, "seed")])
"""One episode's values. `seed`, a whole number, fixes its patterns of texture and noise."""


class ConditionSampler:
    """Draws conditions. A group's strength, from 0 to 1, scales its departures from nominal."""

    def __init__(self, strengths: Mapping[str, float], held: Mapping[str, float] = {}) -> None:
        groups, nominal, low, high = zip(*VARIATIONS.values(), strict=True)
        strength = np.array([strengths.get(group, 0.0) for group in groups])
        self._low = np.append(nominal + strength * np.subtract(low, nominal), 0)
        self._span = np.append(strength * np.subtract(high, low), 2**31)
        for column, name in enumerate(VARIATIONS):
            if name in held:
                self._low[column], self._span[column] = held[name], 0

    def draw(self, rng: np.random.Generator, count: int) -> NDArray[Any]:
        values = self._low + self._span * rng.random((count, len(self._low)))
        values[:, -1] //= 1
        return np.ravel(values.view(CONDITIONS))
