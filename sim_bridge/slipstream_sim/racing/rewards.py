"""Reward features, each a function of the batch of `CAR` records. Penalties are negative."""

from collections.abc import Callable

import numpy as np

from slipstream_sim.arrays import Floats, Records
from slipstream_sim.racing.car import CRASHED, OFF_TRACK, REVERSED
from slipstream_sim.racing.vehicle import GRAVITY, STEP_S, VEHICLE

Feature = Callable[[Records], Floats]
FEATURES: dict[str, Feature] = {}

_CONTACT_M, _CLEAR_M = 0.2, 0.8
_SAFE_GRIP = 0.8


def feature(function: Feature) -> Feature:
    """Offer a function under its own name in `env.reward`."""
    FEATURES[function.__name__] = function
    return function


def _peak(position: Floats, at: float, reach: float) -> Floats:
    return np.maximum(1 - np.abs(position - at) / reach, 0.0)


@feature
def centre_line(cars: Records) -> Floats:
    """1 on the centre line, falling to 0 at the borders."""
    return _peak(cars["inward"], at=0.0, reach=1.0)


@feature
def inner_lane(cars: Records) -> Floats:
    """1 in the middle of the infield's lane, falling to 0 at that lane's edges."""
    return _peak(cars["inward"], at=0.5, reach=0.5)


@feature
def outer_lane(cars: Records) -> Floats:
    """1 in the middle of the other lane, falling to 0 at that lane's edges."""
    return _peak(cars["inward"], at=-0.5, reach=0.5)


@feature
def progress(cars: Records) -> Floats:
    """Speed along the centre line, in m/s."""
    return np.asarray(cars["advance"] / STEP_S)


@feature
def on_track(cars: Records) -> Floats:
    """1 while all four wheels are on the road."""
    return cars["all_wheels_on_track"].astype(np.float64)


@feature
def off_track(cars: Records) -> Floats:
    """−1 on the step that ends the episode off the road, or driving the wrong way."""
    return np.where((cars["status"] == OFF_TRACK) | (cars["status"] == REVERSED), -1.0, 0.0)


@feature
def crash(cars: Records) -> Floats:
    """−1 on the step that hits a box or a bot."""
    return np.where(cars["status"] == CRASHED, -1.0, 0.0)


@feature
def smooth_steering(cars: Records) -> Floats:
    """Minus the change in commanded steering; −1 from lock to lock."""
    change: Floats = np.abs(cars["steering"] - cars["previous_steering"])
    return change / (-2 * VEHICLE.max_steering_deg)


def _grip_used(cars: Records) -> Floats:
    return np.asarray(np.abs(cars["speed"] * cars["yaw_rate"]) / (VEHICLE.grip_g * GRAVITY))


@feature
def straightness(cars: Records) -> Floats:
    """Minus the square of the share of the grip that turning takes. Weaving costs as corners do."""
    return -np.square(_grip_used(cars))


@feature
def skidding(cars: Records) -> Floats:
    """0 while turning takes under 80% of the grip, and −1 when it takes all of it."""
    return np.asarray(np.minimum(_SAFE_GRIP - _grip_used(cars), 0) / (1 - _SAFE_GRIP))


@feature
def avoidance(cars: Records) -> Floats:
    """1 beyond 0.8 m from every object, 0 within 0.2 m; 1 less when heading at one that near."""
    distance = cars["object_distance"]
    clearance: Floats = np.clip((distance - _CONTACT_M) / (_CLEAR_M - _CONTACT_M), 0.0, 1.0)
    return np.where(cars["heading_for_object"] & (distance < _CLEAR_M), clearance - 1, clearance)


@feature
def same_lane(cars: Records) -> Floats:
    """−1 while the camera sees an object in the car's own lane, up to 2 m ahead."""
    return np.where(cars["object_in_lane"], -1.0, 0.0)


_PACE = {"progress": 1.0, "off_track": 5.0, "smooth_steering": 0.1}
_AVOIDANCE = {"avoidance": 1.0, "on_track": 1.0}

TASKS: dict[str, dict[str, float]] = {
    "centre_line": {"centre_line": 1.0, "on_track": 1.0, **_PACE},
    "inner_lane": {"inner_lane": 2.0, **_PACE},
    "outer_lane": {"outer_lane": 2.0, **_PACE},
    # The REPAINT paper's three rewards for racing against bots.
    "avoidance": _AVOIDANCE,
    "advanced": {**_AVOIDANCE, "same_lane": 1.0},
    "progress": {"progress": 1.0, "off_track": 20.0, "crash": 20.0},
}
"""Ready-made weights, by the name that `env.reward` takes in their place."""
