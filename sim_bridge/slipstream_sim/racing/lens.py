"""What sensors do to a perfect view: lighting, blur, glare, exposure and noise."""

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
_FIRST_LIGHTING_DRAW = 2**28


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
def _brighten(picture: Canvas, peak: float, centre: complex, spread: complex) -> None:
    """Add a patch. Its centre and spread are across, and then down."""
    centre_x, spread_x = np.float32(centre.real), np.float32(spread.real)
    profile = np.empty(WIDTH, np.float32)
    for column in range(WIDTH):
        falloff = np.float32(1) + ((np.float32(np.int32(column)) - centre_x) / spread_x) ** 2
        profile[column] = np.float32(1) / (falloff * falloff)
    for row in range(HEIGHT):
        strength = np.float32(peak / (1 + ((row - centre.imag) / spread.imag) ** 2) ** 2)
        for column in range(WIDTH):
            picture[row * WIDTH + column] += strength * profile[column]


@kernel
def _pair(look: Record, draw: int, width: float, height: float) -> complex:
    return complex(width * uniform(look.seed, draw), height * uniform(look.seed, draw + 1))


@kernel
def _add_glare(picture: Canvas, yaw: float, look: Record) -> None:
    """A bright patch that crosses the picture as the car turns."""
    place = _pair(look, _FIRST_GLARE_DRAW, 2 * math.pi, HEIGHT)
    centre = complex(WIDTH * (0.5 + 0.7 * math.sin(2 * yaw + place.real)), place.imag)
    _brighten(picture, look.glare, centre, 15 + 15j + _pair(look, _FIRST_GLARE_DRAW + 2, 60, 60))


@kernel
def _add_sheen(picture: Canvas, draw: int, look: Record) -> None:
    """A lamp's tall, narrow reflection in the floor."""
    centre = -20 + 50j + _pair(look, draw, WIDTH + 40, 60)
    _brighten(picture, look.sheen, centre, 8 + 30j + _pair(look, draw + 2, 25, 50))


@kernel
def _add_shadow(picture: Canvas, draw: int, look: Record) -> None:
    """A band with two slanted ends, as a person or a barrier throws on the floor."""
    corner = -WIDTH / 2 + 25j + _pair(look, draw, 1.5 * WIDTH, 80)
    size, slants = 30 + 6j + _pair(look, draw + 2, 130, 45), _pair(look, draw + 4, 8, 8) - 4 - 4j
    light, top = np.float32(1 - look.shadow), int(corner.imag)
    for row in range(top, min(top + int(size.imag), HEIGHT)):
        first = int(corner.real + slants.real * (row - top))
        stop = int(corner.real + size.real + slants.imag * (row - top))
        for column in range(max(first, 0), min(stop, WIDTH)):
            picture[row * WIDTH + column] *= light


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
    lighting = _FIRST_LIGHTING_DRAW + 10 * shot
    if look.shadow > 0:
        _add_shadow(picture, lighting, look)
    if look.sheen > 0:
        _add_sheen(picture, lighting + 6, look)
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
