"""Ways to drive that tests of several simulators share."""

import csv

import gymnasium
import numpy as np

from slipstream_sim import Track
from slipstream_sim.racing.conditions import ConditionSampler
from slipstream_sim.racing.scene import BOX, Scene
from slipstream_sim.racing.vehicle import STEP_S, VEHICLE

RACE = "slipstream_sim:Race-v0"
STRAIGHT_ON = 5
"""The default table's 0° at 1.6 m/s."""


def make(**settings):
    return gymnasium.make(RACE, **settings)


def make_vec(cars, **settings):
    return gymnasium.make_vec(RACE, cars, **settings)


def follow_the_road(info):
    """A continuous action, at the lowest speed, towards the centre line 0.7 m ahead."""
    ahead, left = np.moveaxis(info["critic_state"][..., 10:12], -1, 0)
    steering = np.clip(2 * np.arctan2(left, ahead), -1, 1)
    return np.stack([steering, -np.ones_like(steering)], axis=-1).astype(np.float32)


def episode(env, driver, **reset):
    """The `info` of each step until the episode ends, with the reward added."""
    _, info = env.reset(**reset)
    steps, ended = [], False
    while not ended:
        _, reward, terminated, truncated, info = env.step(driver(info))
        steps.append(info | {"reward": reward, "terminated": terminated, "truncated": truncated})
        ended = terminated or truncated
    return steps


def straight(length=12.0, width=1.0):
    """A road along the x axis."""
    x = np.linspace(0, length, 41)
    zero = np.zeros_like(x)
    return Track(np.column_stack([x, zero, x, zero + width / 2, x, zero - width / 2]))


def scene(track, cars=1, cameras=1, lidar=False, prop=BOX, objects=0):
    return Scene(cars, (track,), cameras, lidar, prop, objects)


def place(simulator, poses, objects=(), **conditions):
    """Put a car at each pose, all among the same objects and under nominal conditions."""
    poses = np.array(poses, float).reshape(-1, 3)
    drawn = ConditionSampler({}).draw(np.random.default_rng(0), len(poses))
    for name, value in conditions.items():
        drawn[name] = value
    cars = np.arange(len(poses))
    standing = np.tile(np.array(objects, float).reshape(1, -1, 3), (len(poses), 1, 1))
    return simulator.place(cars, np.zeros_like(cars), poses, standing, drawn)


def read_trace(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def replay_errors(simulator, path, cars, start, every=1):
    """How far a simulated car is from a recorded one after 1 s of the same commands.

    Each window has eight commands to reach the recorded speed and steering. The car is then taken
    to stand at the recorded pose. A row's command is the one that led to that row's pose.
    """
    rows = read_trace(path)
    table = np.array([[row[key] for key in ("X", "Y", "yaw", "steer", "throttle")] for row in rows])
    x, y, yaw, steering, speed = table.astype(float).T
    heading = np.exp(1j * np.radians(yaw))
    origin = x + 1j * y - VEHICLE.nose_m * heading
    driving = np.array([row["episode_status"] == "in_progress" for row in rows])
    warm_up, horizon = 8, round(1 / STEP_S)
    starts = [
        i
        for i in range(warm_up - 1, len(rows) - horizon)
        if driving[i - warm_up + 1 : i + horizon + 1].all()
    ][::every]

    errors = []
    for first in range(0, len(starts), cars):
        at = np.resize(starts[first : first + cars], cars)
        place(simulator, [start] * cars)
        path = []
        for offset in range(1 - warm_up, horizon + 1):
            commands = np.column_stack([steering[at + offset], speed[at + offset]])
            path.append(simulator.step(commands, np.empty((cars, 0, 3))).motion)
        before, after = path[warm_up - 1].T, path[-1].T
        moved = (after[0] - before[0] + 1j * (after[1] - before[1])) * np.exp(-1j * before[2])
        errors += list(abs(origin[at] + moved * heading[at] - origin[at + horizon]))
    return np.array(errors[: len(starts)])
