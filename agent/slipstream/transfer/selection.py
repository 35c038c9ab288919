"""Which of a teacher's transitions the student learns from."""

import math

import torch
from torch import Tensor

from slipstream.algorithms.losses import Batch
from slipstream.algorithms.ppo import standardise
from slipstream.transfer.settings import TransferSettings


def select(batch: Batch, settings: TransferSettings, generator: torch.Generator) -> Batch:
    """The chosen samples of a batch whose advantages are in the reward's units."""
    if settings.threshold_units == "std":
        measured = advantages = standardise(batch.advantages)
    else:
        measured, advantages = batch.advantages, batch.advantages / (batch.advantages.std() + 1e-8)
    match settings.selection:
        case "threshold":
            rows = (measured >= settings.threshold).nonzero()[:, 0]
        case "absolute":
            rows = (measured.abs() >= settings.threshold).nonzero()[:, 0]
        case "top":
            rows = measured.topk(math.ceil(settings.top_share * len(measured))).indices
        case "prioritised":
            priorities = (measured.abs() + 1e-6) ** settings.priority_exponent
            rows = draw(priorities, generator)
            # Each surrogate is proportional to its advantage, which can so carry the correction.
            advantages = advantages * _corrections(priorities, rows, settings.correction_exponent)
    return batch._replace(advantages=advantages).take(rows)


def draw(chances: Tensor, generator: torch.Generator) -> Tensor:
    """As many rows as there are, with replacement, in proportion to their chances."""
    rows = torch.multinomial(chances.cpu(), len(chances), replacement=True, generator=generator)
    return rows.to(chances.device)


def _corrections(priorities: Tensor, rows: Tensor, exponent: float) -> Tensor:
    """Importance weights, scaled so that the greatest among the drawn rows is 1."""
    corrections: Tensor = (priorities[rows].min() / priorities) ** exponent
    return corrections
