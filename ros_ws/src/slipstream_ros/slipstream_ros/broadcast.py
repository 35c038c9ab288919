"""All that the simulator node publishes about each step."""

from importlib.util import find_spec
from typing import Any

from geometry_msgs.msg import Point, PoseArray
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from slipstream_ros import messages, topics
from slipstream_ros.topics import CAMERAS, CAR_FRAME, LATCHED, STREAM, WORLD_FRAME
from slipstream_sim.arrays import Floats
from slipstream_sim.racing.scene import Scene
from slipstream_sim.racing.simulator import Readings
from slipstream_sim.racing.tracks.track import Track


class Broadcast:
    """Owns simulated time, which advances by one control period with each reading."""

    def __init__(self, node: Node, scene: Scene) -> None:
        self.stamp_ns = 0
        self._scene, self._track = scene, -1
        self._odometry = Odometry(header=messages.header(0, WORLD_FRAME), child_frame_id=CAR_FRAME)
        self._objects = PoseArray(header=messages.header(0, WORLD_FRAME))
        self._images = [messages.blank_image(eye) for eye in range(scene.cameras)]
        self._scan = messages.blank_scan()

        # The messages are reused, and those that a learner waits for go out first.
        stamped: dict[str, Any] = {"odom": self._odometry}
        stamped |= {
            f"{name}/image_raw": each for name, each in zip(CAMERAS, self._images, strict=False)
        }
        stamped |= {"scan": self._scan} if scene.lidar else {}
        stamped |= {
            f"{CAMERAS[eye]}/camera_info": messages.camera_info(eye) for eye in range(scene.cameras)
        }
        stamped |= {"objects": self._objects}
        self._streams = [
            (node.create_publisher(type(each), topic, STREAM), each)
            for topic, each in stamped.items()
        ]
        self._clock = node.create_publisher(Clock, "clock", STREAM)
        self._markers = node.create_publisher(MarkerArray, "track", LATCHED)
        self._transforms = _Transforms(node, scene) if find_spec("tf2_msgs") else None

    def advance(self, readings: Readings, objects: Floats, track: int) -> None:
        """Publish the next instant of the one car."""
        self.stamp_ns += messages.STEP_NS
        messages.fill_odometry(self._odometry, readings.motion[0])
        for eye, image in enumerate(self._images):
            messages.fill_image(image, readings.sensors["camera"][0, ..., eye])
        if self._scene.lidar:
            messages.fill_scan(self._scan, readings.sensors["lidar"][0])
        if self._scene.objects:
            self._objects.poses = messages.pose_array(0, objects[0]).poses
        self.repeat()
        if self._transforms:
            self._transforms.publish(self.stamp_ns, readings.motion[0])
        if track != self._track:
            self._track = track
            self._markers.publish(_track_markers(self._scene.tracks[track]))

    def repeat(self) -> None:
        """Publish the latest instant, for someone who may have missed it."""
        stamp = topics.to_stamp(self.stamp_ns)
        for publisher, message in self._streams:
            if publisher.get_subscription_count():
                message.header.stamp = stamp
                publisher.publish(message)
        if self._clock.get_subscription_count():
            self._clock.publish(Clock(clock=stamp))


class _Transforms:
    def __init__(self, node: Node, scene: Scene) -> None:
        from tf2_msgs.msg import TFMessage

        self._message = TFMessage
        self._moving = node.create_publisher(TFMessage, "tf", STREAM)
        self._fixed = node.create_publisher(TFMessage, "tf_static", LATCHED)
        self._fixed.publish(TFMessage(transforms=messages.sensor_transforms(scene)))

    def publish(self, stamp_ns: int, motion: Floats) -> None:
        self._moving.publish(self._message(transforms=[messages.car_transform(stamp_ns, motion)]))


def _track_markers(track: Track) -> MarkerArray:
    white, orange = ColorRGBA(r=1.0, g=1.0, b=1.0, a=1.0), ColorRGBA(r=1.0, g=0.6, a=1.0)
    lines = {
        "left": (track.left, white),
        "right": (track.right, white),
        "centre": (track.centre, orange),
    }
    markers = []
    for name, (points, colour) in lines.items():
        marker = Marker(
            header=messages.header(0, WORLD_FRAME), ns=name, type=Marker.LINE_STRIP, color=colour
        )
        marker.scale.x, marker.points = 0.03, [Point(x=x, y=y) for x, y in points.tolist()]
        markers.append(marker)
    return MarkerArray(markers=markers)
