"""Evaluation as a config defines it."""

import math
from collections.abc import Callable
from functools import partial
from typing import cast

from slipstream.policy.policy import Policy
from slipstream.runs.config import AtariConfig, Config, RaceConfig
from slipstream.runs.environments import Envs, describe_spaces, open_envs
from slipstream.runs.evaluation import FilmCard, Onlooker, Scorecard, play
from slipstream.runs.laps import LapCard
from slipstream.runs.race_card import RaceCard
from slipstream.runs.restarts import with_restarts
from slipstream_sim.arrays import Floats
from slipstream_sim.racing.marshal import Marshal
from slipstream_sim.racing.tracer import Tracer
from slipstream_sim.racing.vector_env import RaceVectorEnv

_MAX_SIDE_BY_SIDE = 256
_ATARI_IDLE_STEPS = 4500
"""Five minutes of play. A deterministic policy can fall into a rally that never ends."""


class Examiner:
    """Owns a set of environments, and plays the same episodes on them each time."""

    def __init__(self, config: Config, purpose: str, film: bool = False) -> None:
        settings, self._seed = config.evaluation, config.seed_for(purpose)
        self._restarts = config.restarts
        if racing := settings.rules == "race":
            races = math.ceil(settings.episodes / settings.race.laps)
            settings = settings.model_copy(update={"episodes": races})
        if isinstance(config.env, AtariConfig) and not settings.idle_steps:
            settings = settings.model_copy(update={"idle_steps": _ATARI_IDLE_STEPS})
        self._settings = settings
        most = config.env_count if config.external else _MAX_SIDE_BY_SIDE
        rounds = math.ceil(settings.episodes / most)
        self._envs = open_envs(config, math.ceil(settings.episodes / rounds), film)
        self._new_card: Callable[[Envs], Scorecard] = FilmCard if film else Scorecard
        if racing:
            self._envs = Marshal(cast(RaceVectorEnv, self._envs), settings.race)
            self._new_card = partial(RaceCard, laps=settings.race.laps, film=film)
        elif isinstance(config.env, RaceConfig):
            self._new_card = LapCard
        self.traces: list[Floats] = []
        """Of the latest evaluation's laps, under `deepracer_logs`."""
        if config.deepracer_logs:
            self._envs = Tracer(self._envs, self.traces.append, first_only=True)

    def examine(
        self,
        policy: Policy,
        between_steps: Callable[[], None] = lambda: None,
        onlooker: Onlooker = lambda observation, running: None,
    ) -> Scorecard:
        policy.require_fit(*describe_spaces(self._envs), who="the policy")

        def attempt() -> Scorecard:
            self.traces.clear()
            card = self._new_card(self._envs)
            with card.bank.listening_to(policy.actor):
                play(policy, card, self._settings, self._seed, between_steps, onlooker)
            return card

        return with_restarts(attempt, self._restarts)

    def close(self) -> None:
        self._envs.close()
