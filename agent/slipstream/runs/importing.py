"""A config from a DeepRacer racer's own files."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import dotenv

from slipstream.deepracer import archive, logs, metadata
from slipstream.deepracer.metadata import LOCK_DEG, Metadata
from slipstream.errors import InputError
from slipstream.runs.config import Config, RaceConfig
from slipstream_sim.racing.reward_function import compile_file
from slipstream_sim.racing.vehicle import VEHICLE

STEPS = 204_800
_SUBFOLDERS = (".", "custom_files", "model", "ip", "tracks", "agent")
"""Where deepracer-for-cloud, and the models that it stores, keep things."""
_HYPERPARAMETERS = {
    "batch_size": "ppo.minibatch",
    "beta_entropy": "ppo.entropy_weight",
    "discount_factor": "ppo.discount",
    "lr": "ppo.learning_rate",
    "num_epochs": "ppo.epochs",
}
_OLD_WHEELS = {1: 0.1, 2: 0.0277}
"""What these versions divided speeds by, in place of 0.035."""


def _flag(text: str) -> bool:
    if text.lower() not in ("true", "false"):
        raise ValueError("expected True or False")
    return text.lower() == "true"


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def describe_for_deepracer(folder: Path, config: Config) -> None:
    """The other way round: the settings files that go with DeepRacer's logs."""
    assert isinstance(config.env, RaceConfig)
    ours = config.learning.model_dump()
    known = {name: ours.get(key.removeprefix("ppo.")) for name, key in _HYPERPARAMETERS.items()}
    logs.write_settings(folder, config.env, known)


