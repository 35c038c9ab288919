"""The source world as a policy drives it in the twin, each moment seen in two looks."""

from contextlib import closing
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from slipstream.algorithms.rollout import tensors
from slipstream.policy.policy import Policy
from slipstream.runs.config import Config
from slipstream.runs.environments import open_envs

_CARS, _STEPS = 128, 160
_APPEARANCE = ("brightness", "texture", "glare", "clutter", "blur", "noise", "camera")
"""The groups of randomisation that leave the car's motion as it is."""
_HOLD = 0.6
"""The chance of repeating an action. The car then strays, as it does in a look that it misreads."""


class Pairs(NamedTuple):
    plain: list[Tensor]
    """The policy's compact inputs."""
    varied: list[Tensor]
    features: Tensor
    """The policy's, of the plain look."""


@torch.no_grad()
def drive_pairs(policy: Policy, config: Config) -> Pairs:
    plain, seed = config.in_twin().for_evaluation(), config.seed_for("pairs")
    strengths = {"randomize": dict.fromkeys(_APPEARANCE, 1.0)}
    varied = plain.model_copy(update={"env": plain.env.model_copy(update=strengths)})
    generator, rng = torch.Generator().manual_seed(seed), np.random.default_rng(seed)
    kept: list[list[Tensor]] = []
    with closing(open_envs(plain, _CARS)) as first, closing(open_envs(varied, _CARS)) as second:
        views = [envs.reset(seed=seed)[0] for envs in (first, second)]
        actions = first.action_space.sample()
        for step in range(_STEPS):
            seen = [tensors(view, policy.device) for view in views]
            features = policy.features(seen[0])
            kept.append(
                [*policy.senses.compact(seen[0]), *policy.senses.compact(seen[1]), features]
            )
            drawn = policy.head.to_environment(policy.head.sample(policy.head(features), generator))
            changing = rng.random(_CARS) >= (_HOLD if step else 0)
            actions[changing] = drawn.cpu().numpy()[changing]
            outcomes = [envs.step(actions) for envs in (first, second)]
            views = [outcome[0] for outcome in outcomes]
            if (ended := outcomes[0][2] | outcomes[0][3]).any():
                views = [envs.reset(options={"reset_mask": ended})[0] for envs in (first, second)]
    *inputs, features = map(torch.cat, zip(*kept, strict=True))
    return Pairs(inputs[: len(inputs) // 2], inputs[len(inputs) // 2 :], features)
