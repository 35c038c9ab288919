"""Pulling the student towards its teachers, on the student's own samples."""

from collections.abc import Mapping, Sequence
from functools import partial

import torch
from torch import Tensor

from slipstream.algorithms.learner import in_chunks
from slipstream.algorithms.losses import Forward, Part
from slipstream.algorithms.rollout import Rollout
from slipstream.policy.policy import Policy
from slipstream.transfer.scratch import numbered


def cross_entropy(forward: Forward, target: int) -> Tensor:
    """REPAINT's equation 4.1."""
    teacher = forward.batch.targets[target]
    return forward.policy.head.cross_entropy(teacher, forward.distribution).mean()


@torch.no_grad()
def advice(teachers: Sequence[Policy], rollout: Rollout) -> list[Tensor]:
    """Each teacher's distribution on the raw observations, through its own preprocessing."""
    return in_chunks(lambda seen: [teacher(seen) for teacher in teachers], rollout.observations)


def with_distillation(part: Part, targets: list[Tensor], betas: Mapping[int, float]) -> Part:
    """Equation A.1, with a β for each target, by its teacher's number."""
    losses = {
        numbered("distillation_loss", teacher): (beta, partial(cross_entropy, target=target))
        for target, (teacher, beta) in enumerate(betas.items())
    }
    return Part(part.batch._replace(targets=targets), part.objective | losses)
