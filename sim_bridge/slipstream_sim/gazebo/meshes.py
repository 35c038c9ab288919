"""Flat shapes as Wavefront OBJ files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from slipstream_sim.arrays import Floats

TILE_M = 2.0
"""A texture repeats at this distance on the floor."""


def floor_mesh(path: Path, area: shapely.Geometry, height_m: float = 0.0) -> dict[str, Any]:
    """Write a level area, and return its SDF geometry."""
    pieces = shapely.get_parts(shapely.constrained_delaunay_triangles(area))
    corners = shapely.get_coordinates(shapely.orient_polygons(pieces)).reshape(-1, 4, 2)[:, :3]
    points = np.pad(corners, ((0, 0), (0, 0), (0, 1)), constant_values=height_m)
    return _write(path, points, corners / TILE_M)


def wall_mesh(
    path: Path,
    sides: Sequence[tuple[complex, complex]],
    bottom_m: float,
    top_m: float,
    tile_m: float = 1.0,
) -> dict[str, Any]:
    """Write upright rectangles, each seen from the right of its way from one end to the other."""
    order = [0, 1, 2, 0, 2, 3]
    points, places = [], []
    for a, b in sides:
        corners = [(a, bottom_m), (b, bottom_m), (b, top_m), (a, top_m)]
        points.append(np.array([(at.real, at.imag, z) for at, z in corners])[order])
        places.append(np.array([(abs(at - a) / tile_m, z == top_m) for at, z in corners])[order])
    return _write(path, np.reshape(points, (-1, 3, 3)), np.reshape(places, (-1, 3, 2)))


def _write(path: Path, triangles: Floats, texture_places: Floats) -> dict[str, Any]:
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-30)
    corner = np.arange(1, 3 * len(triangles) + 1)
    faces = np.column_stack([corner, corner, (corner + 2) // 3]).reshape(-1, 9)
    with path.open("w") as file:
        file.write("o surface\n")
        np.savetxt(file, triangles.reshape(-1, 3), "v %.5f %.5f %.5f")
        np.savetxt(file, texture_places.reshape(-1, 2), "vt %.5f %.5f")
        np.savetxt(file, normals, "vn %.4f %.4f %.4f")
        np.savetxt(file, faces, "f" + " %d/%d/%d" * 3)
    return {"mesh": {"uri": path}}
