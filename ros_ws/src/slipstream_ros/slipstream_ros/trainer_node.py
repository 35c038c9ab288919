"""Runs `slipstream.train`, publishes its progress, and takes requests to pause, save and stop."""

import json
import threading
from collections.abc import Mapping
from concurrent.futures import Future
from typing import Any

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from std_msgs.msg import String
from std_srvs.srv import SetBool, Trigger

import slipstream
from slipstream.errors import InputError, SimulatorError, TrainingError
from slipstream.runs.config import Config
from slipstream_ros.configs import read_config
from slipstream_ros.session import parameter, running
from slipstream_ros.topics import LATCHED

_POLL_S = 0.1


class Console:
    """The services, answered on a thread of their own while the main one trains."""

    def __init__(self, node: Node) -> None:
        self.remote = slipstream.Remote()
        self._log, self._ended = node.get_logger(), threading.Event()
        self._progress = node.create_publisher(String, "~/progress", LATCHED)
        node.create_service(SetBool, "~/pause", self._pause)
        node.create_service(Trigger, "~/save", self._save)
        node.create_service(Trigger, "~/stop", self._stop)
        self._executor = SingleThreadedExecutor(context=node.context)
        self._executor.add_node(node)
        self._thread = threading.Thread(target=self._serve)
        self._thread.start()

    def show(self, config: Config, row: Mapping[str, Any]) -> None:
        self._progress.publish(String(data=json.dumps({**row, "total_steps": config.steps})))
        mean = "" if row["mean_return"] is None else f", return {row['mean_return']:.1f}"
        self._log.info(f"{row['steps']:,}/{config.steps:,} steps{mean}", throttle_duration_sec=5)

    def close(self) -> None:
        self._ended.set()
        self._thread.join()

    def _serve(self) -> None:
        while not self._ended.is_set():
            self._executor.spin_once(_POLL_S)

    def _pause(self, request: Any, response: Any) -> Any:
        self.remote.pause(request.data)
        response.success, response.message = True, "pausing" if request.data else "carrying on"
        return response

    def _save(self, request: Any, response: Any) -> Any:
        saved: Future[None] = self.remote.save()
        while not (saved.done() or self._ended.wait(_POLL_S)):
            pass
        response.success = saved.done()
        response.message = "saved" if saved.done() else "the run has ended"
        return response

    def _stop(self, request: Any, response: Any) -> Any:
        self.remote.stop()
        response.success, response.message = True, "saving and stopping"
        return response


def main() -> None:
    with running("trainer", (InputError, SimulatorError, TrainingError, OSError)) as node:
        source, overrides = read_config(node)
        out = parameter(node, "out", "", "The run folder; if empty, runs/NAME")
        resume = parameter(node, "resume", False, "Carry on the run in out")
        export = parameter(node, "export", "", "An ONNX file to write the best policy to")
        if overrides.get("env.simulator") == "ros":
            overrides.setdefault("env.namespace", node.get_namespace())
        console = Console(node)
        try:
            run = slipstream.train(
                source,
                overrides,
                out=str(out) or None,
                resume=resume,
                watch=console.show,
                remote=console.remote,
            )
        finally:
            console.close()
        node.get_logger().info(f"Run: {run}")
        if export:
            node.get_logger().info(f"Policy: {slipstream.export(run, out=export)}")


if __name__ == "__main__":
    main()
