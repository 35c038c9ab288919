"""A track: a centre line between two borders."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from slipstream_sim.arrays import Floats, Ints, Records
from slipstream_sim.errors import InputError
from slipstream_sim.racing.tracks import designs, files, geometry
from slipstream_sim.racing.tracks.borders import is_loop
from slipstream_sim.racing.tracks.files import MAX_WAYPOINTS
from slipstream_sim.settings import unknown

LENGTH_RANGE_M = (2.0, 2000.0)
WIDTH_RANGE_M = (0.25, 10.0)


class Track:
    """A road, driven in the order of its rows. Lengths are in metres.

    `rows` is N×6, as in DeepRacer's files: x and y of the centre line, then of each border.
    """

    def __init__(self, rows: ArrayLike, name: str = "track", is_reversed: bool = False) -> None:
        self.name, self.is_reversed = name, is_reversed
        table = np.array(rows, dtype=np.float64)
        _check_rows(table)
        self.closed = is_loop(table[:, :2])
        if self.closed:
            repeated = np.allclose(table[0, :2], table[-1, :2], rtol=0, atol=1e-6)
            table = np.vstack([table[:-1] if repeated else table, table[:1]])

        self.centre: Floats = table[:, :2]
        steps = np.diff(self.centre, axis=0)
        self.arcs: Floats = np.append(0.0, np.cumsum(np.hypot(*steps.T)))
        self.length = float(self.arcs[-1])
        _check_size("is", self.length, "long", LENGTH_RANGE_M)

        first_is_left = _cross(steps, (table[:, 2:4] - table[:, 4:])[:-1]).sum() > 0
        self.left: Floats = table[:, 2:4] if first_is_left else table[:, 4:]
        self.right: Floats = table[:, 4:] if first_is_left else table[:, 2:4]
        row_widths = np.hypot(*(self.left - self.right).T)
        for width in (row_widths.min(), row_widths.max()):
            _check_size("is in places", width, "wide", WIDTH_RANGE_M)

        clockwise = self.closed and _cross(self.centre[:-1], self.centre[1:]).sum() < 0
        self.infield = -1 if clockwise else 1
        """1 where the inner lane is the left one, otherwise −1."""
        self.waypoints = self._tabulate(reach=row_widths.max() + 0.6)

    @classmethod
    def load(cls, source: str | os.PathLike[str]) -> "Track":
        """Open a built-in track, `random:SEED`, `rough:SEED`, or a `.npy` or `.csv` file."""
        name = os.fspath(source)
        path = Path(name).expanduser()
        try:
            if files.is_track_file(name):
                return cls(files.read_rows(path), path.stem)
            kind, colon, seed = name.partition(":")
            if colon and kind in ("random", "rough"):
                if not seed.isdecimal():
                    raise InputError(f"the seed must be a whole number, as in {kind}:7")
                return cls(designs.generate(int(seed), rough=kind == "rough"), name)
        except InputError as error:
            raise InputError(f"track {name}: {error}") from None
        if name not in designs.BUILT_IN:
            choices = [*designs.BUILT_IN, "random:SEED", "rough:SEED", "a .npy or .csv file"]
            raise InputError(unknown("track", name, choices))
        return cls(designs.built_in(name), name)

    @property
    def rows(self) -> Floats:
        """N×6: centre line, inner border, outer border. `numpy.save` makes a track file of it."""
        borders = (self.left, self.right)[:: self.infield]
        return np.hstack([self.centre, *borders])

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """The road's extent: west, south, east, north."""
        borders = np.vstack([self.left, self.right])
        (west, south), (east, north) = borders.min(axis=0), borders.max(axis=0)
        return west, south, east, north

    def reversed(self) -> "Track":
        """The same road, driven the other way."""
        return Track(self.rows[::-1], f"{self.name} reversed", not self.is_reversed)

    def project(self, xy: ArrayLike) -> tuple[Floats, Floats]:
        """Arc length and signed offset (left is positive) of N×2 points."""
        _, arcs, offsets = self._project(xy)
        return arcs, offsets

    def closest_waypoint(self, xy: ArrayLike) -> Ints:
        """For N×2 points, the nearer of the two waypoints on either side of the projection."""
        return self._project(xy)[0]

    def _project(self, xy: ArrayLike) -> tuple[Ints, Floats, Floats]:
        points = np.ascontiguousarray(xy, dtype=np.float64)
        if points.ndim != 2 or points.shape[1] != 2 or not np.isfinite(points).all():
            raise InputError(f"points must be a finite N×2 array, got shape {points.shape}")
        return geometry.project_all(self.waypoints, self.closed, points)

    def _tabulate(self, reach: float) -> Records:
        """The table that the kernels read. A stretch extends `reach` each way from its segment."""
        table = np.zeros(len(self.centre), geometry.WAYPOINT)
        table["x"], table["y"] = self.centre.T
        table["left_x"], table["left_y"] = self.left.T
        table["right_x"], table["right_y"] = self.right.T
        table["arc"] = self.arcs

        segments = len(table) - 1
        laps = (-1, 0, 1) if self.closed else (0,)
        starts = np.concatenate([self.arcs[:-1] + lap * self.length for lap in laps])
        first = np.maximum(np.searchsorted(starts, self.arcs - reach) - 1, 0)
        stop = np.searchsorted(starts, np.append(self.arcs[1:], self.length) + reach)
        table["stretch_first"] = first % segments
        table["stretch_count"] = np.minimum(stop - first, segments)
        geometry.measure_borders(table)
        return table


def _cross(a: Floats, b: Floats) -> Floats:
    return a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]


def _check_rows(table: Floats) -> None:
    if table.ndim != 2 or table.shape[1] != 6:
        raise InputError(f"expected N×6 centre and border points, got shape {table.shape}")
    if not 2 <= len(table) <= MAX_WAYPOINTS:
        raise InputError(f"has {len(table):,} waypoints; 2 to {MAX_WAYPOINTS:,} are allowed")
    if not (finite := (np.abs(table) < 1e9).all(axis=1)).all():
        raise InputError(f"waypoint {finite.argmin()} is not a finite number below a billion")


def _check_size(verb: str, size: float, adjective: str, allowed: tuple[float, float]) -> None:
    if not allowed[0] <= size <= allowed[1]:
        raise InputError(
            f"{verb} {size:.4g} m {adjective}; {allowed[0]:g} to {allowed[1]:g} m is allowed "
            "(units must be metres)"
        )
