"""DeepRacer's episode rules: where a car is on its track, and whether its episode goes on."""

import math

import numpy as np

from slipstream_sim.arrays import Floats, Ints, Record, Records
from slipstream_sim.compiled import kernel
from slipstream_sim.racing import car as status
from slipstream_sim.racing.tracks import geometry
from slipstream_sim.racing.vehicle import CAMERA, STEP_S, VEHICLE

_PATIENCE_STEPS = 15
_STILL_M = 0.0003
_SLOWEST_LAP_MPS = 0.08
_LANE_WATCH_M = 2.0
_CORNERS = (1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j)


@kernel
def line_up(
    courses: Records, waypoints: Records, cars: Records, chosen: Ints, arcs: Floats, lanes: Floats
) -> Floats:
    """Begin an episode for each chosen car, and return the poses to place them at."""
    poses = np.empty((len(chosen), 3))
    for i in range(len(chosen)):
        car = cars[chosen[i]]
        course = courses[car.track]
        road = waypoints[course.first : course.stop]
        poses[i, 0], poses[i, 1], poses[i, 2] = geometry.pose_at(
            road, course.closed, arcs[i], lanes[i]
        )
        car.segment, car.arc = geometry.segment_at(road, arcs[i])[0], arcs[i]
        car.lap_length = course.length if course.closed else course.length - arcs[i]
        car.travelled = car.steering = car.throttle = 0.0
        car.steps = car.falling_steps = car.still_steps = 0
        car.status = status.PREPARE
    return poses


@kernel
def command(cars: Records, commands: Floats) -> Floats:
    """Note each car's steering and speed, and return them with the speed in the car's range.

    A speed of exactly 0 stops the car.
    """
    limited = commands.copy()
    for i in range(len(cars)):
        car = cars[i]
        car.previous_steering = car.steering
        car.steering, car.throttle = commands[i, 0], commands[i, 1]
        car.steps += 1
        if car.throttle != 0:
            limited[i, 1] = min(max(car.throttle, VEHICLE.min_speed_mps), VEHICLE.max_speed_mps)
    return limited


@kernel
def _scaled(corner: complex, length: float, width: float) -> complex:
    return complex(corner.real * length / 2, corner.imag * width / 2)


@kernel
def _locate(car: Record, course: Record, road: Records, nose: complex) -> None:
    stretch = road[car.segment]
    segment, arc, car.offset = geometry.project(
        road, course.closed, stretch.stretch_first, stretch.stretch_count, nose.real, nose.imag
    )
    car.advance = geometry.arc_between(road, course.closed, car.arc, arc)
    car.travelled += car.advance
    car.segment, car.arc = segment, arc
    finished = car.travelled >= car.lap_length - 1e-9
    car.progress = 100.0 if finished else 100 * car.travelled / car.lap_length
    car.closest_waypoint = geometry.nearer_end(road, segment, arc)
    _, _, left, right = geometry.centre_at(road, course.closed, arc)
    car.inward = course.infield * car.offset / max(left if car.offset > 0 else right, 0.01)


@kernel
def _watch_objects(
    car: Record, course: Record, road: Records, heading: complex, objects: Records, poses: Floats
) -> None:
    car.object_distance, car.heading_for_object, car.object_in_lane = 1e3, False, False
    half_view = math.tan(math.radians(CAMERA.fov_deg) / 2)
    for k in range(len(objects)):
        seen = (complex(poses[k, 0], poses[k, 1]) - complex(car.x, car.y)) * heading.conjugate()
        if abs(seen) < car.object_distance:
            car.object_distance = abs(seen)
            car.heading_for_object = seen.real > 0 and abs(seen.imag) < VEHICLE.width_m
        gap = geometry.arc_between(road, course.closed, car.arc, objects[k].arc)
        if 0 < gap < _LANE_WATCH_M and abs(seen.imag) < seen.real * half_view:
            car.object_in_lane |= (objects[k].lane > 0) == (car.offset > 0)


@kernel
def _hits(origin: complex, heading: complex, pose: Floats, length: float, width: float) -> bool:
    """Whether a corner of the car lies in an object's rectangle."""
    into_object = complex(math.cos(pose[2]), -math.sin(pose[2]))
    for corner in _CORNERS:
        point = origin + heading * _scaled(corner, VEHICLE.length_m, VEHICLE.width_m)
        local = (point - complex(pose[0], pose[1])) * into_object
        if abs(local.real) <= length / 2 and abs(local.imag) <= width / 2 + 1e-9:
            return True
    return False


@kernel
def judge(
    courses: Records,
    waypoints: Records,
    cars: Records,
    chosen: Ints,
    motion: Floats,
    objects: Records,
    object_poses: Floats,
    crash_size: tuple[float, float],
    objects_are_cars: bool,
) -> None:
    """Update the chosen cars. `motion` and `object_poses` have a row per chosen car."""
    for i in range(len(chosen)):
        car, traffic = cars[chosen[i]], objects[chosen[i]]
        course = courses[car.track]
        road = waypoints[course.first : course.stop]
        origin = complex(motion[i, 0], motion[i, 1])
        heading = complex(math.cos(motion[i, 2]), math.sin(motion[i, 2]))
        nose = origin + VEHICLE.nose_m * heading
        moved = abs(nose - complex(car.x, car.y))
        car.x, car.y, car.speed, car.yaw_rate = nose.real, nose.imag, motion[i, 3], motion[i, 4]
        car.heading = math.degrees(math.atan2(heading.imag, heading.real))
        _locate(car, course, road, nose)
        _watch_objects(car, course, road, heading, traffic, object_poses[i])

        wheels_on = 0
        first, count = road[car.segment].stretch_first, road[car.segment].stretch_count
        for corner in _CORNERS:
            wheel = origin + heading * _scaled(corner, VEHICLE.wheelbase_m, VEHICLE.wheel_track_m)
            wheels_on += geometry.on_road(road, first, count, wheel.real, wheel.imag)
        car.all_wheels_on_track = wheels_on == 4
        if car.steps == 0:
            continue

        crashed = False
        for k in range(len(traffic)):
            if _hits(origin, heading, object_poses[i, k], crash_size[0], crash_size[1]):
                # Between two cars, only the one behind has crashed.
                lead = geometry.arc_between(road, course.closed, car.arc, traffic[k].arc)
                crashed |= not objects_are_cars or lead + VEHICLE.nose_m > 0
        car.falling_steps = car.falling_steps + 1 if car.advance < 0 else 0
        car.still_steps = car.still_steps + 1 if moved <= _STILL_M else 0

        if crashed:
            car.status = status.CRASHED
        elif car.progress >= 100:
            car.status = status.LAP_COMPLETE
        elif wheels_on == 0:
            car.status = status.OFF_TRACK
        elif car.falling_steps >= _PATIENCE_STEPS:
            car.status = status.REVERSED
        elif car.still_steps >= _PATIENCE_STEPS:
            car.status = status.IMMOBILIZED
        elif car.steps * STEP_S * _SLOWEST_LAP_MPS > course.length:
            car.status = status.TIME_UP
        else:
            car.status = status.IN_PROGRESS
