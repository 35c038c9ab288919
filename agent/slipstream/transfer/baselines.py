"""The simpler ways to use a teacher, which REPAINT is compared with."""

import math

import torch

from slipstream.algorithms.losses import Part
from slipstream.algorithms.ppo import standardise
from slipstream.errors import InputError
from slipstream.transfer.repaint import Repaint
from slipstream.transfer.scratch import Lesson, Scratch


class Kickstarting(Repaint):
    """The teacher never drives."""

    def taught(self, iteration: int) -> Lesson:
        return self.representation_transfer(iteration)


class InstanceTransfer(Repaint):
    """Algorithm 1 without the cross-entropy."""

    def representation_transfer(self, iteration: int) -> Lesson:
        return Scratch.lesson(self, iteration)


class WarmStart(Scratch):
    """The student begins as a copy of its teacher."""

    def prepare(self) -> None:
        (teacher,), student = self.teachers, self.learner.policy
        if differences := student.spec.differences(teacher.spec):
            raise InputError(
                f"{self.settings.chosen_method} needs the teacher's own network, "
                f"but {'; '.join(differences)}"
            )
        student.become(teacher)


class Naive(WarmStart):
    """Also across games. Where their actions differ, the last layer starts fresh."""

    needs_same_actions = False


class JumpStart(Scratch):
    """A teacher drives a shrinking first part of each episode, and the student learns the rest."""

    def lesson(self, iteration: int) -> Lesson:
        settings, learner = self.settings, self.learner
        if iteration > settings.iterations:
            return super().lesson(iteration)
        guided = math.ceil(settings.guide_steps * (1 - (iteration - 1) / settings.iterations))
        guide = self.teachers[(iteration - 1) % len(self.teachers)]
        rollout = self.open_collector("student").collect(
            learner.policy, learner.settings.rollout_episodes, guide, guided
        )
        rows = torch.from_numpy(rollout.ages.ravel() >= guided).nonzero()[:, 0]
        batch = learner.digest_own(rollout).take(rows.to(learner.policy.device))
        part = Part(batch._replace(advantages=standardise(batch.advantages)), learner.objective)
        return Lesson([part], None, [rollout], {"guided_steps": guided})
