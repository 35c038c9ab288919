"""Compiled queries on one track's waypoints.

Segment i runs from waypoint i to waypoint i + 1. A closed track repeats its first waypoint at
the end, and any waypoint may repeat the one before it.
"""

import math

import numpy as np

from slipstream_sim.arrays import Floats, Ints, Records
from slipstream_sim.compiled import kernel

WAYPOINT = np.dtype(
    [
        *((name, np.float64) for name in ("x", "y", "arc")),
        *((name, np.float64) for name in ("left_x", "left_y", "right_x", "right_y")),
        # Distances from the centre line to each border.
        *((name, np.float64) for name in ("left_m", "right_m")),
        # The stretch of road around this waypoint's segment, as a first segment and a count.
        # Looking no further keeps a car on its own road where the track crosses or nears itself.
        *((name, np.int64) for name in ("stretch_first", "stretch_count")),
    ]
)
_TANGENT_CHORD_M = 0.3


@kernel
def _foot(x: float, y: float, ax: float, ay: float, bx: float, by: float) -> tuple[float, float]:
    """The point of a segment nearest to (x, y): its share along it, and its squared distance."""
    dx, dy = bx - ax, by - ay
    share = min(max(((x - ax) * dx + (y - ay) * dy) / max(dx * dx + dy * dy, 1e-30), 0.0), 1.0)
    return share, (ax + share * dx - x) ** 2 + (ay + share * dy - y) ** 2


@kernel
def _following(waypoints: Records, segment: int) -> int:
    return segment + 1 if segment + 2 < len(waypoints) else 0


@kernel
def _direction(waypoints: Records, closed: bool, segment: int, step: int) -> tuple[float, float]:
    """The unit vector of the first segment with any length, from `segment` on in steps of ±1."""
    count = len(waypoints) - 1
    while closed or 0 <= segment < count:
        a, b = waypoints[segment % count], waypoints[segment % count + 1]
        if b.arc > a.arc:
            return (b.x - a.x) / (b.arc - a.arc), (b.y - a.y) / (b.arc - a.arc)
        segment += step
    return 0.0, 0.0


@kernel
def project(
    waypoints: Records, closed: bool, first: int, count: int, x: float, y: float
) -> tuple[int, float, float]:
    """Project onto `count` segments from `first`: the segment, arc length and leftward offset."""
    nearest, nearest_share, least = first, 0.0, 1e300
    segment = first
    for _ in range(count):
        a, b = waypoints[segment], waypoints[segment + 1]
        share, squared = _foot(x, y, a.x, a.y, b.x, b.y)
        if squared < least and b.arc > a.arc:
            nearest, nearest_share, least = segment, share, squared
        segment = _following(waypoints, segment)

    a, b = waypoints[nearest], waypoints[nearest + 1]
    length = b.arc - a.arc
    along_x, along_y = (b.x - a.x) / length, (b.y - a.y) / length
    if nearest_share == 0.0 or nearest_share == 1.0:
        # Beyond a sharp corner, only the two segments together tell left from right.
        step = 1 if nearest_share == 1.0 else -1
        other_x, other_y = _direction(waypoints, closed, nearest + step, step)
        along_x, along_y = along_x + other_x, along_y + other_y
    foot_x, foot_y = a.x + nearest_share * (b.x - a.x), a.y + nearest_share * (b.y - a.y)
    side = along_x * (y - foot_y) - along_y * (x - foot_x)
    return nearest, a.arc + nearest_share * length, math.copysign(math.sqrt(least), side)


@kernel
def nearer_end(waypoints: Records, segment: int, arc: float) -> int:
    """Which of a segment's two waypoints is nearer to an arc length."""
    return segment + int(2 * arc > waypoints[segment].arc + waypoints[segment + 1].arc)


@kernel
def project_all(waypoints: Records, closed: bool, points: Floats) -> tuple[Ints, Floats, Floats]:
    """Closest waypoint, arc length and offset of N×2 points, looking at the whole track."""
    closest = np.empty(len(points), np.int64)
    arcs, offsets = np.empty(len(points)), np.empty(len(points))
    for i in range(len(points)):
        segment, arcs[i], offsets[i] = project(
            waypoints, closed, 0, len(waypoints) - 1, points[i, 0], points[i, 1]
        )
        closest[i] = nearer_end(waypoints, segment, arcs[i])
    return closest, arcs, offsets


