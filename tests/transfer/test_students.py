"""Whole runs with teachers."""

import guides
import numpy as np
import pytest
import toys

import slipstream
from slipstream import InputError
from slipstream.runs.table import read_rows
from slipstream.transfer.methods import METHODS


def last_weights(run):
    return slipstream.load_policy(run / "last.safetensors").snapshot()


def column(run, name):
    return [float(row[name]) for row in read_rows(run / "metrics.csv") if row.get(name)]


@pytest.mark.parametrize("method", ["repaint", "repaint_integrated"])
def test_repaint_with_zero_weights_is_plain_ppo(train, method):
    teacher, plain = train(toys.config(), seed=1), train(toys.config())
    off = {"method": method, "teachers": teacher, "beta": 0, "instance_weight": 0}
    np.testing.assert_equal(last_weights(train(toys.config(), transfer=off)), last_weights(plain))


@pytest.mark.parametrize("continuous", [False, True])
@pytest.mark.parametrize("method", METHODS)
def test_a_harmful_teacher_is_outgrown(train, method, continuous):
    teacher = train(toys.config(flipped=True, continuous=continuous))
    transfer = {"method": method, "teachers": teacher, "iterations": 4}
    run = train(toys.config(continuous=continuous), transfer=transfer, steps=6144)
    assert slipstream.evaluate(run / "last.safetensors")["mean_return"] == 1


def test_a_teachers_steps_are_counted(train):
    teacher = train(toys.config())
    for method, steps in {"repaint": [128, 256], "repaint_integrated": [256, 512]}.items():
        run = train(
            toys.config(), transfer={"method": method, "teachers": teacher}, steps=steps[-1]
        )
        assert column(run, "steps") == steps


def test_a_warm_start_is_a_copy_and_needs_the_same_network(train):
    teacher = train(toys.config(), seed=1)
    transfer = {"method": "warm_start", "teachers": teacher}
    copy = last_weights(train(toys.config(), transfer=transfer, steps=0))
    original = slipstream.load_policy(teacher).snapshot()
    np.testing.assert_equal(copy | {"value_scale.count": 0}, original | {"value_scale.count": 0})
    with pytest.raises(InputError, match=r"network.dense is \[16\] in the teacher and \[8\] here"):
        train(toys.config(), {"network.dense": [8]}, transfer=transfer)


def test_a_jump_start_shrinks_and_only_the_students_steps_are_learnt_from(train):
    teacher = train(toys.config("Clock-v0"), steps=0)
    transfer = {"method": "jump_start", "teachers": teacher, "guide_steps": 3, "iterations": 3}
    run = train(toys.config("Clock-v0"), transfer=transfer, steps=512)
    assert column(run, "guided_steps") == [3, 2, 1]
    rows = read_rows(run / "metrics.csv")
    assert [bool(row["policy_loss"]) for row in rows] == [False, True, True, True]


@pytest.mark.parametrize("continuous", [False, True])
def test_auto_starts_from_the_useful_teacher_among_several(train, continuous):
    runs = [train(toys.config(flipped=each, continuous=continuous)) for each in (True, False)]
    teachers = [run / "last.safetensors" for run in runs]
    run = train(toys.config(continuous=continuous), {"transfer.teachers": teachers}, steps=1)
    (row,) = read_rows(run / "metrics.csv")
    assert float(row["audition/teacher"]) < float(row["audition/student"]) < 0.6
    assert ("audition/share" in row, row["audition/share_2"]) == (False, "1.0")
    assert float(row["mean_return"]) > 0.85
    assert int(row["steps"]) == 4 * 512 + 128


def test_auto_imitates_another_network_leans_on_it_and_lets_go(train):
    teacher = train(toys.config(), {"network.dense": [12, 12]}) / "last.safetensors"
    taught = train(toys.config(), {"transfer.teachers": teacher}, steps=4096)
    betas = column(taught, "beta")
    assert column(taught, "mean_return")[0] > 0.9
    assert betas[-1] == 0
    assert len(betas) < len(column(taught, "steps"))


