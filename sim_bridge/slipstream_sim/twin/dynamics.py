"""A bicycle with understeer and a friction circle."""

import math

import numpy as np

from slipstream_sim.arrays import Floats, Records
from slipstream_sim.compiled import kernel
from slipstream_sim.racing.actuators import ACTUATOR_FIELDS, SUBSTEP_S, SUBSTEPS, accept, actuate
from slipstream_sim.racing.vehicle import GRAVITY, VEHICLE

BODY = np.dtype(
    [
        *((name, np.float64) for name in ("x", "y", "yaw", "curvature")),
        *ACTUATOR_FIELDS,
        ("track", np.int64),
        ("frame", np.int64),
    ]
)


@kernel
def drive(bodies: Records, conditions: Records, commands: Floats) -> Floats:
    """Advance every car by one control period, and return the N×5 motion of `Readings`."""
    dt = SUBSTEP_S
    # The rear axle follows the heading, so the origin, ahead of it, moves at an angle to that.
    rear = VEHICLE.wheelbase_m / 2
    motion = np.empty((len(bodies), 5))

    for i in range(len(bodies)):
        body, condition = bodies[i], conditions[i]
        accept(body, commands[i, 0], commands[i, 1])
        for substep in range(SUBSTEPS):
            speed, acceleration = body.speed, actuate(body, condition, substep)
            understeer = 1 + VEHICLE.understeer_s2_per_m2 * speed**2
            curvature = math.tan(body.wheel_angle) / (VEHICLE.wheelbase_m * understeer)

            # What the origin would have to do, and the share of it that the tyres allow.
            course_rate = curvature * speed + rear * (curvature - body.curvature) / dt
            grip = condition.grip_g * GRAVITY
            acceleration = min(max(acceleration, -grip), grip)
            allowed = grip / max(math.hypot(acceleration, course_rate * speed), grip)
            course_rate, acceleration = allowed * course_rate, allowed * acceleration

            course = body.yaw + rear * body.curvature + course_rate * dt / 2
            body.curvature = (course_rate + rear * body.curvature / dt) / (speed + rear / dt)
            distance = (speed + acceleration * dt / 2) * dt
            body.x += distance * math.cos(course)
            body.y += distance * math.sin(course)
            body.yaw += body.curvature * speed * dt
            body.speed += acceleration * dt

        body.frame += 1
        motion[i, 0], motion[i, 1], motion[i, 2] = body.x, body.y, body.yaw
        motion[i, 3], motion[i, 4] = body.speed, body.curvature * body.speed
    return motion