@kernel
def measure_borders(waypoints: Records) -> None:
    """Fill in `left_m` and `right_m`. Rows can be skewed, so a row's own points would mislead."""
    for here in waypoints:
        left = right = 1e300
        segment = here.stretch_first
        for _ in range(here.stretch_count):
            a, b = waypoints[segment], waypoints[segment + 1]
            left = min(left, _foot(here.x, here.y, a.left_x, a.left_y, b.left_x, b.left_y)[1])
            right = min(right, _foot(here.x, here.y, a.right_x, a.right_y, b.right_x, b.right_y)[1])
            segment = _following(waypoints, segment)
        here.left_m, here.right_m = math.sqrt(left), math.sqrt(right)


@kernel
def _crossing(x: float, y: float, ax: float, ay: float, bx: float, by: float) -> int:
    """How an edge crosses the ray from (x, y) along +x: 1 upwards, −1 downwards, or 0."""
    if (ay <= y) == (by <= y) or ax + (y - ay) / (by - ay) * (bx - ax) <= x:
        return 0
    return 1 if by > ay else -1


@kernel
def on_road(waypoints: Records, first: int, count: int, x: float, y: float) -> bool:
    """Whether a point lies between the borders of `count` segments from `first`."""
    segment = first
    a = b = waypoints[segment]
    winding = _crossing(x, y, a.left_x, a.left_y, a.right_x, a.right_y)
    for _ in range(count):
        a, b = waypoints[segment], waypoints[segment + 1]
        winding += _crossing(x, y, a.right_x, a.right_y, b.right_x, b.right_y)
        winding += _crossing(x, y, b.left_x, b.left_y, a.left_x, a.left_y)
        segment = _following(waypoints, segment)
    return winding + _crossing(x, y, b.right_x, b.right_y, b.left_x, b.left_y) != 0


@kernel
def segment_at(waypoints: Records, arc: float) -> tuple[int, float]:
    """The segment that holds an arc length, and the share along it."""
    low, high = 0, len(waypoints) - 1
    while high - low > 1:
        middle = (low + high) // 2
        if waypoints[middle].arc <= arc:
            low = middle
        else:
            high = middle
    return low, (arc - waypoints[low].arc) / max(waypoints[high].arc - waypoints[low].arc, 1e-12)


@kernel
def centre_at(waypoints: Records, closed: bool, arc: float) -> tuple[float, float, float, float]:
    """x, y and the room to the left and right. An open track runs straight on past its ends."""
    length = waypoints[-1].arc
    inside = arc % length if closed else min(max(arc, 0.0), length)
    segment, share = segment_at(waypoints, inside)
    a, b = waypoints[segment], waypoints[segment + 1]
    x, y = a.x + share * (b.x - a.x), a.y + share * (b.y - a.y)
    if not closed and arc != inside:
        along_x, along_y = _direction(waypoints, closed, segment, 1 if arc < 0 else -1)
        x, y = x + (arc - inside) * along_x, y + (arc - inside) * along_y
    left = a.left_m + share * (b.left_m - a.left_m)
    return x, y, left, a.right_m + share * (b.right_m - a.right_m)


@kernel
def pose_at(
    waypoints: Records, closed: bool, arc: float, lane: float
) -> tuple[float, float, float]:
    """x, y and yaw along the road. `lane` is 0 on the centre line, 1 in the left lane, −1 right."""
    x, y, left, right = centre_at(waypoints, closed, arc)
    behind = centre_at(waypoints, closed, arc - _TANGENT_CHORD_M / 2)
    ahead = centre_at(waypoints, closed, arc + _TANGENT_CHORD_M / 2)
    yaw = math.atan2(ahead[1] - behind[1], ahead[0] - behind[0])
    offset = lane * (left if lane > 0 else right) / 2
    return x - offset * math.sin(yaw), y + offset * math.cos(yaw), yaw


@kernel
def arc_between(waypoints: Records, closed: bool, start: float, end: float) -> float:
    """The signed distance along the track, the short way round."""
    length = waypoints[-1].arc
    return (end - start + length / 2) % length - length / 2 if closed else end - start
