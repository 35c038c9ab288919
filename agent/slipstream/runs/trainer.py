"""The training loop."""

import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from slipstream import storage
from slipstream.algorithms.ppo import PPO
from slipstream.algorithms.rollout import Collector
from slipstream.policy.policy import Policy
from slipstream.runs import resources
from slipstream.runs.config import Config, RaceConfig
from slipstream.runs.environments import Envs, open_envs, policy_spec
from slipstream.runs.examiner import Examiner
from slipstream.runs.folder import RunFolder, find_policy
from slipstream.runs.logbook import Logbook
from slipstream.transfer.methods import METHODS

Row: TypeAlias = dict[str, Any]
"""One iteration's line of `metrics.csv`."""

_RECENT_EPISODES = 20
_RACE_EPISODE_FIELDS = ("status", "progress", "track", "x", "y")


@dataclass
class Progress:
    iteration: int = 0
    steps: int = 0
    seconds: float = 0.0
    recent_returns: list[float] = field(default_factory=list)
    best_rank: list[float] = field(default_factory=list)


class Trainer:
    """Checks and builds everything in its constructor, and writes nothing until `run`."""

    def __init__(self, config: Config, stack: ExitStack) -> None:
        """Environments that the trainer opens are closed by `stack`."""
        self.config, self.progress, self._stack = config, Progress(), stack
        self._envs: dict[str, Envs] = {}
        self._collectors: dict[str, Collector] = {}
        self._spec = policy_spec(self._open_envs("student"), config.network)
        resources.require_memory(config, self._spec)
        device = resources.choose_device(config, self._spec)
        stack.enter_context(resources.using_threads(config, self._spec))

        teachers = [self._load_teacher(source).to(device) for source in config.transfer.teachers]
        self.policy = Policy.create(self._spec, config.seed_for("weights")).to(device)
        self._learner = PPO(self.policy, config.ppo, config.seed_for("minibatches"))
        method = METHODS[config.transfer.chosen_method]
        self._method = method(self._learner, self._open_collector, teachers, config.transfer)
        self._examiner = stack.enter_context(closing(Examiner(config.unrandomized(), "validation")))

    def restore(self, checkpoint: Path) -> None:
        stored = storage.load(checkpoint, "checkpoint")
        self.progress = Progress(**stored["progress"])
        self._learner.restore(stored["learner"])
        for name, snapshot in stored["collectors"].items():
            self._open_collector(name).restore(snapshot)

    def run(self, folder: RunFolder, carry_on: Callable[[Row], bool]) -> None:
        """Train until the config's steps are done, or `carry_on` answers no; then save."""
        config, progress = self.config, self.progress
        folder.write_config(config)
        with closing(Logbook(folder, progress.iteration, progress.steps)) as logbook:
            saved_at = time.perf_counter()
            began = saved_at - progress.seconds
            while progress.steps < config.steps:
                row, episodes = self._iterate()
                if evaluated := progress.iteration % config.evaluation.every == 0:
                    row |= self._evaluate(folder)
                progress.seconds = row["seconds"] = round(time.perf_counter() - began, 3)
                logbook.write(row, episodes)

                stopping = not carry_on(row) or progress.steps >= config.steps
                if stopping and not evaluated and progress.steps >= config.steps:
                    # Not logged, so that a run that is extended later has the rows of a longer one.
                    self._evaluate(folder)
                if stopping or evaluated or time.perf_counter() - saved_at >= config.checkpoint_s:
                    self._save(folder)
                    saved_at = time.perf_counter()
                if stopping:
                    break

    def _iterate(self) -> tuple[Row, list[dict[str, Any]]]:
        progress, began = self.progress, time.perf_counter()
        lesson = self._method.lesson(progress.iteration + 1)
        losses = self._learner.update(lesson.batch, lesson.objective, progress.steps)
        rollout = lesson.rollout
        progress.iteration += 1
        progress.steps += rollout.rewards.size

        episodes = rollout.episodes if lesson.by_student else []
        returns = progress.recent_returns + [episode["return"] for episode in episodes]
        progress.recent_returns = returns[-max(_RECENT_EPISODES, len(episodes)) :]
        row: Row = {
            "iteration": progress.iteration,
            "steps": progress.steps,
            "mean_return": float(np.mean(progress.recent_returns)) if returns else None,
        }
        if lesson.by_student:
            row["mean_reward"] = float(rollout.rewards.mean())
            row |= {f"reward/{name}": float(mean) for name, mean in rollout.reward_terms.items()}
        collecting_s = rollout.simulation_s + rollout.inference_s
        times = {
            "time/simulation": round(rollout.simulation_s, 4),
            "time/inference": round(rollout.inference_s, 4),
            "time/learning": round(time.perf_counter() - began - collecting_s, 4),
        }
        return row | losses | lesson.metrics | times, episodes

    def _evaluate(self, folder: RunFolder) -> Row:
        """Evaluate, and keep the policy if it is the best so far."""
        progress, began = self.progress, time.perf_counter()
        card = self._examiner.examine(self.policy)
        summary = card.summary()
        if card.rank() > progress.best_rank:
            progress.best_rank = card.rank()
            self.policy.save(folder.best_policy)
            record = {"steps": progress.steps, "summary": summary, "recording": card.recording()}
            storage.save(folder.best_evaluation, "evaluation", record)
        scores = {f"eval/{name}": value for name, value in summary.items() if name != "episodes"}
        return scores | {"time/evaluation": round(time.perf_counter() - began, 4)}

    def _save(self, folder: RunFolder) -> None:
        checkpoint = {
            "progress": asdict(self.progress),
            "learner": self._learner.snapshot(),
            "collectors": {name: each.snapshot() for name, each in self._collectors.items()},
        }
        storage.save(folder.checkpoint, "checkpoint", checkpoint)
        self.policy.save(folder.last_policy)

    def _load_teacher(self, source: str) -> Policy:
        teacher = Policy.load(find_policy(source))
        teacher.require_fit(self._spec.inputs, self._spec.action, who=f"teacher {source}")
        return teacher

    def _open_envs(self, name: str) -> Envs:
        if name not in self._envs:
            envs = open_envs(self.config.env, self.config.env.count)
            self._envs[name] = self._stack.enter_context(closing(envs))
        return self._envs[name]

    def _open_collector(self, name: str) -> Collector:
        if name not in self._collectors:
            config = self.config
            self._collectors[name] = Collector(
                self._open_envs(name),
                self._spec,
                config.ppo.rollout_steps,
                config.seed_for(name),
                _RACE_EPISODE_FIELDS if isinstance(config.env, RaceConfig) else (),
            )
        return self._collectors[name]
