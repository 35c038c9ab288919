"""Traces and metrics, in the layout that deepracer-for-cloud writes and deepracer-utils reads."""

import csv
import json
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from slipstream import storage
from slipstream.deepracer import metadata
from slipstream_sim.arrays import Floats
from slipstream_sim.racing.car import STATUSES
from slipstream_sim.racing.settings import RaceSettings
from slipstream_sim.racing.tracer import COLUMNS
from slipstream_sim.racing.vehicle import STEP_S

EPISODES_PER_FILE = 20
"""The reader calls these an iteration, and needs their number to be constant."""
_WHOLE = ("action", "closest_waypoint")
_FLAGS = ("done", "all_wheels_on_track")


def write_settings(folder: Path, race: RaceSettings, hyperparameters: Mapping[str, Any]) -> None:
    _write_json(
        folder / "model" / metadata.FILE, metadata.describe(race.actions, list(race.sensors))
    )
    counted = {"num_episodes_between_training": EPISODES_PER_FILE}
    _write_json(folder / "ip" / "hyperparameters.json", {**hyperparameters, **counted})


def write_evaluation(folder: Path, episodes: Sequence[Floats]) -> None:
    now = time.time()
    while (place := folder / f"evaluation-{_stamp(now)}").exists():
        now += 1
    _write_trace(place / "evaluation-simtrace" / "0-iteration.csv", episodes, 0)
    rows = []
    for trial, episode in enumerate(episodes, start=1):
        statuses = [STATUSES[int(each)] for each in episode[:, COLUMNS.index("episode_status")]]
        counts = {
            f"{name.replace('crashed', 'crash')}_count": statuses.count(name)
            for name in ("crashed", "immobilized", "off_track", "reversed")
        }
        rows.append(_outcome(episode, trial) | counts | {"reset_count": sum(counts.values())})
    _write_json(folder / "metrics" / f"EvaluationMetrics-{_stamp(now)}.json", {"metrics": rows})


class TrainingLogs:
    def __init__(self, folder: Path) -> None:
        self._traces = folder / "training-simtrace"
        self._metrics = folder / "metrics" / "TrainingMetrics.json"
        self._count = 0
        self._unfiled: list[Floats] = []
        self._rows: list[dict[str, Any]] = []

    def add(self, episode: Floats) -> None:
        self._count += 1
        self._unfiled.append(episode)
        self._note(episode, len(self._unfiled), "training")
        if len(self._unfiled) == EPISODES_PER_FILE:
            self._file()
            self._unfiled = []

    def add_evaluation(self, episodes: Sequence[Floats]) -> None:
        for number, episode in enumerate(episodes):
            self._note(episode, number % EPISODES_PER_FILE + 1, "evaluation")

    def flush(self) -> None:
        if self._unfiled:
            self._file()
        described = {"metrics": self._rows, "version": "2.0", "best_model_metric": "progress"}
        _write_json(self._metrics, described)

    def snapshot(self) -> dict[str, Any]:
        return {"count": self._count, "unfiled": self._unfiled, "rows": self._rows}

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        """Drop whatever a killed run wrote after the snapshot."""
        self._count, self._unfiled, self._rows = (
            snapshot[key] for key in ("count", "unfiled", "rows")
        )
        number = self._count // EPISODES_PER_FILE
        while (stale := self._traces / f"{number}-iteration.csv").exists():
            stale.unlink()
            number += 1

    def _file(self) -> None:
        first = self._count - len(self._unfiled)
        _write_trace(
            self._traces / f"{first // EPISODES_PER_FILE}-iteration.csv", self._unfiled, first
        )

    def _note(self, episode: Floats, trial: int, phase: str) -> None:
        reward = round(float(episode[:, COLUMNS.index("reward")].sum()))
        ours = {"reward_score": reward, "episode": max(self._count, 1), "phase": phase}
        self._rows.append(_outcome(episode, trial) | ours)


def _outcome(episode: Floats, trial: int) -> dict[str, Any]:
    first, last = (dict(zip(COLUMNS, episode[row].tolist(), strict=True)) for row in (0, -1))
    # A flying lap has no row for its start.
    began_s = first["tstamp"] - (first["steps"] - 1) * STEP_S
    start, end = round(1000 * began_s), round(1000 * last["tstamp"])
    return {
        "start_time": start,
        "metric_time": end,
        "elapsed_time_in_milliseconds": end - start,
        "trial": trial,
        "completion_percentage": int(last["progress"]),
        "episode_status": STATUSES[int(last["episode_status"])].replace("_", " ").capitalize(),
    }


def _write_trace(path: Path, episodes: Sequence[Floats], first: int) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with (
        storage.replacing(path) as partial,
        partial.open("w", newline="", encoding="utf-8") as file,
    ):
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["episode", *COLUMNS])
        for number, episode in enumerate(episodes, start=first):
            table: dict[str, list[Any]] = dict(
                zip(COLUMNS, episode.round(6).T.tolist(), strict=True)
            )
            table |= {name: list(map(int, table[name])) for name in _WHOLE}
            table |= {name: list(map(bool, table[name])) for name in _FLAGS}
            table["episode_status"] = [STATUSES[int(each)] for each in table["episode_status"]]
            table["action"] = [
                index if index >= 0 else f"[{steer} {throttle}]"
                for index, steer, throttle in zip(
                    table["action"], table["steer"], table["throttle"], strict=True
                )
            ]
            writer.writerows((number, *row) for row in zip(*table.values(), strict=True))


def _write_json(path: Path, values: Mapping[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with storage.replacing(path) as partial:
        partial.write_text(json.dumps(values), encoding="utf-8")


def _stamp(seconds: float) -> str:
    return time.strftime("%Y%m%d%H%M%S", time.localtime(seconds))
