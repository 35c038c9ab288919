"""The simulator node and its gymnasium client, over real DDS."""

import json
import os
import signal
import socket
import sys
import threading
import time
from collections import deque
from contextlib import closing

import numpy as np
import psutil
import pytest
from driving import make
from geometry_msgs.msg import PoseArray, TwistStamped
from nav_msgs.msg import Odometry
from processes import ROOT, Child, Probe, fresh_namespace, gone, servers, wait_until
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image, LaserScan
from std_msgs.msg import String
from visualization_msgs.msg import MarkerArray

from slipstream import InputError, SimulatorError
from slipstream_ros.topics import LATCHED, STREAM, from_stamp, to_drive

TRAFFIC = {"sensors": ["stereo", "lidar"], "bots": 2}


def drive_beside_the_twin(env, steps, **settings):
    """Over ROS the twin must give what it gives directly, frame for frame."""
    direct, rng = make(**settings), np.random.default_rng(0)
    ours, theirs = env.reset(seed=5), direct.reset(seed=5)
    for _ in range(steps):
        assert ours[-1]["x"] == pytest.approx(theirs[-1]["x"], abs=1e-9)
        for name, reading in theirs[0].items():
            assert ours[0][name] == pytest.approx(reading, abs=1 if name == "camera" else 1e-6)
        if ours[-1]["steps"] == 7 or ours[-1]["status"] not in ("prepare", "in_progress"):
            ours, theirs = env.reset(), direct.reset()
        else:
            action = rng.integers(10)
            ours, theirs = env.step(action), direct.step(action)


def test_randomised_episodes_on_several_tracks_equal_direct_ones(start, stack, namespace):
    settings = TRAFFIC | {"track": ["oval", "harbour"]}
    start("simulator", **settings)
    env = stack.enter_context(
        closing(make(simulator="ros", namespace=namespace, randomize=True, **settings))
    )
    drive_beside_the_twin(env, 40, randomize=True, **settings)


class BadNetwork(Probe):
    """Relays a node's topics to another namespace, losing, repeating and delaying messages."""

    def __init__(self, node_side, client_side):
        super().__init__(client_side)
        self.rng, self.faults, self.running = np.random.default_rng(1), 0, True
        outward = {
            "odom": Odometry,
            "camera/image_raw": Image,
            "right/image_raw": Image,
            "scan": LaserScan,
        }
        for topic, kind in outward.items():
            self.relay(kind, f"{node_side}/{topic}", topic, behind=3 * (topic == "scan"))
        for topic, kind in {
            "drive": TwistStamped,
            "place": PoseArray,
            "conditions": String,
        }.items():
            self.relay(kind, topic, f"{node_side}/{topic}", behind=0)
        for topic in ("scene", "status"):
            publisher = self.node.create_publisher(String, topic, LATCHED)
            self.node.create_subscription(
                String, f"{node_side}/{topic}", publisher.publish, LATCHED
            )
        self.thread = threading.Thread(target=self.spin_until, args=(lambda: not self.running, 300))
        self.thread.start()

    def relay(self, kind, source, target, behind):
        publisher, past = self.node.create_publisher(kind, target, STREAM), deque(maxlen=12)

        def forward(message):
            past.append(message)
            fate = self.rng.choice(
                ["lost", "repeated", "with an old one", "fine"], p=[0.05, 0.1, 0.2, 0.65]
            )
            self.faults += fate != "fine"
            if fate != "lost" and len(past) > behind:
                old = [past[0]] * (fate == "with an old one" and kind is not String)
                for each in [past[-1 - behind]] * (1 + (fate == "repeated")) + old:
                    publisher.publish(each)

        self.node.create_subscription(kind, source, forward, STREAM)

    def close(self):
        self.running = False
        self.thread.join()
        super().close()


def test_lost_repeated_and_late_messages_change_nothing(start, stack, namespace):
    start("simulator", **TRAFFIC)
    network = stack.enter_context(closing(BadNetwork(namespace, f"{namespace}_far")))
    env = stack.enter_context(
        closing(make(simulator="ros", namespace=f"{namespace}_far", **TRAFFIC))
    )
    drive_beside_the_twin(env, 24, **TRAFFIC)
    assert network.faults > 40


