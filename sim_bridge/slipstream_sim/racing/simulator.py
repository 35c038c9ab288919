"""The seam between the race and whatever moves the cars and renders their sensors."""

from importlib.metadata import entry_points
from typing import NamedTuple, Protocol

from slipstream_sim.arrays import Arrays, Floats, Ints, Records
from slipstream_sim.errors import InputError
from slipstream_sim.racing.scene import Scene
from slipstream_sim.racing.settings import RaceSettings
from slipstream_sim.settings import unknown

START_UP_S = 60.0
"""What a simulator in another process may take to start, beyond its timeout."""


class Readings(NamedTuple):
    """One instant, a row per car. The arrays are the caller's to keep."""

    motion: Floats
    """N×5: x and y of the origin (m), yaw (rad), speed (m/s), yaw rate (rad/s)."""
    sensors: Arrays
    """`camera`, uint8 N×120×160×cameras, and where fitted `lidar`, float32 N×64."""


class Link(NamedTuple):
    """How to reach a simulator in another process. The fields are those of `RaceSettings`."""

    gui: bool = False
    namespace: str = ""
    timeout_s: float = 20.0


class Simulator(Protocol):
    """A batch of cars, built from a `Scene` and a `Link`. A pose is x (m), y (m) and yaw (rad).

    After a `SimulatorError`, every car must be placed again before the next step.
    """

    def place(
        self, cars: Ints, tracks: Ints, poses: Floats, objects: Floats, conditions: Records
    ) -> Readings:
        """Put `cars` at rest, and read those cars alone. Each argument has a row per such car."""

    def step(self, commands: Floats, objects: Floats) -> Readings:
        """Apply steering (degrees) and speed (m/s) for one control period, and read every car.

        `objects` holds the poses that each car's objects have at the end of the period.
        """

    def snapshot(self) -> dict[str, Arrays]:
        """All that `restore` needs to carry on exactly from here, if the simulator can."""

    def restore(self, snapshot: dict[str, Arrays]) -> None: ...

    def close(self) -> None: ...


def open_simulator(settings: RaceSettings, scene: Scene) -> Simulator:
    """Start the chosen simulator, from the entry-point group `slipstream.simulators`."""
    name, link = settings.simulator, Link(settings.gui, settings.namespace, settings.timeout_s)
    registered = entry_points(group="slipstream.simulators")
    if name not in registered.names:
        raise InputError(unknown("simulator", name, sorted(registered.names)))
    try:
        build = registered[name].load()
    except ImportError as error:
        fix = "source your ROS 2 install, or run pip install '.[ros]' in Slipstream's folder"
        raise InputError(f"simulator {name}: {error}{f'; {fix}' * (name == 'ros')}") from None
    simulator: Simulator = build(scene, link)
    return simulator
