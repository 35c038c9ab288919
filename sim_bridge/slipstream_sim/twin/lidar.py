"""Every car's lidar scan."""

import math

import numpy as np
from numpy.typing import NDArray

from slipstream_sim.arrays import Floats, Records
from slipstream_sim.compiled import kernel
from slipstream_sim.racing.lens import blur_ranges
from slipstream_sim.racing.vehicle import LIDAR
from slipstream_sim.twin.room import walls_around


@kernel
def _span(origin: complex, beam: complex, half_size: complex) -> tuple[float, float]:
    """The distances at which a ray enters and leaves a rectangle centred on zero."""
    per_x = 1 / math.copysign(max(abs(beam.real), 1e-12), beam.real)
    per_y = 1 / math.copysign(max(abs(beam.imag), 1e-12), beam.imag)
    middle_x, middle_y = -origin.real * per_x, -origin.imag * per_y
    reach_x, reach_y = abs(half_size.real * per_x), abs(half_size.imag * per_y)
    return max(middle_x - reach_x, middle_y - reach_y), min(middle_x + reach_x, middle_y + reach_y)


@kernel
def _unit(angle: float) -> complex:
    return complex(math.cos(angle), math.sin(angle))


@kernel
def scan(
    floors: Records, blocks: Floats, bodies: Records, conditions: Records, objects: Floats
) -> NDArray[np.float32]:
    """N×64 distances to the walls, and to the blocks that reach through the lidar's plane."""
    ranges = np.empty((len(bodies), LIDAR.beams), np.float32)
    beams = np.empty(LIDAR.beams, np.complex128)
    for k in range(LIDAR.beams):
        beams[k] = _unit(
            math.radians(LIDAR.first_beam_deg + k * LIDAR.sweep_deg / (LIDAR.beams - 1))
        )

    for i in range(len(bodies)):
        body, condition = bodies[i], conditions[i]
        heading = _unit(body.yaw)
        origin = complex(body.x, body.y) + LIDAR.forward_m * heading
        west, south, east, north = walls_around(floors[body.track], condition)
        in_room = origin - complex(west + east, south + north) / 2
        half_room = complex(east - west, north - south) / 2
        for k in range(LIDAR.beams):
            ranges[i, k] = _span(in_room, heading * beams[k], half_room)[1]

        for pose in objects[i]:
            if abs(origin - complex(pose[0], pose[1])) > 2 * LIDAR.max_range_m:
                continue
            into_object = _unit(-pose[2])
            for x, y, length, width, bottom, top, _ in blocks:
                if not bottom <= LIDAR.height_m <= top:
                    continue
                local = (origin - complex(pose[0], pose[1])) * into_object - complex(x, y)
                for k in range(LIDAR.beams):
                    beam = heading * into_object * beams[k]
                    enters, leaves = _span(local, beam, complex(length, width) / 2)
                    if max(enters, 0.0) <= leaves:
                        ranges[i, k] = min(ranges[i, k], enters)

        blur_ranges(ranges[i], body.frame, condition)
    return ranges
