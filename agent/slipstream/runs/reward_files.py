"""Which reward files may run without being asked for: those that this user has trained with."""

import contextlib
import hashlib
import logging
from pathlib import Path

import platformdirs

from slipstream.runs.config import Config, RaceConfig


def _mark(source: bytes) -> Path:
    folder = platformdirs.user_state_path("slipstream") / "reward_files"
    return folder / hashlib.sha256(source).hexdigest()


def trust(source: bytes) -> None:
    # Without a home to write to, the file has to be named each time.
    with contextlib.suppress(OSError):
        (mark := _mark(source)).parent.mkdir(parents=True, exist_ok=True)
        mark.touch()


def objection(config: Config) -> str | None:
    """Why a stored run's reward file is not to be run, if it is not."""
    if (path := config.reward_file) is None or (
        path.is_file() and _mark(path.read_bytes()).exists()
    ):
        return None
    return f"{path} is code that you have not trained with; to run it, add env.reward={path}"


def without_strangers_code(config: Config) -> Config:
    """The same config, but for a reward file that is not to be run."""
    if (reason := objection(config)) is None:
        return config
    logging.getLogger(__name__).warning("Returns are of the default reward: %s", reason)
    env = config.env.model_copy(update={"reward": RaceConfig().reward})
    return config.model_copy(update={"env": env})
