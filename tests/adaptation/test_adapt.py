import cv2
import numpy as np
import pytest
import torch
from typer.testing import CliRunner

import slipstream
from slipstream import InputError
from slipstream.adaptation.checks import check_steering
from slipstream.adaptation.frames import read_frames
from slipstream.cli.main import app
from slipstream.runs.table import read_rows


@pytest.fixture(scope="module")
def frames(racer, tmp_path_factory):
    """100 of the racer's own pictures, and a folder of the same under a band of glare."""
    folder = tmp_path_factory.mktemp("frames")
    slipstream.evaluate(racer, episodes=1, frames=folder / "plain")
    plain = read_frames(folder / "plain", 1)[:200:2]
    centres = np.random.default_rng(0).uniform(20, 140, (len(plain), 1, 1, 1))
    glare = np.exp(-(((np.arange(160)[:, None] - centres) / 14) ** 2))
    shiny = (plain + (255 - plain) * glare).astype(np.uint8)
    (folder / "shiny").mkdir()
    for number, frame in enumerate(shiny):
        cv2.imwrite(folder / "shiny" / f"{number}.png", frame)
    return plain, shiny, folder / "shiny"


def test_a_hundred_frames_mend_the_steering_and_the_source_is_kept(racer, frames, tmp_path):
    plain, shiny, folder = frames
    run = slipstream.adapt(racer, frames=folder, out=tmp_path / "run", updates=500)
    original, adapted = slipstream.load_policy(racer), slipstream.load_policy(run)
    wanted = original.act({"camera": plain})[:, 0]
    before, after = (
        np.abs(each.act({"camera": shiny})[:, 0] - wanted).mean() for each in (original, adapted)
    )
    assert after < 0.6 * before
    assert (adapted.head.mean.weight == original.head.mean.weight).all()
    assert slipstream.evaluate(run)["completion_rate"] >= 0.95
    assert 0.4 < float(read_rows(run / "metrics.csv")[-1]["discriminator_accuracy"]) < 1
    assert "left and right" in (run / "report.html").read_text()


def test_a_worse_result_is_reported_and_the_original_kept(racer, frames, tmp_path):
    words = [
        "adapt",
        racer,
        "--frames",
        frames[2],
        "--out",
        tmp_path,
        "learning_rate=1",
        "updates=9",
    ]
    result = CliRunner().invoke(app, [*map(str, words), "method=coral"])
    assert result.exit_code == 1
    assert "worse: 0% clean laps in the twin" in result.stderr
    np.testing.assert_equal(*(slipstream.load_policy(run).snapshot() for run in (racer, tmp_path)))


def test_swapped_or_frozen_steering_fails_its_check():
    steering = torch.linspace(-20, 20, 9)
    failed = [
        [check.name for check in check_steering(steering, after) if not check.passed]
        for after in (0.8 * steering, -steering, 0 * steering)
    ]
    assert failed == [[], ["left and right"], ["response"]]


def test_stereo_lidar_and_dqn_policies_adapt(train, tmp_path):
    sensors = {"env.sensors": ["stereo", "lidar"], "evaluation.episodes": 4}
    run = train("time_trial_dqn", sensors | {"evaluation.max_steps": 30}, steps=2048)
    slipstream.evaluate(run, frames="seen")
    adapted = slipstream.adapt(run, frames="seen", updates=2, learning_rate=1e-6)
    assert len(read_rows(adapted / "metrics.csv")) == 1


def test_nothing_is_overwritten_and_other_tasks_are_refused(racer, frames, train):
    with pytest.raises(InputError, match="already holds a run"):
        slipstream.adapt(racer, frames=frames[2], out=racer)
    with pytest.raises(InputError, match="not an empty folder"):
        slipstream.evaluate(racer, frames=frames[2])
    with pytest.raises(InputError, match="for racing policies"):
        slipstream.adapt(train("CartPole-v1", steps=0), frames=frames[2])
