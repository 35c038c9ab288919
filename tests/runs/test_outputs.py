import base64
import re
import shutil

import cv2
import numpy as np
import pytest
import toys
from driving import make_vec
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import slipstream
from slipstream.exporters.onnx_model import open_session
from slipstream.runs.table import read_rows

TABLE = [[-25, 0.7], [0, 2], [10, 1]]


@pytest.mark.parametrize(
    "settings",
    [{"actions": "continuous"}, {"sensors": ["stereo", "lidar"], "actions": TABLE, "bots": 4}],
)
def test_onnx_gives_the_steering_and_speed_that_the_policy_drives_with(train, racer, settings):
    run = train("time_trial", steps=4096, env=settings) if "bots" in settings else racer
    session = open_session(slipstream.export(run, out="policy.onnx"))
    policy, envs = slipstream.load_policy(run), make_vec(7, autoreset_mode="SameStep", **settings)
    seen, _ = envs.reset(seed=0)
    for _ in range(140):
        (action,), (lone,) = (
            session.run(["action"], {k: v[:n] for k, v in seen.items()}) for n in (7, 1)
        )
        expected = envs.race.actions.commands(chosen := policy.act(seen), 7)
        assert action.dtype == np.float32
        assert np.vstack([lone, action]) == pytest.approx(
            np.vstack([expected[0], expected]), abs=1e-3
        )
        seen, *_ = envs.step(chosen)


def test_onnx_includes_the_normaliser(train):
    run = train(toys.config(continuous=True))
    seen = np.random.default_rng(0).normal(100, 0.5, (9, 2)).astype(np.float32)
    (action,) = open_session(slipstream.export(run)).run(None, {"observation": seen})
    assert action == pytest.approx(slipstream.load_policy(run).act(seen), abs=1e-4)


def test_tensorboard_has_the_curve_of_the_csv(racer):
    events = EventAccumulator(str(racer / "tensorboard")).Reload().Scalars("mean_reward")
    rows = read_rows(racer / "metrics.csv")
    assert [event.step for event in events] == [int(row["steps"]) for row in rows]
    assert [event.value for event in events] == pytest.approx(
        [float(row["mean_reward"]) for row in rows]
    )


def test_the_report_holds_its_pictures_and_a_whole_lap(racer, tmp_path):
    page = (racer / "report.html").read_text(encoding="utf-8")
    sources = re.findall(r'src="([^;]*);base64,([^"]*)"', page)
    assert page.count("src=") == len(sources)
    assert sorted(kind for kind, _ in sources) == ["data:image/png"] * 4 + ["data:video/mp4"]
    (video := tmp_path / "lap.mp4").write_bytes(base64.b64decode(dict(sources)["data:video/mp4"]))
    assert cv2.VideoCapture(str(video)).get(cv2.CAP_PROP_FRAME_COUNT) > 15.6 / 1.7 / 0.066


def test_a_runs_name_stays_text_in_a_comparison(racer, tmp_path):
    odd = shutil.copytree(racer, tmp_path / "<script>$é\\x$")
    page = slipstream.report(racer, odd, out=tmp_path / "both.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;$é" in page
    assert "<script>" not in page
    assert page.count("<video") == 2
