import array
import itertools
import math
import subprocess
import sys
import time

import cv2
import numpy as np
import pytest
from driving import make
from geometry_msgs.msg import Twist, TwistStamped
from onnx import TensorProto, helper, numpy_helper
from sensor_msgs.msg import CompressedImage, Image, LaserScan
from std_srvs.srv import SetBool

from slipstream.exporters.onnx_model import open_session
from slipstream_ros import messages, sensors
from slipstream_ros.actuation import servo_values
from slipstream_ros.matching import Matcher
from slipstream_ros.topics import from_drive, from_stamp, to_drive
from slipstream_sim.racing.scene import Scene
from slipstream_sim.racing.settings import RaceSettings


def image(stamp_ns, pixels, encoding="mono8", padding=0):
    rows = np.pad(pixels.reshape(len(pixels), -1), ((0, 0), (0, padding)))
    height, width = pixels.shape[:2]
    return Image(
        header=messages.header(stamp_ns, ""),
        height=height,
        width=width,
        step=rows.shape[1],
        encoding=encoding,
        data=array.array("B", rows.tobytes()),
    )


def feed(probe, camera, drives, stamp_ns, frame):
    """The driver's first command in answer to a frame."""
    camera.publish(image(stamp_ns, frame))
    return probe.spin_until(
        lambda: [each for each in drives if from_stamp(each.header.stamp) == stamp_ns], 10
    )[0]


def test_it_drives_as_the_policy_does_and_stops_when_frames_stop(start, probe, onnx_policy):
    start("driver", policy=onnx_policy)
    drives, camera = probe.listen(TwistStamped, "drive"), probe.publisher(Image, "camera/image_raw")
    env, session = make(track="oval"), open_session(onnx_policy)
    for stamp_ns in range(1, 6):
        frame = env.reset()[0]["camera"]
        command = from_drive(feed(probe, camera, drives, stamp_ns, frame), 0.164)
        assert command == pytest.approx(session.run(None, {"camera": frame[None]})[0][0], abs=1e-3)

    # A camera that repeats its last frame has stopped too.
    began = time.monotonic()
    while drives[-1].twist.linear.x and time.monotonic() - began < 5:
        camera.publish(image(stamp_ns, frame))
        probe.spin(0.01)
    assert time.monotonic() - began <= 3 * 0.066
    assert feed(probe, camera, drives, 6, frame).twist.linear.x > 0


def test_it_stops_when_the_policy_answers_nan(start, probe, tmp_path):
    """This policy's answer is its mean pixel over itself: 1, or NaN for a black frame."""
    graph = helper.make_graph(
        [
            helper.make_node("Cast", ["camera"], ["levels"], to=TensorProto.FLOAT),
            helper.make_node("ReduceMean", ["levels"], ["mean"], keepdims=0),
            helper.make_node("Mul", ["mean", "ones"], ["both"]),
            helper.make_node("Div", ["both", "both"], ["action"]),
        ],
        "policy",
        [helper.make_tensor_value_info("camera", TensorProto.UINT8, [1, 120, 160, 1])],
        [helper.make_tensor_value_info("action", TensorProto.FLOAT, [1, 2])],
        [numpy_helper.from_array(np.ones((1, 2), np.float32), "ones")],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)])
    (tmp_path / "nan.onnx").write_bytes(model.SerializeToString())
    start("driver", policy="nan.onnx")
    drives, camera = probe.listen(TwistStamped, "drive"), probe.publisher(Image, "camera/image_raw")
    speeds = [
        feed(probe, camera, drives, stamp_ns, np.full((120, 160), level, np.uint8)).twist.linear.x
        for stamp_ns, level in [(1, 9), (2, 0)]
    ]
    assert speeds == [1, 0]


def test_a_bad_policy_file_gets_one_line(start, tmp_path):
    (tmp_path / "notes.onnx").write_text("not a model")
    driver = start("driver", policy="notes.onnx")
    assert driver.wait(60) == 1
    (line,) = driver.log.splitlines()
    assert "notes.onnx is not a readable ONNX file" in line


def test_it_loads_nothing_else_of_the_stack():
    script = "import sys, slipstream_ros.driver_node; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "rclpy" in loaded
    assert not loaded & {"slipstream", "slipstream_sim", "torch", "numba", "gymnasium"}


