"""Gazebo as a `Simulator`."""

import os
import tempfile
import time
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from slipstream_sim.arrays import Arrays, Floats, Ints, Records
from slipstream_sim.errors import InputError, SimulatorError
from slipstream_sim.gazebo import drivetrain
from slipstream_sim.gazebo.car import STEERED, WHEELS, sensor_topics
from slipstream_sim.gazebo.installation import find_gazebo
from slipstream_sim.gazebo.process import ServerProcess
from slipstream_sim.gazebo.world import WORLD_FILE, room_origins, write_world
from slipstream_sim.racing import lens
from slipstream_sim.racing.actuators import SUBSTEP_S, SUBSTEPS
from slipstream_sim.racing.conditions import CONDITIONS
from slipstream_sim.racing.scene import Scene
from slipstream_sim.racing.simulator import START_UP_S, Link, Readings
from slipstream_sim.racing.vehicle import CAMERA, LIDAR, STEP_S

_SERVER_BYTES = 500e6
_STANDING = [[0.0] * drivetrain.JOINTS] * SUBSTEPS
_RENDERER_FIX = (
    "Without a GPU, Gazebo needs Mesa's software renderer: conda-forge's mesa-llvmpipe, or "
    "Debian's libegl-mesa0 and libgl1-mesa-dri. `slipstream doctor` checks it"
)


