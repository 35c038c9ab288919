"""DeepRacer's `params`, for a batch of cars: first as rows of numbers, then as plain dicts."""

import math
from typing import Any

import numpy as np

from slipstream_sim.arrays import Floats, Records
from slipstream_sim.compiled import kernel
from slipstream_sim.racing.car import CRASHED, OFF_TRACK
from slipstream_sim.racing.tracks import geometry
from slipstream_sim.racing.tracks.track import Track
from slipstream_sim.racing.vehicle import CAMERA

_NUMBERS = (
    *("x", "y", "heading", "speed", "steering_angle", "steps", "progress"),
    *("projection_distance", "distance_from_center", "track_width", "sim_time"),
)
_FLAGS = (
    "is_left_of_center",
    "all_wheels_on_track",
    "is_offtrack",
    "is_crashed",
    "object_in_camera",
)
_FIRST_FLAG = len(_NUMBERS)
_FIRST_INDEX = _FIRST_FLAG + len(_FLAGS)
_FIRST_OBJECT, _PER_OBJECT = _FIRST_INDEX + 4, 5


@kernel
def tabulate(
    courses: Records,
    waypoints: Records,
    cars: Records,
    objects: Records,
    poses: Floats,
    time_s: float,
) -> Floats:
    """A row per car: numbers, flags, four indices, and then five numbers for each object."""
    table = np.zeros((len(cars), _FIRST_OBJECT + _PER_OBJECT * objects.shape[1]))
    half_view = math.tan(math.radians(CAMERA.fov_deg) / 2)
    for i in range(len(cars)):
        car, row = cars[i], table[i]
        course = courses[car.track]
        road = waypoints[course.first : course.stop]
        behind = ahead = 0
        gaps = np.empty(objects.shape[1])
        for k in range(len(gaps)):
            x, y, yaw = poses[i, k, 0], poses[i, k, 1], poses[i, k, 2]
            arc = objects[i, k].arc % course.length
            middle = geometry.centre_at(road, course.closed, objects[i, k].arc)
            offset = math.copysign(math.hypot(x - middle[0], y - middle[1]), objects[i, k].lane)
            at = _FIRST_OBJECT + _PER_OBJECT * k
            row[at : at + _PER_OBJECT] = x, y, yaw, arc, offset
            gaps[k] = (arc - car.arc) % course.length

        in_view = False
        if len(gaps):
            behind, ahead = int(gaps.argmax()), int(gaps.argmin())
            seen = complex(poses[i, ahead, 0] - car.x, poses[i, ahead, 1] - car.y)
            seen *= np.exp(-1j * math.radians(car.heading))
            in_view = abs(seen.imag) < seen.real * half_view

        _, _, left, right = geometry.centre_at(road, course.closed, car.arc)
        row[:7] = (
            car.x,
            car.y,
            car.heading,
            car.throttle,
            car.steering,
            float(car.steps),
            car.progress,
        )
        row[7:_FIRST_FLAG] = car.arc, abs(car.offset), left + right, time_s
        row[_FIRST_FLAG:_FIRST_INDEX] = (
            car.offset > 0,
            car.all_wheels_on_track,
            car.status == OFF_TRACK,
            car.status == CRASHED,
            in_view,
        )
        waypoint = geometry.segment_at(road, car.arc)[0]
        row[_FIRST_INDEX:_FIRST_OBJECT] = car.track, waypoint, behind, ahead
    return table


class ParamsMaker:
    def __init__(self, tracks: tuple[Track, ...], bot_speed_mps: float | None) -> None:
        """The speed is `None` among boxes."""
        self._tracks, self._bot_speed = tracks, bot_speed_mps
        self._waypoints = [list(map(tuple, track.centre.tolist())) for track in tracks]

    def __call__(self, row: list[float]) -> dict[str, Any]:
        """From a row of `tabulate`. Nothing that can be changed is shared between two calls."""
        index, waypoint, behind, ahead = map(int, row[_FIRST_INDEX:_FIRST_OBJECT])
        xs, ys, yaws, arcs, offsets = (
            row[_FIRST_OBJECT + column :: _PER_OBJECT] for column in range(_PER_OBJECT)
        )
        return {
            **dict(zip(_NUMBERS, row, strict=False)),
            **dict(zip(_FLAGS, map(bool, row[_FIRST_FLAG:_FIRST_INDEX]), strict=True)),
            "track_length": self._tracks[index].length,
            "is_reversed": self._tracks[index].is_reversed,
            "waypoints": self._waypoints[index].copy(),
            "closest_waypoints": [waypoint, waypoint + 1],
            "closest_objects": [behind, ahead],
            "objects_location": [[x, y] for x, y in zip(xs, ys, strict=True)],
            "objects_distance": arcs,
            "objects_distance_from_center": [abs(each) for each in offsets],
            "objects_left_of_center": [each > 0 for each in offsets],
            "objects_heading": [0.0] * len(yaws) if self._bot_speed is None else yaws,
            "objects_speed": [self._bot_speed or 0.0] * len(xs),
        }
