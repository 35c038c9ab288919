"""Pictures as the racing camera would give them, from a folder, a video or a ROS 2 bag."""

import io
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image

from slipstream.errors import InputError
from slipstream_sim.arrays import Flags, Pixels
from slipstream_sim.racing.vehicle import CAMERA

LEAST_FRAMES, MOST_FRAMES = 50, 4000
_PICTURES = (".png", ".jpg", ".jpeg", ".bmp", ".pgm", ".ppm", ".tif", ".tiff", ".webp")
_BAGS = (".mcap", ".db3")
_PAIR_ASPECT = 2.2
"""A wider picture is two side by side. One of 16:9 is 1.8, and two of 4:3 are 2.7."""


def read_frames(path: Path, cameras: int, topic: str | None = None) -> Pixels:
    """N×120×160×cameras. Of more than `MOST_FRAMES`, an even spread is kept."""
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if path.suffix.lower() in _BAGS or (path / "metadata.yaml").is_file():
        from slipstream.adaptation.bags import bag_pictures

        pictures = bag_pictures(path, cameras, topic)
    elif topic:
        raise InputError(f"a topic is for a ROS 2 bag, which {path} is not")
    else:
        pictures = _folder_pictures(path) if path.is_dir() else _video_pictures(path)
    kept, stride = [], 1
    for number, picture in enumerate(pictures):
        if number % stride == 0:
            kept.append(_fitted(picture, cameras, path))
            if len(kept) > 2 * MOST_FRAMES:
                kept, stride = kept[::2], 2 * stride
    frames = np.array(_spread([frame for frame in kept if frame.min() < frame.max()]))
    if (found := len({frame.tobytes() for frame in frames})) < LEAST_FRAMES:
        raise InputError(
            f"{path} has {found} distinct, non-blank pictures; adapting needs {LEAST_FRAMES}"
        )
    return frames


def decode(content: Any, name: object) -> Pixels:
    try:
        with warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning):
            Image.open(io.BytesIO(content))  # It reads the size alone.
    except (Image.DecompressionBombWarning, Image.DecompressionBombError):
        raise InputError(f"{name} is over the limit of 89 million pixels") from None
    except OSError:
        raise InputError(f"{name} is damaged, or not a picture") from None
    if (picture := cv2.imdecode(content, cv2.IMREAD_GRAYSCALE)) is None:
        raise InputError(f"{name} is damaged, or not a picture")
    return np.asarray(picture, np.uint8)


def _spread[Item](items: list[Item]) -> list[Item]:
    places = np.linspace(0, len(items) - 1, min(len(items), MOST_FRAMES))
    return [items[place] for place in places.round().astype(int)]


def _folder_pictures(folder: Path) -> Iterator[Pixels]:
    files = [
        file
        for file in folder.rglob("[!.]*")
        if file.suffix.lower() in _PICTURES and file.is_file()
    ]
    files.sort(key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(file)))
    return (decode(np.fromfile(file, np.uint8), file) for file in _spread(files))


def _video_pictures(path: Path) -> Iterator[Pixels]:
    video = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)
    try:
        if not video.isOpened():
            raise InputError(f"{path} is not a video, a folder of pictures or a ROS 2 bag")
        while (found := video.read())[0]:
            yield np.asarray(cv2.cvtColor(found[1], cv2.COLOR_BGR2GRAY), np.uint8)
    finally:
        video.release()


def _fitted(picture: Pixels, cameras: int, source: Path) -> Pixels:
    """Stretched, not cropped, as the driver node does."""
    height, width = picture.shape
    paired = width > _PAIR_ASPECT * height
    if cameras == 2 and not paired:
        raise InputError(
            f"the policy has two cameras, so {source} needs left and right side by side, "
            f"but it has a picture of {width}×{height}"
        )
    eyes = np.array_split(picture, 1 + paired, axis=1)[:cameras]
    size = CAMERA.width, CAMERA.height
    return np.dstack([cv2.resize(eye, size, interpolation=cv2.INTER_AREA) for eye in eyes])


class FrameWriter:
    """An evaluation's `Onlooker`. A stereo pair is saved side by side."""

    def __init__(self, folder: Path) -> None:
        if folder.is_file() or any(folder.glob("[!.]*")):
            raise InputError(f"{folder} is not an empty folder; choose another for the frames")
        self._folder, self._written = folder, 0

    def __call__(self, observation: Any, running: Flags) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        for frame in observation["camera"][running]:
            picture = cv2.imencode(".png", np.hstack(np.unstack(frame, axis=2)))[1]
            picture.tofile(self._folder / f"{self._written:06}.png")
            self._written += 1
