"""Plain learning, and the shape that every transfer method gives to an iteration."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from torch import Tensor

from slipstream.algorithms.learner import Learner
from slipstream.algorithms.losses import Part
from slipstream.algorithms.rollout import Experience, Rollout
from slipstream.policy.policy import Policy
from slipstream.transfer.settings import TransferSettings

type Size = tuple[int, int]
"""At most this many environments, and the steps of a rollout over all of them."""


class CollectorOpener(Protocol):
    def __call__(self, name: str, size: Size | None = None) -> Experience:
        """The environments kept under a name, started if need be. By default, as the student's."""


class Lesson(NamedTuple):
    """What the learner is to learn from in one iteration."""

    parts: list[Part]
    """Each gradient step takes a minibatch from every part."""
    own: Rollout | None
    """The rollout that shows the student's own performance."""
    others: Sequence[Rollout] = ()
    """Any others that were driven. Their steps count too."""
    metrics: dict[str, float] = {}


def numbered(name: str, teacher: int) -> str:
    """`beta`, `beta_2`, `beta_3` and so on."""
    return f"{name}_{teacher + 1}" if teacher else name


class Scratch:
    """The student learns from its own experience. Other methods override `lesson`."""

    needs_same_actions = True
    needs_features = False
    """Whether teachers must come with `visited`."""

    def __init__(
        self,
        learner: Learner,
        open_collector: CollectorOpener,
        teachers: Sequence[Policy],
        settings: TransferSettings,
    ) -> None:
        self.learner, self.open_collector = learner, open_collector
        self.teachers, self.settings = teachers, settings
        self.memory: dict[str, Any] = {}
        """Plain values that a method keeps between iterations. Checkpoints hold them."""
        self.prepare()

    def prepare(self) -> None:
        """Check the teachers, and set the student's first weights."""

    def lesson(self, iteration: int) -> Lesson:
        """Iterations count from 1."""
        rollout = self.student_drives()
        return Lesson([self.own_part(rollout)], rollout)

    def metrics(self) -> dict[str, float]:
        """On the gradient steps of the last lesson."""
        return {}

    def features_before(self) -> tuple[Tensor, Tensor] | None:
        """A teacher's features of its own world and of the student's, to be drawn in the report."""
        return None

    def snapshot(self) -> dict[str, Any]:
        return self.memory

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self.memory = dict(snapshot)

    def own_part(self, rollout: Rollout) -> Part:
        return Part(self.learner.digest_own(rollout), self.learner.objective)

    def student_drives(self) -> Rollout:
        episodes = self.learner.settings.rollout_episodes
        return self.open_collector("student").collect(self.learner.policy, episodes)

    def teacher_drives(self, teacher: int) -> Rollout:
        episodes = self.settings.teacher_episodes or self.learner.settings.rollout_episodes
        collector = self.open_collector(numbered("teacher", teacher))
        return collector.collect(self.teachers[teacher], episodes)
