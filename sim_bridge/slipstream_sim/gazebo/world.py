"""A scene as an SDF world, with its meshes and textures."""

import copy
import math
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from slipstream_sim.arrays import Floats
from slipstream_sim.gazebo import sdf
from slipstream_sim.gazebo.car import car_model
from slipstream_sim.gazebo.looks import LOOKS
from slipstream_sim.gazebo.sdf import element
from slipstream_sim.racing.actuators import SUBSTEP_S
from slipstream_sim.racing.scene import Scene

WORLD_FILE = "world.sdf"


def room_origins(scene: Scene) -> Floats:
    """Each track's own origin in the world. Rooms stand in a row, out of each other's sight."""
    corners = np.array([track.bounds[:2] for track in scene.tracks])
    row = np.outer(np.arange(len(corners)), (2 * _sight_m(scene), 0))
    return np.asarray(row - corners + corners[0] * (np.abs(corners[0]).max() < 100))


def write_world(scene: Scene, folder: Path, gui: bool = False) -> Path:
    look = LOOKS[scene.look](folder)
    rooms = [
        sdf.fixture(f"room_{index}", *look.room(track), pose=(*origin, 0, 0, 0, 0))
        for index, (track, origin) in enumerate(zip(scene.tracks, room_origins(scene), strict=True))
    ]
    # The race's rules judge crashes, so only the floor takes part in physics.
    floor = element("collision", geometry={"plane": {"normal": (0, 0, 1), "size": (1e4, 1e4)}})
    prop = [part for block in scene.prop.blocks for part in look.block(block)]
    world = element(
        "world",
        _system("physics", "Physics", engine={"filename": "gz-physics-dartsim-plugin"}),
        _system("sensors", "Sensors", render_engine="ogre2"),
        *([_system("scene-broadcaster", "SceneBroadcaster"), *_window(scene)] if gui else []),
        *look.lights(),
        sdf.fixture("floor", floor),
        *rooms,
        *(sdf.fixture(f"object_{k}", *copy.deepcopy(prop)) for k in range(scene.objects)),
        car_model(scene, _sight_m(scene)),
        name="race",
        physics={
            "name": "lock_step",
            "attributes": {"type": "dart"},
            "max_step_size": round(SUBSTEP_S, 9),
            "real_time_factor": 0,
        },
        scene={
            "ambient": (look.ambient,) * 3 + (1,),
            "background": (*sdf.linear(look.sky), 1),
            "shadows": bool(look.lights()),
            "grid": False,
        },
    )
    document = ElementTree.ElementTree(element("sdf", world, attributes={"version": "1.9"}))
    ElementTree.indent(document)
    document.write(path := folder / WORLD_FILE, encoding="utf-8", xml_declaration=True)
    return path


def _sight_m(scene: Scene) -> float:
    """Far enough to see across any of the rooms."""
    across = max(math.dist(track.bounds[:2], track.bounds[2:]) for track in scene.tracks)
    return across + 3 * LOOKS[scene.look].reach_m


def _system(file: str, name: str, **values: object) -> Element:
    attributes = {"filename": f"gz-sim-{file}-system"}
    return element("plugin", attributes=attributes, name=f"gz::sim::systems::{name}", **values)


def _window(scene: Scene) -> list[Element]:
    """A view of the first track. It has no pause button, because the caller owns the clock."""
    west, south, east, north = np.add(scene.tracks[0].bounds, np.tile(room_origins(scene)[0], 2))
    height = 0.55 * max(east - west, north - south) + 1.5
    pose = ((west + east) / 2, (south + north) / 2 - 0.75 * height, height, 0, 1.0, math.pi / 2)
    view = element(
        "plugin",
        attributes={"filename": "MinimalScene"},
        name="View",
        engine="ogre2",
        scene="scene",
        camera_pose=pose,
    )
    helpers = [
        element("plugin", _hidden(), attributes={"filename": name}, name=name)
        for name in ("GzSceneManager", "InteractiveViewControl")
    ]
    return [
        element("gui", view, *helpers),
        element("gz:policies", include_gui_default_plugins=False),
    ]


def _hidden() -> Element:
    settings = Element("gz-gui")
    for key, kind, value in [
        ("state", "string", "floating"),
        ("showTitleBar", "bool", "false"),
        ("width", "double", "1"),
        ("height", "double", "1"),
    ]:
        ElementTree.SubElement(settings, "property", key=key, type=kind).text = value
    return settings
