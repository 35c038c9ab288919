"""The car as an SDF model: a chassis, two steering knuckles, four driven wheels and the sensors."""

import math
from typing import Any
from xml.etree.ElementTree import Element

from slipstream_sim.gazebo import sdf
from slipstream_sim.gazebo.sdf import Finish, element
from slipstream_sim.racing.scene import Scene
from slipstream_sim.racing.vehicle import CAMERA, LIDAR, STEP_S, VEHICLE

WHEELS = {
    "front_left": (1, 1),
    "front_right": (1, -1),
    "rear_left": (-1, 1),
    "rear_right": (-1, -1),
}
"""Which end and which side each wheel is at."""
STEERED = ("front_left", "front_right")

# Gazebo cuts a sensor's period to whole milliseconds, so it must not come out a hair too short.
_SENSOR_HZ = 1e9 / (round(STEP_S * 1e9) + 0.25)
_CHASSIS_KG, _WHEEL_KG = 5.0, 0.4
# The car's own sensors do not see it.
_CAR_FLAG, _SENSOR_MASK = 1, 0x0FFFFFFE


def sensor_topics(scene: Scene) -> list[str]:
    return ["/left", "/right"][: scene.cameras] + ["/lidar"] * scene.lidar


def car_model(scene: Scene, far_m: float) -> Element:
    body = Finish((235, 130, 25), lit=scene.look != "plain")
    size = (VEHICLE.length_m - 0.05, VEHICLE.wheel_track_m - 0.04, 0.07)
    chassis = sdf.link(
        "chassis",
        sdf.box(size, (0, 0, 0.07), body, visibility_flags=_CAR_FLAG),
        *(_camera(scene, eye, far_m) for eye in range(scene.cameras)),
        *([_lidar()] if scene.lidar else []),
        inertial=_inertial(
            _CHASSIS_KG, radius_m=0.07, pose=(0, 0, VEHICLE.wheel_radius_m, 0, 0, 0)
        ),
    )
    parts = [part for name in WHEELS for part in _wheel(name, body.lit)]
    return element("model", chassis, *parts, name="car")


def _inertial(mass: float, radius_m: float, **values: Any) -> dict[str, Any]:
    moments = dict.fromkeys(("ixx", "iyy", "izz"), mass * radius_m**2)
    return {"mass": mass, "inertia": moments, **values}


def _joint(name: str, parent: str, child: str, axis: tuple[int, int, int]) -> Element:
    return element(
        "joint",
        attributes={"type": "revolute"},
        name=name,
        parent=parent,
        child=child,
        axis={"xyz": axis},
    )


def _wheel(name: str, lit: bool) -> list[Element]:
    end, side = WHEELS[name]
    radius = VEHICLE.wheel_radius_m
    pose = (end * VEHICLE.wheelbase_m / 2, side * VEHICLE.wheel_track_m / 2, radius, 0, 0, 0)
    friction = {"mu": VEHICLE.grip_g, "mu2": VEHICLE.grip_g, "fdir1": (0, 1, 0)}
    wheel = sdf.link(
        name,
        # A sphere touches the floor at one point, where a cylinder's edges would chatter.
        element(
            "collision",
            geometry={"sphere": {"radius": radius}},
            surface={"friction": {"ode": friction}},
        ),
        sdf.visual(
            {"cylinder": {"radius": radius, "length": 0.03}},
            Finish((25, 25, 25), lit),
            (0, 0, 0, math.pi / 2, 0, 0),
            visibility_flags=_CAR_FLAG,
        ),
        pose=pose,
        inertial=_inertial(_WHEEL_KG, radius_m=0.025),
    )
    if name not in STEERED:
        return [wheel, _joint(f"{name}_axle", "chassis", name, (0, 1, 0))]
    knuckle = f"{name}_knuckle"
    return [
        wheel,
        sdf.link(knuckle, pose=pose, inertial=_inertial(_WHEEL_KG, radius_m=0.025)),
        _joint(f"{name}_steering", "chassis", knuckle, (0, 0, 1)),
        _joint(f"{name}_axle", knuckle, name, (0, 1, 0)),
    ]


def _sensor(kind: str, topic: str, pose: tuple[float, ...], **values: Any) -> Element:
    return element(
        "sensor",
        attributes={"type": kind},
        topic=topic,
        pose=pose,
        update_rate=_SENSOR_HZ,
        always_on=True,
        **values,
    )


def _camera(scene: Scene, eye: int, far_m: float) -> Element:
    left_m = CAMERA.baseline_m * ((scene.cameras - 1) / 2 - eye)
    return _sensor(
        "camera",
        sensor_topics(scene)[eye],
        (CAMERA.forward_m, left_m, CAMERA.height_m, 0, math.radians(CAMERA.pitch_deg), 0),
        camera={
            "horizontal_fov": math.radians(CAMERA.fov_deg),
            "image": {"width": CAMERA.width, "height": CAMERA.height, "format": "R8G8B8"},
            "clip": {"near": 0.02, "far": far_m},
            "visibility_mask": _SENSOR_MASK,
        },
    )


def _lidar() -> Element:
    half_sweep = math.radians(LIDAR.sweep_deg) / 2
    yaw = math.radians(LIDAR.first_beam_deg) + half_sweep
    return _sensor(
        "gpu_lidar",
        "/lidar",
        (LIDAR.forward_m, 0, LIDAR.height_m, 0, 0, yaw),
        lidar={
            "scan": {
                "horizontal": {
                    "samples": LIDAR.beams,
                    "min_angle": -half_sweep,
                    "max_angle": half_sweep,
                }
            },
            # Something nearer than the least range must still block a beam.
            "range": {"min": 0.02, "max": 2 * LIDAR.max_range_m},
            "visibility_mask": _SENSOR_MASK,
        },
    )
