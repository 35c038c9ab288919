"""The seam between the race and whatever moves the cars and renders their sensors."""

from importlib.metadata import entry_points
from typing import NamedTuple, Protocol

from slipstream_sim.arrays import Arrays, Floats, Ints, Records
from slipstream_sim.errors import InputError
from slipstream_sim.racing.scene import Scene
from slipstream_sim.settings import unknown


class Readings(NamedTuple):
    """One instant, a row per car. The arrays are the caller's to keep."""

    motion: Floats
    """N×5: x and y of the origin (m), yaw (rad), speed (m/s), yaw rate (rad/s)."""
    sensors: Arrays
    """`camera`, uint8 N×120×160×cameras, and where fitted `lidar`, float32 N×64."""


class Simulator(Protocol):
    """A batch of cars, built from a `Scene`. A pose is x (m), y (m) and yaw (rad)."""

    def place(
        self, cars: Ints, tracks: Ints, poses: Floats, objects: Floats, conditions: Records
    ) -> Readings:
        """Put `cars` at rest, and read those cars alone. Each argument has a row per such car."""

    def step(self, commands: Floats, objects: Floats) -> Readings:
        """Apply steering (degrees) and speed (m/s) for one control period, and read every car.

        `objects` holds the poses that each car's objects have at the end of the period.
        """

    def snapshot(self) -> dict[str, Arrays]:
        """All that `restore` needs to carry on exactly from here."""

    def restore(self, snapshot: dict[str, Arrays]) -> None: ...

    def close(self) -> None: ...


def open_simulator(name: str, scene: Scene) -> Simulator:
    """Start the simulator registered as `name` in the entry-point group `slipstream.simulators`."""
    registered = entry_points(group="slipstream.simulators")
    if name not in registered.names:
        raise InputError(unknown("simulator", name, sorted(registered.names)))
    simulator: Simulator = registered[name].load()(scene)
    return simulator
