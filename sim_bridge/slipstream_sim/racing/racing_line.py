"""The quickest way round a closed track, for a point mass with our car's grip and top speed."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import shapely
from scipy import sparse
from scipy.ndimage import gaussian_filter1d
from scipy.sparse.linalg import spsolve

from slipstream_sim.arrays import Floats
from slipstream_sim.racing.tracks import geometry
from slipstream_sim.racing.tracks.paint import road_areas
from slipstream_sim.racing.tracks.track import Track
from slipstream_sim.racing.vehicle import GRAVITY, VEHICLE

_SPACING_M = 0.25
_POWERS = (2, 4, 8, 16, 32, 64, 128)
"""Each limit is a penalty on this power of the share of it in use. Stage by stage, it is a wall.

The last leaves the grip within 1%, and the line within a few millimetres, of their limits.
"""
_ITERATIONS = 12
_REACH = 3
"""A station's residuals depend on the unknowns of this many stations, centred on it."""


class RacingLine(NamedTuple):
    points: Floats
    """N×2. By default all four wheels stay on the road."""
    speeds_mps: Floats
    lap_time_s: float
    """Of a flying lap."""


def racing_line(track: Track, margin_m: float = VEHICLE.wheel_track_m / 2) -> RacingLine:
    """Minimise the lap time over each station's offset and speed, this far from the borders."""
    rights, lefts = _stations(track, margin_m)

    def drive(sides: Floats, speeds: Floats) -> tuple[Floats, Floats, Floats]:
        """From right (−1) to left (1): the points, the time to each next one, and the grip used."""
        points = (lefts + rights + sides * (lefts - rights)) / 2
        chords, next_speeds = np.roll(points, -1) - points, np.roll(speeds, -1)
        before, lengths = np.roll(chords, 1), np.abs(chords)
        sideways = speeds**2 * 2 * np.angle(chords / before) / (lengths + np.abs(before))
        forwards = (next_speeds**2 - speeds**2) / (2 * lengths)
        grip = (sideways + 1j * forwards) / (VEHICLE.grip_g * GRAVITY)
        return points, 2 * lengths / (speeds + next_speeds), grip

    def residuals(unknowns: Floats, power: int) -> Floats:
        sides, speeds = unknowns[0], np.exp(unknowns[1])
        _, times, grip = drive(sides, speeds)
        shares = np.array([grip, speeds / VEHICLE.max_speed_mps, sides])
        walls = shares * np.abs(shares) ** (power - 1) * np.sqrt(0.02 / power)
        return np.vstack([np.sqrt(times), walls.real, walls.imag[:1]])

    unknowns = np.zeros((2, len(lefts)))
    with np.errstate(all="ignore"):  # A step that overflows is refused like any other bad one.
        for power in _POWERS:
            unknowns = _least_squares(partial(residuals, power=power), unknowns)

    sides, speeds = unknowns[0], np.exp(unknowns[1]).clip(max=VEHICLE.max_speed_mps)
    points, times, _ = drive(sides, speeds)
    return RacingLine(np.column_stack([points.real, points.imag]), speeds, float(times.sum()))


def _stations(track: Track, margin_m: float) -> tuple[Floats, Floats]:
    """The right and left ends, as complex numbers, of lines across the road."""
    count = _REACH * round(track.length / _SPACING_M / _REACH)
    arcs = np.arange(count) * track.length / count
    x, y, *rooms = np.array([geometry.centre_at(track.waypoints, True, arc) for arc in arcs]).T
    # Lines that were square to the road would cross each other on the inside of a tight corner.
    middles, blur = x + 1j * y, 2 * np.median(rooms) / _SPACING_M
    across = 1j * np.exp(1j * np.angle(gaussian_filter1d(middles, blur, order=1, mode="wrap")))
    usable = shapely.buffer(road_areas(track)[0], -margin_m)
    shapely.prepare(usable)
    ends = []
    for reach in (-across * rooms[1], across * rooms[0]):
        rays = middles[:, None] + reach[:, None] * np.linspace(0, 1.5, 150)
        inside = shapely.contains_xy(usable, rays.real, rays.imag).cumprod(axis=1)
        ends.append(rays[np.arange(count), (inside.sum(axis=1) - 1).clip(min=0)])
    return ends[0], ends[1]


def _least_squares(residuals: Callable[[Floats], Floats], unknowns: Floats) -> Floats:
    """Levenberg-Marquardt with a direct banded solve. SciPy's sparse solver stalls on these."""
    damping, now = 1.0, residuals(unknowns)
    for _ in range(_ITERATIONS):
        slopes = _jacobian(residuals, unknowns, now)
        normal, descent = slopes.T @ slopes, slopes.T @ now.ravel()
        while damping < 1e9:
            step = spsolve(normal + damping * sparse.eye_array(unknowns.size), descent)
            tried = unknowns - step.reshape(unknowns.shape)
            if np.square(then := residuals(tried)).sum() < np.square(now).sum():
                unknowns, now, damping = tried, then, damping / 3
                break
            damping *= 4
    return unknowns


def _jacobian(
    residuals: Callable[[Floats], Floats], unknowns: Floats, now: Floats
) -> sparse.csc_array:
    """By differences, nudging at once all the stations that share no residual."""
    kinds, count = unknowns.shape
    stations, slopes, columns = np.arange(count), [], []
    for kind, first in np.ndindex(kinds, _REACH):
        nudged = unknowns.copy()
        nudged[kind, first::_REACH] += 1e-6
        slopes.append((residuals(nudged) - now).ravel() / 1e-6)
        nearest = (stations + (first - stations + 1) % _REACH - 1) % count
        columns.append(np.tile(kind * count + nearest, len(now)))
    rows = np.tile(np.arange(now.size), len(slopes))
    return sparse.csc_array((np.concatenate(slopes), (rows, np.concatenate(columns))))
