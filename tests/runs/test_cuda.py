import numpy as np
import pytest
import torch
import toys

import slipstream
from slipstream.runs.table import read_rows
from slipstream.transfer.methods import METHODS

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA GPU")


def weights(run):
    return slipstream.load_policy(run / "last.safetensors").snapshot()


@pytest.mark.parametrize("preset", ["time_trial", "head_to_bot_4_layers_paper"])
def test_a_resumed_run_equals_an_unbroken_one(train, preset):
    settings = {"device": "cuda", "ppo.rollout_steps": 512, "evaluation.episodes": 1}
    settings |= {"ppo.rollout_episodes": None, "evaluation.max_steps": 20}
    halves = train(train(preset, settings, steps=1024), resume=True, steps=2048)
    np.testing.assert_equal(weights(halves), weights(train(preset, settings, steps=2048)))


@pytest.mark.parametrize("method", METHODS)
def test_every_method_learns_what_it_does_on_the_cpu(train, method):
    settings = {"transfer.method": method, "transfer.teachers": train(toys.config())}
    cpu, cuda = (train(toys.config(), settings, steps=512, device=each) for each in ("cpu", "cuda"))
    for name, expected in weights(cpu).items():
        np.testing.assert_allclose(weights(cuda)[name], expected, atol=1e-3, err_msg=name)


def test_dqn_resumes_exactly_under_the_adversarial_objective(train):
    settings = {"device": "cuda", "env.game": "breakout_levels", "dqn.warm_up_steps": 0}
    settings |= {"evaluation.episodes": 1, "evaluation.max_steps": 20}
    settings["transfer.teachers"] = train("pong", settings, steps=512)
    halves = train(train("pong", settings, steps=512), resume=True, steps=1024)
    np.testing.assert_equal(weights(halves), weights(train("pong", settings, steps=1024)))


def test_a_policy_adapts(racer, tmp_path):
    slipstream.evaluate(racer, episodes=1, frames=tmp_path / "seen")
    run = slipstream.adapt(racer, frames=tmp_path / "seen", out=tmp_path / "run", device="cuda")
    assert slipstream.evaluate(run)["completion_rate"] >= 0.9


def test_a_run_moves_between_devices(train):
    run = train("time_trial", {"env.track": "oval"}, steps=20_480, device="cuda")
    train(run, resume=True, steps=22_528, device="cpu")
    train(run, resume=True, steps=61_440, device="cuda")
    assert len(read_rows(run / "metrics.csv")) == 30
    assert slipstream.evaluate(run)["completion_rate"] >= 0.9
    assert slipstream.evaluate(run, device="cuda")["completion_rate"] >= 0.9
    assert slipstream.export(run).exists()
