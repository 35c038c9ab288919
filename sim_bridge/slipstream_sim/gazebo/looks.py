"""How the floor, the room and the objects appear: plain like the twin's, or like an event."""

import itertools
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np
import shapely

from slipstream_sim.gazebo import sdf, textures
from slipstream_sim.gazebo.meshes import floor_mesh, wall_mesh
from slipstream_sim.gazebo.sdf import Colour, Finish, element
from slipstream_sim.racing.conditions import VARIATIONS
from slipstream_sim.racing.scene import END_SHADE, SIDE_SHADE, Block
from slipstream_sim.racing.tracks.paint import dashes, road_areas
from slipstream_sim.racing.tracks.track import Track

Bounds = tuple[float, float, float, float]
"""West, south, east and north."""
_DASH_HEIGHT_M = 0.0003


def _grey(level: float) -> Colour:
    return level, level, level


def _grown(bounds: Bounds, margin: float) -> Bounds:
    west, south, east, north = bounds
    return west - margin, south - margin, east + margin, north + margin


def _sides(bounds: Bounds) -> list[tuple[complex, complex]]:
    """Clockwise from the west side, so that each is seen from inside."""
    west, south, east, north = bounds
    corners = [(west, south), (west, north), (east, north), (east, south), (west, south)]
    return list(itertools.pairwise(complex(*corner) for corner in corners))


class Plain:
    """DeepRacer's re:Invent 2018 colours, unlit, which give the twin's nominal greys."""

    sky = _grey(VARIATIONS["sky"].nominal)
    ambient = 1.0
    reach_m = VARIATIONS["wall_margin_m"].nominal
    """How far the scenery extends beyond the track."""
    _margin_m = reach_m
    """From the track to the walls or barriers."""
    _lit = False
    _colours: dict[str, Colour] = {
        "field": (89, 127, 98),
        "line": (185, 185, 181),
        "road": (32, 43, 57),
        "dash": (185, 111, 0),
    }
    _unevenness, _streaks, _roughness = 1.5, 0.0, 0.6

    def __init__(self, folder: Path) -> None:
        self._folder, self._numbers = folder, itertools.count()
        self._floor = {
            name: Finish(
                colour,
                self._lit,
                textures.cloth(folder / f"{name}.png", colour, self._unevenness, self._streaks),
                self._roughness,
            )
            for name, colour in self._colours.items()
        }

    def lights(self) -> list[Element]:
        return []

    def room(self, track: Track) -> list[Element]:
        """The visuals of one track and its surroundings."""
        road, asphalt = road_areas(track)
        walls = _grown(track.bounds, self._margin_m)
        areas = {
            "field": shapely.difference(shapely.box(*walls), road),
            "line": shapely.difference(road, asphalt),
            "road": asphalt,
            "dash": shapely.MultiPolygon([shapely.Polygon(each) for each in dashes(track)]),
        }
        floor = [
            sdf.visual(
                floor_mesh(self._new_mesh(), area, _DASH_HEIGHT_M * (name == "dash")),
                self._floor[name],
                cast_shadows=False,
            )
            for name, area in areas.items()
        ]
        return floor + self._surroundings(walls)

    def block(self, block: Block) -> list[Element]:
        """The visuals of one part of a box or a bot."""
        x, y, length, width, bottom, top, shade = block
        outline = (x - length / 2, y - width / 2, x + length / 2, y + width / 2)
        outwards = [(b, a) for a, b in _sides(outline)]
        faces = [
            (wall_mesh(self._new_mesh(), outwards[0::2], bottom, top), END_SHADE),
            (wall_mesh(self._new_mesh(), outwards[1::2], bottom, top), SIDE_SHADE),
            (floor_mesh(self._new_mesh(), shapely.box(*outline), top), 1.0),
        ]
        grey = VARIATIONS["prop"].nominal * shade
        return [sdf.visual(mesh, Finish(_grey(grey * light), lit=False)) for mesh, light in faces]

    def _surroundings(self, walls: Bounds) -> list[Element]:
        height = VARIATIONS["wall_height_m"].nominal
        return [
            sdf.visual(
                wall_mesh(self._new_mesh(), _sides(walls)[first::2], 0, height),
                Finish(colour, lit=False),
            )
            for first, colour in enumerate([(36, 70, 81), (32, 63, 73)])
        ]

    def _new_mesh(self) -> Path:
        return self._folder / f"{next(self._numbers)}.obj"


