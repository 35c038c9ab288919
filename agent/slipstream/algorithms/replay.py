"""Replay memory: the latest rollouts, with each distinct frame of one stored once."""

from collections import deque
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from slipstream.algorithms.rollout import Rollout
from slipstream_sim.arrays import Arrays, Ints, Pixels


class Transitions(NamedTuple):
    observations: Arrays
    actions: Ints
    rewards: NDArray[np.float32]
    """The discounted sum over up to n steps."""
    discounts: NDArray[np.float32]
    """Of the value of what was observed after those steps. 0 if the episode terminated."""
    later: Arrays


class Page(NamedTuple):
    """One rollout. Its observations are those acted on, followed by those after its cuts."""

    observations: Arrays
    """For an image, the number of each channel among its `frames`."""
    frames: Arrays
    actions: Ints
    rewards: NDArray[np.float32]
    discounts: NDArray[np.float32]
    later: Ints

    def read(self, name: str, rows: Ints) -> NDArray[Any]:
        values = self.observations[name][rows]
        return self.frames[name].take(values, axis=0) if name in self.frames else values


class Replay:
    def __init__(self, capacity: int, discount: float, horizon: int) -> None:
        self._capacity, self._discount, self._horizon = capacity, discount, horizon
        self.pages: deque[Page] = deque()

    def __len__(self) -> int:
        return sum(len(page.actions) for page in self.pages)

    def add(self, rollout: Rollout, observations: Arrays, images: Iterable[str]) -> None:
        """`observations` are as in a `Page`, but with `images` as N×C×H×W."""
        split = {name: _distinct_frames(observations[name]) for name in images}
        self.pages.append(
            Page(
                observations | {name: numbers for name, (numbers, _) in split.items()},
                {name: frames for name, (_, frames) in split.items()},
                rollout.actions.cpu().numpy(),
                *_look_ahead(rollout, self._discount, self._horizon),
            )
        )
        while len(self) - len(self.pages[0].actions) >= self._capacity:
            self.pages.popleft()

    def take(self, numbers: Ints) -> Transitions:
        """Transitions by their place from the oldest on. The numbers must be sorted."""
        starts = np.cumsum([0, *(len(page.actions) for page in self.pages)])
        groups = np.split(numbers, np.searchsorted(numbers, starts[1:-1]))
        chosen = [
            (page, group - start)
            for page, group, start in zip(self.pages, groups, starts, strict=False)
        ]
        ahead = [(page, page.later[rows]) for page, rows in chosen]
        now, later = (
            {
                name: np.concatenate([page.read(name, rows) for page, rows in each])
                for name in self.pages[0].observations
            }
            for each in (chosen, ahead)
        )
        actions, rewards, discounts = (
            np.concatenate([getattr(page, column)[rows] for page, rows in chosen])
            for column in ("actions", "rewards", "discounts")
        )
        return Transitions(now, actions, rewards, discounts, later)


def _distinct_frames(images: Pixels) -> tuple[NDArray[np.int32], Pixels]:
    """Comparing contents finds a stack's repeats, whatever made the stack or altered it."""
    frames = images.reshape(-1, *images.shape[2:])
    known: dict[bytes, int] = {}
    numbers = np.array([known.setdefault(each.tobytes(), len(known)) for each in frames], np.int32)
    return numbers.reshape(images.shape[:2]), frames[np.unique(numbers, return_index=True)[1]]


def _look_ahead(
    rollout: Rollout, discount: float, horizon: int
) -> tuple[NDArray[np.float32], NDArray[np.float32], Ints]:
    """A page's last three columns. The n steps stop at the end of an episode or of the rollout."""
    size, going = rollout.rewards.size, ~(rollout.ended | rollout.cut)
    next_rows = np.roll(np.arange(size).reshape(going.shape), -1, axis=0)
    next_rows[rollout.cut] = size + np.arange(rollout.cut.sum())
    next_discounts = discount * ~rollout.terminated
    rewards, discounts, rows = rollout.rewards, next_discounts, next_rows
    for _ in range(horizon - 1):
        rewards = rollout.rewards + discount * going * np.roll(rewards, -1, axis=0)
        discounts = np.where(going, discount * np.roll(discounts, -1, axis=0), next_discounts)
        rows = np.where(going, np.roll(rows, -1, axis=0), next_rows)
    return rewards.ravel().astype(np.float32), discounts.ravel().astype(np.float32), rows.ravel()
