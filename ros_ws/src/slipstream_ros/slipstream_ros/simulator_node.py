"""Serves Gazebo or the twin over standard topics, in lock-step or in real time."""

import json
import time
from contextlib import ExitStack, closing

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from std_msgs.msg import String

from slipstream.errors import InputError, SimulatorError
from slipstream.runs import config_sources
from slipstream.runs.config import RaceConfig
from slipstream_ros import messages
from slipstream_ros.configs import read_config
from slipstream_ros.lock_step import LockStep
from slipstream_ros.real_time import RealTime
from slipstream_ros.session import claim, parameter, running
from slipstream_ros.topics import LATCHED
from slipstream_sim.racing.race import Race
from slipstream_sim.racing.scene import Scene
from slipstream_sim.racing.simulator import open_simulator
from slipstream_sim.racing.vehicle import STEP_S

# When the simulator falls behind the wall clock, a controller still gets this long to answer.
_LEAST_PAUSE_S = 0.015
_SERVICES_EVERY_S = 0.1


def _read_race(node: Node) -> tuple[RaceConfig, int]:
    source, overrides = read_config(node)
    config = config_sources.build_config(source, overrides).for_evaluation()
    config = config_sources.with_overrides(config, overrides)
    if not isinstance(config.env, RaceConfig):
        raise InputError(f"the simulator node serves races, not {config.env.id}")
    if config.env.simulator == "ros":
        raise InputError("set the simulator node's parameter simulator to gazebo or twin")
    # Giving up on Gazebo before a client gives up on us lets it have the reason.
    return config.env.model_copy(update={"timeout_s": config.env.timeout_s / 2}), config.seed


def _run_in_lock_step(mode: LockStep, executor: SingleThreadedExecutor) -> None:
    while True:
        until = time.monotonic() + _SERVICES_EVERY_S
        while (left := until - time.monotonic()) > 0:
            mode.inbox.read(left)
        executor.spin_once(0)


def _run_in_real_time(mode: RealTime, executor: SingleThreadedExecutor, laps: int) -> None:
    due = time.monotonic()
    while not laps or mode.laps < laps:
        mode.tick()
        due = max(due + STEP_S, time.monotonic() + _LEAST_PAUSE_S)
        while (left := due - time.monotonic()) > 0:
            executor.spin_once(left)


def main() -> None:
    with running("simulator", (InputError, SimulatorError)) as node, ExitStack() as stack:
        settings, seed = _read_race(node)
        lock_step = parameter(
            node, "lock_step", True, "Step once per command, or else in real time"
        )
        laps = parameter(node, "laps", 0, "In real time, end after this many laps; 0 never ends")
        timeout_s = parameter(
            node, "command_timeout_s", 0.5, "In real time, stop after this silence"
        )
        if not (token := claim("simulator", node)):
            raise InputError(
                f"a simulator node already serves {node.get_namespace()}; choose another namespace"
            )
        stack.enter_context(token)

        scene = Scene.from_settings(settings, cars=1)
        about = {
            "track_names": [track.name for track in scene.tracks],
            "simulator": settings.simulator,
            "look": scene.look,
            "lock_step": bool(lock_step),
        }
        announcer = node.create_publisher(String, "scene", LATCHED)
        announcer.publish(String(data=json.dumps(about | messages.describe(scene))))
        executor = SingleThreadedExecutor(context=node.context)
        executor.add_node(node)
        node.get_logger().info(
            f"Serving {', '.join(each.name for each in scene.tracks)} in {settings.simulator}"
        )

        if lock_step:
            simulator = stack.enter_context(closing(open_simulator(settings, scene)))
            _run_in_lock_step(LockStep(node, scene, simulator), executor)
        race = stack.enter_context(closing(Race(settings, cars=1)))
        _run_in_real_time(RealTime(node, race, seed, timeout_s, settings.restarts), executor, laps)


if __name__ == "__main__":
    main()
