"""The simulator's world as standard messages, and back."""

import array
import math
import zlib
from typing import Any

import numpy as np
from geometry_msgs.msg import Pose, PoseArray, TransformStamped, TwistStamped
from nav_msgs.msg import Odometry
from numpy.typing import NDArray
from sensor_msgs.msg import CameraInfo, Image, LaserScan
from std_msgs.msg import Header

from slipstream_ros import topics
from slipstream_ros.topics import CAMERAS, CAR_FRAME, LIDAR_FRAME, WORLD_FRAME
from slipstream_sim.arrays import Floats
from slipstream_sim.racing.scene import Scene
from slipstream_sim.racing.tracks.track import Track
from slipstream_sim.racing.vehicle import CAMERA, LIDAR, STEP_S, VEHICLE

STEP_NS = round(STEP_S * 1e9)


def describe(scene: Scene) -> dict[str, Any]:
    """What both ends of the bridge must agree on, as JSON holds it."""
    return {
        "tracks": [_fingerprint(track) for track in scene.tracks],
        "cameras": scene.cameras,
        "lidar": scene.lidar,
        "objects": scene.objects,
        "object_size_m": [scene.prop.crash_length_m, scene.prop.crash_width_m],
        "step_s": STEP_S,
        "vehicle": VEHICLE._asdict(),
        "camera_mount": CAMERA._asdict(),
        "lidar_mount": LIDAR._asdict(),
    }


def _fingerprint(track: Track) -> str:
    millimetres = (track.rows * 1000).round().astype("<i8")
    return f"{track.length:.2f} m, checksum {zlib.crc32(millimetres.tobytes()):08x}"


def header(stamp_ns: int, frame: str) -> Header:
    return Header(stamp=topics.to_stamp(stamp_ns), frame_id=frame)


def read_command(message: TwistStamped) -> Floats:
    """1×2 steering and speed, within the car's limits."""
    steering, speed = topics.from_drive(message, VEHICLE.wheelbase_m)
    limit = VEHICLE.max_steering_deg
    return np.array([[min(max(steering, -limit), limit), min(speed, VEHICLE.max_speed_mps)]])


def _set_pose(pose: Pose, x: float, y: float, yaw: float) -> Pose:
    pose.position.x, pose.position.y = x, y
    pose.orientation.z, pose.orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)
    return pose


def _read_pose(pose: Pose) -> tuple[float, float, float]:
    return pose.position.x, pose.position.y, 2 * math.atan2(pose.orientation.z, pose.orientation.w)


def pose_array(stamp_ns: int, poses: Floats) -> PoseArray:
    return PoseArray(
        header=header(stamp_ns, WORLD_FRAME),
        poses=[_set_pose(Pose(), *each) for each in poses.tolist()],
    )


def read_poses(message: PoseArray) -> Floats:
    return np.array([_read_pose(pose) for pose in message.poses]).reshape(-1, 3)


def fill_odometry(message: Odometry, motion: Floats) -> None:
    x, y, yaw, message.twist.twist.linear.x, message.twist.twist.angular.z = motion.tolist()
    _set_pose(message.pose.pose, x, y, yaw)


def read_motion(message: Odometry) -> Floats:
    twist = message.twist.twist
    return np.array([[*_read_pose(message.pose.pose), twist.linear.x, twist.angular.z]])


def blank_image(eye: int) -> Image:
    return Image(
        header=header(0, f"{CAMERAS[eye]}_optical"),
        width=CAMERA.width,
        height=CAMERA.height,
        step=CAMERA.width,
        encoding="mono8",
    )


def fill_image(message: Image, frame: NDArray[np.uint8]) -> None:
    # rclpy checks bytes one at a time, and takes an array whole.
    message.data = array.array("B", frame.tobytes())


def camera_info(eye: int) -> CameraInfo:
    focal = CAMERA.width / 2 / math.tan(math.radians(CAMERA.fov_deg) / 2)
    x, y = (CAMERA.width - 1) / 2, (CAMERA.height - 1) / 2
    return CameraInfo(
        header=header(0, f"{CAMERAS[eye]}_optical"),
        width=CAMERA.width,
        height=CAMERA.height,
        distortion_model="plumb_bob",
        d=[0.0] * 5,
        k=np.array([focal, 0, x, 0, focal, y, 0, 0, 1]),
        r=np.eye(3).ravel(),
        p=np.array([focal, 0, x, -focal * CAMERA.baseline_m * eye, 0, focal, y, 0, 0, 0, 1, 0]),
    )


def blank_scan() -> LaserScan:
    sweep = math.radians(LIDAR.sweep_deg)
    return LaserScan(
        header=header(0, LIDAR_FRAME),
        angle_min=-sweep / 2,
        angle_max=sweep / 2,
        angle_increment=sweep / (LIDAR.beams - 1),
        scan_time=STEP_S,
        range_min=LIDAR.min_range_m,
        range_max=LIDAR.max_range_m,
    )


def fill_scan(message: LaserScan, ranges: NDArray[np.float32]) -> None:
    """A beam that meets nothing is infinite, as in REP 117."""
    message.ranges = array.array("f", np.where(ranges < LIDAR.max_range_m, ranges, np.inf).tolist())


def _transform(
    stamp_ns: int, frames: tuple[str, str], shift: tuple[float, ...], turn: tuple[float, ...]
) -> TransformStamped:
    message = TransformStamped(header=header(stamp_ns, frames[0]), child_frame_id=frames[1])
    translation, rotation = message.transform.translation, message.transform.rotation
    translation.x, translation.y, translation.z = map(float, shift)
    rotation.x, rotation.y, rotation.z, rotation.w = map(float, turn)
    return message


def car_transform(stamp_ns: int, motion: Floats) -> TransformStamped:
    x, y, yaw = motion[:3]
    return _transform(
        stamp_ns, (WORLD_FRAME, CAR_FRAME), (x, y, 0), (0, 0, math.sin(yaw / 2), math.cos(yaw / 2))
    )


def sensor_transforms(scene: Scene) -> list[TransformStamped]:
    """An optical frame has x to the right, y down and z along the view."""
    half = math.radians(90 + CAMERA.pitch_deg) / 2
    sin, cos = math.sin(half) / math.sqrt(2), math.cos(half) / math.sqrt(2)
    mounts = [
        _transform(
            0,
            (CAR_FRAME, f"{CAMERAS[eye]}_optical"),
            (
                CAMERA.forward_m,
                CAMERA.baseline_m * ((scene.cameras - 1) / 2 - eye),
                CAMERA.height_m,
            ),
            (-sin, sin, -cos, cos),
        )
        for eye in range(scene.cameras)
    ]
    backwards = _transform(
        0, (CAR_FRAME, LIDAR_FRAME), (LIDAR.forward_m, 0, LIDAR.height_m), (0, 0, 1, 0)
    )
    return mounts + [backwards] * scene.lidar
