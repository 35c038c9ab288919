"""The simulator node's lock-step mode: one step for each command that answers the latest stamp."""

import json
import uuid
from collections.abc import Callable
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseArray, TwistStamped
from rclpy.node import Node
from std_msgs.msg import String

from slipstream_ros import messages
from slipstream_ros.broadcast import Broadcast
from slipstream_ros.inbox import Inbox
from slipstream_ros.topics import LATCHED, STREAM, from_stamp
from slipstream_sim.arrays import Floats
from slipstream_sim.errors import SimulatorError
from slipstream_sim.racing.conditions import VARIATIONS, ConditionSampler
from slipstream_sim.racing.scene import Scene
from slipstream_sim.racing.simulator import Readings, Simulator
from slipstream_sim.racing.tracks.geometry import pose_at

_THE_CAR = np.zeros(1, np.int64)


class LockStep:
    """A message with any other stamp moves nothing, and has the latest instant published again."""

    def __init__(self, node: Node, scene: Scene, simulator: Simulator) -> None:
        self._log, self._scene, self._simulator = node.get_logger(), scene, simulator
        self._broadcast = Broadcast(node, scene)
        self._command: Floats | None = None
        self._objects: Floats | None = None
        self._track = self._next_track = 0
        self._next_conditions = ConditionSampler({}).draw(np.random.default_rng(0), 1)
        self._status_topic = node.create_publisher(String, "status", LATCHED)
        self._status: dict[str, Any] = {}
        self._report(instance=uuid.uuid4().hex, starting=True, fault=None, conditions=None)

        track = scene.tracks[0]
        arcs = np.linspace(0, track.length, scene.objects + 1, endpoint=False)
        poses = np.array([pose_at(track.waypoints, track.closed, arc, 0.0) for arc in arcs])
        self._broadcast.advance(self._place(poses), poses[None, 1:], 0)
        self._report(starting=False)
        self.inbox = Inbox(
            node,
            {
                "conditions": (String, STREAM, self._on_conditions),
                "place": (PoseArray, STREAM, self._on_place),
                "drive": (TwistStamped, STREAM, self._on_drive),
            },
        )

    def _on_conditions(self, message: String) -> None:
        """Note the track and conditions of the next reset, and echo them in `status`."""
        conditions = self._next_conditions.copy()
        try:
            values = json.loads(message.data)
            values.pop("id", None)
            track = range(len(self._scene.tracks)).index(values.pop("track", 0))
            for name, value in values.items():
                low, high = _range_of(name)
                if not low - 1e-9 <= value <= high + 1e-9:
                    raise ValueError(f"{name} must be from {low} to {high}")
                conditions[name] = value
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            self._log.warning(f"Ignored conditions: {error!r}")
            return
        self._next_track, self._next_conditions = track, conditions
        self._report(conditions=message.data)

    def _on_place(self, message: PoseArray) -> None:
        if not self._is_current(message):
            return
        poses, objects = messages.read_poses(message), self._scene.objects
        if len(poses) not in (objects, objects + 1) or not np.isfinite(poses).all():
            self._log.warning(
                f"Ignored place: it takes {objects} finite poses, or one more to reset"
            )
        elif len(poses) == objects:
            self._objects = poses
            self._step_if_ready()
        else:
            if self._status["fault"]:
                self._report(starting=True, fault=None)
            self._simulate(lambda: self._place(poses), poses[1:])

    def _on_drive(self, message: TwistStamped) -> None:
        if self._is_current(message):
            self._command = messages.read_command(message)
            self._step_if_ready()

    def _is_current(self, message: PoseArray | TwistStamped) -> bool:
        if not (current := from_stamp(message.header.stamp) == self._broadcast.stamp_ns):
            self._broadcast.repeat()
        return current

    def _step_if_ready(self) -> None:
        command, objects = self._command, self._objects if self._scene.objects else np.empty((0, 3))
        if command is not None and objects is not None and not self._status["fault"]:
            self._simulate(lambda: self._simulator.step(command, objects[None]), objects)

    def _place(self, poses: Floats) -> Readings:
        self._track = self._next_track
        return self._simulator.place(
            _THE_CAR, np.array([self._track]), poses[:1], poses[None, 1:], self._next_conditions
        )

    def _simulate(self, work: Callable[[], Readings], objects: Floats) -> None:
        self._command = self._objects = None
        try:
            self._broadcast.advance(work(), objects[None], self._track)
        except SimulatorError as error:
            self._log.error(f"{error}. The next reset restarts it")
            # A new instance tells clients that their episodes, and all that they sent, are gone.
            self._report(
                instance=uuid.uuid4().hex, starting=False, fault=str(error), conditions=None
            )
        if self._status["starting"]:
            self._report(starting=False)

    def _report(self, **changes: Any) -> None:
        self._status |= changes
        self._status_topic.publish(String(data=json.dumps(self._status)))


def _range_of(name: str) -> tuple[float, float]:
    return (0, 2**31) if name == "seed" else (VARIATIONS[name].low, VARIATIONS[name].high)
