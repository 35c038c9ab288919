import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from slipstream import InputError

ID = "slipstream_sim:Atari-v0"


def play(envs, steps, seed=0):
    """Random actions, with a reset after each game."""
    rng, seen = np.random.default_rng(seed), []
    for _ in range(steps):
        outcome = envs.step(rng.integers(envs.single_action_space.n, size=envs.num_envs))
        seen.append(outcome)
        if (ended := outcome[2] | outcome[3]).any():
            envs.reset(options={"reset_mask": ended})
    return seen


def batch(count=2, **settings):
    return gymnasium.make_vec(ID, count, autoreset_mode="Disabled", **settings)


@pytest.mark.parametrize("game", ["pong", "breakout_levels"])
def test_it_passes_gymnasiums_checker(game):
    check_env(gymnasium.make(ID, game=game).unwrapped, skip_close_check=True)


def test_rewards_are_the_games_points_and_a_game_outlasts_its_lives():
    envs = batch(1, game="SpaceInvaders")
    envs.reset(seed=0)
    steps = play(envs, 1000)
    game = steps[: 1 + [step[2][0] for step in steps].index(True)]
    assert max(step[1][0] for step in game) >= 10
    assert {step[4]["training_reward"][0] for step in game} == {0, 1}
    assert sum(step[4]["life_lost"][0] for step in game) == 3


def test_each_stack_follows_from_the_last_and_a_reset_spares_the_others():
    envs = batch(game="breakout")
    envs.reset(seed=0)
    *_, (before, *_), (after, *_) = play(envs, 20)
    assert (after[:, :3] == before[:, 1:]).all()
    fresh, _ = envs.reset(options={"reset_mask": np.array([True, False])})
    assert (fresh[0] == fresh[0, 0]).all()
    assert (fresh[1] == after[1]).all()


@pytest.mark.parametrize("game", ["breakout", "breakout_levels"])
def test_the_default_mode_resets_on_the_step_after_a_game(game):
    envs = gymnasium.make_vec(ID, 1, game=game)
    envs.reset(seed=0)
    while not envs.step([1])[2][0]:
        pass
    seen, reward, over, _, info = envs.step([1])
    assert (reward[0], over[0], info["life_lost"][0]) == (0, False, False)
    assert (seen[0] == seen[0, 0]).all()


@pytest.mark.parametrize(
    "settings",
    [{"game": "breakout", "sticky_actions": 0.25}, {"game": "breakout_levels", "variant": "noise"}],
)
def test_a_snapshot_carries_on_exactly(settings, monkeypatch):
    monkeypatch.setattr("slipstream_sim.atari.emulator._RESEED_AFTER", 250)
    first, second = batch(**settings), batch(**settings)
    first.reset(seed=1)
    play(first, 700)
    second.restore(snapshot := first.snapshot())
    assert len(snapshot["console"].get("journal", ())) < 600
    np.testing.assert_equal(play(second, 300, seed=2), play(first, 300, seed=2))


def test_the_variants_are_the_papers():
    def frame(variant):
        return gymnasium.make(ID, variant=variant).reset(seed=0)[0][-1].astype(int)

    plain, grid, small = frame("plain"), frame("grid"), frame("scale")
    assert (frame("invert") == 255 - plain).all()
    assert (frame("noise") - plain)[20:70].std() == pytest.approx(50, rel=0.07)
    assert np.flatnonzero((grid == 255).all(axis=0)).tolist() == [0, 20, 40, 60, 80]
    assert (grid[1:20, 1:20] == plain[1:20, 1:20]).all()
    assert (small.any(axis=0).sum(), small.any(axis=1).sum()) == (63, 63)
    assert small.sum() / 63**2 == pytest.approx(plain.mean(), abs=1)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"game": "pnog"}, "did you mean 'pong'"),
        ({"game": "warlords"}, "unknown game"),
        ({"level": 2}, "level is for game=breakout_levels"),
        ({"game": "breakout_levels", "full_actions": True}, "are for ALE's games"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        batch(**settings)


def test_an_action_that_the_game_lacks_is_refused():
    (envs := batch()).reset(seed=0)
    with pytest.raises(InputError, match="expected actions in"):
        envs.step([0, 6])


def test_without_ale_the_error_names_the_extra():
    script = f"import sys, gymnasium; sys.modules['ale_py'] = None; gymnasium.make({ID!r})"
    tried = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "pip install '.[atari]'" in tried.stderr.splitlines()[-1]
