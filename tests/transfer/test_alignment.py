"""Transfer to another look: the adversarial objective, CORAL and augmentation."""

import math

import numpy as np
import pytest
import torch
import toys

import slipstream
from slipstream import InputError, storage
from slipstream.policy.bank import SIZE, FeatureBank
from slipstream.policy.spec import Input
from slipstream.reports.page import write_report
from slipstream.reports.stored_run import StoredRun
from slipstream.runs.folder import RunFolder
from slipstream.runs.table import read_rows
from slipstream.transfer.augmentation import Augmentation
from slipstream.transfer.discrepancies import Adversary, Coral


def weights(run):
    return slipstream.load_policy(run / "last.safetensors").snapshot()


def test_the_discriminator_learns_and_its_loss_points_at_the_source():
    adversary, source = Adversary(2, "cpu", 0), torch.ones(8, 2)
    target = torch.full((8, 2), -1.0, requires_grad=True)
    losses = [adversary(source, target) for _ in range(40)]
    assert losses[0].item() == pytest.approx(math.log(2), abs=0.15)
    assert losses[-1] > 1.5
    assert adversary.metrics()["discriminator_accuracy"] > 0.9
    assert (torch.autograd.grad(losses[-1], target)[0] < 0).all()


def test_coral_by_hand():
    source = torch.tensor([[1.0, 0], [-1, 0]])
    assert Coral(2, "cpu", 0)(source, source) == 0
    assert Coral(2, "cpu", 0)(source, 2 * source + torch.tensor([0, 2])) == pytest.approx(9 + 4)


@pytest.mark.parametrize("algorithm", ["ppo", "dqn"])
@pytest.mark.parametrize("method", ["adversarial", "coral"])
def test_without_rewards_the_features_come_back_and_the_head_stays(train, algorithm, method):
    learner = {"algorithm": algorithm, "network.activation": "relu"}
    teacher = train(toys.config(sight="image"), learner, steps=256)
    transfer = {"method": method, "teachers": teacher, "frozen_head": True}
    settings = learner | {"transfer": transfer, "evaluation.every": 1000}
    settings[f"{algorithm}.learning_rate"] = 3e-4
    dim, flipped = (
        train(toys.config(sight="dim image", flipped=each), settings, steps=2048)
        for each in (False, True)
    )
    np.testing.assert_equal(
        *({k: v for k, v in weights(run).items() if "actor" in k} for run in (dim, flipped))
    )
    original = slipstream.load_policy(teacher).snapshot()
    assert (weights(dim)["head.logits.weight"] == original["head.logits.weight"]).all()

    features = storage.load(dim / "evaluation.safetensors", "evaluation")["features"]
    source, before, after = (each.astype(float) for each in features.values())

    def gap(target):
        return np.linalg.norm(target[:, None] - source, axis=2).min(axis=1).mean()

    assert gap(after) < gap(before) * {"adversarial": 0.85, "coral": 0.2}[method]


@pytest.mark.parametrize("algorithm", ["ppo", "dqn"])
def test_the_weight_decays_and_at_zero_the_method_is_naive_in_effect(train, algorithm):
    teacher = train(toys.config(), algorithm=algorithm) / "last.safetensors"
    transfer = {"teachers": teacher, "method": "adversarial", "alignment_weight": 1}
    run = train(toys.config(), algorithm=algorithm, transfer=transfer | {"alignment_steps": 256})
    rows = read_rows(run / "metrics.csv")[:4]
    assert [row["alignment_weight"] for row in rows] == ["1.0", "0.5", "0.0", "0.0"]
    assert [bool(row["discriminator_accuracy"]) for row in rows] == [True, True, False, False]
    write_report(StoredRun.open_all([RunFolder(run)]), run / "report.html")
    assert "The encoder&#39;s features" in (run / "report.html").read_text()


@pytest.mark.parametrize("method", ["naive", None])
def test_across_games_the_encoder_is_copied_and_the_last_layer_is_fresh(train, method):
    brief = {"steps": 0, "env.count": 1, "evaluation": {"episodes": 1, "max_steps": 5}}
    teacher = train("pong", brief, seed=1)
    transfer = {"teachers": teacher, "method": method}
    student = weights(train("pong", brief | {"env.game": "breakout_levels"}, transfer=transfer))
    for name, values in weights(teacher).items():
        assert "actor" not in name or (student[name] == values).all()
    assert student["head.logits.weight"].shape[0] == 4
    frozen = {"teachers": teacher, "method": "coral", "frozen_head": True}
    with pytest.raises(InputError, match="frozen_head needs the teacher's actions"):
        train("pong", brief | {"env.game": "breakout_levels"}, transfer=frozen)


@pytest.mark.parametrize("shape", [(4, 20, 20), (20, 20, 2), (20, 20)])
def test_an_observation_is_altered_whole_and_as_often_as_asked(shape):
    inputs, rng = {"eye": Input(kind="image", shape=shape, dtype="uint8")}, np.random.default_rng(0)
    given = {"eye": np.full((2000, *shape), 100, np.uint8)}

    def altered(**settings):
        return Augmentation(**settings).apply(inputs, given, rng)["eye"].reshape(2000, -1)

    inverted = altered(kind="invert")
    assert (inverted[:, 0] == inverted.T).all()
    assert (inverted == 155).mean() == pytest.approx(0.3, abs=0.03)
    assert altered(kind="noise", chance=1, sigma=20).std() == pytest.approx(20, rel=0.02)
    assert (altered(kind="grid", chance=1, spacing=10) == 255).mean() == pytest.approx(0.19)
    assert (given["eye"] == 100).all()


@pytest.mark.parametrize("algorithm", ["ppo", "dqn"])
def test_the_learner_learns_from_the_frames_that_it_acted_on(train, algorithm):
    always = {"kind": "invert", "chance": 1}
    run = train(toys.config(sight="image"), augmentation=always, algorithm=algorithm)
    assert float(read_rows(run / "metrics.csv")[-1]["mean_return"]) > 0.85
    assert slipstream.evaluate(run / "last.safetensors")["mean_return"] == 0


def test_a_bank_is_bounded_and_covers_a_whole_evaluation():
    bank, encoder = FeatureBank(), torch.nn.Identity()
    with bank.listening_to(encoder):
        for step in range(2000):
            encoder(torch.full((30, 1), float(step)))
    counts = np.histogram(bank.features().float().numpy(), 4, (0, 2000))[0]
    assert counts.sum() == SIZE
    assert counts.min() > SIZE / 5
