"""Opening a policy, ours or DeepRacer's, and the config that goes with it."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from slipstream.deepracer import archive
from slipstream.errors import InputError
from slipstream.runs import config_sources, reward_files
from slipstream.runs.config import Config
from slipstream.runs.folder import RunFolder

if TYPE_CHECKING:
    from slipstream.policy.policy import Policy


def open_policy(path: Path) -> "Policy":
    if not archive.is_model(path):
        from slipstream.policy.policy import Policy

        return Policy.load(path)
    model = archive.read_model(path)

    from slipstream.deepracer.graph_policy import GraphPolicy

    try:
        return GraphPolicy(model)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def config_of(path: Path, overrides: Mapping[str, Any]) -> Config:
    """For evaluating a policy, one lap at a time unless the overrides say otherwise."""
    if archive.is_model(path):
        race = archive.read_model(path).metadata.race()
        config = config_sources.build_config("time_trial", {"env": race})
    else:
        config = RunFolder(path.parent).read_config()
    if not config_sources.names_reward(overrides):
        config = reward_files.without_strangers_code(config)
    laps = config_sources.with_overrides(config.for_evaluation(), {"evaluation.rules": "lap"})
    return config_sources.with_overrides(laps, overrides)


def require_own(path: Path, purpose: str) -> None:
    if archive.is_model(path):
        raise InputError(
            f"{path} is a DeepRacer model, and {purpose} needs a policy that Slipstream trained. "
            "It can teach one, with transfer.method=auto"
        )
