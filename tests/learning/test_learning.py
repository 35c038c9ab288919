import json
import subprocess
import sys

import numpy as np
import pytest
import toys

import slipstream
from slipstream import InputError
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


def test_repaint_with_zero_weights_is_plain_ppo(train):
    teacher, plain = train(toys.config(), seed=1), train(toys.config())
    off = {"teachers": teacher, "beta": 0, "instance_weight": 0}
    student = train(toys.config() | {"transfer": off})
    weights = [
        slipstream.load_policy(run / "last.safetensors").snapshot() for run in (plain, student)
    ]
    np.testing.assert_equal(*weights)


def test_a_harmful_teacher_is_outgrown_and_its_steps_are_counted(train):
    teacher = train(toys.config(flipped=True))
    run = train(toys.config() | {"transfer": {"teachers": teacher, "iterations": 4}})
    rows = read_rows(run / "metrics.csv")
    assert slipstream.evaluate(run)["mean_return"] == 1
    assert [bool(row["kept_share"]) for row in rows[:6]] == [False, True, False, True, False, False]
    assert [int(row["steps"]) for row in rows[:3]] == [128, 256, 384]


def test_a_racing_teacher_gives_a_head_start(train, racer):
    def reward(**transfer):
        settings = {"env.track": "oval", "env.reward": "inner_lane"}
        run = train("time_trial", settings, steps=7 * 2048, transfer=transfer)
        return float(read_rows(run / "metrics.csv")[-1]["mean_return"])

    assert reward(teachers=racer) > reward()


def test_a_teacher_with_reordered_actions_is_refused(train):
    table = [[-20, 1], [20, 1]]
    teacher = train("time_trial", {"env.actions": table}, steps=1)
    with pytest.raises(InputError, match=r"has actions 2 choices \[\[-20.*has 2 choices \[\[20"):
        train("time_trial", {"env.actions": table[::-1], "transfer.teachers": teacher})


def test_a_teacher_with_other_sensors_is_refused(train, racer):
    with pytest.raises(InputError, match=r"120×160×1.*120×160×2"):
        train("time_trial", {"env.sensors": "stereo", "transfer.teachers": racer})
