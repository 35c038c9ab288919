import time

import numpy as np
import pytest
from driving import STRAIGHT_ON, make, make_vec
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode

from slipstream_sim import InputError
from slipstream_sim.racing.conditions import GROUPS


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"actions": "continuous", "randomize": True, "boxes": 3},
        {"sensors": ["stereo", "lidar"], "bots": 4, "track": ["oval", "random:1"]},
    ],
)
def test_gymnasiums_checker_passes(settings):
    env = make(render_mode="rgb_array", **settings).unwrapped
    check_env(env)
    assert env.render().shape == (360, 960, 3)


def test_sb3_trains_on_it_unchanged():
    from stable_baselines3 import PPO

    model = PPO("MultiInputPolicy", make(), n_steps=64, n_epochs=1, seed=0, device="cpu")
    before = model.policy.parameters_to_vector().copy()
    model.learn(128)
    assert len(model.ep_info_buffer) > 0
    assert not np.array_equal(before, model.policy.parameters_to_vector())


def run(envs, steps=40, pause=0.0):
    rng = np.random.default_rng(0)
    history = []
    for _ in range(steps):
        time.sleep(pause)
        history.append(envs.step(rng.integers(10, size=envs.num_envs))[:4])
    return history


def test_the_same_actions_give_the_same_frames_however_slowly_they_come():
    histories = []
    for pause in (0.0, 0.01):
        envs = make_vec(4, randomize=True, bots=2, sensors=["stereo", "lidar"])
        envs.reset(seed=3)
        histories.append(run(envs, pause=pause))
    assert data_equivalence(*histories, exact=True)


def test_a_snapshot_carries_on_exactly():
    first, second = (make_vec(4, randomize=True, bots=2) for _ in range(2))
    first.reset(seed=0)
    run(first)
    second.restore(first.snapshot())
    assert data_equivalence(run(first), run(second), exact=True)


def test_a_batch_of_one_is_the_single_environment():
    env, envs = make(randomize=True, boxes=2), make_vec(1, randomize=True, boxes=2)
    env.reset(seed=4)
    envs.reset(seed=4)
    for _ in range(8):
        (one, reward, *_), (batch, rewards, *_) = env.step(6), envs.step(np.array([6]))
        assert np.array_equal(one["camera"], batch["camera"][0])
        assert reward == rewards[0]


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_autoreset_follows_gymnasiums_contract(mode):
    envs = make_vec(3, autoreset_mode=mode)
    envs.reset(seed=0)
    ended = np.zeros(3, bool)
    while not ended.any():
        seen, _, ended, _, info = envs.step(np.full(3, STRAIGHT_ON))
    car = ended.argmax()
    if mode is AutoresetMode.SAME_STEP:
        assert info["final_info"]["status"][car] == "off_track"
        assert not np.array_equal(info["final_obs"][car]["camera"], seen["camera"][car])
    else:
        assert info["status"][car] == "off_track"
        _, rewards, ended, _, info = envs.step(np.full(3, STRAIGHT_ON))
        assert (rewards[car], ended[car]) == (0, False)
    assert (info["status"][car], info["steps"][car], info["speed"][car]) == ("prepare", 0, 0)


def test_one_batch_holds_several_tracks_in_both_directions():
    envs = make_vec(8, track=["oval", "switchback"], direction="both")
    _, info = envs.reset(seed=0)
    assert list(info["track"]) == [0, 1, 2, 3] * 2
    for index, x, y in zip(info["track"], info["x"], info["y"], strict=True):
        assert abs(envs.race.tracks[index].project([[x, y]])[1]) < 0.03


def test_actions_mean_what_their_table_or_range_says():
    env = make(actions=[[-12, 0.5], [7, 3]])
    env.reset(seed=0)
    assert [env.step(1)[-1][key] for key in ("steering", "throttle")] == [7, 3]
    env = make(actions={"steering_deg": [-10, 20], "speed_mps": [1, 3]})
    env.reset(seed=0)
    info = env.step(np.array([5, -0.5], np.float32))[-1]
    assert (info["steering"], info["throttle"]) == (20, 1.5)


@pytest.mark.parametrize("action", [-1, 10, 1.5, [1, 2]])
def test_an_action_outside_the_table_is_refused(action):
    env = make().unwrapped
    env.reset(seed=0)
    with pytest.raises(InputError, match="Discrete"):
        env.step(action)


@pytest.mark.parametrize("group", GROUPS)
def test_each_group_varies_by_car_and_by_episode(group):
    def outcome(envs):
        envs.reset(options={"start": 0.0})
        for _ in range(6):
            seen, *_ = envs.step(np.full(8, 9))
        return seen["camera"].astype(int)

    nominal, varied = make_vec(8), make_vec(8, randomize={group: 1})
    varied.reset(seed=0)
    plain, first, second = outcome(nominal), outcome(varied), outcome(varied)
    assert np.array_equal(plain, outcome(nominal))
    # Delay acts in whole physics steps, so two draws of it can come to the same.
    for other in (plain, second):
        assert (first != other).any(axis=(1, 2, 3)).sum() >= (5 if group == "delay" else 8)
