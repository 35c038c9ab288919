"""The simulator node's real-time mode: it keeps the clock, the rules and the bots itself."""

import json
import math
import time

import numpy as np
from geometry_msgs.msg import TwistStamped
from rclpy.node import Node
from std_msgs.msg import String

from slipstream.runs.restarts import with_restarts
from slipstream_ros import messages
from slipstream_ros.broadcast import Broadcast
from slipstream_ros.topics import STREAM
from slipstream_sim.arrays import Arrays
from slipstream_sim.errors import SimulatorError
from slipstream_sim.racing import car
from slipstream_sim.racing.race import Race
from slipstream_sim.racing.simulator import Readings
from slipstream_sim.racing.vehicle import STEP_S

_STOP = np.zeros((1, 2))


class RealTime:
    """Laps follow one another without a stop. After a mishap, a new one starts there from rest."""

    def __init__(
        self, node: Node, race: Race, seed: int, command_timeout_s: float, restarts: int
    ) -> None:
        self.laps = 0
        self._log, self._race, self._restarts = node.get_logger(), race, restarts
        self._rng, self._command_timeout_s = np.random.default_rng(seed), command_timeout_s
        self._broadcast = Broadcast(node, race.scene)
        self._command, self._command_expires = _STOP, 0.0
        self._lap_steps, self._from_rest = 0, True
        self._restart_at: float | None = 0.0
        self._laps = node.create_publisher(String, "laps", STREAM)
        node.create_subscription(TwistStamped, "drive", self._on_drive, STREAM)

    def tick(self) -> None:
        """Simulate and publish one control period."""
        sensors = self._drive() if self._restart_at is None else None
        if sensors is None:
            sensors = with_restarts(self._restart, self._restarts)
        race = self._race
        self._broadcast.advance(
            Readings(race.motion, sensors), race.object_poses(), int(race.cars["track"][0])
        )

    def _on_drive(self, message: TwistStamped) -> None:
        self._command = messages.read_command(message)
        self._command_expires = time.monotonic() + self._command_timeout_s

    def _restart(self) -> Arrays:
        self._race.spread(self._rng, self._restart_at or 0.0, int(self._race.cars["episode"][0]))
        sensors = self._race.reset(self._rng, np.arange(1))
        self._lap_steps, self._from_rest, self._restart_at = 0, True, None
        return sensors

    def _drive(self) -> Arrays | None:
        command = self._command if time.monotonic() < self._command_expires else _STOP
        try:
            sensors = self._race.drive(command)
        except SimulatorError as error:
            self._log.error(f"{error}. Restarting it")
            return None
        # A lap's clock starts with the first command to move.
        self._lap_steps += bool(self._lap_steps or not self._from_rest or command[0, 1])
        state = self._race.cars[0]
        track = self._race.tracks[state["track"]]
        if state["status"] == car.LAP_COMPLETE:
            self._finish_lap(track.name)
            self._restart_at = None if track.closed else 0.0
        elif state["status"] in (car.OFF_TRACK, car.CRASHED):
            self._log.info(
                f"{car.STATUSES[state['status']]} after {state['progress']:.0f}% of a lap"
            )
            self._restart_at = math.fmod(state["arc"] / track.length, 1)
        return sensors

    def _finish_lap(self, track: str) -> None:
        self.laps += 1
        lap = {
            "lap": self.laps,
            "time_s": round(self._lap_steps * STEP_S, 3),
            "from_rest": self._from_rest,
            "track": track,
        }
        self._laps.publish(String(data=json.dumps(lap)))
        self._log.info(f"Lap {self.laps}: {lap['time_s']:.2f} s")
        self._lap_steps, self._from_rest = 0, False
        self._race.begin_next_lap(np.array([True]))
