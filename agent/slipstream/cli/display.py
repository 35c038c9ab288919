"""Progress and results in the terminal."""

import sys
import time
from collections.abc import Mapping, Sequence
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from rich import progress as bars
from rich.console import Console
from rich.table import Table

from slipstream import storage
from slipstream.deepracer import archive
from slipstream.runs.config import Config
from slipstream.runs.folder import RunFolder
from slipstream.runs.table import read_rows

if TYPE_CHECKING:
    from slipstream.studies.schedule import Outcome

_LOG_EVERY_S = 5.0


def describe_scores(scores: Mapping[str, Any]) -> str:
    episodes, mean = scores["episodes"], f"mean return {scores['mean_return']:.1f}"
    if "completion_rate" not in scores:
        return f"{mean} over {episodes} episodes"
    parts = [f"{round(scores['completion_rate'] * episodes)} clean laps in {episodes}"]
    if scores["lap_time_s"] is not None:
        parts.append(f"median {scores['lap_time_s']:.2f} s")
    if scores["crash_rate"]:
        parts.append(f"{round(scores['crash_rate'] * episodes)} crashed")
    laps = ", ".join([*parts, mean])
    if "races" not in scores:
        return laps
    parts = [f"{scores['races_finished']} races finished in {scores['races']}"]
    times = {"median": scores["race_time_s"], "flying lap": scores["flying_lap_s"]}
    parts += [f"{name} {seconds:.2f} s" for name, seconds in times.items() if seconds]
    return f"{', '.join(parts)}, {scores['resets']} resets; {laps}"


def show_trial(row: Mapping[str, Any]) -> None:
    print(f"{row['condition']}: done", file=sys.stderr)


def show_robustness(rows: Sequence[Mapping[str, Any]]) -> None:
    table = Table("Condition", "Clean laps", "Crashes", "Lap time")
    for row in rows:
        if "problem" in row:
            table.add_row(row["condition"], "not run")
        else:
            lap = f"{row['lap_time_s']:.2f} s" if row["lap_time_s"] else "none"
            shares = (f"{row[name]:.0%}" for name in ("completion_rate", "crash_rate"))
            table.add_row(row["condition"], *shares, lap)
    Console().print(table)
    for problem in dict.fromkeys(row["problem"] for row in rows if "problem" in row):
        print(problem)


def show_export(path: Path) -> None:
    print(path)
    if archive.is_model(path):
        percent = archive.read_model(path).metadata.slipstream.throttle_percent
        advice = f"On the car, start at {percent}% maximum speed, and raise it a little at a time."
        print(advice, file=sys.stderr)


def show_run(path: Path) -> None:
    folder = RunFolder(path)
    best = storage.load(folder.best_evaluation, "evaluation")
    print(f"Best policy, at step {best['steps']:,}: {describe_scores(best['summary'])}")
    print(f"Run: {folder.path}")
    if folder.report.exists():
        print(f"Report: {folder.report}")


def show_adaptation(path: Path) -> None:
    folder = RunFolder(path)
    adaptation = storage.load(folder.best_evaluation, "evaluation")["adaptation"]
    print(f"Adapted to {adaptation['frames']:,} frames. Every check passed:")
    for _, _, finding in adaptation["checks"]:
        print(f"- {finding}")
    print(f"Run: {folder.path}\nReport: {folder.report}")


def show_outcome(outcome: "Outcome") -> None:
    label, problem, done, total = outcome
    print(f"{done}/{total} {label}: {f'failed: {problem}' if problem else 'done'}", file=sys.stderr)


def show_study(path: Path) -> None:
    from slipstream.studies.folder import StudyFolder

    folder = StudyFolder(path)
    rows = read_rows(folder.table)
    scored = ["transfer_score"] * any(row["transfer_score"] for row in rows)
    table = Table("Task", "Teacher", "Method", "Seeds", "Steps to target", "Saved", "Final score")
    if scored:
        table.add_column("Transfer score")
    for row in rows:
        figures = ("never" if row["target"] else "", "")
        if row["steps"]:
            figures = f"{float(row['steps']):,.0f}", f"{float(row['steps_saved']):.0%}"
        names = (row[name] for name in ("task", "teacher", "method", "seeds"))
        scores = (row[name] and f"{float(row[name]):.4g}" for name in ("final_score", *scored))
        table.add_row(*names, *figures, *scores)
    Console().print(table)
    print(f"Report: {folder.report}")


class LiveProgress:
    """A bar in a terminal, and a line every few seconds in a log."""

    def __init__(self) -> None:
        self._console = Console(stderr=True)
        self._bar = bars.Progress(
            bars.BarColumn(20),
            bars.TextColumn("{task.description}", markup=False),
            console=self._console,
            disable=not self._console.is_terminal,
        )
        self._task = self._bar.add_task(
            "starting (the first run compiles the simulator)", total=None
        )
        self._logged_at = time.monotonic()
        self._laps = ""

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        # A refusal at the start should leave nothing on the screen but its own line.
        self._bar.live.transient = self._bar.tasks[0].total is None
        self._bar.live.stop()

    def show(self, config: Config, row: Mapping[str, Any]) -> None:
        if "eval/completion_rate" in row:
            self._laps = f"  clean laps {row['eval/completion_rate']:.0%}"
        mean = "" if row["mean_return"] is None else f"  return {row['mean_return']:.1f}"
        self.advance(config.steps, row, mean + self._laps)

    def advance(self, total: int, row: Mapping[str, Any], remark: str = "") -> None:
        done = row["steps"]
        left = timedelta(seconds=round(max(total - done, 0) * row["seconds"] / done))
        line = f"{done:,}/{total:,} steps  {left} left{remark}"
        self._bar.update(self._task, total=total, completed=done, description=line)
        due = time.monotonic() - self._logged_at >= _LOG_EVERY_S or done >= total
        if self._bar.disable and due:
            self._console.out(line, highlight=False)
            self._logged_at = time.monotonic()
