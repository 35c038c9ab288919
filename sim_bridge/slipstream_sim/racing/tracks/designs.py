"""The built-in tracks and the generator. Both round off the corners of a polygon."""

import numpy as np
import shapely

from slipstream_sim.arrays import Floats
from slipstream_sim.racing.tracks.borders import with_borders

_SPACING_M, _WRIGGLE_M = 0.15, 0.12

# Width, then x, y and radius of each corner. The start line follows the last corner.
BUILT_IN: dict[str, tuple[float, list[tuple[float, float, float]]]] = {
    "oval": (1.0, [(6, 0, 1.4), (6, 3, 1.4), (0, 3, 1.4), (0, 0, 1.4)]),
    "harbour": (
        0.8,
        [(7, 0, 1.0), (7, 2.4, 0.9), (4.2, 2.4, 0.9), (3, 4.8, 1.0), (0, 4.4, 1.1), (0, 0, 1.2)],
    ),
    "switchback": (
        0.76,
        [
            *[(7.6, 0, 1.0), (7.6, 5, 0.8), (5.7, 5, 0.8), (5.5, 2, 0.8), (3.6, 2, 0.8)],
            *[(3.2, 5.2, 0.9), (0, 4.6, 1.2), (0, 0, 1.0)],
        ],
    ),
    "grand_prix": (
        1.0,
        [
            *[(14.5, 0, 1.3), (13, 5, 1.5), (10, 3, 1.1), (8, 4.5, 1.2), (10, 8.6, 1.1)],
            *[(4, 9, 2.0), (4, 5, 1.2), (-0.5, 5.5, 1.1), (0, 0, 1.6)],
        ],
    ),
}


def built_in(name: str) -> Floats:
    width, corners = BUILT_IN[name]
    table = np.array(corners)
    return with_borders(_round_corners(table[:, :2], table[:, 2]), width / 2, width / 2)


def generate(seed: int, rough: bool = False) -> Floats:
    """A counter-clockwise loop that a car can drive and that keeps clear of itself.

    A rough one has tighter corners, and wriggles here and there.
    """
    rng = np.random.default_rng(seed)
    while True:
        count = int(rng.integers(6, 13))
        angles = (np.arange(count) + rng.uniform(-0.3, 0.3, count)) * 2 * np.pi / count
        reach = rng.uniform(0.35, 1.0, count) * count * rng.uniform(0.55, 0.75)
        corners = np.column_stack([np.cos(angles), np.sin(angles) * rng.uniform(0.6, 1.0)])
        corners *= reach[:, None]
        width = rng.uniform(0.7, 1.1)
        radii = rng.uniform(0.7, 1.5, count)
        if rough:
            width, radii = width - 0.1, radii * 0.8

        _, sides, turns = _sides(corners)
        cuts = radii * np.tan(np.abs(turns) / 2)
        if (cuts + np.roll(cuts, 1) > sides).any():
            continue
        centre = _round_corners(corners, radii)
        # Widening the road loses area wherever two parts of it come close.
        ring, padded = shapely.LinearRing(centre), width + 0.25
        if ring.is_simple and ring.buffer(padded / 2).area > 0.999 * ring.length * padded:
            if rough:
                centre = with_borders(centre, _wriggles(rng, len(centre)), 0)[:, 2:4]
            return with_borders(centre, width / 2, width / 2)


def _wriggles(rng: np.random.Generator, count: int) -> Floats:
    """Metres to the left, which end as they begin."""
    turns = np.linspace(0, 2 * np.pi, count)
    waves = np.round(count * _SPACING_M / rng.uniform((1.5, 6), (2.6, 12)))
    quick, slow = np.sin(waves[:, None] * turns + rng.uniform(0, 2 * np.pi, (2, 1)))
    return np.asarray(_WRIGGLE_M * quick * slow.clip(min=0))


def _sides(corners: Floats) -> tuple[Floats, Floats, Floats]:
    """Heading and length of the side that leads to each corner, and the turn at that corner."""
    sides = corners - np.roll(corners, 1, axis=0)
    headings = np.arctan2(sides[:, 1], sides[:, 0])
    turns = (np.roll(headings, -1) - headings + np.pi) % (2 * np.pi) - np.pi
    return headings, np.hypot(*sides.T), turns


def _round_corners(corners: Floats, radii: Floats) -> Floats:
    """Evenly spaced points along straights joined by circular arcs."""
    headings, _, turns = _sides(corners)
    arcs = []
    for corner, radius, heading, turn in zip(corners, radii, headings, turns, strict=True):
        along = np.exp(1j * heading)
        entry = complex(*corner) - along * radius * np.tan(abs(turn) / 2)
        inward = 1j * along * radius * np.sign(turn)
        arcs.append(entry + inward * (1 - np.exp(1j * np.linspace(0, turn, 100))))
    path = np.concatenate([arcs[-1][-1:], *arcs])
    distance = np.append(0, np.cumsum(np.abs(np.diff(path))))
    stations = np.linspace(0, distance[-1], round(distance[-1] / _SPACING_M) + 1)
    return np.column_stack([np.interp(stations, distance, part) for part in (path.real, path.imag)])
