"""The topics' names, quality of service and conventions. This needs nothing else of Slipstream."""

import math

from builtin_interfaces.msg import Time
from geometry_msgs.msg import TwistStamped
from rclpy.qos import DurabilityPolicy, QoSProfile

CAMERAS = ("camera", "right")
"""Each has `image_raw` and `camera_info`. With stereo, `camera` is the left one."""
WORLD_FRAME, CAR_FRAME, LIDAR_FRAME = "odom", "base_link", "laser"

# A reliable publisher serves both reliable and best-effort subscribers.
STREAM = QoSProfile(depth=10)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def to_stamp(nanoseconds: int) -> Time:
    return Time(sec=nanoseconds // 10**9, nanosec=nanoseconds % 10**9)


def from_stamp(stamp: Time) -> int:
    return int(stamp.sec * 10**9 + stamp.nanosec)


def to_drive(
    stamp_ns: int, steering_deg: float, speed_mps: float, wheelbase_m: float
) -> TwistStamped:
    """Speed, and the yaw rate that an ideal bicycle would have."""
    message = TwistStamped()
    message.header.stamp, message.header.frame_id = to_stamp(stamp_ns), CAR_FRAME
    message.twist.linear.x = float(speed_mps)
    message.twist.angular.z = float(speed_mps) * math.tan(math.radians(steering_deg)) / wheelbase_m
    return message


def from_drive(message: TwistStamped, wheelbase_m: float) -> tuple[float, float]:
    """Steering (degrees) and speed. The car has no reverse, and stops if a number is not finite."""
    speed, yaw_rate = message.twist.linear.x, message.twist.angular.z
    if not (math.isfinite(speed + yaw_rate) and speed > 0):
        return 0.0, 0.0
    return math.degrees(math.atan(yaw_rate * wheelbase_m / speed)), speed
