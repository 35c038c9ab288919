"""Long training runs, watched for growth in memory, open files and step time.

`twin` takes 5 million steps. `ros` takes 100,000 in Gazebo over ROS 2, and kills Gazebo and the
simulator's node five times each. The learner is cut down, so that simulation is most of the work.
"""

import os
import random
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import psutil

import slipstream

LIGHT = {"threads": 1, "ppo.epochs": 1, "network.convolutions": [[8, 4, 4]], "network.dense": [32]}
KILLS = 10


def family() -> list[psutil.Process]:
    return [me := psutil.Process(), *me.children(recursive=True)]


def train(settings: dict[str, Any], after_each: Any = lambda steps: None) -> None:
    samples = []

    def watch(config: Any, row: Mapping[str, Any]) -> None:
        with suppress(psutil.Error):
            held = [
                (each.memory_info().rss / 1e6, each.num_fds(), sum(each.cpu_times()[:2]))
                for each in family()
            ]
            samples.append([row["steps"], *np.sum(held, axis=0)])
        after_each(row["steps"])

    with tempfile.TemporaryDirectory() as folder:
        slipstream.train("time_trial", LIGHT | settings, out=folder, watch=watch)
    print("| Up to step | MB | Open files | Processor time per step (ms) |\n|---|---|---|---|")
    for fifth in np.array_split(np.array(samples), 5):
        steps, memory, files, seconds = fifth.T
        medians = np.median(memory), np.median(files), np.median(np.diff(seconds) / np.diff(steps))
        print(
            f"| {steps[-1]:,.0f} | {medians[0]:,.0f} | {medians[1]:.0f} | {1000 * medians[2]:.3g} |"
        )


def twin() -> None:
    train({"steps": 5_000_000, "evaluation.every": 100})


def ros(steps: int = 100_000) -> None:
    namespace, rng, killed = f"/trial_{os.getpid()}", random.Random(0), []
    command = [sys.executable, "-m", "slipstream_ros.simulator_node", "--ros-args"]
    command += ["-r", f"__ns:={namespace}", "-p", "simulator:=gazebo"]
    nodes = [subprocess.Popen(command)]

    def kill(whole_node: bool) -> None:
        if whole_node:
            nodes[-1].kill()
            nodes[-1].wait()
            nodes.append(subprocess.Popen(command))  # As train.launch.xml does.
        else:
            psutil.Process(nodes[-1].pid).children()[0].kill()

    def kill_when_due(done: int) -> None:
        if len(killed) < KILLS and done >= (len(killed) + 1) * steps / (KILLS + 1):
            killed.append(done)
            threading.Timer(rng.uniform(0, 3), kill, [len(killed) % 2]).start()

    settings = {"env": {"simulator": "ros", "namespace": namespace}, "ppo.rollout_steps": 500}
    try:
        train(
            settings | {"steps": steps, "evaluation": {"every": 100, "episodes": 1}}, kill_when_due
        )
    finally:
        nodes[-1].terminate()
        nodes[-1].wait()
    print(f"\nKilled {len(killed)} times")


if __name__ == "__main__":
    {"twin": twin, "ros": ros}[sys.argv[1]]()
