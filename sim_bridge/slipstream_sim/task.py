"""A task: a reward that is the sum of named features times weights."""

import math
from collections.abc import Callable, Mapping

from slipstream_sim.arrays import Floats


class Task[State]:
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


def similarity(weights: Mapping[str, float], others: Mapping[str, float]) -> float | None:
    """REPAINT's equation 4.4: the cosine of two tasks' weights, unless one's are all zero."""
    lengths = math.hypot(*weights.values()) * math.hypot(*others.values())
    product = sum(weight * others.get(name, 0.0) for name, weight in weights.items())
    return product / lengths if lengths else None
