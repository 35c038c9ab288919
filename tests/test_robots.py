import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from slipstream_sim import InputError
from slipstream_sim.mujoco.robots import ROBOTS
from slipstream_sim.task import similarity


def weighted(robot):
    return f"slipstream_sim:Weighted{robot.removesuffix('-v5')}-v0"


@pytest.mark.parametrize(
    ("robot", "ours", "theirs"),
    [
        ("Reacher-v5", {}, {}),
        ("Ant-v5", {}, {}),
        ("Ant-v5", {"contacts": False}, {"include_cfrc_ext_in_observation": False}),
    ],
)
def test_with_every_weight_at_one_it_is_gymnasiums_own(robot, ours, theirs):
    envs = gymnasium.make(weighted(robot), **ours), gymnasium.make(robot, **theirs)
    np.testing.assert_equal(*(env.reset(seed=3)[0] for env in envs))
    envs[0].action_space.seed(0)
    endings = 0
    for _ in range(1100):
        action = envs[0].action_space.sample()
        found, expected = (env.step(action) for env in envs)
        np.testing.assert_equal(found[0], expected[0])
        assert found[1:4] == pytest.approx(expected[1:4], abs=1e-5)
        if any(found[2:4]):
            endings += 1
            np.testing.assert_equal(*(env.reset()[0] for env in envs))
    assert endings > 0


@pytest.mark.parametrize(
    ("robot", "feature"), [(name, each) for name in ROBOTS for each in ROBOTS[name].features]
)
def test_doubling_a_weight_doubles_exactly_that_term(robot, feature):
    def terms(weights):
        env = gymnasium.make(weighted(robot), reward=weights)
        env.reset(seed=0)
        infos = [env.step(env.action_space.high / 2)[-1]["reward_terms"] for _ in range(20)]
        return {name: sum(info[name] for info in infos) for name in weights}

    plain = terms(ones := ROBOTS[robot].weights(None))
    assert plain[feature] != 0
    assert terms(ones | {feature: 2}) == pytest.approx(plain | {feature: 2 * plain[feature]})


def test_threads_change_nothing():
    def play(threads):
        envs = gymnasium.make_vec(weighted("Ant-v5"), 5, threads=threads)
        envs.reset(seed=0)
        envs.action_space.seed(0)
        return [envs.step(envs.action_space.sample())[:4] for _ in range(100)]

    np.testing.assert_equal(play(1), play(3))


def test_a_batch_resets_on_the_step_after_an_ending():
    envs = gymnasium.make_vec(weighted("Reacher-v5"), 2)
    envs.reset(seed=0)
    steps = [envs.step(np.ones((2, 2))) for _ in range(102)]
    assert [index for index, step in enumerate(steps) if step[3].all()] == [49, 100]
    assert [index for index, step in enumerate(steps) if not step[1].any()] == [50, 101]


@pytest.mark.filterwarnings("ignore:.*Box observation space")
def test_gymnasiums_checker_passes_and_unknown_features_are_refused():
    check_env(gymnasium.make(weighted("Reacher-v5")).unwrapped, skip_render_check=True)
    with pytest.raises(InputError, match="did you mean 'forward'"):
        gymnasium.make(weighted("Ant-v5"), reward={"forwards": 1})


def test_the_papers_similarities():
    ant = ROBOTS["Ant-v5"].weights(None)
    assert [round(similarity(ant, ant | {"forward": k}), 2) for k in (3, 5, 10)] == [
        0.87,
        0.76,
        0.64,
    ]
    assert similarity({"distance": 1, "control": 1}, {"distance": -1, "control": 1}) == 0
    assert similarity({"inner_lane": 1}, {"outer_lane": 0}) is None
