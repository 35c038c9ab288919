"""The launch files, with the executables that colcon builds."""

import shutil
import signal

import psutil
import pytest
import yaml
from geometry_msgs.msg import Twist
from launching import lap_times, nodes_of
from processes import ROOT, Child, gone, wait_until
from sensor_msgs.msg import Image
from std_srvs.srv import SetBool

from slipstream.runs.table import read_rows

BRIEF = "steps=256 ppo.rollout_steps=128 evaluation.episodes=1 evaluation.max_steps=20"
needs_ros2 = pytest.mark.skipif(not shutil.which("ros2"), reason="`ros2` is not on the path")


def test_the_race_files_nodes_drive_laps_in_gazebo(
    installed, stack, namespace, onnx_policy, tmp_path
):
    commands = nodes_of(
        installed,
        "race.launch.xml",
        track="oval",
        policy=onnx_policy,
        laps=2,
        namespace=namespace,
        train=False,
    )
    nodes = {
        name: stack.enter_context(Child(command, tmp_path)) for name, command in commands.items()
    }
    assert set(nodes) == {"simulator", "driver"}
    assert nodes["simulator"].wait(150) == 0
    assert len(times := lap_times(nodes["simulator"].log)) == 2
    assert all(8 < time < 15.6 for time in times)


def test_the_train_files_nodes_train_in_gazebo(installed, stack, namespace, tmp_path):
    commands = nodes_of(
        installed, "train.launch.xml", overrides=BRIEF, out="run", namespace=namespace
    )
    nodes = {
        name: stack.enter_context(Child(command, tmp_path)) for name, command in commands.items()
    }
    assert nodes["trainer"].wait(150) == 0
    assert "in gazebo" in nodes["simulator"].log
    assert len(read_rows(tmp_path / "run" / "metrics.csv")) == 2


def test_rviz_shows_topics_that_the_simulator_publishes(start, probe, namespace):
    layout = yaml.safe_load((ROOT / "launch" / "race.rviz").read_text())["Visualization Manager"]
    shown = [display["Topic"]["Value"] for display in layout["Displays"]]
    start("simulator", sensors="camera,lidar")
    assert probe.spin_until(lambda: all(probe.node.count_publishers(topic) for topic in shown))


@pytest.fixture
def ros2_launch(installed, stack, namespace, tmp_path):
    def launch(file, **arguments):
        words = [
            f"{name}:={value}" for name, value in (arguments | {"namespace": namespace}).items()
        ]
        return stack.enter_context(
            Child(["ros2", "launch", "slipstream_ros", file, *words], tmp_path)
        )

    return launch


@needs_ros2
def test_ros2_launch_trains_a_policy_and_then_races_it(ros2_launch):
    launch = ros2_launch("race.launch.xml", track="oval", overrides="steps=40960", laps=1)
    assert launch.wait(240) == 0
    assert len(lap_times(launch.log)) == 1


@needs_ros2
def test_ros2_launch_ends_cleanly_on_ctrl_c(ros2_launch, onnx_policy):
    launch = ros2_launch("race.launch.xml", track="oval", policy=onnx_policy)
    wait_until(lambda: lap_times(launch.log) or launch.poll() is not None)
    family = psutil.Process(launch.pid).children(recursive=True)
    launch.send_signal(signal.SIGINT)
    wait_until(lambda: gone(family), timeout=10)
    assert (launch.wait(10), len(family)) == (0, 3)
    assert launch.log.count("finished cleanly") == 2


@needs_ros2
def test_ros2_launch_trains_and_ends(ros2_launch, tmp_path):
    assert ros2_launch("train.launch.xml", overrides=BRIEF, out="my run").wait(150) == 0
    assert len(read_rows(tmp_path / "my run" / "metrics.csv")) == 2


def test_the_car_files_node_starts_switched_off(
    installed, stack, namespace, probe, onnx_policy, tmp_path
):
    given = {"policy": onnx_policy, "namespace": namespace, "command": "twist"}
    (command,) = nodes_of(installed, "car.launch.xml", **given).values()
    stack.enter_context(Child(command, tmp_path))
    check_the_switch(probe, "camera/image_raw", "drive")


@needs_ros2
def test_ros2_launch_drives_a_car_on_its_own_topics(ros2_launch, probe, onnx_policy):
    ros2_launch("car.launch.xml", policy=onnx_policy, camera="eye")
    check_the_switch(probe, "eye", "cmd_vel")


def check_the_switch(probe, camera_topic, drive_topic):
    drives, camera = probe.listen(Twist, drive_topic), probe.publisher(Image, camera_topic)
    frame = Image(height=120, width=160, step=160, encoding="mono8", data=bytes(19200))
    camera.publish(frame)
    probe.spin(0.3)
    assert drives == []
    probe.call(SetBool, "driver/enable", data=True)
    camera.publish(frame)
    assert probe.spin_until(lambda: [each for each in drives if each.linear.x], 10)[0].linear.x <= 1
