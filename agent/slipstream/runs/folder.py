"""The files of a run."""

import itertools
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from slipstream import storage
from slipstream.deepracer import archive
from slipstream.errors import InputError
from slipstream.runs import reward_files, yaml_files
from slipstream.runs.config import Config
from slipstream_sim.racing.settings import is_reward_file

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
        self.previous_checkpoint = self.path / "checkpoint.previous.safetensors"
        self.reward_function = self.path / "reward_function.py"
        self.reward_log = self.path / "reward.log"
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
        if isinstance(env := values.get("env"), dict) and is_reward_file(env.get("reward")):
            env["reward"] = str((self.path / env["reward"]).resolve())
        try:
            return Config.parse(values)
        except InputError as error:
            raise InputError(f"{self.config}: {error}") from None

    def write_config(self, config: Config) -> None:
        """The run keeps its own copy of a reward file, since people go on editing theirs."""
        values = config.model_dump(mode="json")
        if config.reward_file:
            reward_files.trust(source := config.reward_file.read_bytes())
            with storage.replacing(self.reward_function) as partial:
                partial.write_bytes(source)
            values["env"]["reward"] = self.reward_function.name
        with storage.replacing(self.config) as partial:
            partial.write_text(yaml_files.dump(values), encoding="utf-8")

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
    """A policy file itself, a run's best policy or else its last, or a DeepRacer model."""
    run = RunFolder(source)
    for path in (run.path, run.best_policy, run.last_policy, archive.find_graph(run.path)):
        if path and path.is_file():
            return path
    problem = "holds no saved policy" if run.path.is_dir() else "does not exist"
    raise InputError(f"{run.path} {problem}")
