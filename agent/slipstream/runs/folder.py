"""The files of a run."""

import itertools
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from slipstream import storage
from slipstream.errors import InputError
from slipstream.runs import yaml_files
from slipstream.runs.config import Config

_LOCK = ".lock"


class RunFolder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser()
        self.config = self.path / "config.yaml"
        self.metrics = self.path / "metrics.csv"
        self.episodes = self.path / "episodes.csv"
        self.tensorboard = self.path / "tensorboard"
        self.best_policy = self.path / "best.safetensors"
        self.last_policy = self.path / "last.safetensors"
        self.best_evaluation = self.path / "evaluation.safetensors"
        self.checkpoint = self.path / "checkpoint.safetensors"
        self.report = self.path / "report.html"

    @classmethod
    def unused(cls, name: str) -> "RunFolder":
        """`runs/NAME`, or the first free one of `runs/NAME-2`, `runs/NAME-3` and so on."""
        names = itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2)))
        return cls(next(path for each in names if not (path := Path("runs", each)).exists()))

    def read_config(self) -> Config:
        if not self.config.is_file():
            problem = "has no config.yaml" if self.path.is_dir() else "is not a folder"
            raise InputError(f"{self.path} is not a run: it {problem}")
        values = yaml_files.read_mapping(self.config)
        try:
            return Config.parse(values)
        except InputError as error:
            raise InputError(f"{self.config}: {error}") from None

    def write_config(self, config: Config) -> None:
        with storage.replacing(self.config) as partial:
            partial.write_text(yaml_files.dump(config.model_dump(mode="json")), encoding="utf-8")

    def require_empty(self) -> None:
        if self.config.exists():
            raise InputError(
                f"{self.path} already holds a run; add --resume, or choose another --out"
            )
        if self.path.is_file() or any(
            not path.name.startswith(".") for path in self.path.glob("*")
        ):
            raise InputError(f"{self.path} is not an empty folder; choose another --out")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Create the folder, and keep other commands from training in it."""
    lock = filelock.FileLock(folder / _LOCK, blocking=False)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except filelock.Timeout:
        raise InputError(f"another command is training in {folder}") from None
    except OSError as error:
        raise InputError(f"{folder} cannot be written: {error.strerror}") from None
    try:
        yield
    finally:
        lock.release()


def find_policy(source: str | os.PathLike[str]) -> Path:
    """A policy file itself, or a run's best policy, or its last if none was evaluated yet."""
    run = RunFolder(source)
    for path in (run.path, run.best_policy, run.last_policy):
        if path.is_file():
            return path
    problem = "holds no saved policy" if run.path.is_dir() else "does not exist"
    raise InputError(f"{run.path} {problem}")
