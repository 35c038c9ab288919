"""Every car's camera pictures."""

import math
from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from slipstream_sim.arrays import Floats, Record, Records
from slipstream_sim.compiled import kernel, parallel_kernel
from slipstream_sim.racing import lens
from slipstream_sim.racing.lens import HEIGHT, PIXELS, WIDTH
from slipstream_sim.racing.vehicle import CAMERA
from slipstream_sim.twin import ground, raster, room
from slipstream_sim.twin.props import paint_props
from slipstream_sim.twin.raster import View


class Scenery(NamedTuple):
    """The arrays that do not change, in the form that the kernels take."""

    floors: Records
    patches: Records
    edges: Floats
    blocks: Floats
    grain: NDArray[np.int8]


def photograph(
    scenery: Scenery, bodies: Records, conditions: Records, objects: Floats, cameras: int
) -> NDArray[np.uint8]:
    """N×120×160×cameras grey levels, left camera first."""
    frames = np.empty((len(bodies), PIXELS * cameras), np.uint8)
    # A lone car never starts numba's threads, so that its process can still fork.
    if len(bodies) == 1:
        _photograph_car(frames[0], *scenery, bodies[0], conditions[0], objects[0])
    else:
        _photograph_cars(frames, *scenery, bodies, conditions, objects)
    return frames.reshape(-1, HEIGHT, WIDTH, cameras)


@kernel
def _view(body: Record, condition: Record, left_m: float) -> View:
    cos, sin = math.cos(body.yaw), math.sin(body.yaw)
    yaw = body.yaw + math.radians(condition.camera_yaw_deg)
    pitch = math.radians(condition.camera_pitch_deg)
    return View(
        body.x + CAMERA.forward_m * cos - left_m * sin,
        body.y + CAMERA.forward_m * sin + left_m * cos,
        condition.camera_height_m,
        math.cos(yaw),
        math.sin(yaw),
        math.cos(pitch),
        math.sin(pitch),
        WIDTH / 2 / math.tan(math.radians(condition.camera_fov_deg) / 2),
    )


@kernel
def _photograph_car(
    frame: NDArray[np.uint8],
    floors: Records,
    patches: Records,
    edges: Floats,
    blocks: Floats,
    grain: NDArray[np.int8],
    body: Record,
    look: Record,
    objects: Floats,
) -> None:
    cameras = len(frame) // PIXELS
    floor = floors[body.track]
    walls = room.walls_around(floor, look)
    pixels = frame if cameras == 1 else np.empty(len(frame), np.uint8)
    for eye in range(cameras):
        view = _view(body, look, CAMERA.baseline_m * ((cameras - 1) / 2 - eye))
        picture = np.zeros(raster.CANVAS, np.float32)
        for column in range(WIDTH):
            picture[column] = look.sky
        room.add_room(picture, view, walls, look)
        ground.add_paint(picture, view, patches[floor.first : floor.stop], edges, look)
        raster.integrate(picture)
        if look.texture > 0:
            ground.add_texture(picture, view, walls, look)
        paint_props(picture, view, objects, blocks, look.prop)
        shot = cameras * body.frame + eye
        lens.develop(picture, pixels[eye * PIXELS :], grain, body.yaw, shot, look)
    if cameras == 2:
        for i in range(PIXELS):
            frame[2 * i], frame[2 * i + 1] = pixels[i], pixels[PIXELS + i]


@parallel_kernel
def _photograph_cars(
    frames: NDArray[np.uint8],
    floors: Records,
    patches: Records,
    edges: Floats,
    blocks: Floats,
    grain: NDArray[np.int8],
    bodies: Records,
    conditions: Records,
    objects: Floats,
) -> None:
    for i in numba.prange(len(bodies)):
        _photograph_car(
            frames[i], floors, patches, edges, blocks, grain, bodies[i], conditions[i], objects[i]
        )
