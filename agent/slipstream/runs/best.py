"""Storing a run's best policy, with what its evaluation saw."""

from collections.abc import Mapping
from typing import Any

from torch import Tensor

from slipstream import storage
from slipstream.policy.bank import thinned
from slipstream.policy.policy import Policy
from slipstream.runs.evaluation import Scorecard
from slipstream.runs.folder import RunFolder
from slipstream_sim.arrays import Arrays

_DRAWN = 500


def keep_as_best(
    folder: RunFolder, policy: Policy, card: Scorecard, steps: int, findings: Mapping[str, Any]
) -> None:
    """`findings` are for the report."""
    policy.save(folder.best_policy, card.bank.features())
    record = {"steps": steps, "summary": card.summary(), "recording": card.recording()}
    storage.save(folder.best_evaluation, "evaluation", record | dict(findings))


def drawn_features(source: Tensor, before: Tensor, after: Tensor) -> Arrays:
    """Some features of the source world, and of the target world before and after transfer."""
    features = {"source": source, "before": before, "after": after}
    return {name: thinned(rows.cpu(), _DRAWN).half().numpy() for name, rows in features.items()}
