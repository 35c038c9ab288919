"""Boxes and bot cars: where they start, and how the bots drive."""

import math

import numpy as np

from slipstream_sim.arrays import Floats, Ints, Records
from slipstream_sim.compiled import kernel
from slipstream_sim.errors import InputError
from slipstream_sim.noise import uniform
from slipstream_sim.racing.courses import Courses
from slipstream_sim.racing.settings import RaceSettings
from slipstream_sim.racing.tracks.geometry import pose_at
from slipstream_sim.racing.vehicle import STEP_S, VEHICLE

_GAP_M, _LEAST_GAP_M = 2.0, 1.0
_RUN_UP_M = 1.0
_CHANGE_EVERY_S = (3.0, 5.0)
_CHANGE_OVER_M = 1.0

OBJECT = np.dtype(
    [
        ("arc", np.float64),
        ("lane", np.float64),  # 1 is the left lane and −1 the right; between them while changing.
        ("target_lane", np.float64),
        ("wait_s", np.float64),  # Until the next lane change.
        ("changes", np.int64),
        ("seed", np.float64),
    ]
)


class Traffic:
    """Each car's own objects. A box is a bot that stands still."""

    def __init__(self, settings: RaceSettings, courses: Courses, cars: int) -> None:
        self.count = settings.boxes + settings.bots
        self.speed = settings.bot_speed_mps if settings.bots else 0.0
        self.objects = np.zeros((cars, self.count), OBJECT)
        self._courses = courses
        self._even = settings.boxes > 0 and settings.box_layout == "even"
        self._changes_lane = settings.lane_changes and self.speed > 0
        shortest = courses.table["length"].min()
        if (room := int(shortest / _LEAST_GAP_M) - 1) < self.count:
            raise InputError(f"a track of {shortest:.1f} m has room for {room} boxes or bots")

    def lay_out(
        self, rng: np.random.Generator, cars: Ints, tracks: Ints, starts: Floats
    ) -> tuple[Floats, Floats]:
        """Place the objects of `cars`, and return the arc and lane where each car then starts."""
        lanes = np.zeros(len(cars))
        if self.count == 0:
            return starts, lanes
        courses = self._courses.table[tracks]
        length, shape = courses["length"][:, None], (len(cars), self.count)
        objects = np.zeros(shape, OBJECT)
        order = np.arange(1, self.count + 1)

        if self._even:
            objects["arc"] = order * length / (self.count + 1)
            objects["lane"] = courses["infield"][:, None] * (-1.0) ** order
            # A car that would start near a box backs off, into the free lane.
            gaps = objects["arc"] - starts[:, None]
            nearest = np.arange(len(cars)), np.abs(gaps).argmin(axis=1)
            near = np.abs(gaps[nearest]) < _RUN_UP_M
            starts = np.where(near, np.maximum(objects["arc"][nearest] - _RUN_UP_M, 0), starts)
            lanes = np.where(near, -objects["lane"][nearest], 0.0)
        else:
            # Every gap, the two beside the car included, gets its minimum and a share of the rest.
            gap = np.minimum(_GAP_M, length / (self.count + 1))
            spare = length - gap * (self.count + 1)
            objects["arc"] = starts[:, None] + order * gap + spare * np.sort(rng.random(shape))
            objects["lane"] = rng.choice((-1.0, 1.0), shape)

        objects["target_lane"] = objects["lane"]
        objects["wait_s"] = rng.uniform(0, _CHANGE_EVERY_S[1], shape)
        objects["seed"] = rng.integers(2**31, size=shape)
        self.objects[cars] = objects
        return starts, lanes

    def make_room(self, chosen: Ints, cars: Records, held_s: Floats) -> tuple[Floats, Floats]:
        """The arc and lane where each car goes on after a mishap. Bots drive while it is held."""
        courses = self._courses.table[cars["track"]]
        arcs, lanes = cars["arc"] - VEHICLE.nose_m, np.where(cars["offset"] > 0, 1.0, -1.0)
        if self.count:
            self.objects["arc"][chosen] += self.speed * held_s[:, None]
            objects, half = self.objects[chosen], courses["length"][:, None] / 2
            gaps = (objects["arc"] - arcs[:, None] + half) % (2 * half) - half
            nearest = np.arange(len(cars)), np.abs(gaps - _RUN_UP_M / 4).argmin(axis=1)
            near = np.abs(gaps[nearest] - _RUN_UP_M / 4) < 0.75 * _RUN_UP_M
            arcs = np.where(near, arcs + gaps[nearest] - _RUN_UP_M, arcs)
            lanes = np.where(near, -objects["target_lane"][nearest], lanes)
        return np.where(courses["closed"], arcs, arcs.clip(min=0)), lanes

    def advance(self) -> None:
        if self.speed > 0:
            _drive(self.objects, self.speed, self._changes_lane)

    def poses(self, cars: Ints | slice, tracks: Ints) -> Floats:
        """x, y and yaw of each object of `cars`."""
        if self.count == 0:
            return np.empty((len(tracks), 0, 3))
        return _poses(*self._courses, self.objects[cars], np.ascontiguousarray(tracks))


@kernel
def _drive(objects: Records, speed: float, changes_lane: bool) -> None:
    distance = speed * STEP_S
    for bot in objects.ravel():
        bot.arc += distance
        bot.wait_s -= STEP_S
        if changes_lane and bot.wait_s <= 0 and bot.lane == bot.target_lane:
            shortest, longest = _CHANGE_EVERY_S
            bot.wait_s = shortest + (longest - shortest) * uniform(bot.seed, bot.changes)
            bot.target_lane = -bot.lane
            bot.changes += 1
        bot.lane = min(max(bot.lane + bot.target_lane * 2 * distance / _CHANGE_OVER_M, -1.0), 1.0)


@kernel
def _poses(courses: Records, waypoints: Records, objects: Records, tracks: Ints) -> Floats:
    poses = np.empty((*objects.shape, 3))
    for i in range(len(objects)):
        course = courses[tracks[i]]
        road = waypoints[course.first : course.stop]
        for k in range(objects.shape[1]):
            bot = objects[i, k]
            # The sine eases a lane change in and out.
            x, y, yaw = pose_at(road, course.closed, bot.arc, math.sin(bot.lane * math.pi / 2))
            if bot.lane != bot.target_lane:
                lane = math.sin((bot.lane + bot.target_lane * 0.02) * math.pi / 2)
                ahead = pose_at(road, course.closed, bot.arc + 0.01 * _CHANGE_OVER_M, lane)
                yaw = math.atan2(ahead[1] - y, ahead[0] - x)
            poses[i, k, 0], poses[i, k, 1], poses[i, k, 2] = x, y, yaw
    return poses
