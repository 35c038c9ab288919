"""Evaluation as a config defines it."""

import math
from collections.abc import Callable

from slipstream.policy.policy import Policy
from slipstream.runs.config import Config, RaceConfig
from slipstream.runs.environments import describe_spaces, open_envs
from slipstream.runs.evaluation import FilmCard, Onlooker, Scorecard, play
from slipstream.runs.laps import LapCard
from slipstream.runs.restarts import with_restarts

_MAX_SIDE_BY_SIDE = 256


class Examiner:
    """Owns a set of environments, and plays the same episodes on them each time."""

    def __init__(self, config: Config, purpose: str, film: bool = False) -> None:
        self._settings, self._seed = config.evaluation, config.seed_for(purpose)
        self._restarts = config.restarts
        most = config.env_count if config.external else _MAX_SIDE_BY_SIDE
        rounds = math.ceil(self._settings.episodes / most)
        self._envs = open_envs(config, math.ceil(self._settings.episodes / rounds), film)
        self._card_type: type[Scorecard] = FilmCard if film else Scorecard
        if isinstance(config.env, RaceConfig):
            self._card_type = LapCard

    def examine(
        self,
        policy: Policy,
        between_steps: Callable[[], None] = lambda: None,
        onlooker: Onlooker = lambda observation, running: None,
    ) -> Scorecard:
        policy.require_fit(*describe_spaces(self._envs), who="the policy")

        def attempt() -> Scorecard:
            card = self._card_type(self._envs)
            with card.bank.listening_to(policy.actor):
                play(policy, card, self._settings, self._seed, between_steps, onlooker)
            return card

        return with_restarts(attempt, self._restarts)

    def close(self) -> None:
        self._envs.close()
