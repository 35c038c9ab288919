"""What a row's curves show: interquartile means over seeds, with bootstrap intervals."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from slipstream.studies.curves import Curve
from slipstream_sim.arrays import Floats

RISE = 0.95
_RESAMPLES = 1000
_SMOOTHING, _ENDING = 0.05, 0.1
"""Shares of a curve's evaluations: the window that smooths it, and those of its final score."""


class Estimate(NamedTuple):
    """With a 95% interval over seeds. NaN stands for a target that was not reached."""

    value: float
    low: float
    high: float


class Arrival(NamedTuple):
    """Where the smoothed, seed-averaged curve first reaches a score."""

    iteration: float
    steps: float
    seconds: float


class Seeds:
    """One method's curves, on the evaluations that all its seeds reached."""

    def __init__(self, curves: Sequence[Curve]) -> None:
        self.count, length = len(curves), min(len(curve.score) for curve in curves)
        table = np.array([np.array(curve)[:, :length] for curve in curves])
        self.iteration, self.steps, self.seconds = table[:, :3].mean(axis=0)
        self._raw, self.scores = table[:, 3], smooth(table[:, 3])
        self._draws = np.random.default_rng(0).integers(self.count, size=(_RESAMPLES, self.count))

    def average(self) -> Floats:
        return np.asarray(self.scores.mean(axis=0))

    def band(self) -> Floats:
        """The interquartile mean, and its interval, at each evaluation."""
        resampled = interquartile_mean(self.scores.T[:, self._draws])
        interval = np.percentile(resampled, (2.5, 97.5), axis=1)
        return np.array([interquartile_mean(self.scores.T), *interval])

    def final(self) -> Estimate:
        finals = self._raw[:, -max(round(_ENDING * len(self.steps)), 1) :].mean(axis=1)
        interval = np.percentile(interquartile_mean(finals[self._draws]), (2.5, 97.5))
        return Estimate(float(interquartile_mean(finals)), *interval.tolist())

    def around(self, iteration: float, reach: float) -> float:
        """The mean score of the evaluations near an iteration, as in the paper's Table 1."""
        near = np.abs(self.iteration - iteration) <= reach
        return float(self._raw[:, near].mean()) if near.any() else np.nan

    def horizon(self, score: float | None) -> float:
        """The steps to the first evaluation that averages this score, or else to the last."""
        reached = self._raw.mean(axis=0) >= (np.inf if score is None else score)
        return float(self.steps[reached.argmax() if reached.any() else -1])

    def level(self, horizon: float) -> tuple[float, Floats]:
        """The mean score up to some steps, and the same in each resampling of the seeds."""
        levels = self._raw[:, self.steps <= max(horizon, self.steps[0])].mean(axis=1)
        return float(interquartile_mean(levels)), interquartile_mean(levels[self._draws])

    def target(self) -> float:
        return float(_targets(self.average()))

    def arrival(self, score: float) -> Arrival:
        average, score_ = self.average(), np.array(score)
        clocks = self.iteration, self.steps, self.seconds
        return Arrival(*(float(_first(average, score_, clock)) for clock in clocks))

    def saving(self, baseline: "Seeds") -> Estimate:
        """The share of the baseline's steps to its target that this method does without."""

        def found(ours: Floats, theirs: Floats) -> Floats:
            targets = _targets(theirs)
            return 1 - _first(ours, targets, self.steps) / _first(theirs, targets, baseline.steps)

        resampled = found(*(each.scores[each._draws].mean(axis=1) for each in (self, baseline)))
        # Never arriving is the worst outcome, not a missing one.
        bounds = np.percentile(np.nan_to_num(resampled, nan=-np.inf), (2.5, 97.5), method="nearest")
        low, high = np.where(np.isinf(bounds), np.nan, bounds).tolist()
        return Estimate(float(found(self.average(), baseline.average())), low, high)


def interquartile_mean(values: Floats) -> Floats:
    """Over the last axis, without the lowest and the highest quarter, rounded down."""
    cut = values.shape[-1] // 4
    return np.asarray(np.sort(values)[..., cut : values.shape[-1] - cut].mean(axis=-1))


def smooth(scores: Floats) -> Floats:
    """A centred mean. It narrows at the start, so that later scores cannot raise the first."""
    at = np.arange(scores.shape[-1])
    reach = np.minimum(at, max(round(_SMOOTHING * len(at) / 2), 1))
    low, high = at - reach, np.minimum(at + reach + 1, len(at))
    sums = np.cumulative_sum(scores, axis=-1, include_initial=True)
    return np.asarray((sums[..., high] - sums[..., low]) / (high - low))


def _targets(curves: Floats) -> Floats:
    return np.asarray(curves[..., 0] + RISE * (curves.max(axis=-1) - curves[..., 0]))


def _first(curves: Floats, scores: Floats, clock: Floats) -> Floats:
    reached = curves >= scores[..., None]
    return np.where(reached.any(axis=-1), clock[reached.argmax(axis=-1)], np.nan)
