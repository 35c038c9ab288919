"""A batch of races above any simulator. Both gymnasium environments are thin views of it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from slipstream_sim.arrays import Arrays, Flags, Floats, Ints, Records, fill_fields, split_fields
from slipstream_sim.errors import InputError
from slipstream_sim.racing import car, critic_state, params, rules
from slipstream_sim.racing.actions import Actions
from slipstream_sim.racing.conditions import CONDITIONS, ConditionSampler
from slipstream_sim.racing.courses import pack
from slipstream_sim.racing.pilot import Pilot
from slipstream_sim.racing.reward_function import RewardFunction
from slipstream_sim.racing.rewards import FEATURES
from slipstream_sim.racing.scene import BOT, Scene
from slipstream_sim.racing.settings import RaceSettings
from slipstream_sim.racing.simulator import open_simulator
from slipstream_sim.racing.traffic import Traffic
from slipstream_sim.racing.vehicle import CAMERA, LIDAR, STEP_S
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
        self._conditions = ConditionSampler(settings.randomize, settings.conditions)
        self._reward: Task[Records] | RewardFunction
        if isinstance(settings.reward, str):
            maker = params.ParamsMaker(self.tracks, self._traffic.speed if settings.bots else None)
            self._reward = RewardFunction(Path(settings.reward).expanduser(), cars, maker)
        else:
            self._reward = Task(FEATURES, settings.reward)
        self._pilot = (
            Pilot(self.tracks, self.scene.objects, self._traffic.speed) if settings.pilot else None
        )
        self._ticks = 0
        self._drawn = np.zeros(cars, CONDITIONS)
        self._everyone = np.arange(cars)

        statuses = np.arange(len(car.STATUSES))
        truncating = (car.TIME_UP, car.LAP_COMPLETE) if settings.lap_truncates else (car.TIME_UP,)
        self._truncates = np.isin(statuses, truncating)
        self._terminates = (statuses > car.IN_PROGRESS) & ~self._truncates

        self.observation_space = observation_space(settings.sensors)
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
        if isinstance(self._reward, RewardFunction):
            self._reward.begin_episodes(chosen)
        self._drawn[chosen] = self._conditions.draw(rng, len(chosen))
        return self._place(chosen, poses)

    def put_back(self, chosen: Ints, held_s: Floats) -> Arrays:
        """Stand the chosen cars on the road again, in the same lap, once they have been held."""
        cars = self.cars
        arcs, lanes = self._traffic.make_room(chosen, cars[chosen], held_s)
        before = cars[chosen]
        poses = rules.line_up(*self._courses, cars, chosen, arcs % self._wraps(chosen), lanes)
        cars["travelled"][chosen] = before["travelled"] + arcs - before["arc"]
        cars["lap_length"][chosen] = before["lap_length"]
        sensors = self._place(chosen, poses)
        cars["steps"][chosen] = before["steps"]
        return sensors

    def step(self, actions: ArrayLike) -> tuple[Arrays, Floats, dict[str, Floats]]:
        """Drive every car for one control period: sensors, reward and the reward's terms."""
        commands = self.actions.commands(actions, len(self.cars))
        if isinstance(self._reward, Task):
            return self.drive(commands), *self._reward.score(self.cars)
        racing = np.flatnonzero(self.cars["status"] <= car.IN_PROGRESS)
        sensors = self.drive(commands)
        self._ticks += 1
        traffic = self._traffic.objects, self.object_poses()
        table = params.tabulate(*self._courses, self.cars, *traffic, self._ticks * STEP_S)
        rewards = self._reward.score(table, racing)
        return sensors, rewards, {"function": rewards.copy()}

    @property
    def printed(self) -> str:
        """The end of what a reward function has printed."""
        return str(self._reward.printed) if isinstance(self._reward, RewardFunction) else ""

    def drive(self, commands: Floats) -> Arrays:
        """Like `step`, by N×2 steering (degrees) and speed (m/s), and without a reward."""
        commands = rules.command(self.cars, commands)
        self._traffic.advance()
        objects = self.object_poses()
        motion, sensors = self._simulator.step(commands, objects)
        self._judge(self._everyone, motion, objects)
        return sensors

    def begin_next_lap(self, finished: Flags) -> None:
        """Let these cars, which have just finished a lap, drive on into another."""
        self.cars["travelled"][finished] -= self.cars["lap_length"][finished]
        self.cars["steps"][finished], self.cars["status"][finished] = 0, car.IN_PROGRESS

    def endings(self) -> tuple[Flags, Flags]:
        """Which episodes are terminated, and which truncated."""
        status = self.cars["status"]
        return self._terminates[status], self._truncates[status]

    def object_poses(self) -> Floats:
        return self._traffic.poses(slice(None), self.cars["track"])

    def for_learners(self) -> Arrays:
        """What the sensors do not tell: `critic_state`, and with a pilot its `advice`."""
        objects = self._traffic.objects
        known: Arrays = {"critic_state": critic_state.describe(*self._courses, self.cars, objects)}
        if self._pilot:
            known["advice"] = self.actions.nearest(self._pilot.commands(self.cars, objects))
        return known

    def snapshot(self) -> dict[str, Any]:
        ours = {
            "courses": split_fields(self._courses.table),
            "cars": split_fields(self.cars),
            "objects": split_fields(self._traffic.objects),
            "simulator": self._simulator.snapshot(),
        }
        if isinstance(self._reward, RewardFunction):
            return ours | {"reward": self._reward.snapshot(), "ticks": self._ticks}
        return ours

    def restore(self, snapshot: dict[str, Any]) -> None:
        now, then = self._courses.table, snapshot["courses"]
        if not (
            np.array_equal(now["stop"], then["stop"]) and np.allclose(now["length"], then["length"])
        ):
            raise InputError("a track has changed since this state was saved")
        fill_fields(self.cars, snapshot["cars"])
        fill_fields(self._traffic.objects, snapshot["objects"])
        self._simulator.restore(snapshot["simulator"])
        if isinstance(self._reward, RewardFunction):
            self._ticks = snapshot["ticks"]
            self._reward.restore(snapshot["reward"])

    def close(self) -> None:
        self._simulator.close()

    def _wraps(self, chosen: Ints) -> Floats:
        """The arc length at which each car's track starts again."""
        courses = self._courses.table[self.cars["track"][chosen]]
        return np.where(courses["closed"], courses["length"], np.inf)

    def _place(self, chosen: Ints, poses: Floats) -> Arrays:
        tracks = self.cars["track"][chosen]
        objects = self._traffic.poses(chosen, tracks)
        motion, sensors = self._simulator.place(chosen, tracks, poses, objects, self._drawn[chosen])
        self._judge(chosen, motion, objects)
        return sensors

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


def observation_space(sensors: Sequence[str]) -> spaces.Dict:
    cameras = 1 + ("stereo" in sensors)
    space = spaces.Dict(camera=spaces.Box(0, 255, (CAMERA.height, CAMERA.width, cameras), np.uint8))
    if "lidar" in sensors:
        space["lidar"] = spaces.Box(
            LIDAR.min_range_m, LIDAR.max_range_m, (LIDAR.beams,), np.float32
        )
    return space
