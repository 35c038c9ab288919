"""A task: a reward that is the sum of named features times weights."""

from collections.abc import Callable, Mapping
from typing import Generic, TypeVar

from slipstream_sim.arrays import Floats

State = TypeVar("State")


class Task(Generic[State]):
    """Scores a batch of states. Only the features that have a weight are computed."""

    def __init__(
        self, features: Mapping[str, Callable[[State], Floats]], weights: Mapping[str, float]
    ) -> None:
        self._terms = [(name, features[name], weight) for name, weight in weights.items()]

    def score(self, state: State) -> tuple[Floats, dict[str, Floats]]:
        """The reward, and the weighted terms that it is the sum of."""
        terms = {name: weight * feature(state) for name, feature, weight in self._terms}
        first, *others = terms.values()
        return sum(others, first.copy()), terms
