"""A study as its YAML file gives it."""

import os
from collections.abc import Mapping
from importlib import resources
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from slipstream.errors import InputError
from slipstream.runs import config_sources, yaml_files
from slipstream.transfer.methods import METHODS
from slipstream_sim.settings import Settings, as_list, unknown

MAX_SEEDS = 100
Label = Annotated[str, Field(pattern=r"^\w[\w.+-]{0,39}$")]


def _dotted(overrides: dict[str, Any]) -> dict[str, Any]:
    """Spell `env: {track: oval}` as `env.track: oval`, so that layers merge key by key."""
    dotted: dict[str, Any] = {}
    for key, value in overrides.items():
        section = isinstance(value, dict) and "." not in key
        dotted |= (
            {f"{key}.{name}": each for name, each in value.items()} if section else {key: value}
        )
    return dotted


Overrides = Annotated[dict[str, Any], AfterValidator(_dotted)]


class Task(Settings):
    settings: Overrides = {}
    """Of this task's students."""
    teachers: Annotated[list[str], BeforeValidator(as_list)] | None = None
    """Each gives a row. `null` is all of them."""
    methods: Annotated[list[str], BeforeValidator(as_list)] | None = None
    """Those to run beside the baseline. `null` is all of them."""


class TransferScore(Settings):
    until: float | None = None
    """Areas end where the baseline first averages this score. `null` takes whole curves."""


class Study(Settings):
    name: str = Field("study", pattern=r"^[^/\\]+$")
    """The preset's or file's name; `runs/NAME-study` is the default folder."""
    config: str
    """The preset, YAML file or gymnasium id that every run starts from."""
    settings: Overrides = {}
    """Of every run, the teachers' included. `threads` is 1 and `evaluation.rules` is `lap`, unless
    set here.
    """
    teachers: dict[Label, str | Overrides] = {}
    """By name: a finished run, or the settings to train it with. `{steps: 0}` is an untrained
    control.
    """
    tasks: Annotated[dict[Label, Task], Field(min_length=1)] = {"target": Task()}
    """The students' tasks, by name. Each task and teacher makes a row."""
    methods: Annotated[dict[Label, Overrides], Field(min_length=1)]
    """Names of transfer methods, or settings by label. The first is the baseline. Keys under
    `teacher`, such as `teacher.augmentation.kind`, change how that method's teacher is trained.
    """
    transfer_score: TransferScore | None = None
    """`{}` adds transfer scores, and `{until: 15}` ends them where the baseline first averages 15.
    """
    seeds: list[Annotated[int, Field(ge=0)]] = Field([0, 1, 2], min_length=1, max_length=MAX_SEEDS)
    """How many, up to 100, or which. Teachers use seed 1000."""
    curves: str | None = None
    """A folder of curves. A cell whose curve is there is not trained again."""
    workers: int | None = Field(None, ge=1, le=1024)
    """Runs side by side, each on one thread. `null` is one for each core."""

    @field_validator("methods", mode="before")
    @classmethod
    def _by_name(cls, value: Any) -> Any:
        if isinstance(value, Mapping):
            return value
        return {str(name): {"transfer.method": name} for name in as_list(value)}

    @field_validator("seeds", mode="before")
    @classmethod
    def _counted(cls, value: Any) -> Any:
        if isinstance(value, list) and len(set(map(str, value))) < len(value):
            raise ValueError("a seed is given twice")
        return list(range(min(value, MAX_SEEDS + 1))) if isinstance(value, int) else value

    @model_validator(mode="after")
    def _known_names(self) -> Self:
        # A task may name a method that an override has since left out.
        methods = [*self.methods, *METHODS]
        for task in self.tasks.values():
            uses = (
                ("teacher", task.teachers, list(self.teachers)),
                ("method", task.methods, methods),
            )
            for kind, names, known in uses:
                for name in names or ():
                    if name not in known:
                        raise ValueError(unknown(kind, name, known))
        return self


def study_presets() -> dict[str, Path]:
    folder = Path(str(resources.files("slipstream_configs.studies")))
    return {file.stem: file for file in sorted(folder.glob("*.yaml"))}


def read_study(
    source: str | os.PathLike[str] | Mapping[str, Any], overrides: Mapping[str, Any]
) -> Study:
    """An override is the study's if it is one of its keys, and otherwise goes to every run."""
    own = {key: value for key, value in overrides.items() if key in Study.model_fields}
    study = Study.parse(_read(source) | _anchored(own, Path.cwd()))
    rest = {key: value for key, value in overrides.items() if key not in own}
    settings = study.settings | config_sources.anchored_overrides(_dotted(rest), Path.cwd())
    return study.model_copy(update={"settings": settings})


def _read(source: str | os.PathLike[str] | Mapping[str, Any]) -> dict[str, Any]:
    if isinstance(source, Mapping):
        values = _anchored(dict(source), Path.cwd())
    else:
        path = study_presets().get(os.fspath(source), Path(source).expanduser())
        path = path / "study.yaml" if path.is_dir() else path
        if not (path.exists() or path.suffix):
            raise InputError(unknown("study", source, [*study_presets(), "a YAML file"]))
        values = {"name": path.stem} | _anchored(yaml_files.read_mapping(path), path.parent)
    if (base := values.pop("base", None)) is None:
        return values
    if str(base) not in study_presets():
        raise InputError(unknown("study", base, study_presets()))
    below = _read(str(base))
    if isinstance(values.get("settings"), dict):
        values["settings"] = _dotted(below.get("settings", {})) | _dotted(values["settings"])
    return below | values


def _anchored(values: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Paths start at the file's folder. Whatever has the wrong form is left for `Study`."""

    def path(name: Any) -> Any:
        given = isinstance(name, str | os.PathLike)
        return str((folder / Path(name).expanduser()).resolve()) if given else name

    def overrides(given: Any) -> Any:
        return (
            config_sources.anchored_overrides(given, folder) if isinstance(given, dict) else given
        )

    def each(key: str, change: Any) -> None:
        if isinstance(values.get(key), dict):
            values[key] = {name: change(item) for name, item in values[key].items()}

    values = values | {key: path(values[key]) for key in ("curves",) if key in values}
    if Path(config := str(values.get("config"))).suffix.lower() in (".yaml", ".yml"):
        values["config"] = path(config)
    if "settings" in values:
        values["settings"] = overrides(values["settings"])
    each("teachers", lambda teacher: overrides(path(teacher)))
    each("methods", overrides)
    each(
        "tasks",
        lambda task: (
            task | {"settings": overrides(task.get("settings", {}))}
            if isinstance(task, dict)
            else task
        ),
    )
    return values
