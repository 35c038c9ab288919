"""`model_metadata.json`: a model's sensors and actions."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from slipstream.errors import InputError
from slipstream_sim.racing.settings import ContinuousActions, RaceSettings
from slipstream_sim.racing.vehicle import LIDAR, VEHICLE
from slipstream_sim.settings import Settings, as_list, unknown

FILE = "model_metadata.json"
MAX_BYTES = 2**20
SENSORS = {
    "observation": "camera",
    "FRONT_FACING_CAMERA": "camera",
    "LEFT_CAMERA": "camera",
    "STEREO_CAMERAS": "stereo",
    "LIDAR": "lidar",
    "SECTOR_LIDAR": "lidar",
    "DISCRETIZED_SECTOR_LIDAR": "lidar",
}
"""Ours, by DeepRacer's name."""
LOCK_DEG = VEHICLE.max_steering_deg


def parse_json(content: bytes, where: str) -> dict[str, Any]:
    if len(content) > MAX_BYTES:
        raise InputError(f"{where} is larger than the limit of {MAX_BYTES >> 20} MB")
    try:
        values = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{where} is not readable JSON: {error}") from None
    if not isinstance(values, dict):
        raise InputError(f"{where} must hold one JSON object")
    return {key.lower(): value for key, value in values.items()}


def read_json(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        return parse_json(file.read(MAX_BYTES + 1), str(path))


class _Theirs(Settings):
    """DeepRacer ignores keys that it does not know, and people's files have many."""

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        if isinstance(values, Mapping):
            return {str(key).lower(): value for key, value in values.items()}
        return values


class Choice(_Theirs):
    steering_angle: float
    speed: float = Field(ge=0)


class Range(_Theirs):
    low: float
    high: float


class Ranges(_Theirs):
    steering_angle: Range
    speed: Range


class Sectors(_Theirs):
    num_sectors: int = Field(8, ge=1, le=LIDAR.beams)
    num_values_per_sector: int = Field(8, ge=1, le=1024)
    clipping_dist: float = Field(2.0, gt=0)


class Provenance(_Theirs):
    actions: list[tuple[float, float]] | ContinuousActions | None = None
    """As trained, before the export widened them to full lock."""
    throttle_percent: int | None = None


class Metadata(_Theirs):
    action_space: Annotated[list[Choice], Field(min_length=1)] | Ranges
    sensor: Annotated[list[str], BeforeValidator(as_list)] = ["observation"]
    training_algorithm: Annotated[
        Literal["clipped_ppo", "sac"], BeforeValidator(lambda name: str(name).lower())
    ] = "clipped_ppo"
    neural_network: str | None = None
    lidar_config: Sectors = Sectors()
    version: float | None = None
    slipstream: Provenance = Provenance()

    @classmethod
    def checked(cls, values: Mapping[str, Any], where: str) -> Self:
        try:
            metadata = cls.parse(values)
            RaceSettings.parse(metadata.race())
        except InputError as error:
            raise InputError(f"{where}: {error}") from None
        return metadata

    @field_validator("sensor")
    @classmethod
    def _known_sensors(cls, given: list[str]) -> list[str]:
        spelt = {name.upper(): name for name in SENSORS}
        for name in given:
            if name.upper() not in spelt:
                raise ValueError(unknown("sensor", name, SENSORS))
        return [spelt[name.upper()] for name in given]

    def race(self) -> dict[str, Any]:
        """The settings of a race that this model fits."""
        trained = self.slipstream.model_dump()["actions"]
        return {
            "sensors": [SENSORS[name] for name in self.sensor],
            "actions": trained or self.actions(),
        }

    def actions(self) -> Any:
        """As written, but with steering held within the car's lock."""

        def held(steering: float) -> float:
            return min(max(steering, -LOCK_DEG), LOCK_DEG)

        if isinstance(space := self.action_space, list):
            return [(held(each.steering_angle), each.speed) for each in space]
        return {
            "steering_deg": (held(space.steering_angle.low), held(space.steering_angle.high)),
            "speed_mps": (space.speed.low, space.speed.high),
        }


def describe(
    actions: list[tuple[float, float]] | ContinuousActions, sensors: list[str]
) -> dict[str, Any]:
    """The content of the file, for these settings of a race."""
    space: Any
    if isinstance(actions, ContinuousActions):
        ranges = {"steering_angle": actions.steering_deg, "speed": actions.speed_mps}
        space = {name: {"low": low, "high": high} for name, (low, high) in ranges.items()}
    else:
        space = [
            {"steering_angle": steering, "speed": speed, "index": index}
            for index, (steering, speed) in enumerate(actions)
        ]
    described = {
        "action_space": space,
        "action_space_type": "discrete" if isinstance(space, list) else "continuous",
        "sensor": ["STEREO_CAMERAS" if "stereo" in sensors else "FRONT_FACING_CAMERA"]
        + ["LIDAR"] * ("lidar" in sensors),
        "neural_network": "DEEP_CONVOLUTIONAL_NETWORK_SHALLOW",
        "training_algorithm": "clipped_ppo",
        "version": "5",
    }
    # These are the car's own keys. Without them it clips the lidar at 0.5 m.
    lidar = {
        "num_values": LIDAR.beams,
        "num_sectors": LIDAR.beams,
        "min_angle": -LIDAR.sweep_deg / 2,
        "max_angle": LIDAR.sweep_deg / 2,
        "min_distance": LIDAR.min_range_m,
        "max_distance": LIDAR.max_range_m,
        "clipping_distance": LIDAR.max_range_m,
    }
    return described | ({"lidar_config": lidar} if "lidar" in sensors else {})