def test_a_controller_of_ones_own_steps_it_with_stamped_commands(start, probe):
    start("simulator", sensors="stereo,lidar")
    kinds = {
        "odom": Odometry,
        "scan": LaserScan,
        "objects": PoseArray,
        "camera/image_raw": Image,
        "right/image_raw": Image,
        "right/camera_info": CameraInfo,
    }
    streams = {topic: probe.listen(kind, topic) for topic, kind in kinds.items()}
    clock, markers = probe.listen(Clock, "clock"), probe.listen(MarkerArray, "track", LATCHED)
    scene, drive = probe.listen(String, "scene", LATCHED), probe.publisher(TwistStamped, "drive")

    def answer(stamp_ns):
        for stream in (*streams.values(), clock):
            stream.clear()
        drive.publish(to_drive(stamp_ns, 0, 1, 0.164))
        probe.spin_until(lambda: all(streams.values()) and clock)
        (stamp,) = {
            from_stamp(clock[-1].clock),
            *(from_stamp(each[-1].header.stamp) for each in streams.values()),
        }
        return stamp

    first = answer(0)
    assert [answer(first), answer(first), answer(first + 66_000_000)] == [
        first + 66_000_000
    ] * 2 + [first + 132_000_000]
    assert streams["odom"][-1].twist.twist.linear.x > 0
    info, image = streams["right/camera_info"][-1], streams["right/image_raw"][-1]
    assert (info.header.frame_id, image.encoding) == (image.header.frame_id, "mono8")
    assert (info.k[0], -info.p[3] / info.p[0]) == pytest.approx((126.2, 0.06), rel=0.001)
    assert np.isinf(streams["scan"][-1].ranges).all()
    assert json.loads(scene[0].data)["track_names"] == ["harbour"]
    assert [marker.ns for marker in markers[0].markers] == ["left", "right", "centre"]


@pytest.mark.parametrize(
    ("ours", "cause"),
    [
        ({"track": "oval"}, r"has tracks .*\(harbour\)"),
        ({"bots": 2}, "has objects 0; this environment needs 2"),
    ],
)
def test_another_scene_is_refused(start, namespace, ours, cause):
    start("simulator")
    with pytest.raises(InputError, match=cause):
        make(simulator="ros", namespace=namespace, **ours)


def test_a_missing_node_is_named(namespace):
    with pytest.raises(
        SimulatorError, match=f"no simulator node appeared in {namespace} within 1 s"
    ):
        make(simulator="ros", namespace=namespace, timeout_s=1)


def test_a_frozen_or_replaced_node_is_a_typed_error_and_a_reset_recovers(start, stack, namespace):
    node = start("simulator")
    make(simulator="ros", namespace=namespace).close()
    env = stack.enter_context(closing(make(simulator="ros", namespace=namespace, timeout_s=5)))
    first, _ = env.reset(seed=0)
    node.send_signal(signal.SIGSTOP)
    began = time.monotonic()
    with pytest.raises(SimulatorError, match="did not answer a step in 5 s"):
        env.step(5)
    assert time.monotonic() - began < 6
    node.send_signal(signal.SIGCONT)
    assert np.array_equal(env.reset(seed=0)[0]["camera"], first["camera"])

    node.kill()
    node.wait()
    replacement = start("simulator")
    wait_until(lambda: "Serving" in replacement.log)
    with pytest.raises(SimulatorError, match="was restarted"):
        env.step(5)
    assert np.array_equal(env.reset(seed=0)[0]["camera"], first["camera"])


def test_the_death_of_the_nodes_gazebo_reaches_the_client_and_a_reset_restarts_it(
    start, stack, namespace
):
    node = start("simulator", simulator="gazebo")
    env = stack.enter_context(closing(make(simulator="ros", namespace=namespace)))
    first, _ = env.reset(seed=0)
    servers(node.pid)[0].kill()
    with pytest.raises(SimulatorError, match="Gazebo died; its log"):
        env.step(5)
    assert np.array_equal(env.reset(seed=0)[0]["camera"], first["camera"])

    (server,) = servers(node.pid)
    node.kill()
    wait_until(lambda: gone([server]), timeout=10)


def test_two_runs_on_one_host_cannot_cross(start, stack, namespace, tmp_path):
    start("simulator", track="oval")
    start("simulator", namespace=f"{namespace}_b")
    here = stack.enter_context(closing(make(simulator="ros", namespace=namespace, track="oval")))
    there = stack.enter_context(closing(make(simulator="ros", namespace=f"{namespace}_b")))
    there.reset(seed=1)
    drive_beside_the_twin(here, 10, track="oval")
    assert there.step(5)[-1]["speed"] == 0

    rival = start("simulator")
    script = f"from driving import make; make(simulator='ros', namespace={namespace!r})"
    intruder = Child(
        [sys.executable, "-c", script],
        tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT / "tests")},
    )
    assert (rival.wait(60), intruder.wait(60)) == (1, 1)
    assert "already serves" in rival.log
    assert "another process is stepping" in intruder.log


def test_discovery_stays_on_this_machine_whatever_ros_itself_set(start, monkeypatch):
    def listens_for_multicast(namespace):
        node = start("simulator", namespace=namespace)
        wait_until(lambda: "Serving" in node.log)
        ports = {each.laddr.port for each in psutil.Process(node.pid).net_connections("udp")}
        return 7400 in ports  # Where DDS participants of domain 0 announce themselves.

    monkeypatch.setenv("ROS_DOMAIN_ID", "0")
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "SUBNET")
    assert not listens_for_multicast(fresh_namespace())
    if [name for _, name in socket.if_nameindex()] == ["lo"]:  # Nothing can leave this host.
        monkeypatch.setenv("SLIPSTREAM_DISCOVERY_RANGE", "SUBNET")
        assert listens_for_multicast(fresh_namespace())
