"""What every simulator must do."""

import time
from contextlib import ExitStack, closing

import numpy as np
import psutil
import pytest
from driving import place
from processes import Child, fresh_namespace, node_command

from slipstream_sim.racing.conditions import ConditionSampler
from slipstream_sim.racing.scene import Scene
from slipstream_sim.racing.settings import RaceSettings
from slipstream_sim.racing.simulator import open_simulator
from slipstream_sim.racing.vehicle import STEP_S
from slipstream_sim.twin.simulator import Twin

SETTINGS = {"track": ["harbour", "oval"], "sensors": ["stereo", "lidar"], "bots": 2}
SCENE = Scene.from_settings(RaceSettings.parse(SETTINGS), cars=1)
BOTS = np.array([[[3.0, 0.2, 0.0], [6.2, 2.3, 3.0]]])


@pytest.fixture(scope="module", params=["twin", "gazebo", "ros"])
def simulator(request, tmp_path_factory):
    namespace = fresh_namespace()
    with ExitStack() as stack:
        if request.param == "ros":
            command = node_command("simulator", namespace, SETTINGS | {"simulator": "gazebo"})
            stack.enter_context(Child(command, tmp_path_factory.mktemp("node")))
        settings = RaceSettings.parse({"simulator": request.param, "namespace": namespace})
        yield stack.enter_context(closing(open_simulator(settings, SCENE)))


def drive(simulator, steering, speed, steps, pause=0.0):
    readings = []
    for _ in range(steps):
        time.sleep(pause)
        readings.append(simulator.step(np.array([[steering, speed]], float), BOTS))
    return readings


def difference(readings, others):
    """The mean, in grey levels, between two sets of frames."""
    return np.abs(readings.sensors["camera"].astype(int) - others.sensors["camera"]).mean()


def test_readings_have_the_promised_form(simulator):
    motion, sensors = place(simulator, (2, 0.1, -0.3), BOTS)
    assert motion[0] == pytest.approx([2, 0.1, -0.3, 0, 0], abs=1e-4)
    assert {name: (each.shape, each.dtype) for name, each in sensors.items()} == {
        "camera": ((1, 120, 160, 2), np.uint8),
        "lidar": ((1, 64), np.float32),
    }
    kept = sensors["camera"].copy()
    drive(simulator, 0, 2, 5)
    assert np.array_equal(sensors["camera"], kept)


def test_a_step_is_one_control_period(simulator):
    place(simulator, (1, -0.2, 0), BOTS)
    x = [each.motion[0, 0] for each in drive(simulator, 0, 1, 25)]
    assert x[0] == pytest.approx(1, abs=1e-4)
    assert np.diff(x)[-10:] == pytest.approx(STEP_S * 0.036 / 0.035, abs=2e-4)


def test_positive_steering_turns_left(simulator):
    place(simulator, (1, 0, 0), BOTS)
    _, y, _, speed, yaw_rate = drive(simulator, 15, 0.8, 20)[-1].motion[0]
    assert y > 0.1
    assert speed / yaw_rate == pytest.approx(0.9, rel=0.04)


def test_pauses_change_nothing(simulator):
    ends = []
    for pause in (0.0, 0.03):
        place(simulator, (1, 0, 0), BOTS)
        ends.append(drive(simulator, 10, 1.5, 20, pause)[-1])
    assert ends[0].motion == pytest.approx(ends[1].motion, abs=1e-5)
    assert difference(*ends) < 0.01


def test_a_reset_at_top_speed_leaves_the_car_at_rest_in_the_new_place(simulator):
    before = place(simulator, (7, 1.2, 1.7), BOTS)
    place(simulator, (0, 0, 0), BOTS)
    drive(simulator, 0, 4, 20)
    assert drive(simulator, 30, 4, 3)[-1].motion[0, 3] > 3.5
    after = place(simulator, (7, 1.2, 1.7), BOTS)
    assert difference(before, after) < 0.01
    for readings in (after, *drive(simulator, 0, 0, 5)):
        assert readings.motion[0] == pytest.approx([7, 1.2, 1.7, 0, 0], abs=1e-4)


def test_objects_are_seen_where_they_are_in_that_same_step(simulator):
    place(simulator, (2, 0, 0), BOTS)
    for side in (0.4, 0.6, 0.8, 0.5):
        bots = np.array([[[2.029, side, 0.0], BOTS[0, 1]]])
        scan = simulator.step(np.zeros((1, 2)), bots).sensors["lidar"][0]
        assert scan.min() == pytest.approx(side - 0.1961 / 2, abs=0.01)


def test_tracks_and_conditions_come_with_the_reset(simulator):
    conditions = ConditionSampler({}).draw(np.random.default_rng(0), 1)
    conditions["exposure"], conditions["glare"] = 0.6, 60
    request = np.arange(1), np.ones(1, np.int64), np.array([[5.9, 1.5, 1.6]]), BOTS, conditions
    assert difference(simulator.place(*request), Twin(SCENE).place(*request)) < 2


def test_five_hundred_resets_give_fresh_frames_and_leak_nothing(simulator):
    def resources():
        family = [psutil.Process(), *psutil.Process().children(recursive=True)]
        return np.sum(
            [(each.memory_info().rss / 1e6, each.num_threads(), each.num_fds()) for each in family],
            axis=0,
        )

    poses = [(1, 0, 0), (7, 1.2, 1.7), (0, 3, -1.5)]
    views = [place(simulator, pose, BOTS) for pose in poses]
    assert difference(*views[:2]) > 10
    before = resources()
    for count in range(500):
        assert difference(place(simulator, poses[count % 3], BOTS), views[count % 3]) < 0.01
    assert (resources() - before <= (15, 0, 0)).all()
