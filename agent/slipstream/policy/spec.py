"""What a policy takes and gives, worked out from gymnasium's spaces and stored with it."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from slipstream.errors import InputError
from slipstream.policy.settings import NetworkSettings
from slipstream_sim.settings import Settings

type Algorithm = Literal["ppo", "dqn"]

STATE = "critic_state"
"""The key of `info`, and of a rollout's observations, that holds the simulator's state."""
ADVICE = "advice"
"""The same for an action that the environment recommends."""
_LONE_INPUT = "observation"
_SMALLEST_IMAGE = 16
_UNBOUNDED = 1e30


class Input(Settings):
    """One array of an observation."""

    kind: Literal["image", "vector", "category"]
    shape: tuple[int, ...]
    dtype: Literal["uint8", "float32", "int64"]
    bounds: tuple[list[float], list[float]] | None = None
    """The least and greatest value of each element, where a vector or category has them."""

    @property
    def channels_first(self) -> bool:
        return len(self.shape) == 3 and self.shape[0] < self.shape[2]

    def planes(self, images: NDArray[Any]) -> NDArray[Any]:
        """A view of a batch of these images as N×C×H×W."""
        if self.channels_first:
            return images
        return np.moveaxis(images, 3, 1) if images.ndim == 4 else images[:, None]

    def __str__(self) -> str:
        choices = f" up to {self.bounds[1]}" if self.kind == "category" and self.bounds else ""
        return f"{self.kind} {'×'.join(map(str, self.shape)) or 'scalar'}{choices}"


class Action(Settings):
    choices: int | None = None
    """How many, if discrete."""
    first: int = 0
    shape: tuple[int, ...] = ()
    bounds: tuple[list[float], list[float]] | None = None
    controls: list[list[float]] | None = None
    """The physical meaning of each choice, or of the lower and upper bound."""

    def __str__(self) -> str:
        if self.choices:
            return f"{self.choices} choices {self.controls or f'from {self.first}'}"
        return f"continuous {self.shape} within {self.controls or self.bounds}"


class PolicySpec(Settings):
    inputs: dict[str, Input]
    action: Action
    state_size: int
    network: NetworkSettings
    algorithm: Algorithm = "ppo"

    @property
    def sees_images(self) -> bool:
        return any(each.kind == "image" for each in self.inputs.values())

    def differences(self, teacher: "PolicySpec") -> list[str]:
        """Whatever keeps a teacher's weights from meaning the same in this policy."""
        ours, theirs = (
            {"inputs": list(each.inputs), "state size": each.state_size}
            | {"algorithm": each.algorithm}
            | {f"network.{key}": value for key, value in each.network if key != "initial_std"}
            for each in (self, teacher)
        )
        return [
            f"{key} is {theirs[key]} in the teacher and {value} here"
            for key, value in ours.items()
            if value != theirs[key]
        ]


def flatten(nested: Any, path: str = "") -> dict[str, Any]:
    """The leaves of a space or an observation, by their dotted path."""
    if isinstance(nested, Mapping):
        children = list(nested.items())
    elif isinstance(nested, tuple | spaces.Tuple):
        children = list(enumerate(nested))
    else:
        return {path or _LONE_INPUT: nested}
    prefix = f"{path}." if path else ""
    return {
        name: leaf
        for key, child in children
        for name, leaf in flatten(child, f"{prefix}{key}").items()
    }


def describe_inputs(space: spaces.Space[Any]) -> dict[str, Input]:
    return {name: _describe_input(leaf) for name, leaf in flatten(space).items()}


def _describe_input(space: spaces.Space[Any]) -> Input:
    shape = space.shape or ()
    if isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
        count = space.n if isinstance(space, spaces.Discrete) else space.nvec
        bounds = _bounds(np.asarray(space.start), np.asarray(space.start + count - 1))
        return Input(kind="category", shape=shape, dtype="int64", bounds=bounds)
    if isinstance(space, spaces.MultiBinary):
        return Input(kind="vector", shape=shape, dtype="float32")
    if not isinstance(space, spaces.Box):
        raise InputError(f"observations of type {type(space).__name__} are not supported")
    if space.dtype == np.uint8 and len(shape) in (2, 3) and sorted(shape)[-2] >= _SMALLEST_IMAGE:
        return Input(kind="image", shape=shape, dtype="uint8")
    return Input(kind="vector", shape=shape, dtype="float32", bounds=_bounds(space.low, space.high))


def describe_action(space: spaces.Space[Any], controls: NDArray[Any] | None) -> Action:
    meanings = None if controls is None else controls.tolist()
    if isinstance(space, spaces.Discrete):
        return Action(choices=int(space.n), first=int(space.start), controls=meanings)
    if isinstance(space, spaces.Box) and np.issubdtype(space.dtype, np.floating):
        return Action(shape=space.shape, bounds=_bounds(space.low, space.high), controls=meanings)
    raise InputError(f"actions must be Discrete or a Box of floats, got {space}")


def centre_and_reach(bounds: tuple[list[float], list[float]]) -> tuple[NDArray[Any], NDArray[Any]]:
    """What maps ±1 onto the bounds. An element without both bounds is left as it is."""
    low, high = np.array(bounds)
    bounded = (low > -_UNBOUNDED / 2) & (high < _UNBOUNDED / 2) & (low < high)
    return np.where(bounded, (low + high) / 2, 0.0), np.where(bounded, (high - low) / 2, 1.0)


def _bounds(low: NDArray[Any], high: NDArray[Any]) -> tuple[list[float], list[float]]:
    """Bounds as JSON can hold them."""
    least, greatest = np.array([low, high], np.float64).reshape(2, -1).clip(-_UNBOUNDED, _UNBOUNDED)
    return least.tolist(), greatest.tolist()
