"""The car and its sensors, as every simulator builds them.

The car's frame has its origin on the ground midway between the axles, x ahead and y to the left.
Dimensions and sensor poses are DeepRacer's.
"""

from typing import NamedTuple

STEP_S = 0.066
"""One control period. Gazebo's sensors need whole milliseconds, hence not quite 15 Hz."""
GRAVITY = 9.81


class Vehicle(NamedTuple):
    length_m: float = 0.32352
    width_m: float = 0.1961
    wheelbase_m: float = 0.164
    wheel_track_m: float = 0.16
    wheel_radius_m: float = 0.036
    nose_m: float = 0.14
    """DeepRacer measures position and progress at this point ahead of the origin."""
    max_steering_deg: float = 30.0
    min_speed_mps: float = 0.1
    max_speed_mps: float = 4.0
    grip_g: float = 0.5
    speed_gain: float = 0.036 / 0.035
    """DeepRacer turns speed into wheel rate with a radius a little under the true one."""

    # Fitted to laps recorded in AWS's simulator.
    delay_s: float = STEP_S
    steering_gain: float = 0.69
    steering_lag_s: float = 0.245
    speed_lag_s: float = 0.08
    understeer_s2_per_m2: float = 0.008


class Camera(NamedTuple):
    width: int = 160
    height: int = 120
    forward_m: float = 0.145
    height_m: float = 0.13
    pitch_deg: float = 15.0
    """Downwards."""
    fov_deg: float = 64.744
    """Horizontal."""
    baseline_m: float = 0.06


class Lidar(NamedTuple):
    beams: int = 64
    forward_m: float = 0.029
    height_m: float = 0.185
    first_beam_deg: float = 30.0
    """Left of ahead. The beams go on counter-clockwise through the rear."""
    sweep_deg: float = 300.0
    min_range_m: float = 0.15
    max_range_m: float = 1.0


VEHICLE = Vehicle()
CAMERA = Camera()
LIDAR = Lidar()
