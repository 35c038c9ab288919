"""What sensors do to a perfect view: blur, glare, exposure and noise."""

import math

import numpy as np
from numpy.typing import NDArray

from slipstream_sim.arrays import Record
from slipstream_sim.compiled import kernel
from slipstream_sim.noise import uniform
from slipstream_sim.racing.vehicle import CAMERA, LIDAR

WIDTH, HEIGHT = CAMERA.width, CAMERA.height
PIXELS = WIDTH * HEIGHT
type Canvas = NDArray[np.float32]
"""Grey levels, flat, row after row."""

GRAIN_SCALE = 32
_FIRST_GLARE_DRAW, _FIRST_GRAIN_DRAW, _FIRST_LIDAR_DRAW = 50, 1000, 2**24


def make_grain() -> NDArray[np.int8]:
    """Gaussian noise in units of 1/`GRAIN_SCALE`. Each frame takes a random slice of it."""
    normal = np.random.default_rng(0).normal(scale=GRAIN_SCALE, size=4 * PIXELS)
    return normal.round().clip(-127, 127).astype(np.int8)


@kernel
def _blur(picture: Canvas, strength: float) -> None:
    """Mix each pixel with its neighbours: at strength 1, a 3×3 mean."""
    side = np.float32(strength / 3)
    middle = np.float32(1 - 2 * strength / 3)
    rows = np.empty(PIXELS + 2 * WIDTH, np.float32)
    for i in range(PIXELS - 2):
        rows[i + WIDTH + 1] = middle * picture[i + 1] + side * (picture[i] + picture[i + 2])
    for row in range(HEIGHT):
        rows[(row + 1) * WIDTH] = picture[row * WIDTH]
        rows[(row + 2) * WIDTH - 1] = picture[(row + 1) * WIDTH - 1]
    for column in range(WIDTH):
        rows[column], rows[PIXELS + WIDTH + column] = rows[WIDTH + column], rows[PIXELS + column]
    for i in range(PIXELS):
        picture[i] = middle * rows[i + WIDTH] + side * (rows[i] + rows[i + 2 * WIDTH])


@kernel
def _add_glare(picture: Canvas, yaw: float, look: Record) -> None:
    """Add a bright patch that crosses the picture as the car turns."""
    bearing = 2 * yaw + 2 * math.pi * uniform(look.seed, _FIRST_GLARE_DRAW)
    centre_x = np.float32(WIDTH * (0.5 + 0.7 * math.sin(bearing)))
    centre_y = HEIGHT * uniform(look.seed, _FIRST_GLARE_DRAW + 1)
    spread_x = np.float32(15 + 60 * uniform(look.seed, _FIRST_GLARE_DRAW + 2))
    spread_y = 15 + 60 * uniform(look.seed, _FIRST_GLARE_DRAW + 3)
    profile = np.empty(WIDTH, np.float32)
    for column in range(WIDTH):
        falloff = np.float32(1) + ((np.float32(np.int32(column)) - centre_x) / spread_x) ** 2
        profile[column] = np.float32(1) / (falloff * falloff)
    for row in range(HEIGHT):
        strength = np.float32(look.glare / (1 + ((row - centre_y) / spread_y) ** 2) ** 2)
        for column in range(WIDTH):
            picture[row * WIDTH + column] += strength * profile[column]


@kernel
def develop(
    picture: Canvas,
    pixels: NDArray[np.uint8],
    grain: NDArray[np.int8],
    yaw: float,
    shot: int,
    look: Record,
) -> None:
    """Write the picture's grey levels. `shot` numbers the pictures of an episode."""
    if look.blur > 0:
        _blur(picture, look.blur)
    if look.glare > 0:
        _add_glare(picture, yaw, look)
    noise = grain[int(uniform(look.seed, _FIRST_GRAIN_DRAW + shot) * (len(grain) - PIXELS)) :]
    gain, noise_gain = np.float32(look.exposure), np.float32(look.pixel_noise / GRAIN_SCALE)
    for i in range(PIXELS):
        level = gain * picture[i] + noise_gain * np.float32(noise[i]) + np.float32(0.5)
        pixels[i] = min(max(np.int32(level), np.int32(0)), np.int32(255))


@kernel
def blur_ranges(ranges: NDArray[np.float32], shot: int, look: Record) -> None:
    """Add the lidar's noise to one scan, and clip it to the lidar's range."""
    for k in range(LIDAR.beams):
        draw = _FIRST_LIDAR_DRAW + 2 * (shot * LIDAR.beams + k)
        # The difference of two uniform numbers has a variance of 1/6.
        error = math.sqrt(6) * (uniform(look.seed, draw) - uniform(look.seed, draw + 1))
        distance = ranges[k] + look.lidar_noise_m * error
        ranges[k] = min(max(distance, LIDAR.min_range_m), LIDAR.max_range_m)
