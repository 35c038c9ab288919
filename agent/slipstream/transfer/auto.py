"""Transfer that tunes itself: it auditions its teachers, leans on the useful ones, and lets go."""

import copy
import math
from typing import NamedTuple

import torch

from slipstream.algorithms.learner import in_chunks
from slipstream.algorithms.losses import Part
from slipstream.algorithms.ppo import PPO
from slipstream.algorithms.rollout import Rollout
from slipstream.policy.policy import Policy
from slipstream.transfer import auditions
from slipstream.transfer.auditions import Worth
from slipstream.transfer.distillation import advice, with_distillation
from slipstream.transfer.scratch import Lesson, Scratch, numbered

_SHARES = (0.5, 0.0)
"""Of a teacher's preferences. The student gets the least that does as well as all of them."""
_LEAST_STD = 0.15
"""As a share of the student's own. A finished teacher explores too little for a new task, and a
taught student whose actions grow narrower than this starts to unlearn.
"""
_CRITIC_ITERATIONS = 8
_CRITIC_STEPS, _LEAST_ROUNDS, _MOST_ROUNDS = 190, 3, 8
"""In each of those iterations: gradient steps to aim at, in rounds within these bounds."""
_IMITATION_STEPS = 600
_LEAST_SLOPE = 0.5
"""Of tanh, on average. Copies of Reachers at 0.7 go on learning, and one of an Ant at 0.3 not."""


class Verdict(NamedTuple):
    """On a teacher that is worth learning from."""

    teacher: int
    share: float
    worth: float
    lead: float
    """Over the untrained student. It is 0 if rewards were too rare to tell them apart."""


def _saturated(model: Policy, trial: Rollout) -> bool:
    """Whether long training has left its last hidden layer too flat to learn much more."""
    network = model.spec.network
    if network.activation != "tanh" or not network.dense:
        return False
    slopes = in_chunks(lambda seen: [1 - model.features(seen) ** 2], trial.observations)[0]
    return slopes.mean().item() < _LEAST_SLOPE


class Auto(Scratch):
    learner: PPO

    def lesson(self, iteration: int) -> Lesson:
        learner = self.learner
        trials = [] if self.memory else self._audition()
        if self.memory["taught"]:
            self._soften(learner.policy, 1.0)
        rollout = self.student_drives()
        if self.memory["taught"] and iteration <= _CRITIC_ITERATIONS:
            # A novice critic would steer a capable actor astray.
            rounds = math.ceil(_CRITIC_STEPS / self._gradient_steps(rollout))
            learner.fit_critic(rollout, min(max(rounds, _LEAST_ROUNDS), _MOST_ROUNDS))
        part = self.own_part(rollout)

        ours = Worth.of(rollout, learner.settings.discount)
        verdicts = [Verdict(*each) for each in self.memory["verdicts"]]
        betas = {each.teacher: self._beta(each, ours, iteration) for each in verdicts}
        self.memory["verdicts"] = kept = [each for each in verdicts if betas[each.teacher]]
        if kept:
            mentors = [self._softened(each.teacher, each.share) for each in kept]
            weights = {each.teacher: betas[each.teacher] for each in kept}
            part = with_distillation(part, advice(mentors, rollout), weights)
        metrics = {numbered("beta", teacher): beta for teacher, beta in betas.items()}
        findings = self.memory["findings"] if iteration == 1 else {}
        return Lesson([part], rollout, trials, metrics | findings)

    def _beta(self, verdict: Verdict, ours: Worth, iteration: int) -> float:
        """The share of the teacher's first lead that is left. Once it is 0, it stays so."""
        if verdict.lead:
            return min(max(verdict.worth - ours.value - ours.error, 0) / verdict.lead, 1)
        scheduled = self.settings.betas(iteration, len(self.teachers))[verdict.teacher]
        return scheduled if iteration <= self.settings.iterations else 0.0

    def _audition(self) -> list[Rollout]:
        """Judge every teacher, and start the student from the best."""
        student, collector = self.learner.policy, self.open_collector("audition", auditions.SIZE)
        trials: list[Rollout] = []

        def worth(policy: Policy) -> Worth:
            collector.rewind()
            trials.append(copy.deepcopy(collector.collect(policy)))
            return Worth.of(trials[-1], self.learner.settings.discount)

        novice = worth(student)
        own, verdicts, findings = [], [], {"audition/student": novice.value}
        for teacher in range(len(self.teachers)):
            share, best = 1.0, worth(self._softened(teacher, 1.0))
            own.append(trials[-1])
            findings[numbered("audition/teacher", teacher)] = best.value
            # Dropping a good teacher costs far more than taking a useless one.
            if best.beats(novice, errors=1):
                for less in _SHARES:
                    if best.beats(tried := worth(self._softened(teacher, less)), errors=2):
                        break
                    share, best = less, max(best, tried, key=lambda each: each.value)
            elif best.value != novice.value:
                continue
            verdicts.append(Verdict(teacher, share, best.value, best.value - novice.value))
            findings[numbered("audition/share", teacher)] = share

        if chosen := max(verdicts, key=lambda each: each.worth, default=None):
            model = self._softened(chosen.teacher, chosen.share)
            if student.spec.differences(model.spec) or _saturated(model, own[chosen.teacher]):
                self._imitate(model, trials)
            else:
                student.act_like(model)
                verdicts.remove(chosen)
        self.memory = {"taught": bool(chosen), "verdicts": verdicts, "findings": findings}
        return trials

    def _imitate(self, model: Policy, trials: list[Rollout]) -> None:
        """Stand in for copying a teacher whose network is another, or is saturated."""
        learner = self.learner
        learner.policy.head.spread_like(model.head)
        for trial in trials:
            learner.policy.senses.update(trial.observations)
        parts = [
            with_distillation(Part(learner.digest(trial), {}), advice([model], trial), {0: 1.0})
            for trial in trials
        ]
        for turn in range(math.ceil(_IMITATION_STEPS / self._gradient_steps(trials[0]))):
            learner.update([parts[turn % len(parts)]], 0)

    def _gradient_steps(self, rollout: Rollout) -> int:
        settings = self.learner.settings
        return settings.passes * math.ceil(rollout.rewards.size / settings.minibatch)

    def _softened(self, teacher: int, share: float) -> Policy:
        self._soften(policy := copy.deepcopy(self.teachers[teacher]), share)
        return policy

    @torch.no_grad()
    def _soften(self, policy: Policy, share: float) -> None:
        least_std = _LEAST_STD * self.learner.policy.spec.network.initial_std
        policy.head.soften(share, math.log(least_std))
