"""From steering and speed to what each of the car's joints is told to do."""

import math

import numpy as np

from slipstream_sim.arrays import Floats, Records
from slipstream_sim.compiled import kernel
from slipstream_sim.gazebo.car import STEERED, WHEELS
from slipstream_sim.racing.actuators import ACTUATOR_FIELDS, SUBSTEP_S, SUBSTEPS, accept, actuate
from slipstream_sim.racing.vehicle import GRAVITY, VEHICLE

DRIVETRAIN = np.dtype([*ACTUATOR_FIELDS, ("frame", np.int64)])
JOINTS = len(STEERED) + len(WHEELS)
_PLACES, _STEERED = tuple(WHEELS.values()), len(STEERED)


@kernel
def schedule(drivetrains: Records, conditions: Records, commands: Floats) -> Floats:
    """Cars × physics steps × joints: the steering angles (rad), then the axles' rates (rad/s).

    The linkage and the differentials let all four wheels roll round one centre. Whether the car
    follows them is up to the tyres.
    """
    joints = np.empty((len(drivetrains), SUBSTEPS, JOINTS))
    for i in range(len(drivetrains)):
        car = drivetrains[i]
        accept(car, commands[i, 0], commands[i, 1])
        car.frame += 1
        for substep in range(SUBSTEPS):
            torque_limit = VEHICLE.grip_g * GRAVITY
            acceleration = actuate(car, conditions[i], substep)
            car.speed += min(max(acceleration, -torque_limit), torque_limit) * SUBSTEP_S
            curvature = math.tan(car.wheel_angle) / VEHICLE.wheelbase_m
            for wheel, (end, side) in enumerate(_PLACES):
                ahead = 1 - curvature * side * VEHICLE.wheel_track_m / 2
                across = curvature * VEHICLE.wheelbase_m * (end > 0)
                if wheel < _STEERED:
                    joints[i, substep, wheel] = math.atan2(across, ahead)
                rolling = car.speed * math.hypot(ahead, across)
                joints[i, substep, _STEERED + wheel] = rolling / VEHICLE.wheel_radius_m
    return joints