@pytest.mark.parametrize(("encoding", "grey"), [("rgb8", 76), ("bgr8", 29)])
def test_a_large_colour_image_becomes_the_policys_grey_one(encoding, grey):
    pixels = np.zeros((480, 640, 3), np.uint8)
    pixels[:, :320, 0] = 255
    frame = sensors.observation({"camera/image_raw": image(1, pixels, encoding, padding=8)})[
        "camera"
    ]
    assert frame.shape == (1, 120, 160, 1)
    assert (set(frame[0, :, :80].flat), set(frame[0, :, 80:].flat)) == ({grey}, {0})


@pytest.mark.parametrize(("first", "step"), [(-180, 1), (0, 0.5), (180, -1)])
def test_any_full_scan_is_sampled_at_the_policys_angles(first, step):
    angles = np.radians(first + step * np.arange(round(360 / abs(step))))
    scan = LaserScan(
        angle_min=angles[0],
        angle_increment=math.radians(step),
        ranges=(0.5 + 0.3 * np.sin(angles)).tolist(),
    )
    seen = sensors.observation(
        {"camera/image_raw": image(1, np.zeros((120, 160), np.uint8)), "scan": scan}
    )
    assert seen["lidar"][0] == pytest.approx(
        0.5 + 0.3 * np.sin(np.radians(np.linspace(-150, 150, 64))), abs=0.003
    )


@pytest.mark.parametrize("seed", range(10))
def test_messages_in_any_order_are_never_mixed(seed):
    arrivals = list(itertools.product("abc", range(1, 9)))
    np.random.default_rng(seed).shuffle(arrivals)
    matcher, arrived = Matcher("abc"), set()
    for topic, stamp_ns in arrivals:
        matcher.add(topic, to_drive(stamp_ns, 0, 0, 1))
        arrived.add((topic, stamp_ns))
        for asked in range(1, 9):
            found = {
                (name, from_stamp(each.header.stamp)) for name, each in matcher.at(asked).items()
            }
            assert found == {each for each in arrived if each[1] == asked}


def test_the_cameras_frame_looks_ahead_and_fifteen_degrees_down():
    scene = Scene.from_settings(RaceSettings.parse({"sensors": ["stereo", "lidar"]}), 1)
    left, right, lidar = (each.transform for each in messages.sensor_transforms(scene))
    x, y, z, w = (getattr(left.rotation, part) for part in "xyzw")
    view = [2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)]
    rightwards = [1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)]
    assert view + rightwards == pytest.approx([0.96593, 0, -0.25882, 0, -1, 0], abs=1e-5)
    assert (left.translation.y, right.translation.y, lidar.rotation.z) == (0.03, -0.03, 1)


def test_on_a_car_it_starts_off_and_keeps_to_its_limit_and_trim(start, probe, onnx_policy):
    car = {"command": "twist", "compressed": True, "max_speed_mps": 0.5, "trim_deg": 2}
    start("driver", policy=onnx_policy, enabled=False, **car)
    drives = probe.listen(Twist, "drive")
    camera = probe.publisher(CompressedImage, "camera/image_raw/compressed")
    frame = make(track="oval").reset(seed=0)[0]["camera"]
    # Like a DeepRacer's camera, this one leaves its stamps empty.
    picture = CompressedImage(format="png", data=cv2.imencode(".png", frame)[1].tobytes())

    def moving_commands():
        drives.clear()
        for _ in range(5):
            camera.publish(picture)
            probe.spin(0.05)
        return [from_drive(TwistStamped(twist=each), 0.164) for each in drives if each.linear.x]

    assert (moving_commands(), drives) == ([], [])
    assert probe.call(SetBool, "driver/enable", data=True).success
    ((steering, _),) = open_session(onnx_policy).run(None, {"camera": frame[None]})[0]
    commands = moving_commands()
    assert len(commands) >= 3
    assert commands[-1] == pytest.approx((steering + 2, 0.5), abs=1e-3)
    probe.call(SetBool, "driver/enable", data=False)
    probe.spin(0.1)
    assert drives[-1].linear.x == 0
    assert (moving_commands(), drives) == ([], [])


@pytest.mark.parametrize(
    ("parameters", "message"),
    [({"command": "servo"}, "needs deepracer_interfaces_pkg"), ({"max_speed_mps": -1}, "above 0")],
)
def test_a_car_that_cannot_be_driven_gets_one_line(start, onnx_policy, parameters, message):
    driver = start("driver", policy=onnx_policy, **parameters)
    assert driver.wait(60) == 1
    (line,) = driver.log.splitlines()
    assert message in line


def test_servo_values_are_shares_of_full_lock_and_full_throttle():
    assert servo_values(-15, 1.0, 4.0) == {"angle": -0.5, "throttle": 0.25}
    assert servo_values(30, 9.0, 4.0) == {"angle": 1, "throttle": 1}
