"""Gazebo against recorded laps, and against the twin."""

import dataclasses
from contextlib import closing

import cv2
import numpy as np
import pytest
from driving import make, make_vec, place, replay_errors, scene
from gymnasium.utils.env_checker import check_env
from processes import servers

import slipstream
from slipstream_sim import Track
from slipstream_sim.gazebo.simulator import Gazebo
from slipstream_sim.racing.scene import BOT, BOX
from slipstream_sim.racing.tracks.geometry import pose_at
from slipstream_sim.twin.simulator import Twin


def test_the_recorded_spain_laps_replay_within_fifteen_centimetres(data):
    with closing(Gazebo(scene(Track.load("oval"), cars=2))) as gazebo:
        errors = replay_errors(
            gazebo, data / "traces" / "Spain_track_evaluation.csv", 2, (0, 0, 0), every=18
        )
    assert len(errors) > 60
    assert np.median(errors) <= 0.15


def worst_gap(twin, gazebo):
    """The greatest distance in pixels from either picture's white lines to the other's.

    Gazebo samples each pixel at one point. In the distance, where a line covers only part of a
    pixel, it can show white where the twin shows a blend.
    """
    solid, near = twin[30:] > 180, gazebo[45:] > 150
    from_gazebo = cv2.distanceTransform((gazebo <= 150).astype(np.uint8), cv2.DIST_L2, 0)[30:]
    from_twin = cv2.distanceTransform((twin <= 150).astype(np.uint8), cv2.DIST_L2, 0)[45:]
    return np.concatenate([from_gazebo[solid], from_twin[near]]).max()


@pytest.mark.parametrize("prop", [BOX, BOT], ids=["boxes", "bots"])
def test_twin_and_gazebo_see_the_same_lines_and_ranges(prop):
    track, rng = Track.load("switchback"), np.random.default_rng(0)
    world = scene(track, cameras=2, lidar=True, prop=prop, objects=1)
    twin, lidar_gaps, grazing = Twin(world), [], 0
    with closing(Gazebo(world)) as gazebo:
        for arc in rng.uniform(0, track.length, 30):
            pose = np.add(
                pose_at(track.waypoints, True, arc, rng.uniform(-1, 1)),
                (0, 0, rng.uniform(-0.3, 0.3)),
            )
            near = complex(*pose[:2]) + rng.uniform(0.5, 0.9) * np.exp(
                1j * (pose[2] + rng.uniform(1.2, 5))
            )
            objects = [(near.real, near.imag, rng.uniform(-3, 3))]
            ours, theirs = (place(each, pose, objects).sensors for each in (twin, gazebo))
            for eye in range(2):
                assert worst_gap(ours["camera"][0, ..., eye], theirs["camera"][0, ..., eye]) <= 2
            # Gazebo reads its beams from a coarse depth picture, so one that grazes a corner can
            # pass on the other side of it.
            turned = [
                place(twin, np.add(pose, (0, 0, turn)), objects).sensors["lidar"]
                for turn in (-0.01, 0.01)
            ]
            compared = (ours["lidar"] < 1) | (theirs["lidar"] < 1)
            grazing += (corner := np.abs(turned[0] - turned[1]) > 0.03).sum()
            lidar_gaps += list(np.abs(ours["lidar"] - theirs["lidar"])[compared & ~corner])
    assert len(lidar_gaps) > max(100, 4 * grazing)
    assert max(lidar_gaps) <= 0.02


def test_the_arena_has_grey_cloth_and_a_field_almost_as_bright_as_its_lines():
    world, pose, box = scene(Track.load("harbour"), objects=1), (2, 0, 0), [(0, 3, 0)]
    with closing(Gazebo(dataclasses.replace(world, look="arena"))) as gazebo:
        seen = place(gazebo, pose, box).sensors["camera"][0, 40:, :, 0]
    plain = place(Twin(world), pose, box).sensors["camera"][0, 40:, :, 0]
    road, field, line = (np.median(seen[plain == grey]) for grey in (41, 112, 185))
    assert 70 < road < 0.75 * field
    assert 0.8 * line < field < line


def test_the_hall_has_shadows_texture_and_clutter():
    world, pose = scene(Track.load("harbour"), objects=1), (2, 0, 0)
    with closing(Gazebo(dataclasses.replace(world, look="hall"))) as gazebo:
        # This box is out of view to the right, between the light and the road ahead.
        lit, shaded = (
            place(gazebo, pose, [box]).sensors["camera"][0, ..., 0].astype(int)
            for box in [(0, 3, 0), (2.2, -0.3, 0)]
        )
    plain = place(Twin(world), pose, [(0, 3, 0)]).sensors["camera"][0, ..., 0]
    assert (lit - shaded > 10).sum() > 200
    assert lit[70:, 20:60].std() > 2 > plain[70:, 20:60].std()
    assert lit[8:18].std() > 5 * plain[10:18].std()


def test_gymnasiums_checker_passes_and_closing_ends_the_server():
    with closing(make(simulator="gazebo", boxes=2).unwrapped) as env:
        check_env(env, skip_render_check=True)
        assert len(servers()) == 1
    assert servers() == []


def test_resetting_one_car_does_not_disturb_another():
    paths = []
    for resets in (False, True):
        with closing(make_vec(2, simulator="gazebo", bots=2, lane_changes=False)) as envs:
            envs.reset(seed=0)
            for _ in range(6):
                seen, *_, info = envs.step(np.array([7, 5]))
                if resets:
                    envs.reset(options={"reset_mask": np.array([False, True])})
            paths.append((info["x"][0], info["y"][0], seen["camera"][0]))
    np.testing.assert_equal(*paths)


def test_a_policy_from_the_twin_laps_in_gazebo(racer):
    in_twin = slipstream.evaluate(racer, episodes=4)
    in_gazebo = slipstream.evaluate(racer, {"env.simulator": "gazebo"}, episodes=4)
    assert in_gazebo["completion_rate"] == 1
    assert in_gazebo["lap_time_s"] == pytest.approx(in_twin["lap_time_s"], rel=0.1)
