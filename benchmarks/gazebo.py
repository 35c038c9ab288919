"""Steps per second in Gazebo: a bare loop, our environment, several servers, and over ROS 2.

The argument is a track. Cars follow the road, and their resets count in the time.
"""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from slipstream_sim.gazebo.installation import find_gazebo
from slipstream_sim.gazebo.world import write_world
from slipstream_sim.racing.actuators import SUBSTEPS
from slipstream_sim.racing.scene import Scene
from slipstream_sim.racing.settings import RaceSettings
from slipstream_sim.racing.tracks.geometry import pose_at

RACE = "slipstream_sim:Race-v0"
ROUNDS, SECONDS = 15, 0.6


def follow_the_road(info: dict[str, Any]) -> Any:
    ahead, left = np.moveaxis(info["critic_state"][..., 10:12], -1, 0)
    steering = np.clip(2 * np.arctan2(left, ahead), -1, 1)
    return np.stack([steering, 0 * steering], axis=-1).astype(np.float32)


def rate(env: Any) -> float:
    cars = getattr(env, "num_envs", None)
    _, info = env.reset()
    steps, began = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - began) < SECONDS:
        _, _, terminated, truncated, info = env.step(follow_the_road(info))
        steps += 1
        if cars is None and (terminated or truncated):
            _, info = env.reset()
    return steps * (cars or 1) / elapsed


@contextmanager
def simulator_node(track: str) -> Iterator[str]:
    """Serve Gazebo over ROS 2, and yield the namespace."""
    namespace = f"/bench_{os.getpid()}"
    command = [sys.executable, "-m", "slipstream_ros.simulator_node", "--ros-args"]
    command += ["-r", f"__ns:={namespace}", "-p", "simulator:=gazebo", "-p", f"track:={track}"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as node:
        try:
            yield namespace
        finally:
            node.send_signal(signal.SIGINT)


@contextmanager
def bare_loop(track: str) -> Iterator[Callable[[], float]]:
    gazebo, scene = find_gazebo(), Scene.from_settings(RaceSettings(track=[track]), cars=1)
    start = pose_at(scene.tracks[0].waypoints, scene.tracks[0].closed, 0.0, 0.0)
    with tempfile.TemporaryDirectory() as folder:
        arguments = [
            Path(__file__).with_name("bare_gazebo.py"),
            write_world(scene, Path(folder)),
            SUBSTEPS,
            *start,
        ]
        private = {"GZ_IP": "127.0.0.1", "GZ_PARTITION": f"bare-{os.getpid()}"}
        with subprocess.Popen(
            [*gazebo.python, *map(str, arguments)],
            env=gazebo.environment | private,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as loop:

            def measure() -> float:
                print(SECONDS, file=loop.stdin, flush=True)
                return float(loop.stdout.readline())

            yield measure


@contextmanager
def ours(track: str, cars: int = 0, **settings: Any) -> Iterator[Callable[[], float]]:
    with ExitStack() as stack:
        if settings.setdefault("simulator", "gazebo") == "ros":
            settings["namespace"] = stack.enter_context(simulator_node(track))
        make = partial(gymnasium.make_vec, num_envs=cars) if cars else gymnasium.make
        env = make(RACE, track=track, actions="continuous", **settings)
        yield partial(rate, stack.enter_context(closing(env)))


def compare(name: str, case: Any, other_name: str, other: Any) -> None:
    """The two take turns, because a machine's speed drifts."""
    with case as first, other as second:
        rates = np.array([(first(), second()) for _ in range(ROUNDS + 1)])[1:]
    low, middle, high = np.percentile(rates[:, 0] / rates[:, 1], (25, 50, 75))
    speed, other_speed = np.median(rates, axis=0)
    ratio = f"{middle:.2f} ({low:.2f} to {high:.2f})"
    print(f"| {name} | {speed:.0f} | {other_name} | {other_speed:.0f} | {ratio} |", flush=True)


def main(track: str = "harbour") -> None:
    print("| Case | Steps/s | Against | Steps/s | Ratio (quartiles) |\n|---|---|---|---|---|")
    compare("1 car", ours(track), "Bare loop", bare_loop(track))
    compare("2 cars", ours(track, 2), "Bare loop", bare_loop(track))
    compare("2 cars", ours(track, 2), "1 car", ours(track))
    compare("Over ROS 2", ours(track, simulator="ros"), "1 car", ours(track))
    traffic = ours(track, sensors=["stereo", "lidar"], bots=4)
    compare("Stereo, lidar and 4 bots", traffic, "1 car", ours(track))
    compare("The hall", ours(track, look="hall"), "1 car", ours(track))


if __name__ == "__main__":
    main(*sys.argv[1:])
