"""The learner's arithmetic against numbers worked by hand."""

import copy
import math

import numpy as np
import pytest
import torch
from gymnasium import spaces
from scripted import Script, constant_policy, teach

from slipstream import TrainingError
from slipstream.algorithms import losses
from slipstream.algorithms.adam import Adam
from slipstream.algorithms.advantages import estimate_advantages
from slipstream.policy.normalizer import Normalizer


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


def forward(now, before, actions, advantages):
    """A policy with the chances `now`, on samples that one with the chances `before` drove."""
    count, actions = len(actions), torch.tensor(actions)
    drove = torch.tensor([before] * count).log()
    taken = drove[range(count), actions]
    seen = [torch.zeros(count, 1)]
    batch = losses.Batch(seen, [], [], actions, drove, taken, torch.tensor(advantages), None, None)
    return losses.Forward(constant_policy(now), batch)


def test_the_clipped_surrogate():
    # The ratios are 3, 3, 0.5 and 0.5; the pessimistic terms 1.2, -3, 1.0 and -1.6.
    found = forward((0.6, 0.4), (0.2, 0.8), [0, 0, 1, 1], [1, -1, 2, -2])
    assert losses.clipped_surrogate(found, clip=0.2).item() == pytest.approx(2.4 / 4)


def test_the_a2c_and_kl_objectives():
    found = forward((0.6, 0.4), (0.2, 0.8), [0, 1], [1, -2])
    assert losses.plain_gradient(found).item() == pytest.approx((0.510826 - 2 * 0.916291) / 2)
    # The ratios give (3 - 1) / 2, and the divergence is 0.2 ln(1/3) + 0.8 ln 2.
    expected = 3 * 0.334795 - 1
    assert losses.penalised_surrogate(found, weight=3).item() == pytest.approx(expected, abs=1e-5)


def test_gaussian_densities():
    head = constant_policy(space=spaces.Box(-1, 1, (1,))).head
    standard, wide = torch.tensor([[0.0, 0.0]]), torch.tensor([[1.0, math.log(2)]])
    assert head.log_prob(wide, torch.tensor([[3.0]])).item() == pytest.approx(-2.11209, abs=1e-5)
    assert head.cross_entropy(standard, standard).item() == pytest.approx(1.41894, abs=1e-5)
    assert head.cross_entropy(standard, wide).item() == pytest.approx(1.86209, abs=1e-5)


def test_a_nan_loss_never_reaches_the_weights():
    method = teach("repaint", Script([0, 1], [1, 0]))
    ((batch, objective, _),), before = method.lesson(1).parts, method.learner.policy.snapshot()
    spoilt = batch._replace(returns=torch.full((2,), math.nan))
    with pytest.raises(TrainingError, match="NaN"):
        method.learner.update([losses.Part(spoilt, objective)], 0)
    np.testing.assert_equal(method.learner.policy.snapshot(), before)


def test_adam_equals_torchs_and_skips_a_parameter_without_a_gradient():
    ours = torch.nn.Linear(3, 2)
    theirs = copy.deepcopy(ours)
    adam, reference = (
        Adam(ours, 0.5, 1e-5),
        torch.optim.Adam(theirs.parameters(), 0.1, (0.5, 0.999), 1e-5),
    )
    for step in range(5):
        theirs.weight.grad = torch.arange(6.0).view(2, 3) - step
        theirs.bias.grad = torch.ones(2) * step if step % 2 else None
        adam.step([theirs.weight.grad, theirs.bias.grad], 0.1)
        reference.step()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())


@pytest.mark.parametrize("seed", range(5))
def test_running_statistics_equal_those_of_all_the_data(seed):
    rng = np.random.default_rng(seed)
    values, normalizer = rng.normal(100, (1, 5, 20), (500, 3)), Normalizer(3)
    for part in np.split(values, np.sort(rng.choice(np.arange(1, 500), 6, replace=False))):
        normalizer.update(torch.tensor(part, dtype=torch.float32))
    assert normalizer.mean.numpy() == pytest.approx(values.mean(axis=0), rel=1e-5)
    assert normalizer.std.numpy() == pytest.approx(values.std(axis=0), rel=1e-3)
