"""A bicycle with delayed commands, lagging steering and speed, understeer and a friction circle."""

import math

import numpy as np

from slipstream_sim.arrays import Floats, Records
from slipstream_sim.compiled import kernel
from slipstream_sim.racing.vehicle import GRAVITY, STEP_S, VEHICLE

_SUBSTEPS = 6
_QUEUE = 4

BODY = np.dtype(
    [
        *((name, np.float64) for name in ("x", "y", "yaw", "speed", "wheel_angle", "curvature")),
        # Steering (rad) and speed (m/s) of the latest commands, newest first.
        ("commands", np.float64, (_QUEUE, 2)),
        ("track", np.int64),
        ("frame", np.int64),
    ]
)


@kernel
def drive(bodies: Records, conditions: Records, commands: Floats) -> Floats:
    """Advance every car by one control period, and return the N×5 motion of `Readings`."""
    dt = STEP_S / _SUBSTEPS
    steering_pull = 1 - math.exp(-dt / VEHICLE.steering_lag_s)
    speed_pull = 1 - math.exp(-dt / VEHICLE.speed_lag_s)
    # The rear axle follows the heading, so the origin, ahead of it, moves at an angle to that.
    rear = VEHICLE.wheelbase_m / 2
    motion = np.empty((len(bodies), 5))

    for i in range(len(bodies)):
        body, condition = bodies[i], conditions[i]
        queue = body.commands
        for age in range(_QUEUE - 1, 0, -1):
            queue[age, 0], queue[age, 1] = queue[age - 1, 0], queue[age - 1, 1]
        queue[0, 0], queue[0, 1] = math.radians(commands[i, 0]), commands[i, 1]

        for substep in range(_SUBSTEPS):
            age = min(math.ceil((condition.delay_s - (substep + 0.5) * dt) / STEP_S), _QUEUE - 1)
            speed = body.speed
            wanted_angle = condition.steering_gain * queue[age, 0]
            body.wheel_angle += steering_pull * (wanted_angle - body.wheel_angle)
            understeer = 1 + VEHICLE.understeer_s2_per_m2 * speed**2
            curvature = math.tan(body.wheel_angle) / (VEHICLE.wheelbase_m * understeer)

            # What the origin would have to do, and the share of it that the tyres allow.
            course_rate = curvature * speed + rear * (curvature - body.curvature) / dt
            acceleration = speed_pull * (VEHICLE.speed_gain * queue[age, 1] - speed) / dt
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