class Import:
    """Reads a folder, and runs nothing in it."""

    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder")
        self._folder = folder
        self.settings: dict[str, Any] = {"steps": STEPS, "ppo.anneal_steps": STEPS}
        """Overrides of the `time_trial` preset."""
        self.left_out: list[str] = []
        if (file := self._find(metadata.FILE)) is None:
            raise InputError(f"{folder} has no {metadata.FILE}")
        self._take_metadata(file)
        self._take_reward()
        if file := self._find("hyperparameters.json"):
            self._take_hyperparameters(metadata.read_json(file))
        self._take_run_env(self._find("run.env"))
        if model := self._find("model.tar.gz") or self._find("model.pb"):
            archive.read_model(model)
            self.left_out.append(
                f"The trained model: to learn from it, add transfer.teachers={model}"
            )

    def _find(self, name: str) -> Path | None:
        for subfolder in _SUBFOLDERS:
            found = [
                path
                for path in sorted((self._folder / subfolder).glob("*"))
                if path.name.lower() == name.lower() and path.is_file()
            ]
            if len(found) > 1:
                raise InputError(f"{' and '.join(map(str, found))} differ only in letter case")
            if found:
                return found[0]
        return None

    def _take_metadata(self, file: Path) -> None:
        values = metadata.read_json(file)
        theirs, note = Metadata.checked(values, str(file)), self.left_out.append
        self.settings |= {f"env.{key}": value for key, value in theirs.race().items()}
        space = theirs.action_space
        if isinstance(space, list):
            angles, top = [each.steering_angle for each in space], max(each.speed for each in space)
        else:
            angles, top = [space.steering_angle.low, space.steering_angle.high], space.speed.high
        if max(map(abs, angles)) > LOCK_DEG:
            note(f"Steering beyond ±{LOCK_DEG:g}°: it is held there")
        if top > VEHICLE.max_speed_mps:
            note(f"Speeds above {VEHICLE.max_speed_mps:g} m/s: the car goes no faster")
        version = int(theirs.version or (2 if "sensor" in values else 1))
        if version in _OLD_WHEELS:
            factor = 0.035 / _OLD_WHEELS[version]
            note(f"Version {version}'s speeds: its wheels turned {factor:.2f} times as fast")
        if theirs.neural_network:
            note(f"neural_network {theirs.neural_network}: a far smaller one is trained")
        if theirs.training_algorithm == "sac":
            note("training_algorithm sac: PPO is used")
        for sensor in theirs.sensor:
            if sensor == "LEFT_CAMERA":
                note("LEFT_CAMERA: the camera is in the middle")
            if "SECTOR" in sensor:
                note(f"{sensor}: the policy gets all 64 distances, and exports as LIDAR")
        if others := sorted(values.keys() - {*Metadata.model_fields, "action_space_type"}):
            note(f"{metadata.FILE}: {', '.join(others)}")

    def _take_reward(self) -> None:
        others = sorted(self._folder.glob("*.py"))
        file = self._find("reward_function.py") or (others[0] if len(others) == 1 else None)
        if file:
            compile_file(file)
            self.settings["env.reward"] = str(file)
        elif others:
            names = ", ".join(each.name for each in others)
            self.left_out.append(f"The reward: choose one of {names} with env.reward=FILE")
        else:
            self.left_out.append("The reward: there is no reward_function.py, so ours is used")

    def _take_hyperparameters(self, values: dict[str, Any]) -> None:
        self.settings |= {
            key: values[name] for name, key in _HYPERPARAMETERS.items() if name in values
        }
        if others := sorted(values.keys() - _HYPERPARAMETERS.keys()):
            self.left_out.append(f"hyperparameters.json: {', '.join(others)}")

    def _take_run_env(self, file: Path | None) -> None:
        if file and file.stat().st_size > metadata.MAX_BYTES:
            raise InputError(f"{file} is larger than the limit of {metadata.MAX_BYTES >> 20} MB")
        try:
            read = (
                dotenv.dotenv_values(file, interpolate=False, encoding="utf-8-sig") if file else {}
            )
        except UnicodeDecodeError:
            raise InputError(f"{file} is not UTF-8 text") from None
        values = {key.upper(): value.strip() for key, value in read.items() if value}

        def take[Value](name: str, parse: Callable[[str], Value], default: Value) -> Value:
            text = values.pop(f"DR_{name}", None)
            try:
                return default if text is None else parse(text)
            except ValueError as error:
                raise InputError(f"{file}: DR_{name}={text}: {error}") from None

        self._take_track(take("WORLD_NAME", str, ""))
        ours: dict[str, Any] = {}
        kind = take("RACE_TYPE", str.upper, "TIME_TRIAL")
        if kind == "OBJECT_AVOIDANCE":
            scattered = take("OA_RANDOMIZE_OBSTACLE_LOCATIONS", _flag, False)
            ours["env.boxes"] = take("OA_NUMBER_OF_OBSTACLES", int, 6)
            ours["env.box_layout"] = "random" if scattered else "even"
        elif kind == "HEAD_TO_BOT":
            ours["env.bots"] = take("H2B_NUMBER_OF_BOT_CARS", int, 3)
            ours["env.bot_speed_mps"] = take("H2B_BOT_CAR_SPEED", _number, 0.2)
            ours["env.lane_changes"] = take("H2B_IS_LANE_CHANGE", _flag, False)
        elif kind != "TIME_TRIAL":
            self.left_out.append(f"DR_RACE_TYPE {kind}: the race is a time trial")
        backwards = take("TRAIN_REVERSE_DIRECTION", _flag, False)
        both = take("TRAIN_ALTERNATE_DRIVING_DIRECTION", _flag, False)
        ours["env.direction"] = "both" if both else "reverse" if backwards else "forward"
        if not take("ENABLE_DOMAIN_RANDOMIZATION", _flag, True):
            self.left_out.append(
                "DR_ENABLE_DOMAIN_RANDOMIZATION False: it stays on, since a real car needs it. "
                "To turn it off, add env.randomize=false"
            )
        rules = {
            "laps": take("EVAL_NUMBER_OF_TRIALS", int, None),
            "off_track_penalty_s": take("EVAL_OFF_TRACK_PENALTY", _number, None),
            "crash_penalty_s": take("EVAL_COLLISION_PENALTY", _number, None),
            "max_resets": take("EVAL_MAX_RESETS", int, None),
        }
        ours["evaluation.race"] = {key: value for key, value in rules.items() if value is not None}
        self.settings |= ours
        if values:
            self.left_out.append(f"run.env: {', '.join(values)}")

    def _take_track(self, world: str) -> None:
        """Without a world's name, the folder's only track will do."""
        others = [] if world else sorted(self._folder.glob("*.npy"))
        if file := self._find(f"{world}.npy") or (others[0] if len(others) == 1 else None):
            self.settings["env.track"] = str(file)
        else:
            self.left_out.insert(
                0,
                f"THE TRACK: there is no {world or 'WORLD_NAME'}.npy in the folder, so a built-in "
                "one is used. Add env.track=FILE",
            )
