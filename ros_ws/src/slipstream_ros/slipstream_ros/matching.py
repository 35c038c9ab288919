"""Telling which messages of several topics belong to one instant."""

from collections.abc import Sequence
from typing import Any

from slipstream_ros.topics import from_stamp

_KEPT = 10


class Matcher:
    """Keeps each topic's last few messages by stamp, in whatever order they arrive."""

    def __init__(self, topics: Sequence[str]) -> None:
        self._kept: dict[str, dict[int, Any]] = {topic: {} for topic in topics}

    def add(self, topic: str, message: Any) -> None:
        kept, stamp_ns = self._kept[topic], from_stamp(message.header.stamp)
        kept.pop(stamp_ns, None)
        kept[stamp_ns] = message
        if len(kept) > _KEPT:
            del kept[next(iter(kept))]

    def stamps(self, topic: str) -> list[int]:
        """The last to arrive comes first."""
        return list(reversed(self._kept[topic]))

    def at(self, stamp_ns: int, tolerance_ns: int = 0) -> dict[str, Any]:
        """The nearest message of each topic that has one within the tolerance."""
        found = {}
        for topic, kept in self._kept.items():
            if stamp_ns in kept:
                found[topic] = kept[stamp_ns]
            elif tolerance_ns and kept:
                gap, nearest = min((abs(each - stamp_ns), each) for each in kept)
                if gap <= tolerance_ns:
                    found[topic] = kept[nearest]
        return found

    def clear(self) -> None:
        for kept in self._kept.values():
            kept.clear()
