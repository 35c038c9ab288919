"""A recorded episode as a video file."""

import itertools
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import imageio_ffmpeg

from slipstream import storage
from slipstream_sim.racing.picture import Dashboard, Image
from slipstream_sim.racing.tracks.track import Track
from slipstream_sim.racing.vehicle import STEP_S

_ENCODINGS: dict[str, dict[str, Any]] = {
    ".mp4": {"codec": "libx264", "output_params": ["-preset", "superfast", "-crf", "27"]},
    ".webm": {"codec": "libvpx-vp9", "output_params": ["-deadline", "realtime", "-crf", "32"]},
    ".gif": {
        "codec": "gif",
        "pix_fmt_out": "pal8",
        "output_params": [
            "-filter_complex",
            "split[a][b];[a]palettegen=64[p];[b][p]paletteuse=dither=none",
        ],
    },
}


def write_video(recording: Mapping[str, Any], path: Path) -> None:
    frames = iter(recording["film"]) if "film" in recording else _lap_frames(recording)
    first = next(frames)
    height, width = (side // 2 * 2 for side in first.shape[:2])  # The codecs need even sides.
    with storage.replacing(path.absolute()) as partial:
        writer = imageio_ffmpeg.write_frames(
            str(partial),
            (width, height),
            fps=recording.get("fps", 1 / STEP_S),
            quality=None,
            macro_block_size=1,
            ffmpeg_log_level="error",
            **_ENCODINGS[path.suffix.lower()],
        )
        with closing(writer):
            writer.send(None)
            for frame in itertools.chain([first], frames):
                writer.send(frame[:height, :width].tobytes())


def _lap_frames(recording: Mapping[str, Any]) -> Iterator[Image]:
    lap = recording["laps"][0]
    dashboard = Dashboard(Track(recording["tracks"][lap["track"]]["rows"]))
    views = zip(recording["frames"], lap["path"], recording["objects"], strict=False)
    for step, (camera, car, objects) in enumerate(views, start=1):
        yield dashboard.draw(camera, car, objects, step)
