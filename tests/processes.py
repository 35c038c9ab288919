"""Real nodes as separate processes, and a node of the test's own to talk to them."""

import contextlib
import itertools
import json
import os
import signal
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

import psutil
import rclpy
from rclpy.executors import SingleThreadedExecutor

from slipstream_ros.session import open_context
from slipstream_ros.topics import STREAM

ROOT = Path(__file__).parents[1]
_NUMBERS = itertools.count()


def fresh_namespace():
    return f"/test_{os.getpid()}_{next(_NUMBERS)}"


def wait_until(condition, timeout=90):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still false after {timeout} s"
        time.sleep(0.02)
    return result


def servers(pid=None):
    """The Gazebo servers that a process has started."""
    found = []
    for child in psutil.Process(pid).children():
        with contextlib.suppress(psutil.Error):
            found += [child] * any(word.endswith("server.py") for word in child.cmdline())
    return found


def gone(processes):
    def ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(ended, processes))


class Child(subprocess.Popen):
    def __init__(self, command, folder, **options):
        self.log_file = folder / f"child_{next(_NUMBERS)}.log"
        with self.log_file.open("w") as log:
            super().__init__(list(map(str, command)), stdout=log, stderr=log, cwd=folder, **options)

    @property
    def log(self):
        return self.log_file.read_text()

    def __exit__(self, *_):
        self.send_signal(signal.SIGCONT)
        self.send_signal(signal.SIGINT)
        try:
            self.wait(20)
        finally:
            self.kill()
            print(self.log)


def node_command(name, namespace, parameters, executable=None):
    words = [executable] if executable else [sys.executable, "-m", f"slipstream_ros.{name}_node"]
    words += ["--ros-args", "-r", f"__ns:={namespace}"]
    for key, value in parameters.items():
        words += ["-p", f"{key}:={json.dumps(value, default=str)}"]
    return words


class Probe:
    def __init__(self, namespace):
        self._context = open_context([])
        self.node = rclpy.create_node("probe", context=self._context, namespace=namespace)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self.heard = defaultdict(list)

    def listen(self, kind, topic, qos=STREAM):
        self.node.create_subscription(kind, topic, self.heard[topic].append, qos)
        return self.heard[topic]

    def publisher(self, kind, topic):
        """One whose first message will arrive."""
        publisher = self.node.create_publisher(kind, topic, STREAM)
        self.spin_until(publisher.get_subscription_count)
        self.spin(0.3)
        return publisher

    def call(self, kind, name, **request):
        client = self.node.create_client(kind, name)
        assert client.wait_for_service(60)
        self.spin(0.3)
        self.spin_until((future := client.call_async(kind.Request(**request))).done)
        return future.result()

    def spin_until(self, condition, timeout=90):
        deadline = time.monotonic() + timeout
        while not (result := condition()):
            assert time.monotonic() < deadline, f"still false after {timeout} s"
            self._executor.spin_once(0.01)
        return result

    def spin(self, seconds):
        deadline = time.monotonic() + seconds
        self.spin_until(lambda: time.monotonic() > deadline)

    def close(self):
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.shutdown()
