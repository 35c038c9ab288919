import json
import subprocess
import sys

import numpy as np
import pytest
import toys

import slipstream
from slipstream.runs import trainer
from slipstream.runs.table import read_rows


@pytest.mark.parametrize("continuous", [False, True])
@pytest.mark.parametrize("sight", toys.SIGHTS)
def test_every_kind_of_space_is_learnt(train, sight, continuous):
    run = train(toys.config(sight=sight, continuous=continuous))
    assert slipstream.evaluate(run)["mean_return"] == 1
    assert float(read_rows(run / "metrics.csv")[-1]["mean_return"]) > 0.85


def test_a_car_learns_to_lap_from_pixels(racer):
    scores = slipstream.evaluate(racer)
    assert scores["completion_rate"] >= 0.95
    assert scores["lap_time_s"] < 15.6


def test_reacher_improves(train):
    run = train("reacher", steps=40_960)
    assert slipstream.evaluate(run)["mean_return"] > -8


@pytest.mark.parametrize("preset", ["obstacles", "head_to_bot", "ant"])
def test_the_longer_presets_start(train, preset):
    run = train(preset, {"evaluation.episodes": 2, "evaluation.max_steps": 50}, steps=1)
    assert np.isfinite(float(read_rows(run / "metrics.csv")[0]["policy_loss"]))


def test_a_policy_acts_the_same_in_another_process(train):
    run = train(toys.config(continuous=True))
    seen = np.random.default_rng(0).normal(100, 0.5, (5, 2)).tolist()
    script = f"import slipstream; print(slipstream.load_policy({str(run)!r}).act({seen}).tolist())"
    printed = subprocess.check_output([sys.executable, "-c", script])
    policy = slipstream.load_policy(run)
    assert json.loads(printed) == policy.act(seen).tolist()
    assert policy.senses.stages[0].normalizer.mean.tolist() == pytest.approx([100.5, 100], abs=0.1)


def test_a_teachers_statistics_stay_frozen(train, monkeypatch):
    run, loaded, load = train(toys.config()), [], trainer.load_teachers
    monkeypatch.setattr(trainer, "load_teachers", lambda *a: loaded.extend(load(*a)) or loaded)
    train(toys.config(), {"transfer.method": "repaint", "transfer.teachers": run}, seed=1)
    np.testing.assert_equal(loaded[0].snapshot(), slipstream.load_policy(run).snapshot())


def test_a_critic_can_share_the_actors_encoder(train):
    run = train(toys.config(sight="image"), {"network.critic": "shared"})
    assert slipstream.evaluate(run)["mean_return"] == 1
    assert not any(name.startswith("critic.") for name in slipstream.load_policy(run).snapshot())
    with pytest.raises(slipstream.InputError, match="auto needs a critic of its own"):
        train(toys.config(), {"network.critic": "shared", "transfer.teachers": run})


@pytest.mark.parametrize("continuous", [False, True])
@pytest.mark.parametrize("objective", ["a2c", "kl"])
def test_the_other_objectives_learn(train, objective, continuous):
    run = train(toys.config(continuous=continuous), {"ppo.objective": objective})
    assert slipstream.evaluate(run)["mean_return"] == 1


def test_a_compiled_run_agrees_with_an_eager_one_and_resumes_exactly(train):
    def weights(run):
        return slipstream.load_policy(run / "last.safetensors").snapshot()

    config = toys.config(continuous=True)
    eager = weights(train(config, steps=512))
    compiled = weights(train(config, {"ppo.compile_after": 6}, steps=512))
    halves = train(config, {"ppo.compile_after": 6}, steps=256)
    np.testing.assert_equal(weights(train(halves, resume=True, steps=512)), compiled)
    assert any((eager[name] != compiled[name]).any() for name in eager)
    for name in eager:
        assert compiled[name] == pytest.approx(eager[name], abs=1e-4)


def test_without_a_compiler_the_same_run_is_eager(train, monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    runs = [train(toys.config(), {"ppo.compile_after": after}, steps=256) for after in (0, None)]
    np.testing.assert_equal(*(slipstream.load_policy(run).snapshot() for run in runs))


def test_iterations_can_be_counted_in_episodes(train):
    run = train(toys.config("Clock-v0"), {"ppo.rollout_episodes": 16}, steps=96)
    assert [row["steps"] for row in read_rows(run / "metrics.csv")] == ["48", "96"]
    assert [row["return"] for row in read_rows(run / "episodes.csv")] == ["3.0"] * 32


@pytest.mark.parametrize(
    ("sight", "continuous", "noise", "expected"),
    [
        ("vector", False, {"evaluation.action_noise": 0.4}, 0.8),
        ("vector", False, {"evaluation.observation_noise": 0.5}, 0.5),
        ("image", False, {"evaluation.observation_noise": 0.05}, 1.0),
        ("vector", True, {"evaluation.action_noise": 0.01}, 1.0),
    ],
)
def test_evaluation_noise(train, sight, continuous, noise, expected):
    run = train(toys.config(sight=sight, continuous=continuous))
    scores = [slipstream.evaluate(run, noise, episodes=250)["mean_return"] for _ in range(2)]
    assert scores[0] == scores[1] == pytest.approx(expected, abs=0.08)
