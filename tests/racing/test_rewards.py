import numpy as np
import pytest
from driving import make, make_vec

from slipstream_sim import InputError
from slipstream_sim.racing.car import CAR
from slipstream_sim.racing.rewards import FEATURES


def cars(**fields):
    records = np.zeros(len(next(iter(fields.values()))), CAR)
    for name, values in fields.items():
        records[name] = values
    return records


def test_lane_features_peak_in_their_lane():
    across = cars(inward=[-1, -0.5, 0, 0.25, 0.5, 1.2])
    assert FEATURES["centre_line"](across) == pytest.approx([0, 0.5, 1, 0.75, 0.5, 0])
    assert FEATURES["inner_lane"](across) == pytest.approx([0, 0, 0, 0.5, 1, 0])
    assert FEATURES["outer_lane"](across) == pytest.approx([0, 1, 0, 0, 0, 0])


def test_avoidance_falls_with_distance_and_with_heading_at_the_object():
    near = cars(object_distance=[2, 0.5, 0.5, 0.1], heading_for_object=[True, False, True, False])
    assert FEATURES["avoidance"](near) == pytest.approx([1, 0.5, -0.5, 0])


@pytest.mark.parametrize("direction", ["forward", "reverse"])
def test_the_inner_lane_is_by_the_infield_in_both_directions(direction):
    env = make(track="oval", direction=direction, reward={"inner_lane": 1, "outer_lane": 1})
    env.reset(seed=0, options={"start": 0.95 if direction == "reverse" else 0.0})
    towards_the_infield = 8 if direction == "forward" else 0
    for _ in range(8):
        terms = env.step(towards_the_infield)[-1]["reward_terms"]
    assert terms["inner_lane"] > 0 == terms["outer_lane"]


def totals(weights):
    envs, rng = make_vec(32, boxes=10, reward=weights), np.random.default_rng(0)
    envs.reset(seed=0)
    sums = dict.fromkeys(weights, 0.0)
    for _ in range(80):
        _, rewards, _, _, info = envs.step(np.append(rng.integers(2, 8, 31), 9))
        terms = {name: info["reward_terms"][name] for name in weights}
        assert rewards == pytest.approx(sum(terms.values()))
        sums = {name: total + terms[name].sum() for name, total in sums.items()}
    return sums


@pytest.mark.parametrize("name", FEATURES)
def test_doubling_a_weight_doubles_exactly_that_term(name):
    ones = dict.fromkeys(FEATURES, 1.0)
    before, after = totals(ones), totals(ones | {name: 2.0})
    assert before[name] != 0
    assert after == before | {name: 2 * before[name]}


def test_an_unknown_feature_is_refused():
    with pytest.raises(InputError, match="did you mean 'centre_line'"):
        make(reward={"center_line": 1})
