"""One Gazebo server, stepped on request. This file is a script for Gazebo's own Python.

It imports nothing of Slipstream, so Gazebo can live in another environment. A process can hold
only one rendering server, and that server takes over its signals.
"""

import importlib
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from functools import partial
from multiprocessing.connection import Connection
from typing import Any

# The suffixes of sim, math, msgs and transport in Jetty, Ionic and Harmonic.
RELEASES = (("", "", "", ""), ("9", "8", "11", "14"), ("8", "7", "10", "13"))
_NANOSECONDS = 10**9
# Tyres that only touch the floor fall for one physics step, and take seconds to rise again.
_TYRE_SQUASH_M = 5e-5


def import_gazebo() -> tuple[Any, Any, Any, Any, Any]:
    """The modules sim, math and transport, and the messages Image and LaserScan."""
    problems = []
    for sim, math, msgs, transport in RELEASES:
        try:
            # The bindings of sim use the types of math, which must be loaded first.
            geometry = importlib.import_module(f"gz.math{math}")
            return (
                importlib.import_module(f"gz.sim{sim}"),
                geometry,
                importlib.import_module(f"gz.transport{transport}"),
                importlib.import_module(f"gz.msgs{msgs}.image_pb2").Image,
                importlib.import_module(f"gz.msgs{msgs}.laserscan_pb2").LaserScan,
            )
        except ImportError as error:
            problems.append(str(error))
    raise SystemExit(f"Gazebo's Python bindings do not load: {'; '.join(problems)}")


