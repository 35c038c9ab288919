"""Boxes and bot cars, painted from the farthest to the nearest so that they hide what is behind."""

import math

import numpy as np

from slipstream_sim.arrays import Floats
from slipstream_sim.compiled import kernel
from slipstream_sim.racing.lens import HEIGHT, WIDTH, Canvas
from slipstream_sim.racing.scene import END_SHADE, SIDE_SHADE
from slipstream_sim.twin import raster
from slipstream_sim.twin.raster import CANVAS, NEAR_M, View, see

_REACH_M = 0.4
"""No part of an object is farther than this from its pose."""


@kernel
def _paint_block(
    picture: Canvas,
    cover: Canvas,
    ink: Canvas,
    view: View,
    pose: Floats,
    block: Floats,
    grey: float,
) -> None:
    """Paint one `Block`. `cover` and `ink` are scratch space, blank before and after."""
    x, y, length, width, bottom, top, shade = block
    along = complex(math.cos(pose[2]), math.sin(pose[2]))
    centre = complex(pose[0], pose[1]) + along * complex(x, y)
    diagonal, other = along * complex(length, width) / 2, along * complex(-length, width) / 2
    plan = (centre + diagonal, centre + other, centre - diagonal, centre - other)

    left, right, upper, lower = float(WIDTH), 0.0, float(HEIGHT), 0.0
    for side in range(4):
        a, b = plan[side], plan[(side + 1) % 4]
        face = (
            see(view, a.real, a.imag, bottom),
            see(view, b.real, b.imag, bottom),
            see(view, b.real, b.imag, top),
            see(view, a.real, a.imag, top),
        )
        for corner in (face[0], face[3]):
            if corner[2] < NEAR_M:
                left, right, upper, lower = 0.0, float(WIDTH), 0.0, float(HEIGHT)
            else:
                column, row = raster.to_pixel(corner)
                left, right = min(left, column), max(right, column)
                upper, lower = min(upper, row), max(lower, row)
        if ((complex(view.x, view.y) - a) * (b - a).conjugate()).imag < 0:
            raster.add_quad(cover, face, 1.0)
            raster.add_quad(ink, face, grey * shade * (END_SHADE if side % 2 else SIDE_SHADE))

    first, stop = int(max(left, 0.0)), math.ceil(min(right, float(WIDTH)))
    last_row = min(int(max(lower, 0.0)) + 2, HEIGHT + 2)
    for row in range(int(max(upper - 1, 0.0)), last_row + 1):
        carry = np.float32(row < last_row)
        for column in range(first, stop):
            at = np.uint64(row * WIDTH + column)
            picture[at] += ink[at] - cover[at] * picture[at]
            cover[at + np.uint64(WIDTH)] += carry * cover[at]
            ink[at + np.uint64(WIDTH)] += carry * ink[at]
            cover[at] = ink[at] = 0


@kernel
def paint_props(picture: Canvas, view: View, poses: Floats, blocks: Floats, grey: float) -> None:
    """Paint an object made of `blocks` at each of `poses`."""
    distances = np.zeros(len(poses))
    in_sight = 0
    for i in range(len(poses)):
        if not raster.out_of_sight(view, see(view, poses[i, 0], poses[i, 1], 0.1), _REACH_M):
            distances[i] = 1 + math.hypot(poses[i, 0] - view.x, poses[i, 1] - view.y)
            in_sight += 1
    if in_sight == 0:
        return
    cover, ink = np.zeros(CANVAS + WIDTH, np.float32), np.zeros(CANVAS + WIDTH, np.float32)
    for _ in range(in_sight):
        farthest = distances.argmax()
        distances[farthest] = 0
        for block in blocks:
            _paint_block(picture, cover, ink, view, poses[farthest], block, grey)
