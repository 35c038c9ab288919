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
ROUNDS, SECONDS = 5, 2.0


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


def main(track: str = "harbour") -> None:
    settings = {"track": track, "actions": "continuous", "simulator": "gazebo"}
    with ExitStack() as stack:

        def ours(cars: int = 0, **changes: Any) -> Callable[[], float]:
            make = partial(gymnasium.make_vec, num_envs=cars) if cars else gymnasium.make
            return partial(rate, stack.enter_context(closing(make(RACE, **settings | changes))))

        # An idle server still wakes often, so each case is timed with only the bare loop's alive.
        bare = stack.enter_context(bare_loop(track))
        cases = {
            "1 car": lambda: ours(),
            "1 car over ROS 2": lambda: ours(
                simulator="ros", namespace=stack.enter_context(simulator_node(track))
            ),
            "2 cars": lambda: ours(2),
            "4 cars": lambda: ours(4),
            "1 car, stereo, lidar and 4 bots": lambda: ours(sensors=["stereo", "lidar"], bots=4),
            "1 car in the hall": lambda: ours(look="hall"),
        }
        bare()
        lasting = stack.pop_all()
        print("| Case | Steps/s | Bare loop's | Ratio (least to most) |\n|---|---|---|---|")
        with lasting:
            for name, open_case in cases.items():
                with stack:
                    measure = open_case()
                    measure()
                    rates, plain = zip(*((measure(), bare()) for _ in range(ROUNDS)), strict=True)
                ratios = np.divide(rates, plain)
                print(
                    f"| {name} | {np.median(rates):.0f} | {np.median(plain):.0f} "
                    f"| {np.median(ratios):.2f} ({ratios.min():.2f} to {ratios.max():.2f}) |",
                    flush=True,
                )


if __name__ == "__main__":
    main(*sys.argv[1:])
