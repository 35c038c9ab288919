"""The twin as a `Simulator`."""

import numpy as np

from slipstream_sim.arrays import Arrays, Floats, Ints, Records, fill_fields, split_fields
from slipstream_sim.errors import InputError
from slipstream_sim.racing import lens
from slipstream_sim.racing.conditions import CONDITIONS
from slipstream_sim.racing.scene import Scene
from slipstream_sim.racing.simulator import Link, Readings
from slipstream_sim.twin import camera, dynamics, ground, lidar


class Twin:
    """Any number of cars in this process, stepped and rendered by compiled kernels."""

    def __init__(self, scene: Scene, link: Link = Link()) -> None:
        if scene.look != "plain" or link.gui:
            raise InputError(
                "only Gazebo has a GUI and looks other than plain; add simulator=gazebo"
            )
        self._scene = scene
        self._scenery = camera.Scenery(
            *ground.lay_floors(scene.tracks), np.array(scene.prop.blocks), lens.make_grain()
        )
        self._bodies = np.zeros(scene.cars, dynamics.BODY)
        self._conditions = np.zeros(scene.cars, CONDITIONS)

    def place(
        self, cars: Ints, tracks: Ints, poses: Floats, objects: Floats, conditions: Records
    ) -> Readings:
        bodies = np.zeros(len(cars), dynamics.BODY)
        bodies["x"], bodies["y"], bodies["yaw"] = poses.T
        bodies["track"] = tracks
        self._bodies[cars], self._conditions[cars] = bodies, conditions
        motion = np.zeros((len(cars), 5))
        motion[:, :3] = poses
        return Readings(motion, self._sense(bodies, conditions, objects))

    def step(self, commands: Floats, objects: Floats) -> Readings:
        motion = dynamics.drive(self._bodies, self._conditions, commands)
        return Readings(motion, self._sense(self._bodies, self._conditions, objects))

    def snapshot(self) -> dict[str, Arrays]:
        return {"bodies": split_fields(self._bodies), "conditions": split_fields(self._conditions)}

    def restore(self, snapshot: dict[str, Arrays]) -> None:
        fill_fields(self._bodies, snapshot["bodies"])
        fill_fields(self._conditions, snapshot["conditions"])

    def close(self) -> None:
        """The twin holds nothing but memory."""

    def _sense(self, bodies: Records, conditions: Records, objects: Floats) -> Arrays:
        scenery = self._scenery
        sensors: Arrays = {
            "camera": camera.photograph(scenery, bodies, conditions, objects, self._scene.cameras)
        }
        if self._scene.lidar:
            sensors["lidar"] = lidar.scan(
                scenery.floors, scenery.blocks, bodies, conditions, objects
            )
        return sensors
