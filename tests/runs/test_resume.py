import shutil
from pathlib import Path

import numpy as np
import pytest
import toys

import slipstream
from slipstream import InputError, TrainingError, storage
from slipstream.runs.table import read_rows
from slipstream.transfer.settings import COPYING

SMALL = {"env.count": 8, "ppo.rollout_steps": 128, "evaluation.every": 2, "evaluation.episodes": 2}


def outcome(run):
    """All that a run stores and logs, but for times."""
    checkpoint = storage.load(run / "checkpoint.safetensors", "checkpoint")
    rows = [
        {name: cell for name, cell in row.items() if name != "seconds" and "time/" not in name}
        for row in read_rows(run / "metrics.csv")
    ]
    return checkpoint["learner"], checkpoint["collectors"], rows, read_rows(run / "episodes.csv")


@pytest.mark.parametrize("preset", ["head_to_bot", "reacher", "CartPole-v1", "time_trial"])
def test_a_resumed_run_equals_an_unbroken_one(train, racer, preset):
    taught = {"transfer.teachers": racer, "transfer.method": "repaint"}
    settings = SMALL | (taught if preset == "time_trial" else {})
    whole = train(preset, settings, steps=1024)
    halves = train(preset, settings, steps=384)
    train(halves, resume=True, steps=1024)
    assert len(read_rows(halves / "metrics.csv")) == 8
    np.testing.assert_equal(outcome(halves), outcome(whole))


@pytest.mark.parametrize("method", ["auto", "relevance", "jump_start", "warm_start", "adversarial"])
def test_every_way_to_transfer_resumes_exactly(train, method):
    network = {"network.dense": [16 if method in COPYING else 12]}
    settings = {"transfer.method": method, "transfer.teachers": train(toys.config(), network)}
    whole = train(toys.config(), settings, steps=4096)
    halves = train(toys.config(), settings, steps=256)
    np.testing.assert_equal(outcome(train(halves, resume=True, steps=4096)), outcome(whole))


def test_dqn_resumes_exactly_with_its_replay_its_games_and_its_discriminator(train):
    settings = {"env.game": "breakout", "env.count": 2, "augmentation.kind": "invert"}
    settings |= {"evaluation": {"episodes": 1, "max_steps": 9}, "network.dense": [8]}
    settings["dqn"] = {"rollout_steps": 128, "warm_up_steps": 0, "replay_steps": 256}
    settings["dqn"] |= {"minibatch": 8, "target_steps": 300}
    settings["transfer.teachers"] = train("pong", settings, steps=0)
    whole, halves = (train("pong", settings, steps=steps) for steps in (1024, 512))
    assert read_rows(halves / "episodes.csv")
    np.testing.assert_equal(outcome(train(halves, resume=True, steps=1024)), outcome(whole))


def test_rows_logged_after_the_last_checkpoint_are_not_repeated(train):
    def crash(config, row):
        if row["iteration"] == 7:
            raise RuntimeError("power cut")

    with pytest.raises(RuntimeError, match="power cut"):
        train(toys.config(), out="broken", watch=crash)
    np.testing.assert_equal(outcome(train("broken", resume=True)), outcome(train(toys.config())))


def test_settings_that_would_change_the_result_cannot_change_on_resume(train):
    run = train(toys.config(), steps=128)
    with pytest.raises(
        InputError, match=r"ppo\.epochs cannot change on resume: the run has 3, not 5"
    ):
        train(run, {"ppo.epochs": 5}, resume=True)


def test_an_existing_run_is_never_overwritten(train):
    run = train(toys.config(), steps=128)
    before = {file: file.read_bytes() for file in run.iterdir() if file.is_file()}
    with pytest.raises(InputError, match="already holds a run"):
        train(toys.config(), out=run)
    assert train(toys.config(), steps=128) != run
    assert before == {file: file.read_bytes() for file in before}


def test_a_second_command_in_the_same_folder_is_refused(train):
    def intrude(config, row):
        with pytest.raises(InputError, match="another command is training"):
            train("shared", resume=True)

    run = train(toys.config(), out="shared", steps=128, watch=intrude)
    assert len(read_rows(run / "metrics.csv")) == 1


@pytest.mark.parametrize("spoil", ["observation", "reward"])
def test_nan_stops_the_run_and_leaves_the_checkpoint_clean(train, spoil):
    with pytest.raises(TrainingError, match=f"{spoil}.* is NaN"):
        train(toys.config("Clock-v0", spoil=spoil, after=40), out="run", checkpoint_s=0)
    weights = slipstream.load_policy("run").snapshot()
    assert all(np.isfinite(each).all() for each in weights.values())


@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: data[:-1] + b"\x7b"])
def test_a_damaged_checkpoint_is_refused_and_the_one_before_is_used_on_request(train, damage):
    run = train(toys.config(), steps=640)
    file = run / "checkpoint.safetensors"
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(InputError, match=r"is damaged.*--previous"):
        train(run, resume=True, steps=1024)
    train(run, previous=True, steps=1024)
    np.testing.assert_equal(outcome(run), outcome(train(toys.config(), steps=1024)))


def test_a_run_of_format_version_1_opens_whole(train, tmp_path):
    run = shutil.copytree(Path(__file__).with_name("version_1"), tmp_path / "old")
    frame = np.arange(19_200).astype(np.uint8).reshape(120, 160, 1)
    assert slipstream.load_policy(run).act({"camera": frame}) == pytest.approx(
        [0.0203479, 0.0084068], abs=1e-6
    )
    assert slipstream.evaluate(run)["episodes"] == 1
    assert slipstream.export(run, format="deepracer").exists()
    train(run, resume=True, steps=96)
    assert [row["steps"] for row in read_rows(run / "metrics.csv")] == ["32", "64", "96"]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    def write_half(path):
        with storage.replacing(path) as partial:
            partial.write_text("ha")
            raise OSError("disk full")

    (file := tmp_path / "file.txt").write_text("whole")
    with pytest.raises(OSError, match="disk full"):
        write_half(file)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["whole"]
