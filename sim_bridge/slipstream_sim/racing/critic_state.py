"""A car's situation as a short vector, for critics that may see more than the sensors do."""

import math

import numpy as np
from numpy.typing import NDArray

from slipstream_sim.arrays import Records
from slipstream_sim.compiled import kernel
from slipstream_sim.racing.tracks import geometry

_LOOK_AHEAD_M = (0.3, 0.7, 1.2, 2.0)
_OBJECT_RANGE_M = (-0.6, 2.5)
_OWN, _PER_OBJECT, _OBJECTS = 8, 4, 2
SIZE = _OWN + 2 * len(_LOOK_AHEAD_M) + _PER_OBJECT * _OBJECTS


@kernel
def describe(
    courses: Records, waypoints: Records, cars: Records, objects: Records
) -> NDArray[np.float32]:
    """N×`SIZE`: place on the road, motion, the road ahead, and the next two objects."""
    states = np.zeros((len(cars), SIZE), np.float32)
    for i in range(len(cars)):
        car, state = cars[i], states[i]
        course = courses[car.track]
        road = waypoints[course.first : course.stop]
        yaw = math.radians(car.heading)
        into_car = complex(math.cos(yaw), -math.sin(yaw))
        road_yaw = geometry.pose_at(road, course.closed, car.arc, 0.0)[2]
        state[0], state[1], state[2] = car.offset, car.inward, math.sin(yaw - road_yaw)
        state[3], state[4] = car.speed, car.yaw_rate
        state[5], state[6], state[7] = car.steering, car.throttle, course.infield

        at = _OWN
        for distance in _LOOK_AHEAD_M:
            x, y, _, _ = geometry.centre_at(road, course.closed, car.arc + distance)
            ahead = complex(x - car.x, y - car.y) * into_car
            state[at], state[at + 1] = ahead.real, ahead.imag
            at += 2

        passed = _OBJECT_RANGE_M[0]
        for _ in range(_OBJECTS):
            nearest, least = -1, _OBJECT_RANGE_M[1]
            for k in range(objects.shape[1]):
                gap = geometry.arc_between(road, course.closed, car.arc, objects[i, k].arc)
                if passed < gap < least:
                    nearest, least = k, gap
            if nearest >= 0:
                # All four fade to zero with distance, which is also how no object reads.
                nearness = 1 - least / _OBJECT_RANGE_M[1]
                lane, target_lane = objects[i, nearest].lane, objects[i, nearest].target_lane
                state[at], state[at + 1] = nearness, nearness * lane
                state[at + 2], state[at + 3] = nearness * target_lane, nearness * lane * car.offset
            passed, at = least + 1e-9, at + _PER_OBJECT
    return states
