"""What stands and is painted in the world, as every simulator builds it."""

from dataclasses import dataclass
from typing import NamedTuple

from slipstream_sim.racing.courses import load_tracks
from slipstream_sim.racing.settings import RaceSettings
from slipstream_sim.racing.tracks.track import Track
from slipstream_sim.racing.vehicle import VEHICLE

# The brightness of a block's ends and sides. The camera is too low to see any object's top.
END_SHADE, SIDE_SHADE = 0.85, 0.65


class Block(NamedTuple):
    """An upright cuboid in its object's frame."""

    x_m: float
    y_m: float
    length_m: float
    width_m: float
    bottom_m: float
    top_m: float
    shade: float
    """Brightness, relative to the object's."""


class Prop(NamedTuple):
    """A kind of object on the track."""

    blocks: tuple[Block, ...]
    """From the ground up."""
    crash_length_m: float
    crash_width_m: float


BOX = Prop((Block(0.0, 0.0, 0.4, 0.3, 0.0, 0.25, 1.0),), crash_length_m=0.5, crash_width_m=0.4)

_WHEELS = tuple(
    Block(along * VEHICLE.wheelbase_m, across * VEHICLE.wheel_track_m, 0.072, 0.03, 0.0, 0.05, 0.1)
    for along in (-0.5, 0.5)
    for across in (-0.5, 0.5)
)
# The body reaches above the lidar's plane.
_BODY = Block(0.0, 0.0, VEHICLE.length_m, VEHICLE.width_m, 0.05, 0.2, 1.0)
BOT = Prop((*_WHEELS, _BODY), VEHICLE.length_m, VEHICLE.width_m)


@dataclass(frozen=True)
class Scene:
    """All that stays the same from one episode to the next. Each car has a world to itself."""

    cars: int
    tracks: tuple[Track, ...]
    cameras: int
    lidar: bool
    prop: Prop
    objects: int
    """How many of `prop` each car shares its track with."""
    look: str = "plain"

    @classmethod
    def from_settings(cls, settings: RaceSettings, cars: int) -> "Scene":
        return cls(
            cars=cars,
            tracks=load_tracks(settings),
            cameras=2 if "stereo" in settings.sensors else 1,
            lidar="lidar" in settings.sensors,
            prop=BOT if settings.bots else BOX,
            objects=settings.boxes + settings.bots,
            look=settings.look,
        )
