from contextlib import closing

import numpy as np
from driving import follow_the_road

import slipstream
from slipstream.runs.config_sources import build_config
from slipstream.runs.environments import open_envs
from slipstream.runs.evaluation import play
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
