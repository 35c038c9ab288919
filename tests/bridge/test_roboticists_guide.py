import subprocess
import sys
from pathlib import Path

import guides
from launching import lap_times, nodes_of
from processes import Child
from rclpy.serialization import serialize_message
from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_typestore
from sensor_msgs.msg import Image


def test_the_guides_controller_laps_and_its_bag_adapts_a_policy(
    installed, stack, namespace, probe, racer, tmp_path, monkeypatch
):
    def launch(words):
        given = dict(word.split(":=") for word in words[4:]) | {"namespace": namespace}
        commands = nodes_of(installed, words[3], train=False, **given)
        return [stack.enter_context(Child(each, tmp_path)) for each in commands.values()]

    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
    simulate, control, record, train, adapt, export, race = guides.follow("roboticist", tmp_path)
    images = probe.listen(Image, record[-1].lstrip("/"))
    (simulator,) = launch(simulate)
    with Child([sys.executable, control[1], "--ros-args", "-r", f"__ns:={namespace}"], tmp_path):
        probe.spin_until(lambda: simulator.poll() is not None, 150)
    assert len(lap_times(simulator.log)) == 1

    with Writer(tmp_path / record[4], version=9) as bag:
        store = get_typestore(Stores.ROS2_JAZZY)
        topic = bag.add_connection(record[-1], "sensor_msgs/msg/Image", typestore=store)
        for number, image in enumerate(images):
            bag.write(topic, number, serialize_message(image))

    # The fixture is this command's run, at half the length.
    assert train[:4] == ["slipstream", "train", "time_trial", "env.track=oval"]
    (tmp_path / "runs").mkdir()
    (tmp_path / train[-1]).symlink_to(racer)
    for name, *words in ([*adapt, "updates=600"], export):
        subprocess.run([Path(sys.executable).with_name(name), *words], cwd=tmp_path, check=True)
    simulator, _ = launch(race)
    assert simulator.wait(150) == 0
    assert len(lap_times(simulator.log)) == 1
