"""Storing a run's best policy, with what its evaluation saw."""

from torch import Tensor

from slipstream import storage
from slipstream.policy.bank import thinned
from slipstream.policy.policy import Policy
from slipstream.runs.evaluation import Scorecard
from slipstream.runs.folder import RunFolder

_DRAWN = 500


def keep_as_best(
    folder: RunFolder,
    policy: Policy,
    card: Scorecard,
    steps: int,
    before: tuple[Tensor, Tensor] | None = None,
    after: Tensor | None = None,
) -> None:
    """`before` is a teacher's features of the source and the target, and `after` this policy's
    of the target, if the card is not of the target.
    """
    visited = card.bank.features()
    policy.save(folder.best_policy, visited)
    record = {"steps": steps, "summary": card.summary(), "recording": card.recording()}
    if before:
        features = zip(
            ("source", "before", "after"),
            (*before, visited if after is None else after),
            strict=True,
        )
        record["features"] = {
            name: thinned(rows.cpu(), _DRAWN).half().numpy() for name, rows in features
        }
    storage.save(folder.best_evaluation, "evaluation", record)
