import numpy as np
import pytest
import shapely
from driving import place, scene, straight

from slipstream_sim import Track
from slipstream_sim.racing.scene import BOT, BOX
from slipstream_sim.twin.simulator import Twin

ROAD, LINE, FIELD, WALL = 41, 185, 112, 61
FOCAL = 80 / np.tan(1.13 / 2)


def sense(pose, objects=(), track=None, **fitted):
    twin = Twin(scene(track or straight(), objects=len(objects), **fitted))
    return {name: each[0] for name, each in place(twin, pose, objects).sensors.items()}


def pixel(ahead, left, up=0.0):
    """Row and column of a point that is given from the car's origin, by a pinhole camera."""
    pitch, ahead, down = np.radians(15), ahead - 0.145, 0.13 - up
    depth = ahead * np.cos(pitch) + down * np.sin(pitch)
    row = 60 + FOCAL * (down * np.cos(pitch) - ahead * np.sin(pitch)) / depth
    return int(row), int(80 - FOCAL * left / depth), 0


def test_each_surface_appears_where_a_pinhole_camera_puts_it():
    frame = sense((9, 0.3, 0))["camera"]
    assert frame[pixel(0.8, -0.1)] == frame[pixel(0.8, 0.1)] == ROAD
    assert frame[pixel(0.8, 0.16)] == LINE
    assert frame[pixel(0.8, 0.23)] == frame[pixel(2.0, -1.0)] == FIELD
    assert frame[pixel(4.2, 0, up=0.3)] == WALL


def test_the_centre_line_is_dashed():
    column = sense((2, 0, 0))["camera"][55:, 80, 0]
    assert (column.min(), column.max()) == (ROAD, 120)
    assert np.count_nonzero(np.diff(column > 80)) >= 6


@pytest.mark.parametrize("prop", [BOX, BOT])
def test_a_nearer_object_hides_a_farther_one_and_the_road(prop):
    near, far = (3, 0, 0), (4, 0, 0.6)
    alone = sense((2, 0, 0), [near], prop=prop)["camera"]
    for objects in ([near, far], [far, near]):
        both = sense((2, 0, 0), objects, prop=prop)["camera"]
        assert np.array_equal(both[20:30, 70:90], alone[20:30, 70:90])
    assert len(np.unique(alone[20:30, 70:90])) == 1


def test_an_object_behind_the_car_is_not_drawn():
    assert np.array_equal(sense((2, 0, 0), [(1.6, 0, 0)])["camera"], sense((2, 0, 0))["camera"])


def test_stereo_disparity_gives_the_distance():
    frame = sense((2, 0, 0), [(3, 0, 0)], cameras=2)["camera"]
    row = pixel(0.8, 0, up=0.13)[0]
    left, right = (np.flatnonzero(frame[row, :, eye] > 180).mean() for eye in range(2))
    assert left - right == pytest.approx(FOCAL * 0.06 / (0.655 * np.cos(np.radians(15))), abs=1)


def test_the_distance_does_not_shimmer_as_the_car_creeps():
    track = Track.load("grand_prix")
    poses = [(3 + 0.002 * step, 0.1, 0.02) for step in range(50)]
    frames = place(Twin(scene(track, 50)), poses).sensors["camera"].astype(int)
    assert np.abs(np.diff(frames[:, : pixel(1.5, 0)[0]], axis=0)).max() <= 2


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize(("prop", "size"), [(BOX, (0.4, 0.3)), (BOT, (0.32352, 0.1961))])
def test_lidar_agrees_with_shapely(prop, size, seed):
    rng = np.random.default_rng(seed)
    x, y, yaw = pose = rng.uniform((0, -1.3, -3), (2, 1.3, 3))
    bearings = rng.uniform(0, 2 * np.pi, 3)
    places = complex(x, y) + rng.uniform(0.4, 1.1, 3) * np.exp(1j * bearings)
    objects = np.column_stack([places.real, places.imag, rng.uniform(-3, 3, 3)])
    outlines = [shapely.box(-1.2, -1.7, 13.2, 1.7).boundary]
    for *centre, turn in objects:
        box = shapely.box(*np.divide(size, -2), *np.divide(size, 2))
        outlines.append(
            shapely.affinity.translate(
                shapely.affinity.rotate(box, turn, use_radians=True), *centre
            )
        )

    origin = np.array([x, y]) + 0.029 * np.array([np.cos(yaw), np.sin(yaw)])
    expected = []
    for angle in yaw + np.radians(np.linspace(30, 330, 64)):
        beam = shapely.LineString([origin, origin + 30 * np.array([np.cos(angle), np.sin(angle)])])
        hits = shapely.intersection(beam, outlines)
        expected.append(np.nanmin(shapely.distance(shapely.Point(origin), hits)))
    scan = sense(pose, objects, lidar=True, prop=prop)["lidar"]
    assert scan == pytest.approx(np.clip(expected, 0.15, 1), abs=1e-5)
