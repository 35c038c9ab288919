from contextlib import closing
from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest
import toys
from driving import follow_the_road

import slipstream
from slipstream.runs.config import EvaluationSettings
from slipstream.runs.config_sources import build_config
from slipstream.runs.environments import open_envs
from slipstream.runs.evaluation import Scorecard, play
from slipstream.runs.examiner import Examiner
from slipstream.runs.laps import LapCard


class RoadFollower:
    def __init__(self, envs):
        self.race = envs.race

    def act(self, observation):
        return follow_the_road(self.race.for_learners())


def laps_at(speed, episodes=5, cars=3):
    settings = {"env.track": "oval", "env.actions": {"speed_mps": [speed, 4]}}
    config = build_config(
        "time_trial", settings | {"evaluation.episodes": episodes}
    ).for_evaluation()
    with closing(open_envs(config, cars)) as envs:
        play(RoadFollower(envs), card := LapCard(envs), config.evaluation, seed=0)
    return card


def test_a_lap_below_one_metre_a_second_is_not_clean():
    slow, brisk = laps_at(0.8).summary(), laps_at(1.2).summary()
    assert (slow["episodes"], slow["completion_rate"], slow["lap_time_s"]) == (5, 0, None)
    assert brisk["completion_rate"] == 1
    assert 15.6 / 1.3 < brisk["lap_time_s"] < 15.6 / 1.15


def test_of_two_policies_that_finish_the_faster_is_best_though_it_earns_less():
    slow, fast, reckless = laps_at(0.76), laps_at(1.3), laps_at(3.9)
    assert np.mean(slow.returns) > np.mean(fast.returns)
    assert fast.rank() > slow.rank() > reckless.rank()


def test_evaluation_repeats_and_is_randomised_only_on_request(racer):
    plain = slipstream.evaluate(racer, episodes=4)
    assert plain == slipstream.evaluate(racer, {"env.randomize": False}, episodes=4)
    assert plain != slipstream.evaluate(racer, {"env.randomize": True}, episodes=4)


class Stingy(toys.Clock):
    """Pays at a few steps, with ever longer waits, and never ends."""

    observation_space = gymnasium.spaces.Box(0, 99, (1,), np.float32)

    def step(self, action):
        return super().step(action)[0], float(self.time in (2, 5, 9, 14)), False, False, {}


@pytest.mark.parametrize(("idle_steps", "points"), [(1, 0), (3, 2), (4, 3), (None, 4)])
def test_an_episode_ends_after_its_idle_steps_in_a_row(idle_steps, points):
    card = Scorecard(gymnasium.vector.SyncVectorEnv([Stingy]))
    settings = EvaluationSettings(episodes=1, max_steps=20, idle_steps=idle_steps)
    play(SimpleNamespace(act=lambda seen: [0]), card, settings, seed=0)
    assert card.returns == [points]


@pytest.mark.parametrize(("idle_steps", "played"), [(None, 4500), (30, 30)])
def test_an_atari_game_without_points_is_given_up(train, monkeypatch, idle_steps, played):
    settings = {"env.game": "breakout_levels", "evaluation.episodes": 1}
    policy = slipstream.load_policy(train("pong", settings, steps=0))
    monkeypatch.setattr(policy, "act", lambda seen: [0])
    config, steps = build_config("pong", settings | {"evaluation.idle_steps": idle_steps}), []
    with closing(Examiner(config, "test")) as examiner:
        examiner.examine(policy, between_steps=lambda: steps.append(1))
    assert len(steps) == played
