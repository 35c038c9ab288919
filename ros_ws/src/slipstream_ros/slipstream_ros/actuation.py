"""The driver's commands on their way to a car: limited, trimmed and in the car's own message."""

import math
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.node import Node
from std_srvs.srv import SetBool

from slipstream_ros import topics
from slipstream_ros.session import SetupError, number, parameter

_LOCK_DEG = 30.0


def servo_values(steering_deg: float, speed_mps: float, full_mps: float) -> dict[str, float]:
    """DeepRacer's angle and throttle, each a share of its calibrated range."""
    return {"angle": steering_deg / _LOCK_DEG, "throttle": min(speed_mps / full_mps, 1.0)}


class Actuation:
    """While it is switched off it publishes nothing, which leaves the car to other controllers."""

    def __init__(self, node: Node) -> None:
        self._wheelbase_m = number(node, "wheelbase_m", 0.164, "Turns steering into yaw rate")
        self._max_mps = number(node, "max_speed_mps", math.inf, "The speed limit")
        self._full_mps = number(
            node, "full_throttle_mps", 4.0, "The speed at a servo throttle of 1"
        )
        self._trim_deg = number(node, "trim_deg", 0.0, "Added to the steering", least=-_LOCK_DEG)
        self._enabled = parameter(node, "enabled", True, "Whether it drives before `~/enable` says")
        if not isinstance(self._enabled, bool):
            raise SetupError(f"enabled must be true or false, got {self._enabled!r}")
        self._kind = parameter(node, "command", "twist_stamped", "twist_stamped, twist or servo")
        self._publisher = node.create_publisher(_message_type(self._kind), "drive", topics.STREAM)
        self._stamp_ns = 0
        node.create_service(SetBool, "~/enable", self._switch)

    def send(self, stamp_ns: int, steering_deg: float, speed_mps: float) -> None:
        self._stamp_ns = stamp_ns
        if not self._enabled:
            return
        steering_deg = min(max(steering_deg + self._trim_deg, -_LOCK_DEG), _LOCK_DEG)
        speed_mps = min(max(speed_mps, 0.0), self._max_mps)
        if self._kind == "servo":
            values = servo_values(steering_deg, speed_mps, self._full_mps)
            self._publisher.publish(self._publisher.msg_type(**values))
        else:
            drive = topics.to_drive(stamp_ns, steering_deg, speed_mps, self._wheelbase_m)
            self._publisher.publish(drive.twist if self._kind == "twist" else drive)

    def _switch(self, request: Any, response: Any) -> Any:
        if not request.data:
            self.send(self._stamp_ns, 0.0, 0.0)
        self._enabled, response.success = request.data, True
        response.message = "driving" if request.data else "stopped"
        return response


def _message_type(kind: str) -> Any:
    if kind == "servo":
        try:
            from deepracer_interfaces_pkg.msg import ServoCtrlMsg
        except ImportError:
            raise SetupError(
                "command servo needs deepracer_interfaces_pkg: source the car's own workspace"
            ) from None
        return ServoCtrlMsg
    if kind not in ("twist_stamped", "twist"):
        raise SetupError(f"command must be twist_stamped, twist or servo, got {kind!r}")
    return Twist if kind == "twist" else TwistStamped
