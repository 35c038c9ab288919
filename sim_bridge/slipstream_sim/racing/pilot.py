"""A scripted driver that knows the map, whose advice gives a learner a head start.

It acts on nothing that one camera frame could not show: not on its speed, nor on its last command.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from slipstream_sim.arrays import Floats, Ints, Records
from slipstream_sim.racing.tracks import geometry
from slipstream_sim.racing.tracks.track import Track
from slipstream_sim.racing.vehicle import VEHICLE

type Path = NDArray[Any]
"""A complex row per station: position, unit tangent, curvature and speed."""

_MARGIN_M = 0.22
"""From the racing line to the borders."""
_SPACING_M, _LANE = 0.25, 1.3
_PASSING_MPS, _AMONG_BOXES_MPS = 0.8, 1.0
"""The first is above the bots' speed."""
_HANGING_BACK, _EVIDENT = 0.4, -0.4
"""Of the bots' speed; and how far across a bot is, from −1 to 1, when its move is seen."""


class _Style(NamedTuple):
    """Found by a search in the twin, with noisy steering and randomised handling."""

    steer_ahead_s: float
    feed_forward: float
    pull: float
    """Curvature for each metre off the path."""
    damping: float
    """Curvature for each radian askew."""
    caution: float
    """Slows the car while it corrects."""
    share: float
    """Of the path's speed."""
    brake_ahead_s: float = 0.0
    top_mps: float = VEHICLE.max_speed_mps
    watch_m: float = 0.0
    """Leave the lane of an object that is this near."""
    passed_m: float = 0.0
    """Forget one that is this far behind."""
    foresight_s_per_m: float = 0.0
    """Of the gap to a bot: how far ahead its change of lane is reckoned."""
    too_close_m: float = 0.0
    clearance: float = 0.0
    """Slow down behind a bot that is that near, and will be within this many lanes' offsets."""


# A tenth of the speed is kept in hand: at the limit the twin runs wide, where a real car spins.
_ALONE = _Style(0.29, 1.02, 0.4, 2.1, 0.37, 0.88, brake_ahead_s=0.17, top_mps=3.6)
_AMONG_BOXES = _Style(0.27, 0.7, 4.5, 3.5, 0.06, 1.0, watch_m=1.5, passed_m=0.45)
_AMONG_BOTS = _Style(0.3, 0.88, 2.4, 3.8, 0.07, 1.0, watch_m=1.85, passed_m=0.25)._replace(
    foresight_s_per_m=1.2, too_close_m=0.77, clearance=1.5
)


