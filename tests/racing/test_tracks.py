import numpy as np
import pytest
import shapely
from driving import episode, follow_the_road, make, read_trace, straight

from slipstream_sim import InputError, Track
from slipstream_sim.racing.tracks import geometry
from slipstream_sim.racing.tracks.borders import with_borders
from slipstream_sim.racing.tracks.designs import BUILT_IN


def drives_a_lap(track, direction):
    env = make(track=track, direction=direction, actions="continuous")
    steps = episode(env, follow_the_road, seed=0)
    return steps[-1]["status"] == "lap_complete" and steps[-1]["progress"] == 100


@pytest.mark.parametrize("direction", ["forward", "reverse"])
@pytest.mark.parametrize("track", [*BUILT_IN, "random:0", "random:1", "random:2"])
def test_our_tracks_can_be_driven(track, direction):
    assert drives_a_lap(track, direction)


@pytest.mark.parametrize("direction", ["forward", "reverse"])
def test_deepracer_tracks_can_be_driven(data, direction):
    files = sorted((data / "tracks").glob("*.npy"))
    assert len(files) >= 8
    assert [file.name for file in files if not drives_a_lap(file, direction)] == []


@pytest.mark.parametrize("name", ["Spain_track", "reinvent_base"])
def test_progress_and_nearest_waypoint_match_recorded_laps(data, name):
    track = Track.load(data / "tracks" / f"{name}.npy")
    rows = read_trace(data / "traces" / f"{name}_evaluation.csv")
    xy = np.array([(row["X"], row["Y"]) for row in rows], float)
    recorded = np.array([row["closest_waypoint"] for row in rows], int)
    last = len(track.centre) - 1  # The same point as waypoint 0.
    assert (track.closest_waypoint(xy) % last == recorded % last).mean() > 0.997
    assert track.length == pytest.approx(float(rows[0]["track_len"]), abs=0.01)

    driving = np.array([row["episode_status"] == "in_progress" for row in rows])
    progress = np.array([row["progress"] for row in rows], float)
    lead = 100 * track.project(xy)[0] / track.length - progress
    assert np.abs((lead[driving] + 50) % 100 - 50).max() < 0.002


def test_projection_on_a_straight_road():
    arcs, offsets = straight().project([[3.0, 0.25], [7.5, -2.0]])
    assert arcs == pytest.approx([3.0, 7.5])
    assert offsets == pytest.approx([0.25, -2.0])


@pytest.mark.parametrize("seed", range(12))
def test_geometry_agrees_with_shapely(seed):
    track = Track.load(f"random:{seed}")
    low, high = np.reshape(track.bounds, (2, 2))
    xy = np.random.default_rng(seed).uniform(low - 1, high + 1, (400, 2))
    points, centre = shapely.points(xy), shapely.LineString(track.centre)
    arcs, offsets = track.project(xy)

    assert np.abs(offsets) == pytest.approx(shapely.distance(centre, points))
    assert shapely.distance(centre.interpolate(arcs), points) == pytest.approx(np.abs(offsets))
    assert ((offsets > 0) == shapely.Polygon(track.centre).contains(points)).all()
    road = shapely.Polygon(track.right, [track.left])
    on_road = [geometry.on_road(track.waypoints, 0, len(track.left) - 1, *p) for p in xy]
    assert (on_road == road.contains(points)).all()

    back_arcs, back_offsets = track.reversed().project(xy)
    assert back_offsets == pytest.approx(-offsets)
    half = track.length / 2
    assert (arcs + back_arcs + half) % track.length == pytest.approx(half)


def test_the_generator_is_seeded():
    assert np.array_equal(Track.load("random:5").rows, Track.load("random:5").rows)
    assert Track.load("random:5").length != Track.load("random:6").length


def test_a_car_keeps_to_its_own_road_at_a_crossing(tmp_path):
    turn = np.linspace(0, 2 * np.pi, 160)
    eight = np.column_stack([5 * np.sin(turn), 2.2 * np.sin(2 * turn)])
    np.save(file := tmp_path / "eight.npy", with_borders(eight, 0.4, 0.4))
    steps = episode(make(track=file, actions="continuous"), follow_the_road, seed=0)
    gains = np.diff([step["progress"] for step in steps])
    assert steps[-1]["status"] == "lap_complete"
    assert 0 <= gains.min() <= gains.max() < 0.5


def test_a_car_keeps_to_its_own_road_where_two_nearly_touch(tmp_path):
    turn = np.linspace(0, 2 * np.pi, 200)
    waisted = np.sin(turn) * (0.41 + 4 * np.cos(turn) ** 2)
    line = np.column_stack([6 * np.cos(turn), waisted])
    np.save(file := tmp_path / "waist.npy", with_borders(line, 0.4, 0.4))
    steps = episode(make(track=file, actions="continuous"), follow_the_road, seed=0)
    gains = np.diff([step["progress"] for step in steps])
    assert steps[-1]["status"] == "lap_complete"
    assert 0 <= gains.min() <= gains.max() < 0.5


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows[:, :4], "N×6"),
        (lambda rows: rows * 100, "units must be metres"),
        (lambda rows: np.where(np.arange(len(rows))[:, None] == 7, np.nan, rows), "waypoint 7"),
        (lambda rows: np.tile(rows, (300, 1)), "20,000 are allowed"),
        (lambda rows: rows.astype(object), "not a NumPy array of numbers"),
    ],
)
def test_a_bad_npy_file_is_refused_with_its_cause(tmp_path, change, message):
    np.save(file := tmp_path / "bad.npy", change(Track.load("oval").rows))
    with pytest.raises(InputError, match=message):
        Track.load(file)


def test_a_misspelt_track_gets_a_suggestion():
    with pytest.raises(InputError, match="did you mean 'harbour'"):
        Track.load("Harbor")
