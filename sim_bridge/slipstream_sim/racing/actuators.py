"""The car's servo and motor, which get each command late and follow it with a lag."""

import math

import numpy as np

from slipstream_sim.arrays import Record
from slipstream_sim.compiled import kernel
from slipstream_sim.racing.vehicle import STEP_S, VEHICLE

SUBSTEPS = 6
SUBSTEP_S = STEP_S / SUBSTEPS
_QUEUE = 4
_STEERING_PULL = 1 - math.exp(-SUBSTEP_S / VEHICLE.steering_lag_s)
_SPEED_PULL = 1 - math.exp(-SUBSTEP_S / VEHICLE.speed_lag_s)

ACTUATOR_FIELDS = [
    ("speed", np.float64),
    ("wheel_angle", np.float64),
    # Steering (rad) and speed (m/s) of the latest commands, newest first.
    ("commands", np.float64, (_QUEUE, 2)),
]


@kernel
def accept(car: Record, steering_deg: float, speed_mps: float) -> None:
    """Begin a control period."""
    queue = car.commands
    for age in range(_QUEUE - 1, 0, -1):
        queue[age, 0], queue[age, 1] = queue[age - 1, 0], queue[age - 1, 1]
    queue[0, 0], queue[0, 1] = math.radians(steering_deg), speed_mps


@kernel
def actuate(car: Record, condition: Record, substep: int) -> float:
    """Turn the wheels for one substep, and return the acceleration that the motor asks for."""
    age = min(math.ceil((condition.delay_s - (substep + 0.5) * SUBSTEP_S) / STEP_S), _QUEUE - 1)
    steering, speed = car.commands[age, 0], car.commands[age, 1]
    car.wheel_angle += _STEERING_PULL * (condition.steering_gain * steering - car.wheel_angle)
    acceleration: float = _SPEED_PULL * (VEHICLE.speed_gain * speed - car.speed) / SUBSTEP_S
    return acceleration
