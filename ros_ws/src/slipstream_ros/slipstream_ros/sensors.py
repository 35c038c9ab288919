"""From sensor messages to a policy's observation. This needs nothing else of Slipstream."""

import math
from collections.abc import Mapping
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from sensor_msgs.msg import CompressedImage, Image, LaserScan

from slipstream_ros.topics import CAMERAS

_ENCODINGS = {
    "mono8": (1, None),
    "rgb8": (3, cv2.COLOR_RGB2GRAY),
    "bgr8": (3, cv2.COLOR_BGR2GRAY),
    "rgba8": (4, cv2.COLOR_RGBA2GRAY),
    "bgra8": (4, cv2.COLOR_BGRA2GRAY),
}
# What DeepRacer's policies take, in the frame of its lidar, which faces backwards.
_FRAME_SIZE = (160, 120)
_BEAMS = np.radians(np.linspace(-150, 150, 64))
_RANGE_M = (0.15, 1.0)


def sensor_topics(cameras: int, lidar: bool, compressed: bool = False) -> dict[str, Any]:
    """Each topic's type, the main camera first."""
    ending, kind = ("/compressed", CompressedImage) if compressed else ("", Image)
    images = {f"{name}/image_raw{ending}": kind for name in CAMERAS[:cameras]}
    return images | ({"scan": LaserScan} if lidar else {})


def observation(messages: Mapping[str, Any]) -> dict[str, NDArray[Any]]:
    """A batch of one, from the messages of `sensor_topics`."""
    frames = [_frame(message) for topic, message in messages.items() if "image_raw" in topic]
    seen = {"camera": np.stack(frames, axis=-1)[None]}
    return seen | ({"lidar": _ranges(messages["scan"])[None]} if "scan" in messages else {})


def _frame(image: Image | CompressedImage) -> NDArray[Any]:
    grey = _decoded(image) if isinstance(image, CompressedImage) else _grey(image)
    if grey.shape[::-1] == _FRAME_SIZE:
        return grey
    return cv2.resize(grey, _FRAME_SIZE, interpolation=cv2.INTER_AREA)


def _decoded(image: CompressedImage) -> NDArray[Any]:
    content = np.frombuffer(image.data, np.uint8)
    if not len(content) or (grey := cv2.imdecode(content, cv2.IMREAD_GRAYSCALE)) is None:
        raise ValueError(f"a compressed image ({image.format}) cannot be decoded")
    return grey


def _grey(image: Image) -> NDArray[Any]:
    if image.encoding not in _ENCODINGS:
        raise ValueError(f"images must be {', '.join(_ENCODINGS)}; got {image.encoding!r}")
    channels, conversion = _ENCODINGS[image.encoding]
    if not (
        0 < image.width * channels <= image.step
        and 0 < image.height * image.step == len(image.data)
    ):
        raise ValueError(f"a {image.width}×{image.height} image came with {len(image.data)} bytes")
    rows = np.frombuffer(image.data, np.uint8).reshape(image.height, image.step)
    grey: NDArray[Any] = rows[:, : image.width * channels]
    if conversion is not None:
        grey = cv2.cvtColor(grey.reshape(image.height, image.width, channels), conversion)
    return grey


def _ranges(scan: LaserScan) -> NDArray[Any]:
    """The nearest beam to each of the policy's. No return, or no such beam, reads as far."""
    if not (len(scan.ranges) and scan.angle_increment):
        raise ValueError("a scan came without beams")
    step = abs(scan.angle_increment)
    turned = (_BEAMS - scan.angle_min) * math.copysign(1, scan.angle_increment)
    beams = ((turned + step / 2) % math.tau // step).astype(int)
    ranges = np.array([*scan.ranges, math.inf], np.float32)[beams.clip(max=len(scan.ranges))]
    # Some drivers write 0 for no return. REP 117 has NaN for that, and −inf for too near.
    ranges[np.isnan(ranges) | (ranges == 0)] = math.inf
    return np.asarray(ranges.clip(*_RANGE_M))
