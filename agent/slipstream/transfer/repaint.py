"""REPAINT: kickstarting on the student's rollouts, and learning from a teacher's best steps."""

from slipstream.algorithms.losses import Batch, Part
from slipstream.algorithms.ppo import PPO
from slipstream.transfer.distillation import advice, with_distillation
from slipstream.transfer.scratch import Lesson, Scratch, numbered
from slipstream.transfer.selection import select


class Repaint(Scratch):
    """Algorithm 1: the two kinds of iteration alternate."""

    learner: PPO

    def lesson(self, iteration: int) -> Lesson:
        if iteration > self.settings.iterations:
            return super().lesson(iteration)
        return self.taught(iteration)

    def taught(self, iteration: int) -> Lesson:
        own, theirs = self.settings.ratio
        cycle, place = divmod(iteration - 1, own + theirs)
        if place >= own and self.settings.instance_weight > 0:
            return self.instance_transfer(turn=cycle * theirs + place - own)
        return self.representation_transfer(iteration)

    def representation_transfer(self, iteration: int) -> Lesson:
        """The student's own rollout, under equations 4.2 and A.1."""
        rollout = self.student_drives()
        betas = dict(enumerate(self.settings.betas(iteration, len(self.teachers))))
        batch, objective, _ = with_distillation(
            self.own_part(rollout), advice(self.teachers, rollout), betas
        )
        alpha = self.settings.representation_weight
        objective = {
            name: (weight * (1.0 if name in ("value_loss", "state_loss") else alpha), loss)
            for name, (weight, loss) in objective.items()
        }
        metrics = {numbered("beta", teacher): beta for teacher, beta in betas.items()}
        return Lesson([Part(batch, objective)], rollout, metrics=metrics)

    def instance_transfer(self, turn: int) -> Lesson:
        """A teacher's rollout, scored by the target reward and the student's critic."""
        rollout = self.teacher_drives(turn % len(self.teachers))
        kept = select(self.learner.digest(rollout), self.settings, self.learner.generator)
        metrics = {"kept_share": len(kept.actions) / rollout.rewards.size}
        return Lesson([self.instance_part(kept)], None, [rollout], metrics)

    def instance_part(self, batch: Batch) -> Part:
        """The log-probabilities are the teacher's, so the ratio is student over teacher.

        The critic is not trained, because these are not the student's returns.
        """
        _, surrogate = self.learner.objective["policy_loss"]
        return Part(batch, {"instance_loss": (self.settings.instance_weight, surrogate)})


class Integrated(Repaint):
    """Algorithm 2: both kinds of gradient in every step."""

    def taught(self, iteration: int) -> Lesson:
        own = self.representation_transfer(iteration)
        if self.settings.instance_weight == 0:
            return own
        theirs = self.instance_transfer(turn=iteration - 1)
        return Lesson(
            own.parts + theirs.parts, own.own, theirs.others, own.metrics | theirs.metrics
        )