class Gazebo:
    """A server for each car, so that one car's reset never moves another's clock.

    A server starts when its car is first placed, and again at the next placing if it is lost.
    """

    def __init__(self, scene: Scene, link: Link = Link()) -> None:
        memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
        if scene.cars * _SERVER_BYTES > memory:
            raise InputError(
                f"{scene.cars} cars in Gazebo need {scene.cars * _SERVER_BYTES / 1e9:.0f} GB of "
                f"memory, and this machine has {memory / 1e9:.0f} GB"
            )
        if link.gui and not {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():
            raise InputError("Gazebo's GUI needs a display, and DISPLAY is not set")
        self._scene, self._link, self._gazebo = scene, link, find_gazebo()
        self._folder = tempfile.TemporaryDirectory(prefix="slipstream-gazebo-")
        self._servers: dict[int, ServerProcess] = {}
        self._rooms = np.pad(room_origins(scene), ((0, 0), (0, 1)))
        self._origins = np.zeros((scene.cars, 3))
        self._drivetrains = np.zeros(scene.cars, drivetrain.DRIVETRAIN)
        self._conditions = np.zeros(scene.cars, CONDITIONS)
        self._grain = lens.make_grain()
        self._due = 0.0

    def place(
        self, cars: Ints, tracks: Ints, poses: Floats, objects: Floats, conditions: Records
    ) -> Readings:
        self._origins[cars] = origins = self._rooms[tracks]
        self._drivetrains[cars], self._conditions[cars] = 0, conditions
        starting = [car for car in cars.tolist() if car not in self._servers]
        for car in starting:
            self._servers[car] = self._start(car)
        requests = zip(
            (poses + origins).tolist(), (objects + origins[:, None]).tolist(), strict=True
        )
        patience = self._link.timeout_s + START_UP_S * bool(starting)
        try:
            replies = self._ask(cars.tolist(), [(*each, _STANDING) for each in requests], patience)
        except SimulatorError as error:
            if starting:
                raise SimulatorError(
                    f"{error}. It had only just started. {_RENDERER_FIX}"
                ) from None
            raise
        if starting and any(len(set(sensors[0])) == 1 for _, sensors in replies):
            self._stop_servers()
            raise SimulatorError(f"Gazebo's camera gives blank pictures. {_RENDERER_FIX}")
        return self._read(cars.tolist(), replies)

    def step(self, commands: Floats, objects: Floats) -> Readings:
        if len(self._servers) < self._scene.cars:
            raise SimulatorError("Gazebo is not running for every car; reset the environment")
        if self._link.gui:
            self._due = max(self._due + STEP_S, time.monotonic() - STEP_S)
            time.sleep(max(self._due - time.monotonic(), 0))
        schedules = drivetrain.schedule(self._drivetrains, self._conditions, commands).tolist()
        placed = (objects + self._origins[:, None]).tolist()
        requests = [(None, *each) for each in zip(placed, schedules, strict=True)]
        cars = list(range(self._scene.cars))
        return self._read(cars, self._ask(cars, requests, self._link.timeout_s))

    def snapshot(self) -> dict[str, Arrays]:
        """Gazebo's state cannot be saved. After `restore`, place every car."""
        return {}

    def restore(self, snapshot: dict[str, Arrays]) -> None:
        """See `snapshot`."""

    def close(self) -> None:
        self._stop_servers()
        self._folder.cleanup()

    def _start(self, car: int) -> ServerProcess:
        gui = self._link.gui and car == 0
        folder = Path(self._folder.name, "watched" if gui else "headless")
        if not folder.exists():
            folder.mkdir()
            write_world(self._scene, folder, gui)
        cores = sorted(os.sched_getaffinity(0))
        plan = {
            "world": str(folder / WORLD_FILE),
            "folder": self._folder.name,
            "topics": sensor_topics(self._scene),
            "objects": [f"object_{k}" for k in range(self._scene.objects)],
            "steering": [f"{name}_steering" for name in STEERED],
            "axles": [f"{name}_axle" for name in WHEELS],
            "substeps": SUBSTEPS,
            "substep_s": SUBSTEP_S,
            # With no core to spare, a server's threads lose more by migrating than they gain.
            "cores": [cores[car % len(cores)]] if self._scene.cars >= len(cores) else cores,
            "gui": gui and {"HOME": str(Path.home())},
        }
        return ServerProcess(self._gazebo, plan, folder / f"server_{car}.log")

    def _ask(self, cars: list[int], requests: list[Any], timeout_s: float) -> list[Any]:
        try:
            for car, request in zip(cars, requests, strict=True):
                self._servers[car].send(request)
            return [self._servers[car].receive(timeout_s) for car in cars]
        except BaseException:
            # An answer left unread, as after Ctrl-C, would be taken for the next step's.
            self._stop_servers()
            raise

    def _stop_servers(self) -> None:
        while self._servers:
            self._servers.popitem()[1].close()

    def _read(self, cars: list[int], replies: list[Any]) -> Readings:
        scene = self._scene
        motion = np.array([each for each, _ in replies])
        motion[:, :3] -= self._origins[cars]
        # The solver leaves a standing car with a speed of about 1e-11, which varies.
        motion = motion.round(8) + 0.0
        frames = np.empty((len(cars), scene.cameras, lens.PIXELS), np.uint8)
        ranges = np.empty((len(cars), LIDAR.beams), np.float32)
        for row, (car, (_, sensors)) in enumerate(zip(cars, replies, strict=True)):
            look, frame = self._conditions[car], int(self._drivetrains["frame"][car])
            for eye in range(scene.cameras):
                rgb = np.frombuffer(sensors[eye], np.uint8).reshape(1, -1, 3)
                grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)[0].astype(np.float32)
                lens.develop(
                    grey,
                    frames[row, eye],
                    self._grain,
                    motion[row, 2],
                    scene.cameras * frame + eye,
                    look,
                )
            if scene.lidar:
                # Gazebo reports a beam that meets nothing as infinite.
                ranges[row] = np.clip(sensors[-1], 0, 2 * LIDAR.max_range_m)
                lens.blur_ranges(ranges[row], frame, look)
        pictures = np.ascontiguousarray(frames.transpose(0, 2, 1))
        readings: Arrays = {
            "camera": pictures.reshape(-1, CAMERA.height, CAMERA.width, scene.cameras)
        }
        return Readings(motion, readings | ({"lidar": ranges} if scene.lidar else {}))
