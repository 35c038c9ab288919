"""A race's tracks, packed into two arrays so that one kernel serves cars on all of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from slipstream_sim.arrays import Records
from slipstream_sim.racing.settings import RaceSettings
from slipstream_sim.racing.tracks.track import Track

COURSE = np.dtype(
    [
        *((name, np.int64) for name in ("first", "stop", "infield")),
        ("length", np.float64),
        ("closed", np.bool_),
    ],
    align=True,
)


class Courses(NamedTuple):
    table: Records
    """A `COURSE` per track, whose `first` and `stop` index `waypoints`."""
    waypoints: Records


def load_tracks(settings: RaceSettings) -> tuple[Track, ...]:
    """Every track in every direction that the settings ask for."""
    tracks = []
    for track in map(Track.load, settings.track):
        if settings.direction != "reverse":
            tracks.append(track)
        if settings.direction != "forward":
            tracks.append(track.reversed())
    return tuple(tracks)


def pack(tracks: Sequence[Track]) -> Courses:
    stops = np.cumsum([len(track.waypoints) for track in tracks])
    table = [
        (stop - len(track.waypoints), stop, track.infield, track.length, track.closed)
        for track, stop in zip(tracks, stops, strict=True)
    ]
    return Courses(np.array(table, COURSE), np.concatenate([track.waypoints for track in tracks]))
