"""Each method's samples and losses, against numbers worked by hand."""

import numpy as np
import pytest
import torch
from scripted import Script, learn, teach

from slipstream.runs.config_sources import build_config, parse_overrides
from slipstream.transfer.auditions import Worth
from slipstream.transfer.relevance import Samples, log_relevance


def five_steps():
    """Standardised, the advantages are 1, 1, -1, -1 and 0."""
    return Script([0, 1, 0, 1, 0], [3, 3, -3, -3, 0])


def weights(part):
    return {name: weight for name, (weight, _) in part.objective.items()}


def test_each_teacher_adds_a_cross_entropy_on_its_own_schedule():
    teachers, schedules = [(0.9, 0.1), (0.5, 0.5)], {"beta": [0.2, 0.1], "beta_decay": [0.5, 1]}
    lesson, found = learn(teach("repaint", five_steps(), (0.25, 0.75), teachers, **schedules), 3)
    assert found["distillation_loss"] == pytest.approx(0.9 * 1.386294 + 0.1 * 0.287682)
    assert found["distillation_loss_2"] == pytest.approx((1.386294 + 0.287682) / 2)
    assert lesson.metrics == {"beta": 0.05, "beta_2": 0.1}
    assert weights(lesson.parts[0]).items() >= {
        ("distillation_loss", 0.05),
        ("distillation_loss_2", 0.1),
    }


def test_even_iterations_learn_from_the_teachers_best_steps_and_leave_the_critic():
    method = teach("repaint", five_steps(), threshold=0.8)
    lesson, found = learn(method, iteration=2)
    # Student over teacher is 0.625, and 2.5 clipped.
    assert found["instance_loss"] == pytest.approx(-(0.625 + 1.2) / 2)
    assert [weights(part) for part in lesson.parts] == [{"instance_loss": 1}]
    critic = method.learner.policy
    assert critic.value_head.bias.item() == critic.value_scale.count.item() == 0


@pytest.mark.parametrize(
    ("settings", "kept"),
    [
        ({"threshold": 0.8}, [1, 1]),
        ({"threshold": 2.5, "threshold_units": "reward"}, [1, 1]),
        ({"threshold": -1, "threshold_units": "reward"}, [1, 1, 0]),
        ({"threshold": 4}, []),
        ({"selection": "absolute"}, [1, 1, -1, -1]),
        ({"selection": "top", "top_share": 0.6}, [1, 1, 0]),
    ],
)
def test_selection_rules(settings, kept):
    lesson, found = learn(teach("repaint", five_steps(), **settings), iteration=2)
    assert lesson.parts[0].batch.advantages.tolist() == pytest.approx(kept)
    assert lesson.metrics == {"kept_share": len(kept) / 5}
    assert np.isfinite(list(found.values())).all()


def test_prioritised_replay_draws_by_size_and_corrects_for_it():
    script = Script([0, 1] * 2000, [1, -9] * 2000)
    rule = {"selection": "prioritised", "threshold_units": "reward"}
    method = teach("repaint", script, **rule, priority_exponent=0.5, correction_exponent=1)
    batch = method.lesson(2).parts[0].batch
    assert batch.actions.float().mean().item() == pytest.approx(0.75, abs=0.02)
    # The spread is 5, and the larger advantage is drawn three times as often.
    assert batch.advantages.unique().tolist() == pytest.approx([-9 / 5 / 3, 1 / 5], abs=1e-3)


@pytest.mark.parametrize(
    ("method", "settings", "drivers"),
    [
        ("repaint", {}, "S0S1S0SS"),
        ("repaint", {"ratio": "2:1"}, "SS0SS1SS"),
        ("repaint", {"ratio": (1, 2)}, "S01S01SS"),
        ("instance", {}, "S0S1S0SS"),
        ("kickstarting", {}, "SSSSSSSS"),
        ("repaint_integrated", {"iterations": 2}, "S0S1SSSSSS"),
    ],
)
def test_who_drives_each_iteration(method, settings, drivers):
    script = five_steps()
    taught = teach(method, script, teachers=[(0.8, 0.2)] * 2, **{"iterations": 6} | settings)
    lessons = [taught.lesson(iteration) for iteration in range(1, 9)]
    names = dict(zip([taught.learner.policy, *taught.teachers], "S01", strict=True))
    assert "".join(names[each] for each in script.drivers) == drivers
    assert ("distillation_loss" in lessons[0].parts[0].objective) == (method != "instance")
    assert lessons[-1].parts[0].objective == taught.learner.objective


def test_a_ratio_is_not_read_as_minutes_and_seconds():
    assert build_config("reacher", parse_overrides(["transfer.ratio=2:1"])).transfer.ratio == (2, 1)


def test_algorithm_2_weighs_both_gradients_in_one_step():
    alphas = {"representation_weight": 0.5, "instance_weight": 2}
    lesson, found = learn(teach("repaint_integrated", five_steps(), **alphas), iteration=1)
    assert [weights(part) for part in lesson.parts] == [
        {"policy_loss": 0.5, "value_loss": 0.5, "entropy": -5e-5, "distillation_loss": 0.1},
        {"instance_loss": 2},
    ]
    assert found["instance_loss"] == pytest.approx(-(0.625 + 1.2) / 2)
    assert found["distillation_loss"] == pytest.approx(0.693147)


def test_relevance_favours_samples_whose_effects_agree_with_their_neighbours():
    target = Samples(torch.tensor([[-1.0], [1.0]]), torch.tensor([[-1.0], [1.0]]))
    source = Samples(torch.tensor([[1.5], [1.5], [3.0]]), torch.tensor([[1.0], [1.5], [1.5]]))
    # Each has one neighbour that counts, 0.5, 0.5 and 2 away, with compliance 1, 1/e and 1/e.
    expected = [0, -((0.632121 / 0.5) ** 2), -((0.632121 / 2) ** 2)]
    assert log_relevance(source, target).tolist() == pytest.approx(expected, abs=1e-4)


def test_worth_counts_what_an_ending_forgoes():
    rollout = Script([0, 0], [1, 3]).collect(teach("scratch", None).learner.policy, None)
    assert Worth.of(rollout, discount=0.9).value == pytest.approx(2)
    rollout.terminated[:] = False
    worth = Worth.of(rollout, discount=0.9)
    assert (worth.value, worth.error) == pytest.approx((20, 50**0.5))
