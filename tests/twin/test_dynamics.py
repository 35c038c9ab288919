import numpy as np
import pytest
from driving import place, replay_errors, scene, straight

from slipstream_sim.racing.vehicle import GRAVITY, STEP_S
from slipstream_sim.twin.simulator import Twin


def drive(commands, **conditions):
    """Motion after each step. `commands` is steps × cars × 2."""
    commands = np.array(commands, float)
    cars = commands.shape[1]
    twin = Twin(scene(straight(), cars))
    start = place(twin, np.zeros((cars, 3)), **conditions).motion
    return np.array([start, *(twin.step(each, np.empty((cars, 0, 3))).motion for each in commands)])


def test_the_recorded_spain_laps_replay_within_twelve_centimetres(data):
    trace = data / "traces" / "Spain_track_evaluation.csv"
    errors = replay_errors(Twin(scene(straight(), 64)), trace, 64, (0, 0, 0))
    assert len(errors) > 500
    assert np.median(errors) <= 0.12


def test_a_command_takes_effect_one_step_late():
    speeds = drive([[[0, 1]]] * 12)[:, 0, 3]
    assert speeds[1] == 0 < speeds[2]
    assert speeds[-1] == pytest.approx(0.036 / 0.035, abs=0.01)


def test_positive_steering_turns_left_and_wider_at_speed():
    _, y, _, speed, yaw_rate = drive([[[8, 0.5], [8, 2.0]]] * 30)[-1].T
    slow, fast = speed / yaw_rate
    assert (y > 0).all()
    assert slow == pytest.approx(0.164 / np.tan(np.radians(8 * 0.69)), rel=0.01)
    assert fast > 1.02 * slow


@pytest.mark.parametrize("grip", [0.3, 0.5])
def test_no_commands_get_more_than_the_grip_from_the_tyres(grip):
    rng = np.random.default_rng(0)
    commands = rng.uniform((-30, 0.1), (30, 4), (20, 32, 2)).repeat(8, axis=0)
    path = drive(commands, grip_g=grip)[..., :2]
    felt = np.linalg.norm(np.diff(path, 2, axis=0), axis=-1) / STEP_S**2 / GRAVITY
    assert felt.max() == pytest.approx(grip, rel=0.02)
