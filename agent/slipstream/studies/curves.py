"""What is kept of a finished cell: small CSV files, named with its config's hash."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from slipstream import storage
from slipstream.errors import InputError
from slipstream.runs.folder import RunFolder
from slipstream.runs.table import read_rows
from slipstream.studies.grid import Job
from slipstream_sim.arrays import Floats

_LAP = ".lap.csv"


class Curve(NamedTuple):
    """An entry per evaluation."""

    iteration: Floats
    steps: Floats
    seconds: Floats
    """Of training, without the evaluations."""
    score: Floats


def write_curve(run: RunFolder, folder: Path, job: Job, lap: Floats | None) -> None:
    """The curve comes last, because it marks the cell as finished."""
    points, evaluating_s = [], 0.0
    for row in read_rows(run.metrics):
        if score := row.get("eval/mean_return"):
            evaluating_s += float(row["time/evaluation"])
            points.append(
                [row["iteration"], row["steps"], float(row["seconds"]) - evaluating_s, score]
            )
    if not points:
        raise InputError("the run ended before its first evaluation; lower evaluation.every")
    if lap is not None:
        _write(folder / f"{job.name}{_LAP}", lap, "x,y", "%.2f,%.2f")
    _write(
        folder / f"{job.name}.csv",
        np.array(points, float),
        ",".join(Curve._fields),
        "%d,%d,%.2f,%.5g",
    )


def find_curves(folders: Sequence[Path]) -> dict[str, Path]:
    """By hash. Studies that have a cell in common share its curve."""
    return {
        file.stem.rpartition("-")[2]: file
        for folder in reversed(folders)
        for file in folder.glob("[!.]*.csv")
        if not file.name.endswith(_LAP)
    }


def read_curve(file: Path) -> Curve:
    return Curve(*_read(file, Curve._fields).T)


def read_lap(curve_file: Path) -> Floats | None:
    """The line that a race's last policy drove."""
    file = curve_file.with_name(curve_file.stem + _LAP)
    return _read(file, ("x", "y")) if file.exists() else None


def _write(file: Path, table: Floats, header: str, form: str) -> None:
    with storage.replacing(file) as partial:
        np.savetxt(partial, table, form, header=header, comments="")


def _read(file: Path, columns: Sequence[str]) -> Floats:
    try:
        table = np.array([[row[name] for name in columns] for row in read_rows(file)], float)
    except (KeyError, TypeError, ValueError):
        table = np.empty(0)
    if not (table.size and np.isfinite(table).all()):
        raise InputError(f"{file} is damaged: it needs numbers under {', '.join(columns)}")
    return table
