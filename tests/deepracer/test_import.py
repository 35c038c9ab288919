import json
import shutil

import numpy as np
import pytest

import slipstream
from slipstream import InputError
from slipstream.runs.config_sources import build_config
from slipstream_sim import Track

RUN_ENV = """\
# A comment
DR_WORLD_NAME=My_Track
export DR_RACE_TYPE="HEAD_TO_BOT"
DR_DISPLAY_NAME=$(touch ran)
DR_H2B_NUMBER_OF_BOT_CARS=2
DR_H2B_BOT_CAR_SPEED=0,3

dr_train_alternate_driving_direction=TRUE
DR_EVAL_OFF_TRACK_PENALTY=5.0 # seconds
DR_OA_OBJECT_POSITIONS=
"""
TABLE = [{"steering_angle": -20, "speed": 1}, {"steering_angle": 20, "speed": 2}]


def imported(folder, **overrides):
    left_out = slipstream.import_deepracer(folder, overrides, out=folder / "out" / "mine.yaml")
    return build_config(folder / "out" / "mine.yaml", {}), "\n".join(left_out)


@pytest.mark.parametrize(
    ("name", "sensors", "actions", "note"),
    [
        ("v2_stereo_lidar", ["stereo", "lidar"], 10, "Version 2's speeds"),
        ("v3_discrete", ["camera"], 9, "NETWORK_SHALLOW"),
        ("v4_console", ["camera"], 14, "no reward_function.py"),
        ("v4_sac", ["camera"], None, "sac"),
        ("v5_continuous", ["camera"], None, "loss_type"),
    ],
)
def test_real_files_carry_over(data, tmp_path, name, sensors, actions, note):
    shutil.copy(data / "metadata" / f"model_metadata_{name}.json", tmp_path / "model_metadata.json")
    shutil.copy(data / "metadata" / "hyperparameters_drfc.json", tmp_path / "hyperparameters.json")
    config, left_out = imported(tmp_path)
    assert config.env.sensors == sensors
    assert len(config.env.actions) == actions if actions else config.env.actions.speed_mps == (1, 2)
    assert (config.ppo.minibatch, config.ppo.epochs, config.ppo.learning_rate) == (64, 5, 3e-4)
    assert note in left_out
    assert left_out.startswith("THE TRACK")


@pytest.mark.parametrize("saved", [{}, {"encoding": "utf-8-sig", "newline": "\r\n"}])
def test_a_deepracer_for_cloud_folder_trains(train, tmp_path, saved):
    (files := tmp_path / "custom_files").mkdir()
    (tmp_path / "run.env").write_text(RUN_ENV, **saved)
    metadata = {
        "Action_Space": TABLE,
        "sensor": ["front_facing_camera", "SECTOR_LIDAR"],
        "colour": 1,
    }
    (files / "Model_Metadata.json").write_text(json.dumps(metadata, indent=1), **saved)
    (files / "reward_function.py").write_text(
        "def reward_function(params):\n    return 2\n", **saved
    )
    np.save(tmp_path / "my_track.npy", Track.load("oval").rows)
    config, left_out = imported(tmp_path)
    env = config.env
    assert (env.bots, env.bot_speed_mps, env.lane_changes, env.direction) == (2, 0.3, False, "both")
    assert (env.track, env.actions) == ([str(tmp_path / "my_track.npy")], [(-20, 1), (20, 2)])
    assert config.evaluation.race.off_track_penalty_s == 5
    assert all(word in left_out for word in ("SECTOR_LIDAR", "colour", "DR_DISPLAY_NAME"))
    assert not (tmp_path / "ran").exists()
    run = train(tmp_path / "out" / "mine.yaml", {"evaluation.max_steps": 3}, steps=1)
    assert slipstream.evaluate(run)["mean_return"] == 6


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("model_metadata.json", '{"action_space": [],}', "not readable JSON.*line 1"),
        ("model_metadata.json", "[]", "one JSON object"),
        (
            "model_metadata.json",
            '{"action_space": [{"speed": 1}]}',
            "action_space.0.steering_angle",
        ),
        (
            "model_metadata.json",
            json.dumps({"action_space": TABLE, "sensor": "RADAR"}),
            "sensor 'RADAR'",
        ),
        (
            "model_metadata.json",
            json.dumps({"action_space": TABLE, "sensor": "LIDAR"}),
            "one of camera",
        ),
        ("hyperparameters.json", '{"lr": "fast"}', "learning_rate"),
        ("run.env", "DR_EVAL_NUMBER_OF_TRIALS=three", "DR_EVAL_NUMBER_OF_TRIALS=three"),
        ("reward_function.py", "def reward_function(:", "line 1"),
    ],
)
def test_a_bad_file_is_named_and_nothing_is_written(tmp_path, file, text, message):
    (tmp_path / "model_metadata.json").write_text(json.dumps({"action_space": TABLE}))
    (tmp_path / file).write_text(text)
    with pytest.raises(InputError, match=message):
        imported(tmp_path)
    assert not (tmp_path / "out").exists()
