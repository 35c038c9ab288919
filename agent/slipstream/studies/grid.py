"""The runs that a study stands for."""

import functools
import hashlib
import itertools
import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field

from slipstream.errors import InputError
from slipstream.runs import config_sources
from slipstream.runs.config import Config
from slipstream.runs.folder import RunFolder, find_policy
from slipstream.studies.settings import Study
from slipstream_sim.racing.reward_function import compile_file
from slipstream_sim.racing.tracks.files import is_track_file
from slipstream_sim.racing.tracks.track import Track
from slipstream_sim.settings import Settings

TEACHER_SEED = 1000
"""Apart from the students', so that none starts from its teacher's first weights."""
_AT_RANDOM = {
    "steps": 1,
    "evaluation.every": 1,
    "evaluation.action_noise": 1,
    "evaluation.episodes": 30,
}
_UNLESS_SET = {"threads": 1, "evaluation.rules": "lap"}
"""A study compares returns, and a race's resets would hide a poor policy's."""
_TEACHER, _LENGTH = "teacher.", "length"
_NO_BEARING = {"name", "device", "threads", "checkpoint_s"}


@dataclass(frozen=True)
class Job:
    """One run to train."""

    label: str
    config: Config
    digest: str
    """Of all that bears on the result."""
    teacher: "Job | None" = None
    scored: bool = False
    """Whether a teacher's own curve is wanted."""

    @property
    def name(self) -> str:
        return f"{self.label}-{self.digest}"


class Row(NamedTuple):
    task: str
    teacher: str
    """Empty in a study without teachers."""
    teacher_config: Config | None
    cells: dict[str, list[Job]]
    """A job per seed, by method. The baseline's are shared with the task's other rows."""
    chance: Job | None = None
    """Plays at random, in a study with transfer scores."""


class _Length(Settings):
    length: float = Field(gt=0, le=1000)


class _Teacher(NamedTuple):
    source: str
    digest: str
    config: Config | None
    job: Job | None


def lay_out(study: Study, folder: Path) -> list[Row]:
    """Check every run's config. Teachers are to be trained under `folder`."""

    @functools.cache
    def teacher_for(name: str, method: str) -> _Teacher | None:
        return _teacher(study, name, method, folder.resolve()) if name else None

    rows, baseline = [], next(iter(study.methods))
    for label, task in study.tasks.items():
        for name in task.teachers or study.teachers or [""]:
            cells = {
                method: [
                    _cell(study, label, name, teacher_for(name, method), method, seed)
                    for seed in study.seeds
                ]
                for method in study.methods
                if method == baseline or method in (task.methods or study.methods)
            }
            teacher = teacher_for(name, baseline)
            chance = _chance(study, label) if study.transfer_score else None
            rows.append(Row(label, name, teacher.config if teacher else None, cells, chance))
    return rows


def cells_in_order(rows: list[Row]) -> list[Job]:
    """One seed of every row before any second seed, and each distinct cell once."""
    seeds = zip(*(jobs for row in rows for jobs in row.cells.values()), strict=True)
    cells = {row.chance.digest: row.chance for row in rows if row.chance}
    for job in itertools.chain.from_iterable(seeds):
        cells.setdefault(job.digest, job)
    return list(cells.values())


def _teacher(study: Study, name: str, method: str, folder: Path) -> _Teacher:
    changes = {
        key.removeprefix(_TEACHER): value
        for key, value in study.methods[method].items()
        if key.startswith(_TEACHER)
    }
    if isinstance(given := study.teachers[name], str):
        if changes:
            raise InputError(f"method {method} changes its teacher, but {name} is already trained")
        policy = find_policy(given)
        run = RunFolder(policy.parent)
        config = run.read_config() if run.checkpoint.exists() else None
        return _Teacher(given, _checksum(policy.read_bytes()), config, None)
    config = _config(study, f"teacher {name}", {"seed": TEACHER_SEED}, given, changes)
    scored = bool(study.transfer_score and config.steps)
    job = Job(name, config, _digest(config, _checksums(config)), scored=scored)
    return _Teacher(str(folder / "teachers" / job.name), job.digest, config, job)


def _cell(
    study: Study, task: str, name: str, teacher: _Teacher | None, method: str, seed: int
) -> Job:
    taught = {"transfer.teachers": teacher.source} if teacher else {}
    own = {key: each for key, each in study.methods[method].items() if not key.startswith(_TEACHER)}
    layers = study.tasks[task].settings, taught, own, {"seed": seed}
    config = _config(study, f"method {method}", *layers)
    if config.transfer.chosen_method == "scratch":
        config = config.model_copy(update={"transfer": Config().transfer})
    if teacher and config.transfer.teachers == [teacher.source]:
        digest = _digest(config, [teacher.digest])
        return Job(f"{task}-{name}-{method}-{seed}", config, digest, teacher.job)
    return Job(f"{task}-{method}-{seed}", config, _digest(config, _checksums(config)))


def _chance(study: Study, task: str) -> Job:
    config = _config(study, f"task {task}", study.tasks[task].settings, _AT_RANDOM)
    config = config.model_copy(update={"transfer": Config().transfer})
    return Job(f"{task}-random", config, _digest(config, []))


def _config(study: Study, who: str, *layers: Mapping[str, Any]) -> Config:
    # Later layers must also come later in the order of the keys, where they can replace a section.
    overrides: dict[str, Any] = {}
    layers = (_UNLESS_SET, study.settings, *layers)
    for layer in layers:
        overrides = {key: value for key, value in overrides.items() if key not in layer} | {**layer}
    overrides.pop(_LENGTH, None)
    try:
        config = config_sources.build_config(study.config, overrides)
        length = math.prod(_Length.parse({_LENGTH: each.get(_LENGTH, 1)}).length for each in layers)
    except InputError as error:
        raise InputError(f"{who}: {error}") from None
    return config.model_copy(update={"steps": math.ceil(round(config.steps * length, 3))})


def _digest(config: Config, teachers: list[str]) -> str:
    """Defaults are left out, so that a new setting does not outdate stored curves."""
    values = config.model_dump(mode="json", exclude=_NO_BEARING, exclude_defaults=True)
    values["transfer"] = values.get("transfer", {}) | {"teachers": teachers}
    if tracks := values.get("env", {}).get("track"):
        values["env"]["track"] = [
            _track_checksum(each) if is_track_file(each) else each for each in tracks
        ]
    if file := config.reward_file:
        compile_file(file)
        values["env"]["reward"] = _checksum(file.read_bytes())
    return _checksum(json.dumps(values, sort_keys=True).encode())


def _track_checksum(source: str) -> str:
    return _checksum(Track.load(source).rows.round(4).tobytes())


def _checksums(config: Config) -> list[str]:
    return [_checksum(find_policy(each).read_bytes()) for each in config.transfer.teachers]


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]
