import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from slipstream.runs.table import read_rows

COMMAND = str(Path(sys.executable).with_name("slipstream"))


def slipstream(*words, cwd):
    return subprocess.run([COMMAND, *map(str, words)], cwd=cwd, capture_output=True, text=True)


def test_evaluate_prints_one_json_object_and_films_a_lap(racer, tmp_path):
    done = slipstream(
        "evaluate", racer, "--episodes", 3, "--json", "--video", "a b.gif", cwd=tmp_path
    )
    scores = json.loads(done.stdout)
    assert list(scores) == [
        "episodes",
        "mean_return",
        "completion_rate",
        "crash_rate",
        "lap_time_s",
    ]
    assert scores["episodes"] == 3
    assert (tmp_path / "a b.gif").read_bytes().startswith(b"GIF")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("train time_trail", "did you mean 'time_trial'"),
        ("train time_trial steps=lots", "steps: Input should be a valid integer"),
        ("train time_trial env.track=gone.npy", "gone.npy: cannot be read"),
        ("train time_trial transfer.teachers=nobody", "nobody does not exist"),
        ("train time_trial env.simulator=carla", "unknown simulator 'carla'"),
        ("train Nothing-v0", "env Nothing-v0"),
        ("train time_trial --out missing --resume", "missing is not a run"),
        ("evaluate .", "holds no saved policy"),
        ("export . --format tflite", "unknown format 'tflite'"),
        ("train reacher env.reward.speed=1", "unknown feature 'speed'"),
        ("study reachr", "did you mean 'reacher'"),
        ("study reacher methods=[scratch,repent]", "method repent: transfer.method"),
        ("study lanes env.track=gone.npy", "gone.npy: cannot be read"),
        ("report .", "has no config.yaml"),
    ],
)
def test_bad_input_gets_one_line_before_anything_is_written(tmp_path, words, cause):
    done = slipstream(*words.split(), cwd=tmp_path)
    (line,) = done.stderr.splitlines()
    assert cause in line
    assert (done.returncode, done.stdout, list(tmp_path.iterdir())) == (2, "", [])


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=lambda each: each.name)
def test_a_stopped_run_resumes_without_a_gap(tmp_path, stop):
    metrics = tmp_path / "run" / "metrics.csv"
    words = ["train", "CartPole-v1", "ppo.rollout_steps=256", "evaluation.every=2", "--out", "run"]
    with subprocess.Popen(
        [COMMAND, *words], cwd=tmp_path, stderr=subprocess.PIPE, text=True
    ) as child:
        while child.poll() is None and not (metrics.exists() and len(read_rows(metrics)) >= 3):
            time.sleep(0.02)
        child.send_signal(stop)
        said = child.communicate(timeout=60)[1]
    if stop == signal.SIGINT:
        assert child.returncode == 130
        assert "carry on with --resume" in said

    iterations = len(read_rows(metrics)) + 2
    done = slipstream("train", "run", "--resume", f"steps={256 * iterations}", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert [int(row["iteration"]) for row in read_rows(metrics)] == list(range(1, iterations + 1))
