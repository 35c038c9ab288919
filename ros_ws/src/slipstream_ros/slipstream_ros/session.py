"""Starting and ending ROS for a node. Like the driver, this needs nothing else of Slipstream."""

import os
import signal
import socket
import sys
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import rclpy
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.context import Context
from rclpy.node import Node

RANGE_VARIABLE = "SLIPSTREAM_DISCOVERY_RANGE"
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class SetupError(Exception):
    """A node's parameters or files cannot be worked with."""


def open_context(arguments: list[str]) -> Context:
    """A context that discovers nodes on this machine only, unless the user widens that.

    ROS's own variable will not do as the user's word: its set-up script sets it to SUBNET.
    """
    reach = os.environ.get(RANGE_VARIABLE, "LOCALHOST")
    name, context = "ROS_AUTOMATIC_DISCOVERY_RANGE", Context()
    before = os.environ.get(name)
    os.environ[name] = reach
    try:
        context.init(arguments)
    finally:
        del os.environ[name]
        os.environ.update({} if before is None else {name: before})
    return context


def claim(role: str, node: Node) -> socket.socket | None:
    """Become this machine's one holder of a role in the node's namespace, or return `None`.

    The claim is a Linux abstract socket, so it ends with its process, however that ends.
    """
    token = socket.socket(socket.AF_UNIX)
    place = f"{node.context.get_domain_id()}{node.get_namespace()}"
    try:
        token.bind(f"\0slipstream {role} {zlib.crc32(place.encode())}")
    except OSError:
        token.close()
        return None
    return token


def parameter(node: Node, name: str, default: Any, description: str) -> Any:
    """Declare and read a start-up parameter. Launch files guess types, so any type is taken."""
    descriptor = ParameterDescriptor(description=description, read_only=True, dynamic_typing=True)
    return node.declare_parameter(name, default, descriptor).value


def number(node: Node, name: str, default: float, description: str, least: float = 0.0) -> float:
    """A parameter that must be above `least`."""
    value = parameter(node, name, default, description)
    if isinstance(value, bool) or not isinstance(value, int | float) or not value > least:
        raise SetupError(f"{name} must be a number above {least:g}, got {value!r}")
    return float(value)


def _on_stop(handler: Callable[..., None] | signal.Handlers) -> None:
    for number in _STOP_SIGNALS:
        signal.signal(number, handler)


@contextmanager
def running(name: str, errors: tuple[type[Exception], ...]) -> Iterator[Node]:
    """A process's node. SIGINT and SIGTERM end the block, and `errors` end it with one line."""

    def interrupt(*_: object) -> None:
        # `ros2 launch` repeats the terminal's signal, which must not cut the clearing up short.
        _on_stop(signal.SIG_IGN)
        raise KeyboardInterrupt

    def repeat_if_lost(dropped: "sys.UnraisableHookArgs") -> None:
        # Python drops an exception that is raised in a destructor or a C callback.
        if dropped.exc_type is KeyboardInterrupt:
            _on_stop(interrupt)
            threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
        else:
            sys.__unraisablehook__(dropped)

    _on_stop(interrupt)
    sys.unraisablehook = repeat_if_lost
    context = open_context(sys.argv)
    node = rclpy.create_node(name, context=context)
    try:
        yield node
    except KeyboardInterrupt:
        pass
    except errors as error:
        node.get_logger().error(str(error))
        raise SystemExit(1) from None
    finally:
        node.destroy_node()
        context.try_shutdown()
