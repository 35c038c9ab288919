"""Checks of a command's files that are quick enough to make before anything heavy is imported."""

import os
from collections.abc import Sequence
from pathlib import Path

from slipstream import storage
from slipstream.errors import InputError
from slipstream.runs.config import Config, RaceConfig
from slipstream.runs.folder import find_policy
from slipstream_sim.racing.tracks.track import Track


def check_tracks(config: Config) -> None:
    for source in config.env.track if isinstance(config.env, RaceConfig) else ():
        Track.load(source)


def check_inputs(config: Config) -> None:
    for source in config.transfer.teachers:
        try:
            storage.load(find_policy(source), "policy")
        except InputError as error:
            raise InputError(f"teacher {error}") from None
    check_tracks(config)


def check_output(location: str | os.PathLike[str], suffixes: Sequence[str]) -> Path:
    """The suffix also keeps a slip of the hand from replacing a policy or a config."""
    path = Path(location).expanduser()
    if path.suffix.lower() not in suffixes or path.is_dir():
        raise InputError(f"{path} must be a file whose name ends in {' or '.join(suffixes)}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}") from None
    return path
