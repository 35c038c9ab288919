"""The learner's arithmetic against numbers worked by hand."""

import math

import numpy as np
import pytest
import torch
from gymnasium import spaces

from slipstream import TrainingError
from slipstream.algorithms import losses
from slipstream.algorithms.advantages import estimate_advantages
from slipstream.algorithms.ppo import PPO
from slipstream.algorithms.rollout import Rollout
from slipstream.algorithms.settings import PPOSettings
from slipstream.policy.normalizer import Normalizer
from slipstream.policy.policy import Policy
from slipstream.policy.settings import NetworkSettings
from slipstream.policy.spec import PolicySpec, describe_action, describe_inputs
from slipstream.transfer.repaint import Repaint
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

    @torch.no_grad()
    def collect(self, actor):
        seen, ended = {"observation": torch.zeros(len(self.actions), 1)}, self.rewards < np.inf
        log_probs = actor.head.log_prob(actor(seen), self.actions)
        return Rollout(
            seen, self.actions, log_probs, self.rewards, ended, ended, ~ended, {}, [], {}, 0, 0
        )


def repaint(script, student, teacher, **settings):
    learner = PPO(constant_policy(student), PPOSettings(epochs=1), seed=0)
    return Repaint(
        learner, lambda _: script, [constant_policy(teacher)], TransferSettings(**settings)
    )


def learn(method, iteration):
    """The lesson, and its losses before the first gradient step."""
    lesson = method.lesson(iteration)
    return lesson, method.learner.update(lesson.batch, lesson.objective, 0)


def test_advantages():
    column = lambda *values: np.array(values)[:, None]  # noqa: E731
    never = column(False, False, False)
    found = estimate_advantages(
        column(1, 2, 3), column(4, 2, 0), column(2, 0, 8), never, never, 0.5, 0.5
    )
    # The errors are 1+1-4, 2+0-2 and 3+4-0, and each step back keeps a quarter.
    assert found.ravel() == pytest.approx([-2 + 7 / 16, 7 / 4, 7])


def test_a_truncation_is_worth_its_last_state_and_a_termination_nothing():
    rewards, values = np.array([[1.0, 1.0], [99.0, 99.0]]), np.array([[10.0, 10.0], [0.0, 0.0]])
    terminated, ended = (
        np.array([[False, True], [False, False]]),
        np.array([[True] * 2, [False] * 2]),
    )
    found = estimate_advantages(rewards, values, values, terminated, ended, 0.9, 0.95)
    assert (found + values)[0] == pytest.approx([10, 1])


def test_the_clipped_surrogate():
    policy = constant_policy()
    distribution = torch.tensor([[0.6, 0.4]] * 4).log()
    # The ratios are 1.5, 1.5, 0.5 and 0.5; the pessimistic terms 1.2, -1.5, 1.0 and -1.6.
    before, advantages = torch.tensor([0.4, 0.4, 0.8, 0.8]).log(), torch.tensor([1, -1, 2, -2])
    batch = losses.Batch([], [], torch.tensor([0, 0, 1, 1]), before, advantages, None, [])
    loss = losses.clipped_surrogate(losses.Forward(policy, batch, None, distribution), clip=0.2)
    assert loss.item() == pytest.approx(0.9 / 4)


def test_gaussian_densities():
    head = constant_policy(space=spaces.Box(-1, 1, (1,))).head
    standard, wide = torch.tensor([[0.0, 0.0]]), torch.tensor([[1.0, math.log(2)]])
    assert head.log_prob(wide, torch.tensor([[3.0]])).item() == pytest.approx(-2.11209, abs=1e-5)
    assert head.cross_entropy(standard, standard).item() == pytest.approx(1.41894, abs=1e-5)
    assert head.cross_entropy(standard, wide).item() == pytest.approx(1.86209, abs=1e-5)


def test_odd_iterations_add_a_decaying_cross_entropy_to_the_teacher():
    method = repaint(Script([0, 1], [1, 0]), (0.25, 0.75), (0.9, 0.1), beta=0.2, beta_decay=0.5)
    lesson, found = learn(method, iteration=3)
    assert found["distillation_loss"] == pytest.approx(0.9 * 1.386294 + 0.1 * 0.287682)
    assert lesson.objective["distillation_loss"][0] == pytest.approx(0.05)
    assert lesson.by_student


def test_even_iterations_learn_from_the_teachers_best_steps_and_leave_the_critic():
    script = Script([0, 1, 0, 1, 0], [3, 3, -3, -3, 0])
    method = repaint(script, (0.5, 0.5), (0.8, 0.2), threshold=0.8)
    lesson, found = learn(method, iteration=2)
    # Standardised advantages are 1, 1, -1, -1, 0. Student over teacher is 0.625, and 2.5 clipped.
    assert lesson.metrics == {"kept_share": 0.4}
    assert found["instance_loss"] == pytest.approx(-(0.625 + 1.2) / 2)
    assert set(lesson.objective) == {"instance_loss"}
    critic = method.learner.policy
    assert critic.value_head.bias.item() == critic.value_scale.count.item() == 0


@pytest.mark.parametrize(("threshold", "kept"), [(2.5, 0.4), (-1, 0.6), (4, 0)])
def test_the_threshold_can_be_in_reward_units(threshold, kept):
    script = Script([0, 1, 0, 1, 0], [3, 3, -3, -3, 0])
    method = repaint(script, (0.5, 0.5), (0.8, 0.2), threshold=threshold, threshold_units="reward")
    lesson, found = learn(method, iteration=2)
    assert lesson.metrics == {"kept_share": kept}
    assert np.isfinite(list(found.values())).all()


def test_plain_ppo_follows_the_repaint_iterations():
    method = repaint(Script([0, 1], [1, 0]), (0.5, 0.5), (0.8, 0.2), iterations=3)
    assert method.lesson(4).objective == method.lesson(5).objective == method.learner.objective


def test_a_nan_loss_never_reaches_the_weights():
    method = repaint(Script([0, 1], [1, 0]), (0.5, 0.5), (0.8, 0.2))
    lesson, before = method.lesson(1), method.learner.policy.snapshot()
    with pytest.raises(TrainingError, match="NaN"):
        method.learner.update(
            lesson.batch._replace(returns=torch.full((2,), math.nan)), lesson.objective, 0
        )
    np.testing.assert_equal(method.learner.policy.snapshot(), before)


@pytest.mark.parametrize("seed", range(5))
def test_running_statistics_equal_those_of_all_the_data(seed):
    rng = np.random.default_rng(seed)
    values, normalizer = rng.normal(100, (1, 5, 20), (500, 3)), Normalizer(3)
    for part in np.split(values, np.sort(rng.choice(np.arange(1, 500), 6, replace=False))):
        normalizer.update(torch.tensor(part, dtype=torch.float32))
    assert normalizer.mean.numpy() == pytest.approx(values.mean(axis=0), rel=1e-5)
    assert normalizer.std.numpy() == pytest.approx(values.std(axis=0), rel=1e-3)
