import numpy as np
import pytest
import shapely
from driving import follow_the_road, make_vec

import slipstream
from slipstream.runs.race_card import RaceCard
from slipstream.runs.robustness import TRIALS
from slipstream_sim import Track
from slipstream_sim.racing.marshal import Marshal
from slipstream_sim.racing.racing_line import racing_line
from slipstream_sim.racing.settings import RaceRules
from slipstream_sim.racing.tracks.borders import with_borders
from slipstream_sim.racing.tracks.paint import road_areas


def race(driver, rules=None, **settings):
    """One car's card, and the `info` of each step."""
    envs = make_vec(
        1, **{"track": "oval", "actions": "continuous", "autoreset_mode": "Disabled"} | settings
    )
    marshal = Marshal(envs, RaceRules(**rules or {}))
    card, (_, info), infos, over = (
        RaceCard(marshal, 3, film=False),
        marshal.reset(seed=0),
        [],
        False,
    )
    while not over:
        seen, _, terminated, truncated, info = marshal.step(driver(len(infos), info))
        card.observe(seen, info, np.array([True]))
        infos.append(info)
        over = terminated[0] or truncated[0]
    card.close_round(np.zeros(1))
    return card, infos


def careful(step, info):
    return follow_the_road(info)


def careless(step, info):
    return np.array([[1.0, 1.0]]) if 100 <= step < 110 else follow_the_road(info)


def test_three_laps_follow_one_another_without_a_stop():
    card, infos = race(careful)
    scores = card.summary()
    assert (scores["completion_rate"], scores["resets"], scores["races_finished"]) == (
        0,
        0,
        1,
    )  # Too slow.
    assert scores["race_time_s"] == pytest.approx(0.066 * len(infos))
    assert sum(info["lap_ended"][0] for info in infos) == 3
    assert min(info["speed"][0] for info in infos[20:]) > 0.8


def test_leaving_the_road_costs_a_penalty_and_no_progress():
    card, infos = race(careless, {"off_track_penalty_s": 3})
    (step,) = [i for i, info in enumerate(infos) if info["status"][0] == "off_track"]
    assert card.summary()["race_time_s"] == pytest.approx(0.066 * len(infos) + 3)
    assert infos[step + 1]["progress"] == pytest.approx(infos[step]["progress"], abs=0.5)
    assert infos[step + 1]["all_wheels_on_track"].all()
    assert infos[step + 1]["speed"] == 0
    assert card.rank() < race(careful)[0].rank()


def test_a_crash_puts_the_car_behind_the_box_in_the_other_lane():
    card, infos = race(careful, {"max_resets": 2}, boxes=2, box_layout="even")
    step = next(i for i, info in enumerate(infos) if info["status"][0] == "crashed")
    assert infos[step]["penalty_s"] == 5
    assert infos[step + 1]["progress"] < infos[step]["progress"] - 2
    assert abs(infos[step + 1]["offset"]) == pytest.approx(0.25, abs=0.02)
    assert (card.summary()["race_time_s"], card.summary()["resets"]) == (None, 3)


def test_the_quicker_of_two_clean_racers_ranks_higher():
    slow, quick = (race(careful, actions={"speed_mps": [low, 3]})[0] for low in (1.05, 1.3))
    assert slow.summary()["completion_rate"] == quick.summary()["completion_rate"] == 1
    assert quick.summary()["flying_lap_s"] < slow.summary()["flying_lap_s"]
    assert quick.rank() > slow.rank()


def test_an_open_track_is_raced_from_its_start_three_times(data):
    card, _ = race(careful, track=data / "tracks" / "Straight_track.npy")
    assert (card.summary()["races_finished"], card.summary()["flying_lap_s"]) == (1, None)


def test_on_a_ring_the_line_hugs_the_inside_at_the_limit_of_grip():
    angles = np.linspace(0, 2 * np.pi, 200)
    ring = Track(with_borders(2 * np.column_stack([np.cos(angles), np.sin(angles)]), 0.5, 0.5))
    assert racing_line(ring).lap_time_s == pytest.approx(
        2 * np.pi * np.sqrt(1.58 / 4.905), rel=0.01
    )


@pytest.mark.parametrize("seed", range(4))
def test_the_line_keeps_to_the_road_and_to_the_cars_limits(seed):
    line = racing_line(track := Track.load(f"random:{seed}"))
    assert shapely.contains_xy(road_areas(track)[0].buffer(-0.06), *line.points.T).all()
    chords = (np.roll(line.points, -1, axis=0) - line.points) @ [1, 1j]
    times = 2 * abs(chords) / (line.speeds_mps + np.roll(line.speeds_mps, -1))
    accelerations = np.diff(chords / times) / ((times[1:] + times[:-1]) / 2)
    assert (line.speeds_mps.max() <= 4, abs(accelerations).max() < 1.05 * 4.905) == (True, True)
    assert line.lap_time_s == pytest.approx(times.sum())


def test_the_minimum_on_reinvent_base(data):
    line = racing_line(Track.load(data / "tracks" / "reinvent_base.npy"))
    assert line.lap_time_s == pytest.approx(5.1, abs=0.05)


def test_each_trial_of_robustness_changes_the_drive(racer, monkeypatch, tmp_path):
    monkeypatch.setenv("SLIPSTREAM_GAZEBO", str(tmp_path))
    rows = slipstream.robustness(racer, {"evaluation.max_steps": 5}, episodes=1)
    assert [row["condition"] for row in rows] == list(TRIALS)
    assert ["problem" in row for row in rows] == ["Gazebo" in name for name in TRIALS]
    in_twin = [changes for name, changes in TRIALS.items() if "Gazebo" not in name]
    brief = {"evaluation.max_steps": 30, "evaluation.episodes": 2}
    returns = {slipstream.evaluate(racer, brief | changes)["mean_return"] for changes in in_twin}
    assert len(returns) == len(in_twin)
