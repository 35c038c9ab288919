"""Everything that defines a run."""

from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, ValidationInfo, field_validator, model_validator

from slipstream.algorithms.settings import DQNSettings, LearnerSettings, PPOSettings
from slipstream.policy.settings import NetworkSettings
from slipstream.policy.spec import Algorithm
from slipstream.transfer.augmentation import Augmentation
from slipstream.transfer.settings import COPYING, TransferSettings
from slipstream_sim.atari.settings import AtariSettings
from slipstream_sim.mujoco.robots import ROBOTS
from slipstream_sim.racing.conditions import GROUPS
from slipstream_sim.racing.settings import RaceRules, RaceSettings, Strengths
from slipstream_sim.settings import Settings
from slipstream_sim.task import similarity

RACE_ID = "slipstream_sim:Race-v0"
_USUAL_CARS = {"twin": 64, "gazebo": 2}


class GymConfig(Settings):
    id: str
    """Any gymnasium id. `module:Name-v0` imports the module first."""
    count: int = Field(16, ge=1, le=4096)
    """Environments stepped side by side."""
    options: dict[str, Any] = {}
    """Keyword arguments for `gymnasium.make`."""


class RobotConfig(Settings):
    id: Literal["Reacher-v5", "Ant-v5"]
    """Weighted by `reward`."""
    count: int = Field(16, ge=1, le=4096)
    """Robots stepped side by side."""
    reward: dict[str, float] = Field({}, validate_default=True)
    """Weights by feature. By default each is 1, which gives gymnasium's own reward."""
    contacts: bool = True
    """Whether Ant observes its contact forces."""

    @field_validator("reward")
    @classmethod
    def _known_features(cls, given: dict[str, float], info: ValidationInfo) -> dict[str, float]:
        return ROBOTS[info.data["id"]].weights(given)


class RaceConfig(RaceSettings):
    id: Literal["slipstream_sim:Race-v0", "Race-v0"] = "slipstream_sim:Race-v0"
    """The default environment."""
    count: int | None = Field(None, ge=1, le=4096)
    """Cars stepped side by side. `null` is 64 in the twin, 2 in Gazebo and otherwise 1."""
    restarts: int = Field(3, ge=0)
    """How often a lost simulator is restarted within one iteration or evaluation."""
    randomize: Strengths = dict.fromkeys(GROUPS, 1.0)
    lap_truncates: bool = True


class AtariConfig(AtariSettings):
    id: Literal["slipstream_sim:Atari-v0", "Atari-v0"]
    """Any game, by `game`."""
    count: int = Field(8, ge=1, le=4096)
    """Games played side by side."""


type EnvConfig = RaceConfig | RobotConfig | AtariConfig | GymConfig


class EvaluationSettings(Settings):
    every: int = Field(10, ge=1)
    """Iterations between the evaluations that choose the best policy."""
    episodes: int = Field(20, ge=1, le=100_000)
    """Per evaluation."""
    rules: Literal["lap", "race"] = "lap"
    """`race` drives the episodes as laps of races, and the best policy is then the quickest."""
    race: RaceRules = RaceRules()
    frame_every: int = Field(1, ge=1)
    """The policy acts on one observation in this many, and its action is held in between."""
    max_steps: int = Field(30_000, ge=1)
    """Where an episode is cut short if the environment never ends it."""
    idle_steps: int | None = Field(None, ge=1)
    """An episode is also cut short after this many steps in a row without a reward. `null` is 4,500
    in `Atari-v0`, and no limit elsewhere.
    """
    observation_noise: float = Field(0.0, ge=0, le=1)
    """Standard deviation, as a share of half of each value's range."""
    action_noise: float = Field(0.0, ge=0, le=1)
    """The same for continuous actions. For discrete ones, the chance of a random action."""


