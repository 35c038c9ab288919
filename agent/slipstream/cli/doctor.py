"""What this machine can run, found by trying each part."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from importlib.metadata import version
from importlib.util import find_spec
from shutil import which
from typing import NamedTuple

import gymnasium

from slipstream.errors import InputError, SimulatorError
from slipstream.runs.config import RACE_ID


class Finding(NamedTuple):
    part: str
    works: bool
    detail: str
    """What was found, or else what is missing and how to get it."""


def _race(simulator: str) -> str:
    with closing(gymnasium.make(RACE_ID, simulator=simulator)) as env:
        env.reset()
        env.step(0)
    return "steps and renders"


def _gazebo() -> str:
    from slipstream_sim.gazebo.installation import find_gazebo

    return f"{_race('gazebo')}, in {find_gazebo().python[-2]}"


def _torch() -> str:
    import torch

    gpu = (
        torch.cuda.get_device_name() if torch.cuda.is_available() else "no GPU, and none is needed"
    )
    return f"{torch.__version__}; {gpu}"


def _mujoco() -> str:
    if not find_spec("mujoco"):
        raise InputError("run pip install '.[mujoco]' in Slipstream's folder")
    with closing(gymnasium.make("Reacher-v5")) as env:
        env.reset()
    return "Reacher-v5 starts"


def _atari() -> str:
    with closing(gymnasium.make("slipstream_sim:Atari-v0")) as env:
        env.reset()
    return "Pong starts"


def _ray() -> str:
    if not find_spec("ray"):
        raise InputError(
            "only many machines need it: run pip install '.[ray]' in Slipstream's folder"
        )
    return version("ray")


def _ros() -> str:
    # A broken ROS install can abort the process that loads it.
    script = "import slipstream_ros.simulator_node, slipstream_ros.trainer_node"
    tried = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    if tried.returncode:
        raise InputError(
            f"{(tried.stderr.splitlines() or ['it crashes'])[-1]}; source your ROS 2 install, or "
            "run pip install '.[ros]' in Slipstream's folder"
        )
    return "rclpy and the messages load" + (
        "" if find_spec("tf2_msgs") else "; no tf2_msgs, so no TF"
    )


def _launch() -> str:
    if not (path := which("ros2")):
        raise InputError("it comes with a ROS 2 install; without one, use `make race`")
    return path


_CHECKS: dict[str, Callable[[], str]] = {
    "twin": lambda: _race("twin"),
    "torch": _torch,
    "MuJoCo": _mujoco,
    "Atari": _atari,
    "Ray": _ray,
    "Gazebo": _gazebo,
    "ROS 2": _ros,
    "ros2 launch": _launch,
}
ESSENTIAL = ("twin", "torch")


def examine() -> Iterator[Finding]:
    for part, check in _CHECKS.items():
        try:
            yield Finding(part, True, check())
        except (InputError, SimulatorError, ImportError, OSError) as error:
            yield Finding(part, False, str(error))
