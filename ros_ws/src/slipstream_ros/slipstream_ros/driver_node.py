"""An exported ONNX policy, from sensor topics to drive commands.

It needs only rclpy, numpy, OpenCV and onnxruntime, so that it installs on a car.
"""

import os
import time
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data

from slipstream_ros import sensors, topics
from slipstream_ros.actuation import Actuation
from slipstream_ros.matching import Matcher
from slipstream_ros.session import SetupError, number, parameter, running

_WATCH_S = 0.02
_STOP_EVERY_S = 0.066


def open_policy(path: Path) -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    try:
        return onnxruntime.InferenceSession(
            path.read_bytes(), options, providers=["CPUExecutionProvider"]
        )
    except Exception as error:  # onnxruntime's errors share no other base.
        raise SetupError(f"policy {path} is not a readable ONNX file: {error}") from None


class Driver:
    """Answers each new camera frame once the other sensors' messages of that instant are in."""

    def __init__(self, node: Node, policy: Any) -> None:
        self._node, self._policy = node, policy
        self._stale_s = number(node, "stale_s", 0.14, "Stop after this long without input")
        compressed = parameter(node, "compressed", False, "Take each image_raw/compressed instead")
        sync_s = parameter(node, "sync_s", 0.02, "How far a stamp may be from the camera's")
        self._tolerance_ns = round(sync_s * 1e9)

        shapes = {each.name: each.shape for each in policy.get_inputs()}
        if "camera" not in shapes or shapes.keys() - {"camera", "lidar"}:
            raise SetupError(f"the policy takes {', '.join(shapes)}, so it is not a racing policy")
        self._topics = sensors.sensor_topics(shapes["camera"][-1], "lidar" in shapes, compressed)
        self._matcher = Matcher(list(self._topics))
        self._answered_ns = 0
        self._stop_at = time.monotonic() + self._stale_s
        self._actuation = Actuation(node)
        for topic, kind in self._topics.items():
            node.create_subscription(
                kind, topic, partial(self._receive, topic), qos_profile_sensor_data
            )

    def watch(self) -> None:
        """Stop the car if input is stale by the wall clock. Call this often."""
        if time.monotonic() >= self._stop_at:
            self._halt(f"waiting for {', '.join(self._topics)} with matching stamps")

    def stop(self) -> None:
        self._send(0.0, 0.0)
        self._stop_at = time.monotonic() + _STOP_EVERY_S

    def _receive(self, topic: str, message: Any) -> None:
        # A DeepRacer's camera leaves its stamps empty.
        if not topics.from_stamp(message.header.stamp):
            message.header.stamp = self._node.get_clock().now().to_msg()
        self._matcher.add(topic, message)
        for stamp_ns in self._matcher.stamps(next(iter(self._topics))):
            if stamp_ns == self._answered_ns:
                return
            if len(messages := self._matcher.at(stamp_ns, self._tolerance_ns)) == len(self._topics):
                self._answered_ns = stamp_ns
                self._answer(messages)
                return

    def _answer(self, messages: dict[str, Any]) -> None:
        try:
            ((action,),) = self._policy.run(["action"], sensors.observation(messages))
        except ValueError as error:
            self._halt(str(error))
            return
        if np.isfinite(action).all():
            self._send(*action.tolist())
            self._stop_at = time.monotonic() + self._stale_s
        else:
            self._halt(f"the policy answered {action}")

    def _halt(self, reason: str) -> None:
        self.stop()
        self._node.get_logger().warning(f"Stopped: {reason}", throttle_duration_sec=5)

    def _send(self, steering_deg: float, speed_mps: float) -> None:
        self._actuation.send(self._answered_ns, steering_deg, speed_mps)


def main() -> None:
    with running("driver", (SetupError,)) as node:
        name = parameter(node, "policy", "", "An ONNX file from `slipstream export`")
        if not name:
            raise SetupError("set the parameter policy to an ONNX file from `slipstream export`")
        path = Path(name).expanduser()
        if parameter(node, "wait_for_policy", False, "Wait for a trainer to write the file"):
            while not path.exists():
                time.sleep(0.2)
        driver = Driver(node, open_policy(path))
        node.get_logger().info(f"Driving with {path}")
        executor = SingleThreadedExecutor(context=node.context)
        executor.add_node(node)
        try:
            while True:
                executor.spin_once(_WATCH_S)
                driver.watch()
        finally:
            driver.stop()


if __name__ == "__main__":
    main()
