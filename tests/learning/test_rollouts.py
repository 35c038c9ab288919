import gymnasium
import numpy as np
import pytest
import torch
import toys  # noqa: F401
from gymnasium.vector import AutoresetMode

from slipstream import InputError
from slipstream.algorithms.ppo import PPO
from slipstream.algorithms.rollout import Collector
from slipstream.algorithms.settings import PPOSettings
from slipstream.policy.policy import Policy
from slipstream.runs.config import Config
from slipstream.runs.environments import policy_spec


def clocks(ending="terminated", mode=AutoresetMode.DISABLED):
    envs = gymnasium.make_vec("Clock-v0", 2, vector_kwargs={"autoreset_mode": mode}, ending=ending)
    spec = policy_spec(envs, Config.parse({"network": {"dense": []}}))
    return Collector(envs, spec, steps=8, seed=0), Policy(spec)


@pytest.mark.parametrize("ending", ["terminated", "truncated"])
def test_no_transition_crosses_a_reset(ending):
    collector, policy = clocks(ending)
    seen, returns = [], []
    for _ in range(3):
        rollout = collector.collect(policy)
        seen += rollout.observations["observation"][::2, 0].tolist()
        returns += [episode["return"] for episode in rollout.episodes]
    assert (seen, returns) == ([0, 1, 2] * 4, [3] * 8)


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_environments_that_reset_themselves_are_refused(mode):
    with pytest.raises(InputError, match="DISABLED"):
        clocks(mode=mode)


@pytest.mark.parametrize(("ending", "target"), [("terminated", 1), ("truncated", 1 + 0.9 * 30)])
def test_the_critics_target_uses_the_state_before_the_reset(ending, target):
    collector, policy = clocks(ending)
    with torch.no_grad():
        policy.value_head.weight.fill_(10)
    learner = PPO(policy, PPOSettings(discount=0.9, gae_lambda=0), seed=0)
    returns = learner.digest(collector.collect(policy)).returns
    assert returns[::2].numpy() == pytest.approx(np.array([10, 19, target, 10]))