class Hall(Plain):
    """A printed cloth track at an indoor event, behind low barriers, among people and furniture."""

    sky = (70, 70, 78)
    ambient = 0.55
    reach_m = Plain.reach_m + 2.5
    _lit = True
    _colours = {
        "field": (150, 200, 165),
        "line": (240, 240, 235),
        "road": (88, 92, 102),
        "dash": (235, 180, 70),
    }
    _unevenness = 7.0
    _BARRIER_M, _CEILING_M = 0.4, 3.2

    def lights(self) -> list[Element]:
        low_sun = {
            "direction": (0.62, 0.5, -0.6),
            "diffuse": (0.9, 0.87, 0.8, 1),
            "specular": (0.6, 0.6, 0.6, 1),
        }
        return [
            element(
                "light",
                attributes={"type": "directional"},
                name="windows",
                cast_shadows=True,
                **low_sun,
            )
        ]

    def block(self, block: Block) -> list[Element]:
        x, y, length, width, bottom, top, shade = block
        cardboard = Finish((225 * shade, 205 * shade, 170 * shade))
        return [sdf.box((length, width, top - bottom), (x, y, (bottom + top) / 2), cardboard)]

    def _surroundings(self, walls: Bounds) -> list[Element]:
        hall = _grown(walls, self.reach_m - self._margin_m)
        teal, plaster = (40, 125, 135), (185, 180, 170)
        barrier = Finish(teal, texture=textures.signs(self._folder / "barrier.png", teal, 5, 0.35))
        posters = Finish(
            plaster, texture=textures.signs(self._folder / "posters.png", plaster, 14, 1)
        )
        carpet = shapely.difference(shapely.box(*hall), shapely.box(*walls))
        return [
            sdf.visual(
                wall_mesh(self._new_mesh(), _sides(walls), 0, self._BARRIER_M, 2.5), barrier
            ),
            sdf.visual(
                wall_mesh(self._new_mesh(), _sides(hall), 0, self._CEILING_M, 11),
                posters,
                cast_shadows=False,
            ),
            sdf.visual(
                floor_mesh(self._new_mesh(), carpet), Finish((80, 75, 90)), cast_shadows=False
            ),
            *self._clutter(shapely.box(*_grown(walls, 0.6)).exterior),
        ]

    def _clutter(self, gangway: shapely.LinearRing) -> list[Element]:
        """People, cabinets and lamps, tall enough to throw their shadows on the track."""
        rng, parts = np.random.default_rng(0), []
        for number, share in enumerate((np.arange(21) + rng.uniform(0, 0.6, 21)) / 21):
            x, y = gangway.interpolate(share, normalized=True).coords[0]
            red, green, blue = rng.uniform(25, 230, 3)
            paintwork, height = Finish((red, green, blue)), rng.uniform(1.3, 1.8)
            if number % 3 == 0:
                parts.append(
                    sdf.box((0.8, 0.6, height - 0.5), (x, y, height / 2 - 0.25), paintwork)
                )
                parts.append(sdf.box((0.5, 0.5, 0.12), (x, y, 1.9), Finish(_grey(255), lit=False)))
            else:
                parts.append(
                    sdf.box((0.3, 0.42, height - 0.25), (x, y, height / 2 - 0.125), paintwork)
                )
                parts.append(
                    sdf.box((0.17, 0.17, 0.24), (x, y, height - 0.12), Finish((200, 160, 130)))
                )
        return parts


class Arena(Hall):
    """As a car's own frames show an event: pale, shiny, streaked cloth under ceiling lamps."""

    ambient = 0.7
    _margin_m = 0.45
    _colours = {
        "field": (205, 235, 205),
        "line": (245, 245, 240),
        "road": (128, 130, 136),
        "dash": (250, 220, 130),
    }
    _unevenness, _streaks, _roughness = 8.0, 60.0, 0.35
    _BARRIER_M = 0.3

    def lights(self) -> list[Element]:
        return [
            element(
                "light",
                attributes={"type": "directional"},
                name=f"lamps_{number}",
                cast_shadows=False,
                direction=direction,
                diffuse=(0.3, 0.3, 0.3, 1),
                specular=(0.3, 0.3, 0.3, 1),
            )
            for number, direction in enumerate([(0.8, 0.3, -0.5), (-0.5, -0.7, -0.5)])
        ]


LOOKS = {"plain": Plain, "hall": Hall, "arena": Arena}
