import json

import numpy as np
import pytest
from deepracer.logs import AnalysisUtils, DeepRacerLog, TrainingMetrics
from driving import read_trace

import slipstream
from slipstream.runs.table import read_rows
from slipstream_sim import Track


@pytest.mark.parametrize("actions", ["discrete", "continuous"])
def test_deepracer_utils_reads_a_training_run(train, monkeypatch, actions):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    settings = {"env.actions": actions, "evaluation.every": 2, "evaluation.episodes": 3}
    run = train("time_trial", settings, steps=8192, deepracer_logs=True)
    episodes = read_rows(run / "episodes.csv")
    (log := DeepRacerLog(str(run))).load()
    by_episode = log.dataframe().groupby("unique_episode")
    assert len(episodes) > 40
    assert by_episode["reward"].sum().tolist() == pytest.approx(
        [float(e["return"]) for e in episodes], abs=1e-3
    )
    assert by_episode["episode_status"].last().tolist() == [e["status"] for e in episodes]
    assert set(by_episode["episode_status"].first()) == {"prepare"}
    assert len(AnalysisUtils.simulation_agg(log.dataframe())) == len(episodes)
    assert (log.hyperparameters()["lr"], log.agent_and_network()["sensor_list"]) == (
        1.5e-3,
        ["FRONT_FACING_CAMERA"],
    )

    metrics = TrainingMetrics(None, fname=run / "metrics" / "TrainingMetrics.json")
    assert (len(metrics.getTraining()), metrics.episodes_per_iteration) == (len(episodes), 20)
    assert metrics.getSummary()["eval_episodes"].sum() >= 2


def test_deepracer_utils_reads_a_race(racer, tmp_path):
    scores = slipstream.evaluate(racer, episodes=6, race=True, logs=tmp_path)
    (log := DeepRacerLog(str(tmp_path))).load_evaluation_trace()
    table = log.dataframe()
    assert (table["episode_status"] == "lap_complete").sum() == table["done"].sum() == 6
    assert table["reward"].sum() / 6 == pytest.approx(scores["mean_return"])
    waypoints = Track.load("oval").closest_waypoint(table[["x", "y"]].to_numpy())
    assert np.mean(waypoints == table["closest_waypoint"]) > 0.99
    (file,) = tmp_path.glob("metrics/EvaluationMetrics-*.json")
    laps = json.loads(file.read_text())["metrics"]
    assert {lap["episode_status"] for lap in laps} == {"Lap complete"}
    total_s = sum(lap["elapsed_time_in_milliseconds"] for lap in laps) / 1000
    assert total_s / 2 == pytest.approx(scores["race_time_s"], abs=0.01)


def test_a_trace_has_the_columns_of_awss(racer, data, tmp_path):
    slipstream.evaluate(racer, episodes=1, logs=tmp_path)
    (ours,) = tmp_path.glob("evaluation-*/evaluation-simtrace/0-iteration.csv")
    assert list(read_trace(ours)[0]) == list(
        read_trace(data / "traces" / "reinvent_base_evaluation.csv")[0]
    )
