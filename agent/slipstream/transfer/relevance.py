"""Relevance-based transfer (Lazaric, Restelli and Bonarini, 2008), beside kickstarting."""

from typing import NamedTuple

import torch
from torch import Tensor

from slipstream.algorithms.learner import in_chunks
from slipstream.algorithms.losses import Batch
from slipstream.algorithms.ppo import standardise
from slipstream.algorithms.rollout import Rollout
from slipstream.transfer.repaint import Repaint
from slipstream.transfer.scratch import Lesson
from slipstream.transfer.selection import draw

_MOST_TARGETS, _CHUNK = 4096, 1024
_WIDTH = 0.5
"""Of the Gaussian kernels, in standard deviations of the target samples."""


class Samples(NamedTuple):
    causes: Tensor
    """State and action."""
    effects: Tensor
    """Change of state, and reward."""


def log_relevance(source: Samples, target: Samples) -> Tensor:
    """−((c − 1) / d)² for each source sample, from its compliance c and mean distance d."""
    found = []
    for causes, effects in zip(*(each.split(_CHUNK) for each in source), strict=True):
        apart = _distances(causes, target.causes)
        nearby = (-((apart / _WIDTH) ** 2)).softmax(dim=1)
        agreement = (-((_distances(effects, target.effects) / _WIDTH) ** 2)).exp()
        compliance, distance = (nearby * agreement).sum(dim=1), (nearby * apart).sum(dim=1)
        found.append(-(((compliance - 1) / (distance + 1e-6)) ** 2))
    return torch.cat(found)


def _distances(points: Tensor, others: Tensor) -> Tensor:
    """Root mean square over the features, each in units of its spread among `others`."""
    spread = others.std(dim=0, correction=0)
    scale = torch.where(spread > 1e-6, spread, 1.0) * points.shape[1] ** 0.5
    # As a matrix product, rounding would swamp the least distances, which matter most.
    return torch.cdist(points / scale, others / scale, compute_mode="donot_use_mm_for_euclid_dist")


class Relevance(Repaint):
    """Both drive in each iteration, since a teacher's samples are judged against the student's."""

    @torch.no_grad()
    def taught(self, iteration: int) -> Lesson:
        lesson = self.representation_transfer(iteration)
        assert lesson.own
        stride = -(-lesson.own.rewards.size // _MOST_TARGETS)
        target = self._samples(lesson.own, lesson.parts[0].batch)
        rollout = self.teacher_drives((iteration - 1) % len(self.teachers))
        batch = self.learner.digest(rollout)
        relevance = log_relevance(
            self._samples(rollout, batch), Samples(*(each[::stride] for each in target))
        )
        rows = draw(relevance.softmax(dim=0), self.learner.generator)
        drawn = batch._replace(advantages=standardise(batch.advantages)).take(rows)
        metrics = lesson.metrics | {"kept_share": len(rows.unique()) / len(rows)}
        return Lesson([*lesson.parts, self.instance_part(drawn)], lesson.own, [rollout], metrics)

    def _samples(self, rollout: Rollout, batch: Batch) -> Samples:
        policy, inputs = self.learner.policy, batch.states or batch.inputs
        if any(each.dim() > 2 for each in inputs):
            inputs = in_chunks(
                lambda seen: [policy.critic(policy.senses(seen))], rollout.observations
            )
        states = torch.cat(inputs, dim=1)
        actions = batch.actions
        if choices := policy.spec.action.choices:
            actions = torch.nn.functional.one_hot(actions, choices)
        # Where the next row is another episode's, the sample is judged by its reward alone.
        continues = torch.from_numpy(~(rollout.ended | rollout.cut)).reshape(-1, 1)
        changes = (states.roll(-rollout.rewards.shape[1], dims=0) - states) * continues.to(states)
        rewards = torch.from_numpy(rollout.rewards).reshape(-1, 1).to(states)
        return Samples(torch.cat([states, actions], dim=1), torch.cat([changes, rewards], dim=1))