class Config(Settings):
    name: str = Field("run", pattern=r"^[^/\\]+$")
    """The preset's or file's name; `runs/NAME` is the default run folder."""
    seed: int = Field(0, ge=0)
    """Fixes the whole run, on one machine and number of threads."""
    steps: int = Field(200_000, ge=0)
    """Train until an iteration reaches this many environment steps, teachers' included. With 0 the
    policy is saved untrained.
    """
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """`auto` takes a GPU for networks that see images, if there is one."""
    threads: int | None = Field(None, ge=1, le=1024)
    """For torch, Ant's physics and ALE. For torch, `null` is one for vector observations, and up to
    eight for images.
    """
    checkpoint_s: float = Field(30.0, ge=0)
    """The longest time between checkpoints. Each evaluation makes one too."""
    deepracer_logs: bool = False
    """Also write DeepRacer's traces and metrics into the run folder."""
    env: EnvConfig = RaceConfig()
    network: NetworkSettings = NetworkSettings()
    algorithm: Algorithm = "ppo"
    """The learner, whose settings are in the section of its name."""
    ppo: PPOSettings = PPOSettings()
    dqn: DQNSettings = DQNSettings()
    augmentation: Augmentation = Augmentation()
    transfer: TransferSettings = TransferSettings()
    evaluation: EvaluationSettings = EvaluationSettings()

    @field_validator("env", mode="wrap")
    @classmethod
    def _by_id(cls, value: Any, _: Any) -> EnvConfig:
        if isinstance(value, RaceConfig | RobotConfig | AtariConfig | GymConfig):
            return value
        name = str(value.get("id", RACE_ID)) if isinstance(value, dict) else RACE_ID
        if name in (RACE_ID, "Race-v0"):
            return RaceConfig.model_validate(value)
        if name.endswith(":Atari-v0") or name == "Atari-v0":
            return AtariConfig.model_validate(value)
        if "__main__" in name:
            raise ValueError(f"importing {name} would run a program")
        if name in ROBOTS and not value.get("options"):
            return RobotConfig.model_validate(value)
        if "reward" in value:
            raise ValueError(f"reward is for races, and for {' and '.join(ROBOTS)} without options")
        return GymConfig.model_validate(value)

    @field_validator("transfer")
    @classmethod
    def _suits_the_learner(cls, given: TransferSettings, info: ValidationInfo) -> TransferSettings:
        if info.data.get("algorithm") != "dqn" or given.chosen_method in ("scratch", *COPYING):
            return given
        if given.method:
            raise ValueError(f"{given.method} needs algorithm=ppo; DQN has {', '.join(COPYING)}")
        return TransferSettings.model_validate(given.model_dump() | {"method": "adversarial"})

    @model_validator(mode="after")
    def _state_is_available(self) -> Self:
        if self.learning.state_weight and self.network.critic != "state":
            raise ValueError(
                f"{self.algorithm}.state_weight needs network.critic=state; set it to 0 otherwise"
            )
        return self

    @model_validator(mode="after")
    def _critic_is_apart(self) -> Self:
        method = self.transfer.chosen_method
        if self.network.critic == "shared" and method in ("auto", "relevance"):
            raise ValueError(f"{method} needs a critic of its own, unlike network.critic=shared")
        return self

    @model_validator(mode="after")
    def _only_for_races(self) -> Self:
        asked = {
            "deepracer_logs": self.deepracer_logs,
            "race rules": self.evaluation.rules == "race",
        }
        for what, wanted in asked.items():
            if wanted and not isinstance(self.env, RaceConfig):
                raise ValueError(f"{what} are for races, and this is {self.env.id}")
        return self

    @property
    def advised(self) -> bool:
        return self.algorithm == "ppo" and self.ppo.advice_weight > 0

    @property
    def reward_file(self) -> Path | None:
        reward = getattr(self.env, "reward", None)
        return Path(reward) if isinstance(reward, str) else None

    @property
    def learning(self) -> LearnerSettings:
        return self.dqn if self.algorithm == "dqn" else self.ppo

    @property
    def external(self) -> bool:
        """Whether the simulator is another process: slow, mortal and not to be saved."""
        return isinstance(self.env, RaceConfig) and self.env.simulator != "twin"

    @property
    def env_count(self) -> int:
        if isinstance(self.env, RaceConfig):
            return self.env.count or _USUAL_CARS.get(self.env.simulator, 1)
        return self.env.count

    @property
    def restarts(self) -> int:
        return self.env.restarts if isinstance(self.env, RaceConfig) else 0

    def in_twin(self) -> Self:
        """The same task, with no other process."""
        if not self.external:
            return self
        env = self.env.model_copy(update={"simulator": "twin", "look": "plain", "gui": False})
        return self.model_copy(update={"env": env})

    def for_evaluation(self) -> Self:
        """The same task under nominal conditions, and without a window."""
        if not isinstance(self.env, RaceConfig):
            return self
        # A count that suits the twin would be as many servers in Gazebo.
        count = self.env.count if self.external else None
        env = self.env.model_copy(
            update={"randomize": {}, "gui": False, "count": count, "pilot": False}
        )
        return self.model_copy(update={"env": env})

    def seed_for(self, purpose: str) -> int:
        """A seed that shares nothing with those of other purposes or other runs."""
        entropy = np.random.SeedSequence([self.seed, *purpose.encode()])
        return int(entropy.generate_state(1)[0] >> 1)


def task_similarity(config: Config, other: Config) -> float | None:
    """The cosine of two rewards' weights, where both have them."""
    ours, theirs = (getattr(each.env, "reward", None) for each in (config, other))
    return similarity(ours, theirs) if isinstance(ours, dict) and isinstance(theirs, dict) else None
