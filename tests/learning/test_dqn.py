import numpy as np
import onnxruntime
import pytest
import torch
import toys

import slipstream
from slipstream import InputError, storage
from slipstream.policy.encoders import Encoder
from slipstream.policy.settings import NetworkSettings
from slipstream.runs.table import read_rows

DQN = {"algorithm": "dqn"}
BRIEF = {"env.count": 2, "evaluation.episodes": 1, "evaluation.max_steps": 30}


@pytest.mark.parametrize("sight", toys.SIGHTS)
def test_every_kind_of_observation_is_learnt(train, sight):
    run = train(
        toys.config(sight=sight), DQN | {"network.activation": "relu", "dqn.update_steps": 4}
    )
    assert slipstream.evaluate(run / "last.safetensors")["mean_return"] == 1
    epsilons = [float(row["epsilon"]) for row in read_rows(run / "metrics.csv")]
    assert epsilons[1::2][:3] == pytest.approx([0.505, 0.01, 0.01])


@pytest.mark.parametrize("duelling", [False, True])
def test_values_reach_the_discounted_returns(train, duelling):
    settings = {"dqn.discount": 0.5, "dqn.n_steps": 1, "network.duelling": duelling}
    run = train(toys.config("Clock-v0"), DQN | settings, steps=3072)
    policy = slipstream.load_policy(run / "last.safetensors")
    values = policy.action_values(policy.features({"observation": torch.arange(3.0)[:, None]}))
    assert values.amax(dim=1).tolist() == pytest.approx([1.75, 1.5, 1], abs=0.05)


def test_frame_differences_in_the_weights_equal_those_in_the_images():
    network = NetworkSettings(convolutions=[(3, 2, 2)], frame_differences=True)
    first, frames = Encoder([(2, 4, 4)], network).branches[0][0], torch.rand(5, 2, 4, 4)
    spelt_out = torch.stack([2 * (frames[:, 0] - frames[:, 1]), frames[:, 1]], dim=1)
    torch.testing.assert_close(first(frames), torch.conv2d(spelt_out, first.weight, None, 2))


def test_the_target_network_waits_for_its_turn(train):
    def stored(**settings):
        run = train(toys.config(), DQN | {"dqn.target_steps": 512}, **settings)
        return storage.load(run / "checkpoint.safetensors", "checkpoint")["learner"]

    early, late, name = stored(steps=384), stored(steps=896), "head.logits.weight"
    assert (late["target"][name] == early["weights"][name]).all()
    assert (late["target"][name] != late["weights"][name]).any()


def test_a_car_learns_to_lap(train):
    run = train("time_trial_dqn", {"env.track": "oval"}, steps=20_480)
    assert slipstream.evaluate(run)["completion_rate"] >= 0.8


@pytest.mark.parametrize("preset", ["pong", "pong_paper"])
def test_an_atari_run_reports_films_and_exports(tmp_path, preset):
    settings = BRIEF | {"dqn.rollout_steps": 32, "dqn.warm_up_steps": 0}
    run = slipstream.train(preset, settings, steps=64, out=tmp_path / "run")
    assert "<img" in (run / "report.html").read_text()
    slipstream.evaluate(run, video=tmp_path / "game.mp4")
    assert (tmp_path / "game.mp4").stat().st_size > 1000
    seen = np.random.default_rng(0).integers(256, size=(5, 4, 84, 84), dtype=np.uint8)
    (actions,) = onnxruntime.InferenceSession(slipstream.export(run)).run(
        None, {"observation": seen}
    )
    assert actions.tolist() == slipstream.load_policy(run).act(seen).tolist()


def test_ppo_plays_atari_and_logs_whole_unclipped_games(train):
    settings = BRIEF | {"env.game": "space_invaders", "algorithm": "ppo", "ppo.epochs": 1}
    games = read_rows(train("pong", settings, steps=2048) / "episodes.csv")
    assert games
    assert all(float(game["return"]) % 5 == 0 and int(game["length"]) > 250 for game in games)


def test_a_dqn_policy_teaches_a_ppo_student(train):
    teacher = train(toys.config(), DQN) / "last.safetensors"
    run = train(toys.config(), {"transfer.teachers": teacher}, steps=1)
    assert float(read_rows(run / "metrics.csv")[0]["mean_return"]) > 0.85


@pytest.mark.parametrize(
    ("config", "settings", "message"),
    [
        ("pong", {"dqn.replay_steps": 10**9}, r"replay_steps=1000000000 needs 18\d\d GB of memory"),
        ("time_trial", DQN, "needs discrete actions"),
        ("pong", {"transfer": {"method": "repaint", "teachers": "x"}}, "needs algorithm=ppo"),
        ("CartPole-v1", {"augmentation.kind": "invert"}, "this environment gives none"),
        ("ALE/Tennys-v5", {}, "env.game=NAME"),
    ],
)
def test_what_cannot_work_is_refused_at_the_start(train, tmp_path, config, settings, message):
    with pytest.raises(InputError, match=message):
        train(config, settings, out="run")
    assert not (tmp_path / "run").exists()
