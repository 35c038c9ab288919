"""The floor: the track's paint as edges to draw, and the texture of its cloth."""

import math
from collections.abc import Sequence

import numpy as np

from slipstream_sim.arrays import Floats, Record, Records
from slipstream_sim.compiled import kernel
from slipstream_sim.noise import uniform
from slipstream_sim.racing.lens import HEIGHT, WIDTH, Canvas
from slipstream_sim.racing.tracks.paint import paint
from slipstream_sim.racing.tracks.track import Track
from slipstream_sim.twin import raster
from slipstream_sim.twin.raster import View

_ROAD, _ASPHALT, _DASHES = range(3)
_EDGES_PER_PATCH = 16
# By 6 m a dash covers a hundredth of a pixel. Fading them out before that saves most edges.
_DASH_FADE_M = (3.0, 6.0)

PATCH = np.dtype(
    [
        *((name, np.float64) for name in ("x", "y", "radius")),
        *((name, np.int64) for name in ("layer", "first", "stop")),
    ]
)
"""A run of nearby edges of one layer inside a circle, to be skipped together when out of sight."""
FLOOR = np.dtype(
    [
        *((name, np.float64) for name in ("west", "south", "east", "north")),
        *((name, np.int64) for name in ("first", "stop")),
    ]
)
"""One track's bounds and patches."""


def lay_floors(tracks: Sequence[Track]) -> tuple[Records, Records, Floats]:
    """A floor per track, the patches of them all, and their edges as x0, y0, x1, y1."""
    floors, runs = [], []
    patches: list[tuple[float, ...]] = []
    edge_count = 0
    for track in tracks:
        first_patch = len(patches)
        for layer, rings in enumerate(paint(track)):
            edges = np.vstack([np.hstack([ring[:-1], ring[1:]]) for ring in rings])
            for start in range(0, len(edges), _EDGES_PER_PATCH):
                run = edges[start : start + _EDGES_PER_PATCH]
                low, high = run.reshape(-1, 2).min(axis=0), run.reshape(-1, 2).max(axis=0)
                circle = (*(low + high) / 2, math.dist(low, high) / 2)
                patches.append((*circle, layer, edge_count, edge_count + len(run)))
                runs.append(run)
                edge_count += len(run)
        floors.append((*track.bounds, first_patch, len(patches)))
    return np.array(floors, FLOOR), np.array(patches, PATCH), np.vstack(runs)


@kernel
def add_paint(canvas: Canvas, view: View, patches: Records, edges: Floats, look: Record) -> None:
    """Add the track's layers to a floor that already has the field's grey."""
    for patch in patches:
        centre = raster.see(view, patch.x, patch.y, 0.0)
        if raster.out_of_sight(view, centre, patch.radius):
            continue
        if patch.layer == _ROAD:
            weight = look.line - look.field
        elif patch.layer == _ASPHALT:
            weight = look.road - look.line
        else:
            strength = (_DASH_FADE_M[1] - centre[2]) / (_DASH_FADE_M[1] - _DASH_FADE_M[0])
            if strength <= 0:
                continue
            weight = (look.dash - look.road) * min(strength, 1.0)
        for i in range(patch.first, patch.stop):
            a = raster.see(view, edges[i, 0], edges[i, 1], 0.0)
            raster.add_edge(canvas, a, raster.see(view, edges[i, 2], edges[i, 3], 0.0), weight)


@kernel
def _wave(phase: np.float32) -> np.float32:
    """Nearly a sine of period 1, in arithmetic that vectorises."""
    turn = phase - np.floor(phase) - np.float32(0.5)
    wave: np.float32 = turn * (np.float32(8) - np.float32(16) * abs(turn))
    return wave


@kernel
def _wave_vector(seed: float, index: np.int64, wavelength_m: float) -> complex:
    angle = 2 * math.pi * uniform(seed, 2 * int(index))
    cycles_per_m = (0.6 + 0.8 * uniform(seed, 2 * int(index) + 1)) / wavelength_m
    return complex(cycles_per_m * math.cos(angle), cycles_per_m * math.sin(angle))


@kernel
def _along_row(vector: complex, start: complex, step: complex) -> tuple[np.float32, np.float32]:
    """A plane wave's phase at the start of a row, and its advance per pixel."""
    return np.float32((vector * start).real % 1.0), np.float32((vector * step).real)


@kernel
def _between(start: float, step: float, low: float, high: float) -> tuple[float, float]:
    """The columns between which `start + column * step` lies from `low` to `high`."""
    step = math.copysign(max(abs(step), 1e-12), step)
    first, last = (low - start) / step, (high - start) / step
    return min(first, last), max(first, last)


@kernel
def add_texture(
    picture: Canvas, view: View, walls: tuple[float, float, float, float], look: Record
) -> None:
    """Add blotches and wrinkles that stay put on the floor. Each row is a straight line on it."""
    warp = _wave_vector(look.seed, np.int64(0), 1.1)
    blotch = _wave_vector(look.seed, np.int64(1), 0.6)
    wrinkle = _wave_vector(look.seed, np.int64(2), 0.14)
    ahead = complex(view.cos_yaw, view.sin_yaw)
    for row in range(HEIGHT):
        down = (row + 0.5 - HEIGHT / 2) / view.focal
        depth = view.z / max(view.sin_pitch + down * view.cos_pitch, 1e-6)
        # A wave fades out before a row's extent on the floor reaches half of its length.
        extent = depth**2 / (view.focal * view.z)
        coarse = np.float32(look.texture * max(1 - 3 * extent * abs(blotch), 0.0))
        fine = np.float32(0.6 * look.texture * max(1 - 3 * extent * abs(wrinkle), 0.0))
        if coarse == 0:
            continue
        step = -1j * ahead * depth / view.focal
        start = complex(view.x, view.y) + ahead * depth * (view.cos_pitch - down * view.sin_pitch)
        start -= step * (WIDTH - 1) / 2
        across_x = _between(start.real, step.real, walls[0], walls[2])
        across_y = _between(start.imag, step.imag, walls[1], walls[3])
        first = np.float32(max(across_x[0], across_y[0]))
        last = np.float32(min(across_x[1], across_y[1]))

        warp_phase, warp_step = _along_row(warp, start, step)
        blotch_phase, blotch_step = _along_row(blotch, start, step)
        wrinkle_phase, wrinkle_step = _along_row(wrinkle, start, step)
        pixels = picture[row * WIDTH : (row + 1) * WIDTH]
        for column in range(WIDTH):
            at = np.float32(np.int32(column))
            bend = _wave(warp_phase + at * warp_step)
            patchy = _wave(blotch_phase + at * blotch_step + np.float32(0.3) * bend)
            streaky = _wave(wrinkle_phase + at * wrinkle_step + np.float32(0.5) * patchy)
            shade = bend * (coarse * patchy + fine * streaky)
            pixels[column] += shade if first <= at <= last else np.float32(0)