class Server:
    def __init__(self, plan: dict[str, Any]) -> None:
        self._sim, self._math, transport, image, scan = import_gazebo()
        self._plan = plan
        self._car: Any = None
        self._clock_ns = self._substep = 0
        self._pose: list[float] | None = None
        self._object_poses: list[list[float]] = []
        self._schedule: list[list[float]] = []
        self._motion: tuple[float, ...] = ()
        self._latest: dict[str, tuple[int, Any]] = {}
        self._arrival = threading.Condition()

        self._node = transport.Node()
        for topic in plan["topics"]:
            kind = scan if topic == "/lidar" else image
            self._node.subscribe(kind, topic, partial(self._receive, topic))
        self._fixture = self._sim.TestFixture(plan["world"])
        self._fixture.on_pre_update(self._before_physics)
        self._fixture.on_post_update(self._after_physics)
        self._fixture.finalize()
        self._server = self._fixture.server()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_DFL)

    def warm_up(self) -> None:
        """Rendering starts some while after physics. Stand still until it has caught up."""
        still = [[0.0] * len(self._plan["steering"] + self._plan["axles"])] * self._plan["substeps"]
        in_step = 0
        while in_step < 2:
            self._run(None, [], still)
            in_step = in_step + 1 if self._await_sensors(0.5) else 0

    def step(
        self, pose: list[float] | None, objects: list[list[float]], schedule: list[list[float]]
    ) -> tuple[tuple[float, ...], list[Any]]:
        """Simulate one control period, from rest at `pose` if there is one.

        `schedule` has a row per physics step: the steering joints' angles, then the axles' rates.
        """
        self._run(pose, objects, schedule)
        self._await_sensors(None)
        return self._motion, [self._latest[topic][1] for topic in self._plan["topics"]]

    def _run(
        self, pose: list[float] | None, objects: list[list[float]], schedule: list[list[float]]
    ) -> None:
        self._pose, self._object_poses, self._schedule, self._substep = pose, objects, schedule, 0
        self._server.run(True, len(schedule), False)
        if self._substep != len(schedule):
            raise SystemExit(f"Gazebo ran {self._substep} of {len(schedule)} physics steps")

    def _await_sensors(self, timeout_s: float | None) -> bool:
        def all_arrived() -> bool:
            stamps = [stamp for stamp, _ in self._latest.values()]
            return stamps == [self._clock_ns] * len(self._plan["topics"])

        with self._arrival:
            return self._arrival.wait_for(all_arrived, timeout_s)

    def _receive(self, topic: str, message: Any) -> None:
        stamp = message.header.stamp.sec * _NANOSECONDS + message.header.stamp.nsec
        with self._arrival:
            self._latest[topic] = stamp, list(message.ranges) if topic == "/lidar" else message.data
            self._arrival.notify()

    def _find_parts(self, ecm: Any) -> None:
        sim, plan = self._sim, self._plan
        world = sim.World(sim.world_entity(ecm))
        self._car = sim.Model(world.model_by_name(ecm, "car"))
        self._objects = [sim.Model(world.model_by_name(ecm, name)) for name in plan["objects"]]
        self._chassis = sim.Link(self._car.link_by_name(ecm, "chassis"))
        self._chassis.enable_velocity_checks(ecm, True)
        self._steering, self._axles = (
            [sim.Joint(self._car.joint_by_name(ecm, name)) for name in plan[kind]]
            for kind in ("steering", "axles")
        )
        for joint in self._steering:
            joint.enable_position_check(ecm, True)

    def _before_physics(self, info: Any, ecm: Any) -> None:
        if self._car is None:
            self._find_parts(ecm)
        if self._substep == 0:
            for model, pose in zip(self._objects, self._object_poses, strict=False):
                self._move(model, ecm, pose)
        if self._pose is not None and self._substep == 0:
            self._move(self._car, ecm, self._pose, -_TYRE_SQUASH_M)
            self._chassis.set_linear_velocity(ecm, self._math.Vector3d())
            self._chassis.set_angular_velocity(ecm, self._math.Vector3d())
            for joint in self._steering + self._axles:
                joint.reset_position(ecm, [0.0])
                joint.reset_velocity(ecm, [0.0])
                joint.set_velocity(ecm, [0.0])
            return
        row = self._schedule[self._substep]
        for joint, angle in zip(self._steering, row, strict=False):
            (now,) = joint.position(ecm) or (0.0,)
            joint.set_velocity(ecm, [(angle - now) / self._plan["substep_s"]])
        for joint, rate in zip(self._axles, row[len(self._steering) :], strict=True):
            joint.set_velocity(ecm, [rate])

    def _after_physics(self, info: Any, ecm: Any) -> None:
        self._substep += 1
        if self._substep == len(self._schedule):
            self._clock_ns = info.sim_time // info.sim_time.resolution * 1000
            pose, velocity = self._chassis.world_pose(ecm), self._chassis.world_linear_velocity(ecm)
            yaw_rate = self._chassis.world_angular_velocity(ecm).z()
            self._motion = (
                pose.x(),
                pose.y(),
                pose.yaw(),
                abs(complex(velocity.x(), velocity.y())),
                yaw_rate,
            )

    def _move(self, model: Any, ecm: Any, pose: list[float], z: float = 0.0) -> None:
        x, y, yaw = pose
        model.set_world_pose_cmd(ecm, self._math.Pose3d(x, y, z, 0, 0, yaw))


def _end(plan: dict[str, Any]) -> None:
    """Clear up after a parent that could not, and end this process and its window."""
    shutil.rmtree(plan["folder"], ignore_errors=True)
    os.killpg(0, signal.SIGKILL)


def _watch_parent(plan: dict[str, Any]) -> None:
    while os.getppid() == plan["parent"]:
        time.sleep(0.5)
    _end(plan)


def main(descriptor: int) -> None:
    parent = Connection(descriptor)
    plan = parent.recv()
    threading.Thread(target=_watch_parent, args=(plan,), daemon=True).start()
    if plan["gui"]:
        subprocess.Popen(["gz", "sim", "-g"], env=os.environ | plan["gui"])
    os.sched_setaffinity(0, plan["cores"])
    server = Server(plan)
    server.warm_up()
    try:
        while True:
            parent.send(server.step(*parent.recv()))
    except (EOFError, ConnectionError):
        _end(plan)


if __name__ == "__main__":
    main(int(sys.argv[1]))
