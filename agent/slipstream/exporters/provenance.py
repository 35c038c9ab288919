"""Where an export came from. It names no folder of the machine that made it."""

import hashlib
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from slipstream import storage
from slipstream.runs.config import RaceConfig
from slipstream.runs.folder import RunFolder


def provenance(policy_file: Path) -> dict[str, Any]:
    found: dict[str, Any] = {
        "version": version("slipstream-racing"),
        "exported": datetime.now(UTC).isoformat(timespec="seconds"),
        "policy_sha256": _checksum(policy_file),
    }
    if not (run := RunFolder(policy_file.parent)).config.exists():
        return found
    config = run.read_config()
    found |= {"name": config.name, "seed": config.seed, "method": config.transfer.chosen_method}
    if isinstance(config.env, RaceConfig):
        found["tracks"] = [Path(each).name for each in config.env.track]
        file = config.reward_file
        found["reward"] = {"sha256": _checksum(file)} if file else config.env.reward
    if policy_file == run.best_policy and run.best_evaluation.exists():
        best = storage.load(run.best_evaluation, "evaluation")
        found |= {"steps": best["steps"], "evaluation": best["summary"]}
    return found


def _checksum(path: Path) -> str | None:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else None
