import json
import shutil

import numpy as np
import pytest
from driving import STRAIGHT_ON, episode, follow_the_road, make, make_vec, read_trace

import slipstream
from slipstream import InputError
from slipstream.runs.table import read_rows
from slipstream_sim import Track
from slipstream_sim.racing.reward_function import LOG_CHARACTERS

SPY = """
import json
def reward_function(params):
    with open(__file__ + ".jsonl", "a") as log:
        print(json.dumps(params), file=log)
    return 1
"""
HABITS = """
from __future__ import annotations
import bisect, dataclasses, time
import numpy, scipy.signal, shapely

@dataclasses.dataclass
class Memory:
    calls: int | None = None
memory = Memory()

def reward_function(params):
    if params["steps"] == 1:
        memory.calls = 0
    memory.calls += 1
    assert memory.calls == params["steps"] and "mine" not in params
    assert params["objects_location"] == [] and len(params["waypoints"]) > 9
    params["mine"] = params["waypoints"].clear()
    del params["speed"]
    print("step", memory.calls, "." * 50)
    return numpy.float32(memory.calls / 99 - params["distance_from_center"])
"""
BRIEF = {"env.track": "oval", "env.count": 8, "ppo.rollout_steps": 128, "evaluation.max_steps": 20}


@pytest.fixture
def write(tmp_path):
    def write(source, name="my reward.py", **how):
        (tmp_path / name).write_text(source, **how)
        return tmp_path / name

    return write


def seen_by(spy):
    return [json.loads(line) for line in spy.with_suffix(".py.jsonl").read_text().splitlines()]


def test_params_follow_a_lap(write):
    env = make(track="oval", actions="continuous", reward=(spy := write(SPY)), direction="reverse")
    steps = episode(env, follow_the_road, seed=0, options={"start": 0.3})
    calls, track = seen_by(spy), Track.load("oval").reversed()
    assert len(calls[0]) == 27
    assert [call["steps"] for call in calls] == list(range(1, len(steps) + 1))
    assert (calls[-1]["progress"], calls[0]["is_reversed"]) == (100, True)
    for call, info in zip(calls, steps, strict=True):
        (arc,), (offset,) = track.project([[call["x"], call["y"]]])
        behind, ahead = call["closest_waypoints"]
        assert track.arcs[behind] <= call["projection_distance"] <= track.arcs[ahead]
        assert (call["projection_distance"], call["distance_from_center"]) == pytest.approx(
            (arc, abs(offset))
        )
        assert call["is_left_of_center"] is bool(offset > 0)
        assert call["track_width"] == pytest.approx(1.0, abs=0.01)
        assert (call["speed"], call["steering_angle"], call["heading"]) == (
            0.8,
            info["steering"],
            info["heading"],
        )
    assert np.array(calls[0]["waypoints"]) == pytest.approx(track.centre)


def test_params_describe_objects_and_a_crash(write):
    env = make(track="oval", boxes=3, box_layout="even", reward=(spy := write(SPY)))
    episode(env, lambda info: STRAIGHT_ON, seed=0, options={"start": 0.0})
    first, *_, last = seen_by(spy)
    arcs, offsets = Track.load("oval").project(first["objects_location"])
    assert first["objects_distance"] == pytest.approx(arcs, abs=0.02)
    assert first["objects_distance_from_center"] == pytest.approx([0.25] * 3, abs=0.01)
    assert first["objects_left_of_center"] == (offsets > 0).tolist() == [False, True, False]
    assert (first["closest_objects"], first["object_in_camera"]) == ([2, 0], True)
    assert first["objects_speed"] == first["objects_heading"] == [0, 0, 0]
    assert (first["is_crashed"], last["is_crashed"]) == (False, True)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_real_habits_work_and_printing_is_bounded(write, capsys, mode):
    envs = make_vec(
        8, reward=write(HABITS, newline="\r\n", encoding="utf-8-sig"), autoreset_mode=mode
    )
    envs.reset(seed=0)
    endings = sum(envs.step(np.full(8, 9))[2].sum() for _ in range(400))
    assert endings > 16
    assert capsys.readouterr().out == ""
    assert len(envs.unwrapped.race.printed) == LOG_CHARACTERS


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (
            "return 1 / (params['steps'] - 3)",
            r"my reward.py, line 2 .*ZeroDivisionError.*\"steps\": 3.0",
        ),
        ("return params['sped']", "line 2 .*KeyError: 'sped'"),
        (
            "return 1 if params['all_wheels_on_track'] else None",
            'returned None.*"all_wheels_on_track": false',
        ),
        ("return float('nan')", "returned nan"),
        ("return 1e6", "within ±100,000"),
        ("exit(3)", "line 2 .*SystemExit"),
        ("return (", "my reward.py, line 2: "),
        ("pass\nimport nothing_like_it", "line 3 .*ModuleNotFoundError"),
        ("pass\ndel reward_function", "does not define reward_function"),
    ],
)
def test_a_failure_is_found_before_training(train, write, tmp_path, body, message):
    file = write(f"def reward_function(params):\n    {body}\n")
    with pytest.raises(InputError, match=message):
        train("time_trial", {"env.reward": file}, out="run")
    assert not (tmp_path / "run").exists()


def test_a_run_keeps_its_file_and_resumes_exactly(train, write, tmp_path):
    settings = BRIEF | {"env.reward": write(HABITS).name, "deepracer_logs": True}
    whole, halves = (train("time_trial", settings, steps=steps) for steps in (1024, 512))
    write("raise SystemExit")
    train(moved := shutil.move(halves, tmp_path / "moved"), resume=True, steps=1024)
    assert read_rows(moved / "episodes.csv") == read_rows(whole / "episodes.csv") != []
    assert (moved / "reward.log").read_text().count("step") > 500
    traces = [read_trace(run / "training-simtrace" / "0-iteration.csv") for run in (whole, moved)]
    assert traces[0] == traces[1]


def test_a_strangers_reward_file_runs_only_when_it_is_asked_for(
    train, write, monkeypatch, tmp_path
):
    run = train("time_trial", BRIEF | {"env.reward": write(SPY)}, steps=128).resolve()
    spy = run / "reward_function.py"
    assert slipstream.evaluate(run, episodes=1)["mean_return"] == len(seen_by(spy))

    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "someone else"))
    (log := spy.with_suffix(".py.jsonl")).unlink()
    slipstream.evaluate(run, episodes=1)
    slipstream.export(run, format="deepracer")
    train("time_trial", BRIEF | {"transfer.teachers": run}, steps=128)
    for source, resume in [(run, True), (run, False), (run / "config.yaml", False)]:
        with pytest.raises(InputError, match="code that you have not trained with"):
            train(source, resume=resume, steps=256)
    assert not log.exists()
    slipstream.evaluate(run, {"env.reward": spy}, episodes=1)
    assert log.exists()
