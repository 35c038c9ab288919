"""The keyword arguments of `Race-v0`."""

import os
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from slipstream_sim.racing.conditions import GROUPS, VARIATIONS
from slipstream_sim.racing.rewards import FEATURES, TASKS
from slipstream_sim.racing.vehicle import VEHICLE
from slipstream_sim.settings import Settings, as_list, unknown

_PAPER_ACTIONS = [
    (steering, speed) for steering in (-30.0, -15.0, 0.0, 15.0, 30.0) for speed in (0.8, 1.6)
]
MAX_OBJECTS = 64

Steering = Annotated[float, Field(ge=-VEHICLE.max_steering_deg, le=VEHICLE.max_steering_deg)]
Speed = Annotated[float, Field(ge=0)]
Strengths = dict[str, Annotated[float, Field(ge=0, le=1)]]


def is_reward_file(value: object) -> bool:
    return isinstance(value, str | os.PathLike) and str(value).lower().endswith(".py")


class ContinuousActions(Settings):
    steering_deg: tuple[Steering, Steering] = (-30.0, 30.0)
    """What actions −1 and 1 steer."""
    speed_mps: tuple[Speed, Speed] = (0.8, 1.6)
    """What actions −1 and 1 drive at."""

    @field_validator("steering_deg", "speed_mps")
    @classmethod
    def _ascending(cls, bounds: tuple[float, float]) -> tuple[float, float]:
        if bounds[0] >= bounds[1]:
            raise ValueError(f"the low end must come first, got {list(bounds)}")
        return bounds


class RaceRules(Settings):
    laps: int = Field(3, ge=1, le=1000)
    """Of a race, with no stop between them."""
    off_track_penalty_s: float = Field(2.0, ge=0)
    """Also for driving the wrong way, or standing still."""
    crash_penalty_s: float = Field(5.0, ge=0)
    """For hitting a box or a bot."""
    max_resets: int = Field(15, ge=0, le=10_000)
    """A car that needs more retires."""


class RaceSettings(Settings):
    track: Annotated[list[str], BeforeValidator(as_list), Field(min_length=1)] = ["harbour"]
    """A built-in name, `random:SEED`, a `.npy` or `.csv` file, or a list of these, which the cars
    take in turn.
    """
    direction: Literal["forward", "reverse", "both"] = "forward"
    """`forward` follows the order of the track's waypoints."""
    simulator: str = "twin"
    """`twin`, `gazebo`, `ros` or another name in the entry-point group `slipstream.simulators`."""
    look: Literal["plain", "hall", "arena"] = "plain"
    """Gazebo's `hall` has sunlight, shadows, textures and clutter. Its `arena` has pale, streaked,
    shiny cloth, and barriers close to the track.
    """
    gui: bool = False
    """Watch the first car in Gazebo's window, in real time."""
    namespace: str = Field("", pattern=r"^/?([A-Za-z_][A-Za-z0-9_]*(/|$))*$")
    """Of the ROS 2 simulator node."""
    timeout_s: float = Field(20.0, gt=0)
    """The longest wait, by the wall clock, for another process to finish a step. Starting up gets
    60 s more.
    """
    sensors: Annotated[list[Literal["camera", "stereo", "lidar"]], BeforeValidator(as_list)] = [
        "camera"
    ]
    """`camera` or `stereo`, and optionally `lidar`."""
    actions: Annotated[list[tuple[Steering, Speed]], Field(min_length=1)] | ContinuousActions = (
        _PAPER_ACTIONS
    )
    """A table of `[steering_deg, speed_mps]`, or `continuous`, or continuous ranges."""
    reward: Annotated[dict[str, float], Field(min_length=1)] | str = TASKS["centre_line"]
    """Weights by feature, the name of a ready-made task, or a DeepRacer reward function's file."""
    boxes: int = Field(0, ge=0, le=MAX_OBJECTS)
    """Static obstacles."""
    box_layout: Literal["random", "even"] = "random"
    """`random` draws places and lanes for each episode; `even` alternates lanes at equal gaps."""
    bots: int = Field(0, ge=0, le=MAX_OBJECTS)
    """Bot cars, at random places in each episode. A race has boxes or bots, not both."""
    bot_speed_mps: float = Field(0.5, ge=0, le=VEHICLE.max_speed_mps)
    """Along the centre line."""
    lane_changes: bool = True
    """Whether each bot changes lane every 3 to 5 s, over 1 m."""
    randomize: Strengths = {}
    """`true`, `false`, one strength from 0 to 1, or a strength per group."""
    conditions: dict[str, float] = {}
    """Values that hold in every episode, such as `{grip_g: 0.4}`."""
    pilot: bool = False
    """Give a scripted driver's action in `info["advice"]`."""
    lap_truncates: bool = False
    """Report a finished lap as truncated. A learner then does not see the finish line, which its
    camera cannot show, as a loss of future reward.
    """

    @field_validator("track", mode="before")
    @classmethod
    def _paths_as_text(cls, value: Any) -> Any:
        return [
            os.fspath(each) if isinstance(each, os.PathLike) else each for each in as_list(value)
        ]

    @field_validator("sensors")
    @classmethod
    def _one_camera(cls, sensors: list[str]) -> list[str]:
        if sensors.count("camera") + sensors.count("stereo") != 1:
            raise ValueError("needs exactly one of camera and stereo")
        return sensors

    @field_validator("actions", mode="before")
    @classmethod
    def _actions_by_name(cls, value: Any) -> Any:
        if value == "discrete":
            return cls.model_fields["actions"].default
        if isinstance(value, str) and value != "continuous":
            raise ValueError(
                f"expected a table of [steering, speed], discrete or continuous, got {value!r}"
            )
        if isinstance(value, str | dict):
            return ContinuousActions.parse(value if isinstance(value, dict) else {})
        return value

    @field_validator("reward", mode="before")
    @classmethod
    def _known_features(cls, value: Any) -> Any:
        if is_reward_file(value):
            return os.fspath(value)
        if isinstance(value, str):
            if value not in TASKS:
                raise ValueError(unknown("task", value, [*TASKS, "a .py file"]))
            return TASKS[value]
        for name in value if isinstance(value, dict) else ():
            if name not in FEATURES:
                raise ValueError(unknown("feature", name, FEATURES))
        return value

    @field_validator("randomize", mode="before")
    @classmethod
    def _known_groups(cls, value: Any) -> Any:
        if isinstance(value, bool | int | float):
            return dict.fromkeys(GROUPS, value) if value else {}
        for name in value if isinstance(value, dict) else ():
            if name not in GROUPS:
                raise ValueError(unknown("group", name, GROUPS))
        return value

    @field_validator("conditions")
    @classmethod
    def _known_conditions(cls, given: dict[str, float]) -> dict[str, float]:
        for name, value in given.items():
            if name not in VARIATIONS:
                raise ValueError(unknown("condition", name, VARIATIONS))
            if not (limits := VARIATIONS[name].limits)[0] <= value <= limits[1]:
                raise ValueError(f"{name} must be from {limits[0]:g} to {limits[1]:g}, got {value}")
        return given

    @model_validator(mode="after")
    def _one_kind_of_object(self) -> Self:
        if self.boxes and self.bots:
            raise ValueError("a race has boxes or bots, not both")
        return self
