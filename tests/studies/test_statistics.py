import numpy as np
import pytest

from slipstream.studies.curves import Curve
from slipstream.studies.statistics import Seeds, interquartile_mean, smooth
from slipstream.studies.transfer_scores import transfer_scores


def seeds(*scores, steps_each=10):
    iterations = np.arange(1.0, len(scores[0]) + 1)
    clocks = iterations, steps_each * iterations, iterations / 2
    return Seeds([Curve(*clocks, np.array(each, float)) for each in scores])


def test_the_interquartile_mean_ignores_outliers():
    assert interquartile_mean(np.array([100, 2, -50, 1, 6])) == 3
    assert interquartile_mean(np.array([1, 2, 6])) == 3


def test_transfer_scores_by_hand():
    scratch, taught = seeds([-20, 0, 15, 20]), seeds([10, 20, 18, -21], [20, 20, 20, -21])
    scores = transfer_scores(taught, scratch, floor=-20, until=15, source=21)
    assert scores["horizon"] == 30
    assert scores["unclipped"] == pytest.approx((30 + 40 + 38 + 3 * 40) / 2 / (0 + 20 + 35))
    assert (scores["transfer_score"], scores["ceiling"]) == (2, pytest.approx(3 * 41 / 55))
    assert np.isnan(transfer_scores(taught, scratch, 20, None, None)["transfer_score"])


def test_smoothing_leaves_the_first_score():
    assert smooth(np.array([0.0, 9, 9, 3])) == pytest.approx([0, 6, 7, 6])


def test_savings_are_counted_to_95_percent_of_the_baselines_rise():
    baseline = seeds([-10, -10, -10, 0, 10, 10, 10, 10], [-10, -10, -10, 0, 10, 10, 10, 10])
    assert baseline.target() == pytest.approx(9)
    assert baseline.arrival(9) == (6, 60, 3)
    assert seeds([0] + [10] * 7, steps_each=15).saving(baseline) == (0.25, 0.25, 0.25)


def test_a_method_that_never_arrives_is_not_dropped():
    baseline = seeds([0, 5, 10, 10, 10], [0, 5, 10, 10, 10])
    saving = seeds([10] * 5, [0] * 5).saving(baseline)
    assert np.isnan([saving.value, saving.low]).all()
    assert saving.high == 0.75


def test_intervals_cover_the_truth_about_as_often_as_they_say():
    rng = np.random.default_rng(0)
    finals = [seeds(*rng.normal(3, 1, (20, 2))).final() for _ in range(200)]
    assert np.mean([each.low < 3 < each.high for each in finals]) == pytest.approx(0.95, abs=0.05)
