"""Polygons to pixels, with each pixel's exact covered area.

An edge writes only the change that it makes down each column, so its cost is its length and not
its polygon's area. `integrate` then sums the changes. Polygons add their weight to what is
already there, and exact areas are what keeps distant lines from shimmering.
"""

import math
from typing import NamedTuple

import numpy as np

from slipstream_sim.compiled import kernel
from slipstream_sim.racing.lens import HEIGHT, PIXELS, WIDTH, Canvas

CANVAS = PIXELS + 3 * WIDTH
"""Spare rows take the changes that fall just below the picture."""
NEAR_M = 0.01

type Point = tuple[float, float, float]
"""In the camera's frame: right and down, both times the focal length in pixels, and depth."""


class View(NamedTuple):
    x: float
    y: float
    z: float
    cos_yaw: float
    sin_yaw: float
    cos_pitch: float
    sin_pitch: float
    focal: float


@kernel
def see(view: View, x: float, y: float, z: float) -> Point:
    """A point of the world in the camera's frame."""
    x, y, z = x - view.x, y - view.y, z - view.z
    ahead = x * view.cos_yaw + y * view.sin_yaw
    return (
        view.focal * (x * view.sin_yaw - y * view.cos_yaw),
        view.focal * (-ahead * view.sin_pitch - z * view.cos_pitch),
        ahead * view.cos_pitch - z * view.sin_pitch,
    )


@kernel
def out_of_sight(view: View, centre: Point, radius: float) -> bool:
    """Whether a sphere lies wholly to one side of the view, or behind it."""
    slack = radius * math.sqrt(view.focal**2 + (WIDTH / 2) ** 2)
    return abs(centre[0]) - centre[2] * (WIDTH / 2) > slack or centre[2] < -radius


@kernel
def to_pixel(point: Point) -> tuple[float, float]:
    scale = 1 / point[2]
    return WIDTH / 2 + point[0] * scale, HEIGHT / 2 + point[1] * scale


@kernel
def _add_screen_edge(
    canvas: Canvas, x0: float, y0: float, x1: float, y1: float, weight: float
) -> None:
    if x0 > x1:
        x0, y0, x1, y1 = x1, y1, x0, y0
    else:
        weight = -weight
    x, end = max(x0, 0.0), min(x1, float(WIDTH))
    if end - x < 1e-9 or min(y0, y1) >= HEIGHT:
        return
    slope = (y1 - y0) / (x1 - x0)
    run = 1 / max(abs(slope), 1e-9)

    # Keep the part within the picture's rows. What lies above covers whole columns.
    if min(y0, y1) < 0 or max(y0, y1) > HEIGHT:
        per_row = math.copysign(run, slope)
        top = min(max(x0 - y0 * per_row, x), end)
        bottom = min(max(x0 + (HEIGHT - y0) * per_row, x), end)
        left, right = (x, top) if per_row > 0 else (top, end)
        for column in range(int(left), math.ceil(right)):
            canvas[column] += weight * (min(column + 1.0, right) - max(float(column), left))
        x, end = min(top, bottom), max(top, bottom)

    # Walk in pieces that stay in one column and span at most one pixel's height.
    column = int(x)
    while x < end:
        boundary = column + 1.0
        reached = min(min(boundary, end), x + run)
        width = reached - x
        rise = width * abs(slope)
        upper = min(max(y0 + ((x if slope > 0 else reached) - x0) * slope, 0.0), float(HEIGHT))
        row = int(upper)
        middle = upper - row + rise / 2
        overhang = max(middle + rise / 2 - 1, 0.0)
        corner = overhang * overhang * run / 2
        at = np.uint64(row * WIDTH + column)
        canvas[at] += weight * (width * (1 - middle) + corner)
        canvas[at + np.uint64(WIDTH)] += weight * (width * middle - 2 * corner)
        canvas[at + np.uint64(2 * WIDTH)] += weight * corner
        column += reached >= boundary
        x = reached


@kernel
def _on_near_plane(a: Point, b: Point) -> Point:
    share = (NEAR_M - a[2]) / (b[2] - a[2])
    return a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1]), NEAR_M


@kernel
def add_edge(canvas: Canvas, a: Point, b: Point, weight: float) -> None:
    """Add the part in front of the camera of an edge that has its polygon on its left."""
    if a[2] < NEAR_M:
        if b[2] < NEAR_M:
            return
        a = _on_near_plane(a, b)
    elif b[2] < NEAR_M:
        b = _on_near_plane(a, b)
    x0, y0 = to_pixel(a)
    x1, y1 = to_pixel(b)
    _add_screen_edge(canvas, x0, y0, x1, y1, weight)


@kernel
def add_quad(canvas: Canvas, corners: tuple[Point, Point, Point, Point], weight: float) -> None:
    """Add a convex quadrilateral whose corners run counter-clockwise as the camera sees them."""
    leaving = entering = (0.0, 0.0, -1.0)
    a = corners[3]
    for b in corners:
        add_edge(canvas, a, b, weight)
        if a[2] >= NEAR_M > b[2]:
            leaving = _on_near_plane(a, b)
        elif b[2] >= NEAR_M > a[2]:
            entering = _on_near_plane(a, b)
        a = b
    add_edge(canvas, leaving, entering, weight)


@kernel
def integrate(canvas: Canvas) -> None:
    """Turn the changes into grey levels."""
    for i in range(PIXELS - WIDTH):
        canvas[i + WIDTH] += canvas[i]
