"""Policies and rollouts with fixed numbers, for working losses out by hand."""

import numpy as np
import torch
from gymnasium import spaces

from slipstream.algorithms.ppo import PPO
from slipstream.algorithms.rollout import Rollout
from slipstream.algorithms.settings import PPOSettings
from slipstream.policy.policy import Policy
from slipstream.policy.settings import NetworkSettings
from slipstream.policy.spec import PolicySpec, describe_action, describe_inputs
from slipstream.transfer.methods import find_method
from slipstream.transfer.settings import TransferSettings


def constant_policy(chances=(0.5, 0.5), space=None):
    """Takes each action with a fixed chance, and values every state at 0."""
    spec = PolicySpec(
        inputs=describe_inputs(spaces.Box(-1, 1, (1,))),
        action=describe_action(space or spaces.Discrete(2), None),
        state_size=0,
        network=NetworkSettings(dense=[]),
    )
    policy = Policy(spec)
    with torch.no_grad():
        policy.value_head.weight.zero_()
        if space is None:
            policy.head.logits.bias[:] = torch.tensor(chances).log()
    return policy


class Script:
    """A collector of one-step episodes with given actions and rewards."""

    def __init__(self, actions, rewards):
        self.actions, self.rewards = torch.tensor(actions), np.array([rewards], float)
        self.drivers = []

    @torch.no_grad()
    def collect(self, actor, episodes):
        self.drivers.append(actor)
        seen, ended = {"observation": torch.zeros(len(self.actions), 1)}, self.rewards < np.inf
        endings = ended, ended, ~ended
        return Rollout(
            seen, self.actions, actor(seen), 0 * ended, self.rewards, *endings, {}, [], {}, 0, 0
        )


def teach(method, script, student=(0.5, 0.5), teachers=((0.8, 0.2),), **settings):
    learner = PPO(constant_policy(student), PPOSettings(epochs=1), seed=0)
    policies = [constant_policy(each) for each in teachers]
    return find_method(method)(learner, lambda _: script, policies, TransferSettings(**settings))


def learn(method, iteration):
    """The lesson, and its losses before the first gradient step."""
    lesson = method.lesson(iteration)
    return lesson, method.learner.update(lesson.parts, 0)
