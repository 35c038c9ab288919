"""Plain PPO, and the shape that every transfer method gives to an iteration."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from slipstream.algorithms.losses import Batch, Objective
from slipstream.algorithms.ppo import PPO
from slipstream.algorithms.rollout import Collector, Rollout
from slipstream.policy.policy import Policy
from slipstream.transfer.settings import TransferSettings


class Lesson(NamedTuple):
    """What the learner is to learn from in one iteration."""

    rollout: Rollout
    batch: Batch
    objective: Objective
    by_student: bool
    """Whether the rollout shows the student's own performance."""
    metrics: dict[str, float]


class Scratch:
    """The student learns from its own experience. Other methods override `lesson`."""

    def __init__(
        self,
        learner: PPO,
        open_collector: Callable[[str], Collector],
        teachers: Sequence[Policy],
        settings: TransferSettings,
    ) -> None:
        """`open_collector` gives the environments kept under a name, starting them if need be."""
        self.learner, self.open_collector = learner, open_collector
        self.teachers, self.settings = teachers, settings

    def lesson(self, iteration: int) -> Lesson:
        """Iterations count from 1."""
        rollout = self.open_collector("student").collect(self.learner.policy)
        return Lesson(rollout, self.learner.digest_own(rollout), self.learner.objective, True, {})