class Pilot:
    """Alone it follows the racing line. Among objects it keeps its lane until that is blocked."""

    def __init__(self, tracks: Sequence[Track], objects: int, bot_speed_mps: float) -> None:
        self._bot_speed, self._style = bot_speed_mps, _ALONE
        if objects:
            self._style = _AMONG_BOTS if bot_speed_mps else _AMONG_BOXES
        speed = max(bot_speed_mps + _PASSING_MPS, _AMONG_BOXES_MPS)
        self._paths_per_track = 2 if objects else 1
        if objects:
            paths = [_lane(track, lane, speed) for track in tracks for lane in (-_LANE, _LANE)]
        else:
            paths = [
                _line(track) if track.closed else _lane(track, 0.0, VEHICLE.max_speed_mps)
                for track in tracks
            ]
        self._stations, sizes = np.concatenate(paths), np.array([len(each) for each in paths])
        self._firsts, self._gaps = np.cumsum(sizes) - sizes, sizes - 1
        self._lengths = np.repeat([track.length for track in tracks], self._paths_per_track)
        self._closed = np.repeat([track.closed for track in tracks], self._paths_per_track)

    def commands(self, cars: Records, objects: Records) -> Floats:
        """N×2 steering (degrees) and speed (m/s)."""
        paths, arcs, blocked = cars["track"] * self._paths_per_track, cars["arc"], False
        if objects.shape[1]:
            left, blocked = self._choose_lanes(cars, objects, self._lengths[paths])
            paths = paths + left
        style, origin = self._style, arcs - VEHICLE.nose_m
        place, along = self._at(paths, arcs)[0], self._at(paths, origin)[1]
        speed = np.minimum(style.share * self._at(paths, arcs)[3].real, style.top_mps)
        bend = self._at(paths, origin + style.steer_ahead_s * speed)[2].real
        offset = ((cars["x"] + 1j * cars["y"] - place) / along).imag
        askew = np.angle(np.exp(1j * np.radians(cars["heading"])) / along)
        correction = style.pull * offset + style.damping * askew
        wheels = np.arctan((style.feed_forward * bend - correction) * VEHICLE.wheelbase_m)

        wanted = style.share * self._at(paths, arcs + style.brake_ahead_s * speed)[3].real
        wanted = np.minimum(wanted, style.top_mps) / (1 + style.caution * correction**2)
        wanted = np.where(blocked, _HANGING_BACK * self._bot_speed, wanted)
        return np.column_stack([np.degrees(wheels) / VEHICLE.steering_gain, wanted])

    def _choose_lanes(self, cars: Records, objects: Records, lengths: Floats) -> tuple[Any, Any]:
        """Whether each car is to take the left lane, and whether it must slow down first."""
        style = self._style
        behind = (objects["arc"].T - cars["arc"] + style.passed_m) % lengths
        gap = behind.min(axis=0) - style.passed_m
        other = objects[np.arange(len(cars)), behind.argmin(axis=0)]
        # A camera cannot tell that a change of lane has begun until the bot has moved.
        evident = other["lane"] * other["target_lane"] > _EVIDENT
        moved = evident * other["target_lane"] * 2 * self._bot_speed * gap * style.foresight_s_per_m
        then = (other["lane"] + moved).clip(-1, 1)
        left = np.where((gap > 0) & (gap < style.watch_m), then < 0, cars["offset"] > 0)
        lane = 2 * np.copysign(cars["inward"], cars["offset"])
        return left, (gap > 0) & (gap < style.too_close_m) & (np.abs(lane - then) < style.clearance)

    def _at(self, paths: Ints, arcs: Floats) -> Path:
        shares = arcs / self._lengths[paths]
        places = np.where(self._closed[paths], shares % 1, shares.clip(0, 1)) * self._gaps[paths]
        before = np.minimum(places.astype(np.int64), self._gaps[paths] - 1)
        first, second = (self._stations[self._firsts[paths] + before + step] for step in (0, 1))
        return np.asarray(first + (places - before)[:, None] * (second - first)).T


def _line(track: Track) -> Path:
    from slipstream_sim.racing.racing_line import racing_line

    line = racing_line(track, _MARGIN_M)
    return _path(line.points @ [1, 1j], line.speeds_mps, True)


def _lane(track: Track, lane: float, speed_mps: float) -> Path:
    arcs = np.linspace(0, track.length, round(track.length / _SPACING_M), endpoint=not track.closed)
    poses = np.array([geometry.pose_at(track.waypoints, track.closed, arc, lane) for arc in arcs])
    return _path(poses @ [1, 1j, 0], np.full(len(arcs), speed_mps), track.closed)


def _path(points: Path, speeds: Floats, closed: bool) -> Path:
    """A loop's first station is repeated at its end."""
    if closed:
        padded, speeds = np.pad(points, (1, 2), "wrap"), np.append(speeds, speeds[0])
    else:
        padded = np.pad(points, 1, "reflect", reflect_type="odd")
    chords = np.diff(padded) + 1e-9
    across = chords[1:] + chords[:-1]
    bends = 2 * np.angle(chords[1:] / chords[:-1]) / np.maximum(np.abs(across), _SPACING_M)
    return np.column_stack([padded[1:-1], across / np.abs(across), bends, speeds])
