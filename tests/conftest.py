import os
import sys
from pathlib import Path

import pytest

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# Without this package, OpenVINO reports nothing to its makers.
sys.modules["openvino_telemetry"] = None


@pytest.fixture(scope="session", autouse=True)
def _own_state(tmp_path_factory):
    """Reward files that tests train with must not become trusted by whoever runs the tests."""
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))


@pytest.fixture(scope="session")
def data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("DeepRacer's tracks and traces are not beside this checkout")
    return folder


@pytest.fixture(scope="session")
def racer(tmp_path_factory):
    """A finished `time_trial` run on the oval. Tests must not change it."""
    import slipstream

    out = tmp_path_factory.mktemp("racer") / "run"
    # It meets no sheen, so that `adapt` has something to mend.
    settings = {"env.track": "oval", "env.randomize.lighting": 0}
    return slipstream.train("time_trial", settings, steps=40_960, out=out)


@pytest.fixture
def train(tmp_path, monkeypatch):
    """`slipstream.train` into a fresh folder, without the time that drawing its report takes."""
    from slipstream import api

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(api, "report", lambda run: None)
    return api.train
