"""REPAINT's Algorithm 1: kickstarted iterations alternate with a teacher's best transitions."""

import torch
from torch import Tensor

from slipstream.algorithms.losses import Forward
from slipstream.algorithms.ppo import in_chunks, standardise
from slipstream.transfer.scratch import Lesson, Scratch


def distillation(forward: Forward) -> Tensor:
    """Equation 4.1, summed over the teachers as in A.1."""
    policy, batch, _, student = forward
    terms = [policy.head.cross_entropy(teacher, student).mean() for teacher in batch.targets]
    return torch.stack(terms).sum()


class Repaint(Scratch):
    def lesson(self, iteration: int) -> Lesson:
        if iteration > self.settings.iterations:
            return super().lesson(iteration)
        if iteration % 2 == 0 and self.settings.instance_weight > 0:
            return self._instance_transfer(iteration)
        return self._representation_transfer(iteration)

    @torch.no_grad()
    def _representation_transfer(self, iteration: int) -> Lesson:
        """The student's own rollout, under equation 4.2."""
        lesson = super().lesson(iteration)
        beta = self.settings.beta * self.settings.beta_decay ** (iteration - 1)
        advice = in_chunks(
            lambda seen: [teacher(seen) for teacher in self.teachers], lesson.rollout.observations
        )
        return lesson._replace(
            batch=lesson.batch._replace(targets=advice),
            objective=lesson.objective | {"distillation_loss": (beta, distillation)},
            metrics={"beta": beta},
        )

    def _instance_transfer(self, iteration: int) -> Lesson:
        """A teacher's rollout, scored by the target reward and the student's critic.

        The rollout's log-probabilities are the teacher's, so equation 3.5's ratio is student over
        teacher. The critic is not trained, because these are not the student's returns.
        """
        settings = self.settings
        teacher = self.teachers[(iteration // 2 - 1) % len(self.teachers)]
        rollout = self.open_collector("teacher").collect(teacher)
        batch = self.learner.digest(rollout)
        if settings.threshold_units == "std":
            measured = advantages = standardise(batch.advantages)
        else:
            measured, advantages = (
                batch.advantages,
                batch.advantages / (batch.advantages.std() + 1e-8),
            )
        kept = (measured >= settings.threshold).nonzero()[:, 0]
        _, surrogate = self.learner.objective["policy_loss"]
        return Lesson(
            rollout,
            batch._replace(advantages=advantages).take(kept),
            {"instance_loss": (settings.instance_weight, surrogate)},
            by_student=False,
            metrics={"kept_share": len(kept) / len(measured)},
        )
