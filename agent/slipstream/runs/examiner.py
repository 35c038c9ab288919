"""Evaluation as a config defines it."""

import math

from slipstream.policy.policy import Policy
from slipstream.runs.config import Config, RaceConfig
from slipstream.runs.environments import describe_spaces, open_envs
from slipstream.runs.evaluation import FilmCard, Scorecard, play
from slipstream.runs.laps import LapCard

_MAX_SIDE_BY_SIDE = 256


class Examiner:
    """Owns a set of environments, and plays the same episodes on them each time."""

    def __init__(self, config: Config, purpose: str, film: bool = False) -> None:
        self._settings, self._seed = config.evaluation, config.seed_for(purpose)
        rounds = math.ceil(self._settings.episodes / _MAX_SIDE_BY_SIDE)
        self._envs = open_envs(config.env, math.ceil(self._settings.episodes / rounds), film)
        self._card_type: type[Scorecard] = FilmCard if film else Scorecard
        if isinstance(config.env, RaceConfig):
            self._card_type = LapCard

    def examine(self, policy: Policy) -> Scorecard:
        policy.require_fit(*describe_spaces(self._envs), who="the policy")
        card = self._card_type(self._envs)
        play(policy, card, self._settings, self._seed)
        return card

    def close(self) -> None:
        self._envs.close()
