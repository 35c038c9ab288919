"""A batch of races above any simulator. Both gymnasium environments are thin views of it."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from slipstream_sim.arrays import Arrays, Flags, Floats, Ints, fill_fields, split_fields
from slipstream_sim.errors import InputError
from slipstream_sim.racing import car, critic_state, rules
from slipstream_sim.racing.actions import Actions
from slipstream_sim.racing.conditions import ConditionSampler
from slipstream_sim.racing.courses import pack
from slipstream_sim.racing.rewards import FEATURES
from slipstream_sim.racing.scene import BOT, Scene
from slipstream_sim.racing.settings import RaceSettings
from slipstream_sim.racing.simulator import open_simulator
from slipstream_sim.racing.traffic import Traffic
from slipstream_sim.racing.vehicle import CAMERA, LIDAR
from slipstream_sim.task import Task

INFO_FIELDS = (
    *("x", "y", "heading", "speed", "steering", "throttle", "progress", "steps", "offset"),
    *("closest_waypoint", "all_wheels_on_track", "track"),
)
_START_ADVANCE = 0.05


class Race:
    """Cars that each race alone, on their own copy of a track and its traffic."""

    def __init__(self, settings: RaceSettings, cars: int) -> None:
        self.scene = Scene.from_settings(settings, cars)
        self.tracks = self.scene.tracks
        self.actions = Actions(settings.actions)
        self.cars = np.zeros(cars, car.CAR)
        self.motion = np.zeros((cars, 5))
        """Of the cars that were last driven or placed, as in `Readings`."""
        self._courses = pack(self.tracks)
        self._traffic = Traffic(settings, self._courses, cars)
        self._task = Task(FEATURES, settings.reward)
        self._conditions = ConditionSampler(settings.randomize)
        self._everyone = np.arange(cars)

        statuses = np.arange(len(car.STATUSES))
        truncating = (car.TIME_UP, car.LAP_COMPLETE) if settings.lap_truncates else (car.TIME_UP,)
        self._truncates = np.isin(statuses, truncating)
        self._terminates = (statuses > car.IN_PROGRESS) & ~self._truncates

        self.observation_space = _observation_space(self.scene)
        self._simulator = open_simulator(settings, self.scene)

    def spread(
        self, rng: np.random.Generator, start: float | None = None, episode: int = 0
    ) -> None:
        """Space the cars' next starts evenly from a share of the lap.

        The cars go on through the tracks as if they had each driven `episode` episodes.
        """
        if start is not None and not 0 <= start < 1:
            raise InputError(f"start is a share of the lap from 0 to 1, got {start}")
        first = rng.random() if start is None else start
        self.cars["next_start"] = (first + self._everyone / len(self.cars)) % 1
        self.cars["episode"] = episode

    def reset(self, rng: np.random.Generator, chosen: Ints) -> Arrays:
        """Start the chosen cars' next episodes, and return what those cars sense."""
        cars = self.cars
        # Cars take the tracks in turn, so that even a single car sees them all.
        tracks = (chosen + cars["episode"][chosen] * len(cars)) % len(self.tracks)
        courses = self._courses.table[tracks]
        arcs = cars["next_start"][chosen] * courses["length"] * courses["closed"]
        cars["track"][chosen] = tracks
        cars["episode"][chosen] += 1
        cars["next_start"][chosen] = (cars["next_start"][chosen] + _START_ADVANCE) % 1

        arcs, lanes = self._traffic.lay_out(rng, chosen, tracks, arcs)
        poses = rules.line_up(*self._courses, cars, chosen, arcs, lanes)
        objects = self._traffic.poses(chosen, tracks)
        conditions = self._conditions.draw(rng, len(chosen))
        motion, sensors = self._simulator.place(chosen, tracks, poses, objects, conditions)
        self._judge(chosen, motion, objects)
        return sensors

    def step(self, actions: ArrayLike) -> tuple[Arrays, Floats, dict[str, Floats]]:
        """Drive every car for one control period: sensors, reward and the reward's terms."""
        return self.drive(self.actions.commands(actions, len(self.cars))), *self._task.score(
            self.cars
        )

    def drive(self, commands: Floats) -> Arrays:
        """Like `step`, by N×2 steering (degrees) and speed (m/s), and without a reward."""
        commands = rules.command(self.cars, commands)
        self._traffic.advance()
        objects = self.object_poses()
        motion, sensors = self._simulator.step(commands, objects)
        self._judge(self._everyone, motion, objects)
        return sensors

    def begin_next_lap(self) -> None:
        """Let the cars that have just finished a lap drive on into another."""
        finished = self.cars["status"] == car.LAP_COMPLETE
        self.cars["travelled"][finished] -= self.cars["lap_length"][finished]
        self.cars["steps"][finished], self.cars["status"][finished] = 0, car.IN_PROGRESS

    def endings(self) -> tuple[Flags, Flags]:
        """Which episodes are terminated, and which truncated."""
        status = self.cars["status"]
        return self._terminates[status], self._truncates[status]

    def object_poses(self) -> Floats:
        return self._traffic.poses(slice(None), self.cars["track"])

    def critic_state(self) -> NDArray[np.float32]:
        return critic_state.describe(*self._courses, self.cars, self._traffic.objects)

    def snapshot(self) -> dict[str, Any]:
        return {
            "courses": split_fields(self._courses.table),
            "cars": split_fields(self.cars),
            "objects": split_fields(self._traffic.objects),
            "simulator": self._simulator.snapshot(),
        }

    def restore(self, snapshot: dict[str, Any]) -> None:
        now, then = self._courses.table, snapshot["courses"]
        if not (
            np.array_equal(now["stop"], then["stop"]) and np.allclose(now["length"], then["length"])
        ):
            raise InputError("a track has changed since this state was saved")
        fill_fields(self.cars, snapshot["cars"])
        fill_fields(self._traffic.objects, snapshot["objects"])
        self._simulator.restore(snapshot["simulator"])

    def close(self) -> None:
        self._simulator.close()

    def _judge(self, chosen: Ints, motion: Floats, objects: Floats) -> None:
        prop, self.motion = self.scene.prop, motion
        rules.judge(
            *self._courses,
            self.cars,
            chosen,
            motion,
            self._traffic.objects,
            objects,
            (prop.crash_length_m, prop.crash_width_m),
            prop is BOT,
        )


def _observation_space(scene: Scene) -> spaces.Dict:
    space = spaces.Dict(
        camera=spaces.Box(0, 255, (CAMERA.height, CAMERA.width, scene.cameras), np.uint8)
    )
    if scene.lidar:
        space["lidar"] = spaces.Box(
            LIDAR.min_range_m, LIDAR.max_range_m, (LIDAR.beams,), np.float32
        )
    return space
