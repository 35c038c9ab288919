"""Subscriptions that are read when their owner asks.

An executor rebuilds its whole wait set for every message, which costs a lock-step loop about half
a millisecond at each end. This waits the way that `rclpy.wait_for_message` does.
"""

from collections.abc import Callable
from typing import Any

from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.qos import QoSProfile

Route = tuple[Any, QoSProfile, Callable[[Any], None]]
"""A topic's type, its quality of service, and what handles its messages."""


class Inbox:
    def __init__(self, node: Node, routes: dict[str, Route]) -> None:
        self._subscriptions = [
            node.create_subscription(kind, topic, handler, qos)
            for topic, (kind, qos, handler) in routes.items()
        ]
        self._wait_set = rclpy_implementation.WaitSet(
            len(routes), 0, 0, 0, 0, 0, node.context.handle
        )

    def read(self, timeout_s: float) -> bool:
        """Wait for messages, handle the next one on each topic, and say whether there were any."""
        self._wait_set.clear_entities()
        for subscription in self._subscriptions:
            self._wait_set.add_subscription(subscription.handle)
        self._wait_set.wait(max(round(timeout_s * 1e9), 0))
        ready = self._wait_set.get_ready_entities("subscription")
        for subscription in self._subscriptions:
            if subscription.handle.pointer in ready and (
                taken := subscription.handle.take_message(subscription.msg_type, False)
            ):
                subscription.callback(taken[0])
        return bool(ready)

    def close(self) -> None:
        self._wait_set.destroy_when_not_in_use()
