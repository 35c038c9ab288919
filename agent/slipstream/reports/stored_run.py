"""What a report reads from a run folder. It runs no environment and no policy."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from slipstream import storage
from slipstream.errors import InputError
from slipstream.runs.config import Config
from slipstream.runs.folder import RunFolder
from slipstream.runs.table import read_rows
from slipstream_sim.arrays import Floats


@dataclass(frozen=True)
class StoredRun:
    label: str
    folder: RunFolder
    config: Config
    metrics: dict[str, Floats]
    """Columns of `metrics.csv`, with NaN for empty cells."""
    episodes: list[dict[str, str]]
    best: dict[str, Any]
    """The best policy's `steps`, `summary` and `recording`; empty before any evaluation."""

    @classmethod
    def open_all(cls, folders: Sequence[RunFolder]) -> list["StoredRun"]:
        """Runs go by their folder's name, or by its path where names are shared."""
        names = [folder.path.resolve().name for folder in folders]
        return [
            cls._open(name if names.count(name) == 1 else str(folder.path), folder)
            for name, folder in zip(names, folders, strict=True)
        ]

    @classmethod
    def _open(cls, label: str, folder: RunFolder) -> "StoredRun":
        config, rows = folder.read_config(), read_rows(folder.metrics)
        if not rows:
            raise InputError(f"{folder.path} has not finished an iteration yet")
        try:
            metrics = {
                name: np.array([float(row[name] or "nan") for row in rows]) for name in rows[0]
            }
        except (ValueError, TypeError) as error:
            raise InputError(f"{folder.metrics} is damaged: {error}") from None
        evaluated = folder.best_evaluation.exists()
        best = storage.load(folder.best_evaluation, "evaluation") if evaluated else {}
        return cls(label, folder, config, metrics, read_rows(folder.episodes), best)

    def curve(self, column: str) -> tuple[Floats, Floats]:
        """Steps and values, of the iterations that logged the column."""
        values = self.metrics.get(column, np.full_like(self.metrics["steps"], np.nan))
        logged = ~np.isnan(values)
        return self.metrics["steps"][logged], values[logged]

    @property
    def similarities(self) -> list[str]:
        """Of each teacher's task to this one, where that is known."""
        return [
            f"{value:.2f}" for name in self.group("similarity") for value in self.curve(name)[1]
        ]

    def group(self, prefix: str) -> list[str]:
        return [name for name in self.metrics if name.startswith(prefix)]
