"""What Reacher and Ant observe and are rewarded for, as in gymnasium's version 5 of each.

Gymnasium's own coefficients are inside the features, so its reward has every weight at 1.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from slipstream_sim.arrays import Arrays, Flags, Floats
from slipstream_sim.settings import unknown

_FINGERTIP, _TARGET, _TORSO = 3, 4, 1


class Robot(NamedTuple):
    """Each function takes a row per robot of `mjData`'s `fields`.

    After a step, it also has `ctrl`, and `velocity`: each body's mean over the step.
    """

    fields: tuple[str, ...]
    observe: Callable[[Arrays], Floats]
    features: Mapping[str, Callable[[Arrays], Floats]]
    fallen: Callable[[Arrays], Flags]
    heavy: bool
    """Whether a step takes long enough to be worth handing to another thread."""

    def weights(self, given: Mapping[str, float] | None) -> dict[str, float]:
        for name in given or ():
            if name not in self.features:
                raise ValueError(unknown("feature", name, self.features))
        return dict(given or dict.fromkeys(self.features, 1.0))


def _squares(values: Floats) -> Floats:
    rows = values.reshape(len(values), -1)
    return np.asarray(np.vecdot(rows, rows))


def _miss(state: Arrays) -> Floats:
    return np.asarray(state["xpos"][:, _FINGERTIP] - state["xpos"][:, _TARGET])


def _observe_reacher(state: Arrays) -> Floats:
    angles, target = state["qpos"][:, :2], state["qpos"][:, 2:]
    parts = np.cos(angles), np.sin(angles), target, state["qvel"][:, :2], _miss(state)[:, :2]
    return np.concatenate(parts, axis=1)


def _observe_ant(state: Arrays) -> Floats:
    contacts = state["cfrc_ext"][:, 1:].clip(-1, 1).reshape(len(state["qpos"]), -1)
    return np.concatenate([state["qpos"][:, 2:], state["qvel"], contacts], axis=1)


def _ant_fallen(state: Arrays) -> Flags:
    height = state["qpos"][:, 2]
    finite = np.isfinite(_squares(state["qpos"]) + _squares(state["qvel"]))
    return np.asarray(~(finite & (height >= 0.2) & (height <= 1.0)))


ROBOTS = {
    "Reacher-v5": Robot(
        ("qpos", "qvel", "xpos"),
        _observe_reacher,
        {
            "distance": lambda state: -np.sqrt(_squares(_miss(state))),
            "control": lambda state: -_squares(state["ctrl"]),
        },
        lambda state: np.zeros(len(state["qpos"]), np.bool_),
        heavy=False,
    ),
    "Ant-v5": Robot(
        ("qpos", "qvel", "xpos", "cfrc_ext"),
        _observe_ant,
        {
            "forward": lambda state: state["velocity"][:, _TORSO, 0],
            "survive": lambda state: 1.0 - _ant_fallen(state),
            "control": lambda state: -0.5 * _squares(state["ctrl"]),
            "contact": lambda state: -5e-4 * _squares(state["cfrc_ext"].clip(-1, 1)),
        },
        _ant_fallen,
        heavy=True,
    ),
}
