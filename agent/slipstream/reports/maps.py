"""Figures of a race: driven lines, the ends of episodes, and the camera's view."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from slipstream.reports.curves import WIDTH_IN
from slipstream_sim.racing.racing_line import racing_line
from slipstream_sim.racing.tracks.paint import paint
from slipstream_sim.racing.tracks.track import Track
from slipstream_sim.racing.vehicle import STEP_S

_MOST_LINES, _MOST_ENDINGS = 20, 1000
_ENDING_COLOURS = {"lap_complete": "#2e9e5b", "off_track": "#d6402b", "crashed": "#6b3fb0"}
_FRAMES = 6


def track_maps(recording: Mapping[str, Any], episodes: Sequence[Mapping[str, str]]) -> Figure:
    """A row per track: the best policy's laps, and where the latest training episodes ended."""
    tracks = [Track(each["rows"], each["name"]) for each in recording["tracks"]]
    figure = Figure((WIDTH_IN, 3.9 * len(tracks)), layout="constrained")
    speeds = Normalize(0, max(lap["path"][:, 3].max() for lap in recording["laps"]))
    rows = figure.subplots(len(tracks), 2, squeeze=False)
    for index, (track, (left, right)) in enumerate(zip(tracks, rows, strict=True)):
        draw_road(left, track, f"{track.name}: driven line")
        if track.closed:
            line = racing_line(track)
            label = f"racing line: a flying lap takes at least {line.lap_time_s:.2f} s"
            loop = np.vstack([line.points, line.points[:1]])
            left.plot(*loop.T, color="#d6402b", linewidth=1, dashes=(3, 2), zorder=3, label=label)
            left.legend(loc="upper center", bbox_to_anchor=(0.5, 0), frameon=False)
        paths = [lap["path"] for lap in recording["laps"] if lap["track"] == index][:_MOST_LINES]
        if paths:
            segments = np.concatenate([np.stack([p[:-1, :2], p[1:, :2]], axis=1) for p in paths])
            lines = LineCollection(list(segments), linewidths=1.3, cmap="viridis", norm=speeds)
            lines.set_array(np.concatenate([path[1:, 3] for path in paths]))
            figure.colorbar(left.add_collection(lines), ax=left, label="speed (m/s)", shrink=0.7)

        ended = [each for each in episodes if int(each["track"]) == index][-_MOST_ENDINGS:]
        if not ended:
            right.set_axis_off()
            continue
        draw_road(right, track, f"Where the last {len(ended)} training episodes ended")
        for status in sorted({each["status"] for each in ended}):
            x, y = np.array([(e["x"], e["y"]) for e in ended if e["status"] == status], float).T
            label, colour = f"{status} ({len(x)})", _ENDING_COLOURS.get(status, "#d99a1b")
            right.scatter(x, y, s=9, color=colour, alpha=0.6, linewidths=0, label=label)
        right.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=3, frameon=False)
    return figure


def camera_strip(recording: Mapping[str, Any]) -> Figure:
    frames = recording["frames"]
    cameras = frames.shape[-1]
    figure = Figure((WIDTH_IN, 1.4 * cameras + 0.3))
    grid = figure.subplots(cameras, _FRAMES, squeeze=False)
    figure.subplots_adjust(0, 0, 1, 1 - 0.17 / cameras, wspace=0.03, hspace=0.03)
    for column, step in zip(
        grid.T, np.linspace(0, len(frames) - 1, _FRAMES, dtype=int), strict=True
    ):
        column[0].set_title(f"{(step + 1) * STEP_S:.1f} s")
        for eye, axes in enumerate(column):
            axes.imshow(frames[step, ..., eye], cmap="gray", vmin=0, vmax=255)
            axes.set_axis_off()
    return figure


def draw_road(axes: Axes, track: Track, title: str) -> None:
    outline = Path.make_compound_path(*(Path(ring, closed=True) for ring in paint(track).road))
    axes.add_patch(PathPatch(outline, facecolor="#e6e8eb", edgecolor="#8a929c"))
    axes.plot(*track.centre.T, color="#8a929c", linewidth=0.6, dashes=(5, 5))
    heading = track.centre[np.searchsorted(track.arcs, 0.6)]
    axes.annotate("", heading, track.centre[0], arrowprops={"arrowstyle": "-|>", "color": "black"})
    axes.set(title=title, aspect="equal")
    axes.set_axis_off()
