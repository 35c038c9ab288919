"""Checks of a command's files that are quick enough to make before anything heavy is imported."""

import os
from collections.abc import Sequence
from pathlib import Path

from slipstream import storage
from slipstream.deepracer import archive
from slipstream.errors import InputError
from slipstream.runs.config import Config, RaceConfig
from slipstream.runs.folder import find_policy
from slipstream_sim.racing.settings import RaceSettings
from slipstream_sim.racing.tracks.track import Track

_TRIAL_STEPS = 60


def check_tracks(config: Config) -> None:
    for source in config.env.track if isinstance(config.env, RaceConfig) else ():
        Track.load(source)


def check_inputs(config: Config) -> None:
    for source in config.transfer.teachers:
        try:
            if archive.is_model(path := find_policy(source)):
                archive.read_model(path)
            else:
                storage.load(path, "policy")
        except InputError as error:
            raise InputError(f"teacher {error}") from None
    check_tracks(config)
    if config.reward_file:
        _try_reward(config)


def _try_reward(config: Config) -> None:
    """Random actions end an episode or two, which is where many reward functions go wrong."""
    from slipstream_sim.racing.env import RaceEnv

    settings = config.in_twin().env.model_dump(include=set(RaceSettings.model_fields))
    with RaceEnv(**settings) as env:
        env.reset(seed=0)
        env.action_space.seed(0)
        for _ in range(_TRIAL_STEPS):
            if any(env.step(env.action_space.sample())[2:4]):
                env.reset()


def check_output(location: str | os.PathLike[str], suffixes: Sequence[str]) -> Path:
    """The suffix also keeps a slip of the hand from replacing a policy or a config."""
    path = Path(location).expanduser()
    if not path.name.lower().endswith(tuple(suffixes)) or path.is_dir():
        raise InputError(f"{path} must be a file whose name ends in {' or '.join(suffixes)}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}") from None
    return path
