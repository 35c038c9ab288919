"""The room around a track: its floor, four walls, and the clutter on and above them."""

from slipstream_sim.arrays import Record
from slipstream_sim.compiled import kernel
from slipstream_sim.noise import uniform
from slipstream_sim.racing.lens import Canvas
from slipstream_sim.twin.raster import View, add_edge, add_quad, out_of_sight, see

_PANELS_PER_WALL = 12
_FIRST_CLUTTER_DRAW = 100

type Walls = tuple[float, float, float, float]
"""Where the walls stand: west, south, east, north."""


@kernel
def walls_around(floor: Record, condition: Record) -> Walls:
    margin = condition.wall_margin_m
    return floor.west - margin, floor.south - margin, floor.east + margin, floor.north + margin


@kernel
def _add_panel(
    canvas: Canvas, view: View, a: complex, b: complex, bottom: float, top: float, weight: float
) -> None:
    """An upright rectangle that has `a` on its right as the camera sees it."""
    corners = (
        see(view, a.real, a.imag, bottom),
        see(view, a.real, a.imag, top),
        see(view, b.real, b.imag, top),
        see(view, b.real, b.imag, bottom),
    )
    add_quad(canvas, corners, weight)


@kernel
def add_room(canvas: Canvas, view: View, walls: Walls, look: Record) -> None:
    """Add the room to a canvas that has the sky's grey. From inside, no part hides another."""
    west, south, east, north = walls
    corners = (
        complex(west, south),
        complex(east, south),
        complex(east, north),
        complex(west, north),
    )
    for side in range(4):
        a, b = corners[side], corners[(side + 1) % 4]
        foot = see(view, a.real, a.imag, 0.0), see(view, b.real, b.imag, 0.0)
        add_edge(canvas, foot[0], foot[1], look.field - look.sky)
        wall = look.wall * (1.0 if side % 2 else 0.9)
        _add_panel(canvas, view, a, b, 0.0, look.wall_height_m, wall - look.sky)
        if look.clutter == 0:
            continue

        # Posters, people and lights are panels in the wall's plane, sized to suit its length.
        length = abs(b - a)
        for panel in range(_PANELS_PER_WALL):
            draw = _FIRST_CLUTTER_DRAW + 5 * (side * _PANELS_PER_WALL + panel)
            width = 0.015 + 0.11 * uniform(look.seed, draw)
            start = a + (b - a) * (1 - width) * uniform(look.seed, draw + 1)
            end = start + (b - a) * width
            bottom = 0.02 + 0.07 * length * uniform(look.seed, draw + 2) ** 2
            top = bottom + length * (0.01 + 0.1 * uniform(look.seed, draw + 3))
            centre = see(view, (start + end).real / 2, (start + end).imag / 2, (bottom + top) / 2)
            if not out_of_sight(view, centre, (width * length + top - bottom) / 2):
                weight = look.clutter * (2 * uniform(look.seed, draw + 4) - 1)
                _add_panel(canvas, view, start, end, bottom, top, weight)
