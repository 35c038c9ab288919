import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

from slipstream.algorithms.dqn import DQN
from slipstream.algorithms.rollout import Collector
from slipstream.algorithms.settings import DQNSettings
from slipstream.policy.policy import Policy
from slipstream.runs.config import Config
from slipstream.runs.environments import policy_spec

ENVS, STEPS = 3, 40


class Numbered(gymnasium.Env):
    """Every frame is unique. Its diary has a row per step, as a naive buffer would."""

    observation_space = spaces.Box(0, 255, (4, 16, 16), np.uint8)
    action_space = spaces.Discrete(3)

    def __init__(self):
        self.diary = []

    def frame(self):
        return self.np_random.integers(256, size=(1, 16, 16), dtype=np.uint8)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.stack = self.frame().repeat(4, axis=0)
        return self.stack, {}

    def step(self, action):
        before, self.stack = self.stack, np.concatenate([self.stack[1:], self.frame()])
        reward, (over, cut, life_lost) = self.np_random.normal(), self.np_random.random(3) < 0.03
        self.diary.append((before, action, reward, over or life_lost, cut, self.stack))
        return (
            self.stack,
            5 * reward,
            over,
            cut,
            {"training_reward": reward, "life_lost": life_lost},
        )


def expected(diary, at, horizon):
    total = 0.0
    for taken in range(1, horizon + 1):
        _, _, reward, over, cut, later = diary[at + taken - 1]
        total += 0.9 ** (taken - 1) * reward
        if over or cut or (at + taken) % STEPS == 0:
            break
    return total, 0 if over else 0.9**taken, later


@pytest.mark.parametrize("horizon", [1, 5])
def test_after_wrapping_twice_every_sample_equals_a_naive_buffers(horizon):
    envs = gymnasium.vector.SyncVectorEnv([Numbered] * ENVS, autoreset_mode="Disabled")
    config = Config.parse({"algorithm": "dqn", "network": {"convolutions": [[2, 8, 8]]}})
    policy, capacity = Policy.create(policy_spec(envs, config)), 3 * ENVS * STEPS
    learner = DQN(policy, DQNSettings(replay_steps=capacity, discount=0.9, n_steps=horizon), 0)
    collector = Collector(envs, policy.spec, ENVS * STEPS, seed=horizon)
    for _ in range(10):
        learner.digest_own(collector.collect(policy))

    assert len(learner.replay) == capacity
    assert sum(len(page.frames["observation"]) for page in learner.replay.pages) < 1.2 * capacity
    drawn = learner.replay.take(np.arange(capacity))
    assert 0 < (drawn.discounts == 0).sum() < capacity / 2
    for number in range(capacity):
        diary, at = envs.envs[number % ENVS].diary, 7 * STEPS + number // ENVS
        total, discount, later = expected(diary, at, horizon)
        assert (drawn.observations["observation"][number] == diary[at][0]).all()
        assert drawn.actions[number] == diary[at][1]
        assert drawn.rewards[number] == pytest.approx(total, abs=1e-5)
        assert drawn.discounts[number] == pytest.approx(discount)
        assert not discount or (drawn.later["observation"][number] == later).all()
