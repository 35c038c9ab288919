"""A run's logs: `metrics.csv`, `episodes.csv` and TensorBoard events."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.summary.writer.record_writer import RecordWriter

from slipstream.runs.folder import RunFolder
from slipstream.runs.table import Table


class Logbook:
    def __init__(self, folder: RunFolder, iteration: int, steps: int) -> None:
        """Carry on after `iteration`, discarding whatever a killed run logged beyond it."""
        self._metrics = Table(
            folder.metrics, ("iteration", "steps", "seconds", "mean_return"), iteration
        )
        self._episodes = Table(folder.episodes, ("iteration", "return", "length"), iteration)
        # torch's SummaryWriter would import all of TensorFlow wherever that is installed.
        folder.tensorboard.mkdir(exist_ok=True)
        file = folder.tensorboard / f"events.out.tfevents.{time.time_ns()}"
        self._events = RecordWriter(file.open("wb"))
        self._add_event(file_version="brain.Event:2")
        self._add_event(step=steps + 1, session_log={"status": "START"})

    def write(self, row: Mapping[str, Any], episodes: Sequence[Mapping[str, Any]]) -> None:
        self._episodes.append([{"iteration": row["iteration"], **each} for each in episodes])
        self._metrics.append([row])
        values = [
            {"tag": name, "simple_value": value}
            for name, value in row.items()
            if value is not None and name != "steps"
        ]
        self._add_event(step=row["steps"], summary={"value": values})

    def close(self) -> None:
        self._events.close()

    def _add_event(self, **fields: Any) -> None:
        self._events.write(Event(wall_time=time.time(), **fields).SerializeToString())
        self._events.flush()
