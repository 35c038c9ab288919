"""Borders for a bare centre line."""

import numpy as np

from slipstream_sim.arrays import Floats
from slipstream_sim.errors import InputError


def is_loop(centre: Floats) -> bool:
    """A loop ends where it began, or about one waypoint short of it."""
    steps = np.hypot(*np.diff(centre, axis=0).T)
    gap = np.hypot(*(centre[-1] - centre[0]))
    return bool(gap <= 1.5 * steps.max() and gap < 0.35 * steps.sum())


def with_borders(centre: Floats, left_m: Floats | float, right_m: Floats | float) -> Floats:
    """N×6 track rows, with borders at the given distances from an N×2 centre line."""
    moved = np.append(True, np.hypot(*np.diff(centre, axis=0).T) > 1e-9)
    points = centre[moved]
    if len(points) < 2:
        raise InputError("needs at least two different points")
    steps = np.diff(points, axis=0)
    before, after = steps[:1], steps[-1:]
    if is_loop(points):
        gap = points[:1] - points[-1:]
        before, after = (gap, gap) if np.hypot(*gap[0]) > 1e-6 else (after, before)
    steps = np.vstack([before, steps, after])
    directions = steps / np.hypot(*steps.T)[:, None]

    # A mitre keeps the road's width through a corner; the floor limits it to twice that.
    bisectors = directions[:-1] + directions[1:]
    mitres = 2 * bisectors / np.maximum((bisectors**2).sum(axis=1, keepdims=True), 1.0)
    normals = (mitres[:, ::-1] * (-1, 1))[np.cumsum(moved) - 1]
    left, right = np.reshape(left_m, (-1, 1)), np.reshape(right_m, (-1, 1))
    return np.hstack([centre, centre + left * normals, centre - right * normals])