@pytest.mark.parametrize("saturated", [False, True])
def test_auto_copies_a_teacher_unless_it_is_saturated(train, tmp_path, saturated):
    teacher = slipstream.load_policy(train(toys.config()) / "last.safetensors")
    layer = teacher.actor.joined[0]
    teacher.head.logits.weight.mul_(1 if saturated else 30)
    for parameter in layer.parameters():
        parameter.mul_(30 if saturated else 0.1)
    teacher.save(file := tmp_path / "teacher.safetensors")
    run = train(toys.config(), {"transfer.teachers": file}, steps=1)
    moved = np.abs(last_weights(run)["actor.joined.0.weight"] - layer.weight.numpy()).max()
    assert (moved > 0.1) == saturated
    assert column(run, "mean_return")[0] > 0.85


def test_auto_drops_a_harmful_teacher_and_is_then_plain_ppo(train):
    teacher = train(toys.config(flipped=True))
    taught = train(toys.config(), {"transfer.teachers": teacher}, steps=1024 + 512)
    np.testing.assert_equal(last_weights(taught), last_weights(train(toys.config(), steps=512)))


def test_auto_trusts_a_teacher_when_rewards_tell_nothing(train):
    teacher = train(toys.config("Clock-v0"), {"network.dense": [4]}, steps=0)
    run = train(
        toys.config("Clock-v0"), transfer={"teachers": teacher, "iterations": 2}, steps=1536
    )
    assert column(run, "beta") == [0.2, 0.19, 0]


@pytest.mark.parametrize("method", ["auto", "repaint"])
def test_a_racing_teacher_gives_a_head_start(train, racer, method):
    def reward(**transfer):
        settings = {"env.track": "oval", "env.reward": "inner_lane"}
        run = train("time_trial", settings, steps=5 * 2048, transfer=transfer)
        return column(run, "mean_reward")[-1]

    assert reward(teachers=racer, method=method) > reward()


def test_the_report_shows_the_papers_task_similarity(tmp_path):
    short = {"ppo.rollout_steps": 32, "evaluation.max_steps": 5}
    teacher = slipstream.train(
        "ant", short | {"env.reward.forward": 3}, steps=0, out=tmp_path / "a"
    )
    run = slipstream.train(
        "ant", short | {"transfer.teachers": teacher}, steps=1, out=tmp_path / "b"
    )
    assert "task similarity 0.87" in (run / "report.html").read_text()


def test_a_teacher_with_reordered_actions_is_refused(train):
    table = [[-20, 1], [20, 1]]
    teacher = train("time_trial", {"env.actions": table}, steps=0)
    with pytest.raises(InputError, match=r"has actions 2 choices \[\[-20.*has 2 choices \[\[20"):
        train("time_trial", {"env.actions": table[::-1], "transfer.teachers": teacher})


@pytest.mark.parametrize("simulator", ["twin", "gazebo", "ros"])
def test_a_teacher_with_other_sensors_is_refused_before_any_simulator_starts(
    train, racer, simulator, monkeypatch
):
    monkeypatch.setenv("SLIPSTREAM_GAZEBO", "nowhere")
    settings = {"env.sensors": "stereo", "env.simulator": simulator, "transfer.teachers": racer}
    with pytest.raises(InputError, match=r"120×160×1.*120×160×2"):
        train("time_trial", settings)


def test_the_manuals_own_method_runs(train, tmp_path, monkeypatch):
    guides.follow("researcher", tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    settings = {"transfer.teachers": train(toys.config()), "transfer.method": "my_method:ReverseKL"}
    free, held = (
        float(
            read_rows(
                train(toys.config(flipped=True), settings | {"transfer.beta": beta}) / "metrics.csv"
            )[-1]["reverse_kl"]
        )
        for beta in (0, 20)
    )
    assert held < free / 2
    with pytest.raises(slipstream.InputError, match="must be a subclass"):
        train(toys.config(), settings | {"transfer.method": "my_method:reverse_kl"})
