"""A run's logs: `metrics.csv`, `episodes.csv` and TensorBoard events."""

from collections.abc import Mapping, Sequence
from typing import Any

from torch.utils.tensorboard import SummaryWriter

from slipstream.runs.folder import RunFolder
from slipstream.runs.table import Table


class Logbook:
    def __init__(self, folder: RunFolder, iteration: int, steps: int) -> None:
        """Carry on after `iteration`, discarding whatever a killed run logged beyond it."""
        self._metrics = Table(
            folder.metrics, ("iteration", "steps", "seconds", "mean_return"), iteration
        )
        self._episodes = Table(folder.episodes, ("iteration", "return", "length"), iteration)
        self._events = SummaryWriter(str(folder.tensorboard), purge_step=steps + 1, flush_secs=10)

    def write(self, row: Mapping[str, Any], episodes: Sequence[Mapping[str, Any]]) -> None:
        self._episodes.append([{"iteration": row["iteration"], **each} for each in episodes])
        self._metrics.append([row])
        for name, value in row.items():
            if value is not None and name != "steps":
                self._events.add_scalar(name, value, row["steps"])

    def close(self) -> None:
        self._events.close()
