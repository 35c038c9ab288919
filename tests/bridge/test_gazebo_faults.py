import signal
import sys
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from driving import make
from processes import Child, gone, servers, wait_until

import slipstream
from slipstream import InputError, SimulatorError, storage
from slipstream.runs.table import read_rows

SLIPSTREAM = Path(sys.executable).with_name("slipstream")
BRIEF = {
    "env.simulator": "gazebo",
    "env.count": 1,
    "ppo.rollout_steps": 64,
    "evaluation.episodes": 1,
    "evaluation.max_steps": 10,
}


@pytest.mark.parametrize(
    ("stop", "problem"), [(signal.SIGKILL, "died"), (signal.SIGSTOP, "no answer in 2 s")]
)
def test_a_lost_server_is_a_typed_error_and_a_reset_restarts_it(stop, problem):
    with closing(make(simulator="gazebo", timeout_s=2)) as env:
        first, _ = env.reset(seed=0)
        (server,) = servers()
        server.send_signal(stop)
        began = time.monotonic()
        with pytest.raises(SimulatorError, match=f"{problem}; its log"):
            env.step(0)
        assert time.monotonic() - began < 4
        assert gone([server])
        with pytest.raises(SimulatorError, match="reset the environment"):
            env.step(0)
        assert np.array_equal(env.reset(seed=0)[0]["camera"], first["camera"])


def test_without_a_renderer_the_error_names_the_fix(monkeypatch):
    monkeypatch.setenv("__EGL_VENDOR_LIBRARY_FILENAMES", "/nonexistent.json")
    monkeypatch.delenv("DISPLAY", raising=False)
    with (
        closing(make(simulator="gazebo")) as env,
        pytest.raises(SimulatorError, match="mesa-llvmpipe"),
    ):
        env.reset()


def test_without_gazebo_the_error_names_the_fix(monkeypatch, tmp_path):
    monkeypatch.setenv("SLIPSTREAM_GAZEBO", str(tmp_path))
    with pytest.raises(InputError, match="make gazebo"):
        make(simulator="gazebo")


def test_training_outlives_its_server_and_learns_nothing_broken(train, caplog):
    def kill(config, row):
        if row["iteration"] == 1:
            servers()[0].kill()

    run = train("time_trial", BRIEF, steps=192, watch=kill)
    assert "Restart 1 of 3: Gazebo died" in caplog.text
    assert [row["steps"] for row in read_rows(run / "metrics.csv")] == ["64", "128", "192"]
    assert servers() == []


def test_a_server_that_keeps_dying_stops_the_run_with_its_checkpoint_saved(
    train, monkeypatch, caplog
):
    def break_gazebo(config, row):
        (server,) = servers()
        Path(server.environ()["HOME"], "world.sdf").write_text("not a world")
        server.kill()

    with pytest.raises(SimulatorError, match="Saved in run"):
        train("time_trial", BRIEF | {"env.restarts": 2}, out="run", watch=break_gazebo)
    assert caplog.text.count("Restart") == 2
    assert storage.load(Path("run/checkpoint.safetensors"), "checkpoint")["progress"]["steps"] == 64
    train("run", resume=True, steps=128)
    assert [row["steps"] for row in read_rows(Path("run/metrics.csv"))] == ["64", "128"]


@pytest.mark.parametrize(
    "stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda each: each.name
)
def test_servers_end_with_their_trainer_and_others_live_on(stack, tmp_path, stop):
    words = [
        "train",
        "time_trial",
        "env.simulator=gazebo",
        "ppo.rollout_steps=20000",
        "--out",
        "run",
    ]
    trainer = stack.enter_context(Child([SLIPSTREAM, *words], tmp_path))
    wait_until(lambda: len(servers(trainer.pid)) == 2 or trainer.poll())
    other = stack.enter_context(closing(make(simulator="gazebo")))
    for _ in range(50):  # Meanwhile the trainer's servers, which began first, are under way.
        other.reset(seed=0)
    theirs = servers(trainer.pid)
    folder = Path(theirs[0].environ()["HOME"])

    trainer.send_signal(stop)
    wait_until(lambda: gone(theirs) and not folder.exists(), timeout=30)
    assert other.step(5)[-1]["status"] == "in_progress"
    if stop != signal.SIGKILL:
        assert trainer.wait(10) == 130
        assert slipstream.load_policy(tmp_path / "run").spec.inputs


def test_doctor_finds_gazebo_and_ros(tmp_path):
    doctor = Child([SLIPSTREAM, "doctor"], tmp_path)
    assert doctor.wait(120) == 0
    verdicts = {line[:12].strip(): line[13:].split()[0] for line in doctor.log.splitlines()}
    assert verdicts.items() >= {"twin": "ok", "Gazebo": "ok", "ROS 2": "ok"}.items()


def test_harmonics_module_names_are_accepted(tmp_path):
    """Only the names are tried here, on empty modules."""
    (tmp_path / "gz" / "msgs10").mkdir(parents=True)
    for name in (
        "__init__",
        "sim8",
        "math7",
        "transport13",
        "msgs10/image_pb2",
        "msgs10/laserscan_pb2",
    ):
        (tmp_path / "gz" / f"{name}.py").write_text("Image = LaserScan = None")
    script = "from slipstream_sim.gazebo.server import *; print(import_gazebo()[0].__name__)"
    child = Child([sys.executable, "-c", script], tmp_path)
    assert (child.wait(60), child.log) == (0, "gz.sim8\n")
