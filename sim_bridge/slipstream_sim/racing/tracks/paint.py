"""The shapes painted on the ground: road, asphalt between the white lines, and centre dashes."""

from typing import NamedTuple

import numpy as np
import shapely

from slipstream_sim.arrays import Floats
from slipstream_sim.racing.tracks import geometry
from slipstream_sim.racing.tracks.track import Track

LINE_WIDTH_M = 0.0762
DASH_LENGTH_M, DASH_WIDTH_M, DASH_PERIOD_M = 0.0508, 0.0254, 0.102
_TOLERANCE_M = 0.001


class Paint(NamedTuple):
    """Each layer covers the one before. Rings are closed, and have their layer on their left."""

    road: list[Floats]
    asphalt: list[Floats]
    dashes: list[Floats]


def paint(track: Track) -> Paint:
    road, asphalt = road_areas(track)
    return Paint(_rings(road), _rings(asphalt), list(dashes(track)))


def road_areas(track: Track) -> tuple[shapely.Geometry, shapely.Geometry]:
    """The whole road, and its part between the white lines."""
    road = shapely.simplify(_road_area(track), _TOLERANCE_M)
    return road, shapely.buffer(road, -LINE_WIDTH_M, join_style="mitre")


def _road_area(track: Track) -> shapely.Geometry:
    """All that lies between the borders, even where they fold over or the track crosses itself."""
    outline = shapely.LineString(np.vstack([track.right, track.left[::-1], track.right[:1]]))
    faces = shapely.get_parts(shapely.polygonize([shapely.union_all(outline, grid_size=1e-6)]))
    insides = shapely.get_coordinates(shapely.point_on_surface(faces))
    on_road = [geometry.on_road(track.waypoints, 0, len(track.left) - 1, x, y) for x, y in insides]
    return shapely.union_all(faces[on_road])


def _rings(area: shapely.Geometry) -> list[Floats]:
    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(area)))
    return [shapely.get_coordinates(ring) for ring in rings]


def dashes(track: Track) -> Floats:
    starts = np.linspace(0, track.length, round(track.length / DASH_PERIOD_M), endpoint=False)
    back, front = (
        np.column_stack([np.interp(arcs, track.arcs, axis) for axis in track.centre.T])
        for arcs in (starts, starts + DASH_LENGTH_M)
    )
    side = (front - back)[:, ::-1] * (-1, 1) * DASH_WIDTH_M / DASH_LENGTH_M / 2
    return np.stack([back - side, front - side, front + side, back + side, back - side], axis=1)
