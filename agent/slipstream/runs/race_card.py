"""Evaluation by race rules: laps without a stop, with resets and penalties."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from slipstream.runs.environments import Envs
from slipstream.runs.laps import LapCard, median_s
from slipstream_sim.arrays import Flags, Floats
from slipstream_sim.racing.vehicle import STEP_S


@dataclass
class _Result:
    """One car's race so far."""

    steps: int = 0
    penalty_s: float = 0.0
    resets: int = 0
    laps: int = 0
    share: float = 0.0
    """Of the lap in hand."""
    mishaps: frozenset[str] = frozenset()
    """In the lap in hand."""

    @property
    def time_s(self) -> float:
        return self.steps * STEP_S + self.penalty_s


class RaceCard(LapCard):
    """Its `returns` are of whole races. Its summary counts each of their laps as an episode."""

    def __init__(self, envs: Envs, laps: int, film: bool) -> None:
        super().__init__(envs)
        self._laps_per_race, self._film = laps, film
        self._results: list[_Result] = []
        self._round = [_Result() for _ in range(envs.num_envs)]
        self._clean_steps: list[int] = []
        self._flying_steps: list[int] = []
        self._crashed_laps = 0

    def observe(self, observation: Any, info: Mapping[str, Any], running: Flags) -> None:
        self._filming &= self._film or not self._round[0].laps
        super().observe(observation, info, running)
        for car in np.flatnonzero(running):
            result, status, steps = self._round[car], info["status"][car], int(info["steps"][car])
            result.steps += 1
            result.penalty_s += float(info["penalty_s"][car])
            result.share = float(info["progress"][car]) / 100
            if status == "lap_complete":
                track = self._race.tracks[info["track"][car]]
                if not result.mishaps and track.length >= self._least_mps * steps * STEP_S:
                    self._clean_steps.append(steps)
                    self._flying_steps += [steps] * bool(result.laps and track.closed)
                result.laps, result.share, result.mishaps = result.laps + 1, 0.0, frozenset()
            elif status != "in_progress":
                self._crashed_laps += status == "crashed" and status not in result.mishaps
                result.resets += 1
                result.mishaps |= {status}

    def close_round(self, returns: Floats) -> None:
        self._latest["steps"] = [result.steps for result in self._round]
        super().close_round(returns)
        self._results += self._round[: len(returns)]
        self._round = [_Result() for _ in self._round]

    def summary(self) -> dict[str, Any]:
        laps = len(self._results) * self._laps_per_race
        times = [each.time_s for each in self._results if each.laps == self._laps_per_race]
        return {
            "episodes": laps,
            "mean_return": sum(self.returns) / laps,
            "completion_rate": len(self._clean_steps) / laps,
            "crash_rate": self._crashed_laps / laps,
            "lap_time_s": median_s(self._clean_steps),
            "flying_lap_s": median_s(self._flying_steps),
            "races": len(self._results),
            "races_finished": len(times),
            "race_time_s": round(float(np.median(times)), 3) if times else None,
            "resets": sum(each.resets for each in self._results),
        }

    def rank(self) -> list[float]:
        """Minus the mean race time, with a race that was not finished carried on at its pace."""
        laps = self._laps_per_race
        times = [each.time_s * laps / max(each.laps + each.share, 0.01) for each in self._results]
        return [-float(np.mean(times))]
