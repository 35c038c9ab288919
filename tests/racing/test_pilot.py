import numpy as np
import pytest
from driving import make_vec

from slipstream import InputError
from slipstream.runs.table import read_rows

FAST, SLOW = {"speed_mps": [1.2, 4]}, {"speed_mps": [0.2, 1.6]}


def follow_the_advice(**settings):
    """Each of 40 cars' first ending, and its mean speed."""
    envs = make_vec(40, pilot=True, **settings)
    _, info = envs.reset(seed=0)
    endings = {}
    while len(endings) < 40:
        *_, terminated, truncated, info = envs.step(info["advice"])
        for car in np.flatnonzero(terminated | truncated):
            length = envs.unwrapped.race.tracks[info["track"][car]].length
            endings.setdefault(car, (info["status"][car], length / info["steps"][car] / 0.066))
    statuses, speeds = zip(*endings.values(), strict=True)
    return statuses.count("lap_complete"), np.median(speeds)


@pytest.mark.parametrize(
    ("settings", "least_mps"),
    [
        (
            {"track": ["harbour", "random:40", "switchback"], "direction": "both", "actions": FAST},
            2.4,
        ),
        ({"track": "oval", "boxes": 4, "actions": SLOW}, 0.8),
        ({"track": "oval", "bots": 4, "actions": SLOW}, 0.8),
        ({"track": "oval"}, 1.4),
    ],
)
def test_its_advice_laps_the_track(settings, least_mps):
    laps, speed = follow_the_advice(**settings)
    assert (laps >= 36, speed > least_mps) == (True, True)


def test_a_learner_imitates_it_and_needs_it(train):
    brief = {"evaluation.max_steps": 2, "steps": 10_240}
    rows = read_rows(train("race_pace", brief) / "metrics.csv")
    assert float(rows[-1]["advice_loss"]) < 0.7 * float(rows[0]["advice_loss"])
    with pytest.raises(InputError, match=r"env\.pilot=true"):
        train("race_pace", brief | {"env.pilot": False})
