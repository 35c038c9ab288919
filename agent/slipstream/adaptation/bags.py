"""The camera's pictures in a ROS 2 bag, read without ROS."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from rosbags.highlevel import AnyReader, AnyReaderError
from rosbags.rosbag2 import ReaderError
from rosbags.typesys import Stores, get_typestore

from slipstream.adaptation.frames import decode
from slipstream.errors import InputError
from slipstream_sim.arrays import Pixels
from slipstream_sim.settings import unknown

_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
_MAIN, _RIGHT = "camera/image_raw", "right/image_raw"
_GREYS = {"rgb8": cv2.COLOR_RGB2GRAY, "bgr8": cv2.COLOR_BGR2GRAY}
_GREYS |= {"rgba8": cv2.COLOR_RGBA2GRAY, "bgra8": cv2.COLOR_BGRA2GRAY}


def bag_pictures(path: Path, cameras: int, topic: str | None) -> Iterator[Pixels]:
    """For two cameras, the latest of each side by side. `topic` may name both, with a comma."""
    try:
        with AnyReader([path], default_typestore=get_typestore(Stores.ROS2_JAZZY)) as bag:
            images = [each for each in bag.connections if each.msgtype in _TYPES]
            wanted = _choose(path, sorted({each.topic for each in images}), cameras, topic)
            latest = {}
            for source, _, data in bag.messages([each for each in images if each.topic in wanted]):
                latest[source.topic] = _grey(bag.deserialize(data, source.msgtype), source.topic)
                if len(latest) == len(wanted):
                    if len({each.shape for each in latest.values()}) > 1:
                        raise InputError(f"{' and '.join(wanted)} differ in size")
                    yield np.hstack([latest.pop(name) for name in wanted])
    except (AnyReaderError, ReaderError) as error:
        raise InputError(f"{path} is damaged, or not a ROS 2 bag: {error}") from None


def _choose(path: Path, topics: list[str], cameras: int, given: str | None) -> list[str]:
    if not topics:
        raise InputError(f"{path} has no topic of images")
    if given:
        wanted = [f"/{name.strip().lstrip('/')}" for name in given.split(",")]
        for name in wanted:
            if name not in topics:
                raise InputError(unknown("topic", name, topics))
        return wanted
    if len(topics) == 1:
        return topics
    ours = [[name for name in topics if name.endswith(end)] for end in (_MAIN, _RIGHT)[:cameras]]
    if any(len(each) != 1 for each in ours):
        raise InputError(f"{path} has images on {', '.join(topics)}; choose with --topic")
    return [each[0] for each in ours]


def _grey(message: Any, topic: str) -> Pixels:
    if not hasattr(message, "encoding"):
        return decode(message.data, f"an image on {topic}")
    if (encoding := message.encoding) not in ("mono8", *_GREYS):
        raise InputError(f"{topic} must be mono8, {', '.join(_GREYS)}; got {encoding!r}")
    channels = 1 if encoding == "mono8" else len(encoding) - 1
    try:
        rows = message.data.reshape(message.height, message.step)[:, : message.width * channels]
        pixels = rows.reshape(message.height, message.width, channels)
    except ValueError:
        raise InputError(f"an image on {topic} is not of the size that it claims") from None
    grey = cv2.cvtColor(pixels, _GREYS[encoding]) if channels > 1 else pixels[..., 0]
    return np.asarray(grey, np.uint8)
