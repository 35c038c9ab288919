"""The rules, judged on poses that the test chooses."""

import numpy as np
import pytest
from driving import STRAIGHT_ON, episode, follow_the_road, make, make_vec, straight

from slipstream_sim import InputError, Track
from slipstream_sim.racing import car, rules
from slipstream_sim.racing.courses import pack
from slipstream_sim.racing.scene import BOT, BOX
from slipstream_sim.racing.traffic import OBJECT
from slipstream_sim.racing.vehicle import STEP_S


def judged(path, objects=(), prop=BOX):
    """The car after its origin has visited each (x, y) on a straight road, heading along it."""
    courses, cars, chosen = pack([straight()]), np.zeros(1, car.CAR), np.arange(1)
    traffic = np.zeros((1, len(objects)), OBJECT)
    traffic["arc"] = [x for x, _ in objects]
    traffic["lane"] = [np.sign(y) for _, y in objects]
    poses = np.array([(x, y, 0.0) for x, y in objects]).reshape(1, -1, 3)
    rules.line_up(*courses, cars, chosen, np.array([float(path[0][0])]), np.zeros(1))
    for step, (x, y) in enumerate(path):
        if step:
            rules.command(cars, np.array([[0.0, 1.0]]))
        size = (prop.crash_length_m, prop.crash_width_m)
        motion = np.array([[x, y, 0.0, 0.0, 0.0]])
        rules.judge(*courses, cars, chosen, motion, traffic, poses, size, prop is BOT)
    return cars[0]


def status(*arguments):
    return car.STATUSES[judged(*arguments)["status"]]


def test_position_and_progress_are_those_of_the_nose():
    seen = judged([(2, 0), (2.5, 0.2)])
    assert (seen["x"], seen["y"], seen["offset"]) == pytest.approx((2.64, 0.2, 0.2))
    assert seen["progress"] == pytest.approx(6.4)


@pytest.mark.parametrize(
    ("y", "all_wheels", "expected"),
    [
        (0.41, True, "in_progress"),
        (0.43, False, "in_progress"),
        (0.57, False, "in_progress"),
        (-0.59, False, "off_track"),
    ],
)
def test_a_car_is_off_track_once_no_wheel_is_on_it(y, all_wheels, expected):
    path = [(2, 0), (2.1, y)]
    assert (judged(path)["all_wheels_on_track"], status(path)) == (all_wheels, expected)


@pytest.mark.parametrize(("pace", "ending"), [(-0.01, "reversed"), (0.0002, "immobilized")])
def test_fifteen_steps_without_progress_end_the_episode(pace, ending):
    path = [(5 + pace * step, 0) for step in range(16)]
    assert (status(path[:-1]), status(path)) == ("in_progress", ending)


def test_a_corner_in_a_box_rectangle_is_a_crash():
    # The car reaches 0.162 m ahead of its origin, and the rectangle 0.25 m back from the box.
    assert status([(2, 0), (2.58, 0)], [(3, 0.25)]) == "in_progress"
    assert status([(2, 0), (2.60, 0)], [(3, 0.25)]) == "crashed"
    assert status([(2, 0), (2.60, -0.06)], [(3, 0.25)]) == "in_progress"


def test_between_cars_only_the_one_behind_crashes():
    assert status([(2, 0), (2.1, 0)], [(2.4, 0.05)], BOT) == "crashed"
    assert status([(2, 0), (2.1, 0)], [(1.8, 0.05)], BOT) == "in_progress"


def test_an_object_counts_as_in_lane_only_on_the_cars_side():
    assert judged([(2, 0), (2.1, 0.2)], [(3.5, 0.25)])["object_in_lane"]
    assert not judged([(2, 0), (2.1, -0.2)], [(3.5, 0.25)])["object_in_lane"]


def test_each_episode_starts_five_percent_further_round():
    env, track = make(track="oval"), Track.load("oval")
    infos = [env.reset(seed=0, options={"start": 0.1})[1], env.reset()[1], env.reset()[1]]
    arcs, _ = track.project([(info["x"], info["y"]) for info in infos])
    assert (arcs - 0.14) / track.length == pytest.approx([0.1, 0.15, 0.2], abs=0.002)


@pytest.mark.parametrize("truncates", [False, True])
def test_how_a_lap_ends_its_episode(truncates):
    env = make(track="oval", actions="continuous", lap_truncates=truncates)
    last = episode(env, follow_the_road, seed=0)[-1]
    assert (last["terminated"], last["truncated"]) == (not truncates, truncates)
    assert episode(make(track="oval"), lambda _: STRAIGHT_ON, seed=0)[-1]["terminated"]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("objects", [{"bots": 4}, {"boxes": 6}, {"boxes": 6, "box_layout": "even"}])
def test_objects_start_on_the_road_and_clear_of_the_car(objects, seed):
    envs = make_vec(16, track="harbour", **objects)
    _, info = envs.reset(seed=seed)
    poses = envs.race.object_poses()
    _, offsets = envs.race.tracks[0].project(poses[..., :2].reshape(-1, 2))
    assert np.abs(offsets) == pytest.approx(0.2, abs=0.01)
    assert np.hypot(poses[..., 0].T - info["x"], poses[..., 1].T - info["y"]).min() > 0.6


@pytest.mark.parametrize("lane_changes", [True, False])
def test_bots_keep_their_speed_and_change_lane_when_allowed(lane_changes):
    env = make(track="oval", bots=4, lane_changes=lane_changes).unwrapped
    env.reset(seed=1)
    track, places = env.race.tracks[0], []
    for _ in range(150):
        env.step(0)
        places.append(track.project(env.race.object_poses()[0, :, :2]))
    arcs, offsets = np.array(places).transpose(1, 0, 2)
    assert (arcs[-1] - arcs[0]) % track.length / (149 * STEP_S) == pytest.approx(0.5, abs=0.01)
    changes = (np.diff(np.sign(offsets), axis=0) != 0).sum(axis=0)
    assert set(changes) <= ({1, 2, 3} if lane_changes else {0})
    assert np.abs(np.diff(offsets, axis=0)).max() < 0.03


def test_more_objects_than_the_track_holds_are_refused():
    with pytest.raises(InputError, match="has room for 14"):
        make(track="oval", boxes=40)
