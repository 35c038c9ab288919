"""The environments that a run drives in, each set under a name."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from functools import partial
from typing import Any

from slipstream.algorithms.rollout import Collector, Experience
from slipstream.deepracer.logs import TrainingLogs
from slipstream.policy.spec import PolicySpec
from slipstream.runs.config import Config, RaceConfig
from slipstream.runs.environments import Envs, open_envs
from slipstream.transfer.scratch import Size
from slipstream_sim.racing.tracer import Tracer
from slipstream_sim.racing.vector_env import RaceVectorEnv

_RACE_EPISODE_FIELDS = ("status", "progress", "track", "x", "y")


class Collectors:
    """In this process. A set of environments starts when it is first asked for."""

    def __init__(
        self,
        config: Config,
        spec: PolicySpec,
        between_steps: Callable[[], None] = lambda: None,
        logs: TrainingLogs | None = None,
    ) -> None:
        """`between_steps` is called in a simulator that is another process, and may raise."""
        self.config, self.spec = config, spec
        self._between_steps, self._logs = between_steps, logs
        self._stack = ExitStack()
        self._envs: dict[str, Envs] = {}
        self._collectors: dict[str, Collector] = {}
        self._sizes: dict[str, Size | None] = {}

    def prepare(self) -> None:
        """Find out now what would keep the student's environments from starting."""
        self._open_envs("student", self.config.env_count)

    def open(self, name: str, size: Size | None = None) -> Experience:
        return self._open(name, size)

    def for_evaluation(self) -> Config:
        return self.config.for_evaluation()

    def printed(self) -> str:
        """The end of what the student's reward function has printed."""
        envs = self._envs["student"].unwrapped if "student" in self._envs else None
        return envs.race.printed if isinstance(envs, RaceVectorEnv) else ""

    def snapshot(self) -> dict[str, Any]:
        states = {name: each.snapshot() for name, each in self._collectors.items()}
        return {"sizes": self._sizes, "collectors": states}

    def restore(self, checkpoint: Mapping[str, Any]) -> None:
        for name, snapshot in checkpoint["collectors"].items():
            self._open(name, checkpoint["sizes"][name]).restore(snapshot)

    def close(self) -> None:
        self._stack.close()

    def _open(self, name: str, size: Size | None) -> Collector:
        if name not in self._collectors:
            config, augmented = self.config, self.config.augmentation.kind != "none"
            count, steps = size or (config.env_count, config.learning.rollout_steps)
            self._collectors[name] = Collector(
                self._open_envs(name, min(count, config.env_count)),
                self.spec,
                steps,
                config.seed_for(name),
                _RACE_EPISODE_FIELDS if isinstance(config.env, RaceConfig) else (),
                self._between_steps if config.external else None,
                partial(config.augmentation.apply, self.spec.inputs) if augmented else None,
                advised=config.advised,
            )
            self._sizes[name] = size
        return self._collectors[name]

    def _open_envs(self, name: str, count: int) -> Envs:
        if self.config.external:
            # Each rollout starts new episodes there, so all can share one set of servers.
            name, count = "student", self.config.env_count
        if name not in self._envs:
            envs = self._stack.enter_context(closing(open_envs(self.config, count)))
            self._envs[name] = (
                Tracer(envs, self._logs.add) if self._logs and name == "student" else envs
            )
        return self._envs[name]
