"""`simulator="ros"`: a simulator node, seen from gymnasium."""

import json
import socket
import time
import uuid
import weakref
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import rclpy
from geometry_msgs.msg import PoseArray, TwistStamped
from nav_msgs.msg import Odometry
from std_msgs.msg import String

from slipstream_ros import messages, sensors, topics
from slipstream_ros.inbox import Inbox, Route
from slipstream_ros.matching import Matcher
from slipstream_ros.session import claim, open_context
from slipstream_ros.topics import LATCHED, STREAM
from slipstream_sim.arrays import Arrays, Floats, Ints, Records
from slipstream_sim.errors import InputError, SimulatorError
from slipstream_sim.racing.scene import Scene
from slipstream_sim.racing.simulator import START_UP_S, Link, Readings
from slipstream_sim.racing.vehicle import VEHICLE

_RESEND_S = 0.2
_PLACED_WITHIN = 1e-3
# The clients of one process, such as a trainer's and its examiner's, take turns at one node.
_CLAIMS: weakref.WeakValueDictionary[tuple[int, str], socket.socket] = weakref.WeakValueDictionary()


class RosSimulator:
    """Every request is repeated until it is answered, and every answer is matched by its stamp."""

    def __init__(self, scene: Scene, link: Link = Link()) -> None:
        if scene.cars != 1 or link.gui:
            raise InputError(
                "over ROS there is one car, and the GUI is the simulator node's to show"
            )
        self._scene, self._timeout_s = scene, link.timeout_s
        self._context = open_context([])
        node = self._node = rclpy.create_node(
            f"gymnasium_{uuid.uuid4().hex[:8]}",
            context=self._context,
            namespace=f"/{link.namespace.strip('/')}",
            enable_rosout=False,
            start_parameter_services=False,
        )
        self._claim: socket.socket | None = None
        self._latched: dict[str, dict[str, Any]] = {}
        self._instance: str | None = None
        """Of the simulator that holds our episode."""
        self._stamp_ns = 0

        self._streams = sensors.sensor_topics(scene.cameras, scene.lidar) | {"odom": Odometry}
        self._matcher = Matcher(list(self._streams))
        routes: dict[str, Route] = {
            topic: (String, LATCHED, partial(self._on_latched, topic))
            for topic in ("scene", "status")
        }
        for topic, kind in self._streams.items():
            routes[topic] = kind, STREAM, partial(self._matcher.add, topic)
        self._inbox = Inbox(node, routes)
        self._drive = node.create_publisher(TwistStamped, "drive", STREAM)
        self._place = node.create_publisher(PoseArray, "place", STREAM)
        self._conditions = node.create_publisher(String, "conditions", STREAM)
        try:
            self._connect()
        except BaseException:
            self.close()
            raise

    def place(
        self, cars: Ints, tracks: Ints, poses: Floats, objects: Floats, conditions: Records
    ) -> Readings:
        self._instance = None
        while self._inbox.read(0):  # What arrived while other clients had their turn.
            pass
        values = dict(zip(conditions.dtype.names or (), conditions.item(0), strict=True))
        request = json.dumps({"id": uuid.uuid4().hex, "track": tracks.item(0), **values})
        self._exchange(
            lambda: self._conditions.publish(String(data=request)),
            lambda: self._status.get("conditions") == request,
            "conditions",
        )
        self._check_scene()
        self._instance = self._status["instance"]

        self._stamp_ns = next(iter(self._matcher.stamps("odom")), 0)
        self._matcher.clear()

        def placed() -> bool:
            if not (odometry := self._answer().get("odom")):
                return False
            x, y, _, speed, _ = messages.read_motion(odometry)[0]
            return bool(np.abs([x - poses[0, 0], y - poses[0, 1], speed]).max() < _PLACED_WITHIN)

        def send() -> None:
            # The node answers a stamp that is not its own by repeating its latest instant.
            if not placed():
                self._stamp_ns = max(self._matcher.stamps("odom"), default=self._stamp_ns)
            self._place.publish(messages.pose_array(self._stamp_ns, np.vstack([poses, objects[0]])))

        self._exchange(send, lambda: self._answered() and placed(), "a reset")
        return self._accept()

    def step(self, commands: Floats, objects: Floats) -> Readings:
        if self._instance is None:
            raise SimulatorError("the simulator node has lost this episode; reset the environment")

        steering_deg, speed_mps = commands[0]

        def send() -> None:
            if self._scene.objects:
                self._place.publish(messages.pose_array(self._stamp_ns, objects[0]))
            self._drive.publish(
                topics.to_drive(self._stamp_ns, steering_deg, speed_mps, VEHICLE.wheelbase_m)
            )

        self._exchange(send, self._answered, "a step")
        return self._accept()

    def snapshot(self) -> dict[str, Arrays]:
        """The node's state cannot be saved. After `restore`, place the car."""
        return {}

    def restore(self, snapshot: dict[str, Arrays]) -> None:
        """See `snapshot`."""

    def close(self) -> None:
        self._claim = None
        if self._context.ok():
            self._inbox.close()
            self._node.destroy_node()
            self._context.shutdown()

    @property
    def _status(self) -> dict[str, Any]:
        return self._latched.get("status", {})

    def _connect(self) -> None:
        namespace = self._node.get_namespace()
        key = (self._context.get_domain_id(), namespace)
        self._claim = _CLAIMS.get(key) or claim("client", self._node)
        if not self._claim:
            raise InputError(
                f"another process is stepping the simulator in {namespace}; choose another one"
            )
        _CLAIMS[key] = self._claim
        try:
            self._exchange(lambda: None, lambda: "scene" in self._latched, "")
        except SimulatorError:
            raise SimulatorError(
                f"no simulator node appeared in {namespace} within {self._timeout_s:g} s; start "
                "one with `python -m slipstream_ros.simulator_node`, or with `ros2 run`"
            ) from None
        self._check_scene()

    def _check_scene(self) -> None:
        ours = messages.describe(self._scene) | {"lock_step": True}
        ours |= {} if self._scene.look == "plain" else {"look": self._scene.look}
        theirs = self._latched["scene"]
        for key, value in ours.items():
            if (found := theirs.get(key)) != value:
                named = f" ({', '.join(theirs['track_names'])})" if key == "tracks" else ""
                raise InputError(
                    f"the simulator node has {key} {found}{named}; this environment needs {value}"
                )

    def _on_latched(self, topic: str, message: String) -> None:
        self._latched[topic] = json.loads(message.data)

    def _answer(self) -> dict[str, Any]:
        return self._matcher.at(self._stamp_ns + messages.STEP_NS)

    def _answered(self) -> bool:
        return len(self._answer()) == len(self._streams)

    def _accept(self) -> Readings:
        answer = self._answer()
        self._stamp_ns += messages.STEP_NS
        return Readings(messages.read_motion(answer["odom"]), sensors.observation(answer))

    def _exchange(self, send: Callable[[], None], done: Callable[[], bool], what: str) -> None:
        began = resend_at = time.monotonic()
        instance, self._instance = (
            self._instance,
            None,
        )  # Any way out but the last loses the episode.
        patience = self._timeout_s
        while True:
            if (now := time.monotonic()) >= resend_at:
                send()
                resend_at = now + _RESEND_S
            self._inbox.read(resend_at - now)
            if instance and self._status["instance"] != instance:
                raise SimulatorError(self._status["fault"] or "the simulator node was restarted")
            if done():
                self._instance = instance
                return
            if self._status.get("starting"):
                patience = self._timeout_s + START_UP_S
            if time.monotonic() >= began + patience:
                silent = ", ".join(topic for topic in self._streams if topic not in self._answer())
                raise SimulatorError(
                    f"the simulator node did not answer {what} in {patience:g} s; "
                    f"nothing came on {silent}"
                )
