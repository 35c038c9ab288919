"""The training loop."""

import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from slipstream import storage
from slipstream.algorithms.dqn import DQN
from slipstream.algorithms.ppo import PPO
from slipstream.deepracer.logs import TrainingLogs
from slipstream.errors import InputError, SimulatorError
from slipstream.policy.policy import Policy
from slipstream.runs import resources
from slipstream.runs.best import drawn_features, keep_as_best
from slipstream.runs.collectors import Collectors
from slipstream.runs.config import Config
from slipstream.runs.environments import open_envs, policy_spec
from slipstream.runs.examiner import Examiner
from slipstream.runs.folder import RunFolder, locked
from slipstream.runs.importing import describe_for_deepracer
from slipstream.runs.interrupts import deferred_interrupts
from slipstream.runs.logbook import Logbook
from slipstream.runs.remote import Remote
from slipstream.runs.restarts import with_restarts
from slipstream.runs.teachers import load_teachers, similarities
from slipstream.transfer.methods import find_method

type Row = dict[str, Any]
"""One iteration's line of `metrics.csv`."""

_RECENT_EPISODES = 20


@dataclass
class Progress:
    iteration: int = 0
    steps: int = 0
    seconds: float = 0.0
    recent_returns: list[float] = field(default_factory=list)
    best_rank: list[float] = field(default_factory=list)


class _StopRequestedError(Exception):
    """Unwinds to `Trainer.run` from a point where the run can be saved."""


def train_in(
    folder: RunFolder,
    config: Config,
    resume: bool,
    remote: Remote,
    watch: Callable[[Row], bool | None] = lambda row: None,
    collectors: type[Collectors] = Collectors,
    previous: bool = False,
) -> Progress:
    """Start or resume a run. Ctrl-C saves it, and then raises `KeyboardInterrupt`."""
    with ExitStack() as stack:
        trainer = Trainer(config, folder, remote, stack, collectors)
        stack.enter_context(locked(folder.path))
        if not resume:
            folder.require_empty()  # Another command may have got there while we were starting.
        elif previous or folder.checkpoint.exists() or folder.previous_checkpoint.exists():
            trainer.restore(_read_checkpoint(folder, previous))
        elif folder.last_policy.exists():
            raise InputError(
                f"{folder.path} cannot be resumed: {folder.checkpoint.name} is missing"
            )
        with deferred_interrupts(remote.stop, f"saved in {folder.path}"):
            trainer.run(watch)
    return trainer.progress


def _read_checkpoint(folder: RunFolder, previous: bool) -> dict[str, Any]:
    # A kill can come between moving the old one aside and putting the new one in its place.
    if previous or not folder.checkpoint.exists():
        return storage.load(folder.previous_checkpoint, "checkpoint")
    try:
        return storage.load(folder.checkpoint, "checkpoint")
    except InputError as error:
        way_out = ". Add --previous for the one before" * folder.previous_checkpoint.exists()
        raise InputError(f"{error}{way_out}") from None


class Trainer:
    """Checks and builds everything in its constructor, and writes nothing until `run`."""

    def __init__(
        self,
        config: Config,
        folder: RunFolder,
        remote: Remote,
        stack: ExitStack,
        collectors: type[Collectors],
    ) -> None:
        """Environments that the trainer opens are closed by `stack`."""
        self.config, self.progress = config, Progress()
        self._folder, self._remote, self._saved_at = folder, remote, time.perf_counter()
        self._logs = TrainingLogs(folder.path) if config.deepracer_logs else None
        # The twin has the same spaces, so a bad teacher is refused before a simulator starts.
        with closing(open_envs(config.in_twin(), 1)) as envs:
            self._spec = policy_spec(envs, config)
        resources.require_memory(config, self._spec)
        device = resources.choose_device(config, self._spec)
        stack.enter_context(resources.torch_set_up(config, self._spec))

        method = find_method(config.transfer.chosen_method)
        teachers = [each.to(device) for each in load_teachers(config, self._spec, method)]
        self._similarities = similarities(config)
        self.policy = Policy.create(self._spec, config.seed_for("weights")).to(device)
        seed = config.seed_for("minibatches")
        self._learner = (
            DQN(self.policy, config.dqn, seed)
            if config.algorithm == "dqn"
            else PPO(self.policy, config.ppo, seed)
        )
        self._collectors = collectors(config, self._spec, self._heed_remote, self._logs)
        stack.callback(self._collectors.close)
        self._method = method(self._learner, self._collectors.open, teachers, config.transfer)
        self._collectors.prepare()
        examined = self._collectors.for_evaluation()
        self._examiner = stack.enter_context(closing(Examiner(examined, "validation")))

    def restore(self, stored: dict[str, Any]) -> None:
        self.progress = Progress(**stored["progress"])
        self._learner.restore(stored["learner"])
        self._method.restore(stored["method"])
        if self._logs:
            self._logs.restore(stored["deepracer_logs"])
        self._collectors.restore(stored)

    def run(self, watch: Callable[[Row], bool | None]) -> None:
        """Train until the config's steps are done, or until told to stop; then save."""
        progress = self.progress
        self._folder.write_config(self.config)
        if self._logs:
            describe_for_deepracer(self._folder.path, self.config)
        with closing(Logbook(self._folder, progress.iteration, progress.steps)) as logbook:
            try:
                while progress.steps < self.config.steps:
                    self._heed_remote()
                    if watch(self._iterate_and_log(logbook)) is False:
                        self._remote.stop()
                if progress.iteration % self.config.evaluation.every or not progress.best_rank:
                    # Not logged, so that a run that is extended later has the rows of a longer one.
                    self._evaluate()
            except _StopRequestedError:
                pass
            except SimulatorError as error:
                self._save()
                raise SimulatorError(f"{error}. Saved in {self._folder.path}") from None
            finally:
                self._write_printing()
            self._save()

    def _iterate_and_log(self, logbook: Logbook) -> Row:
        config, progress, began = self.config, self.progress, time.perf_counter()
        row, episodes = with_restarts(self._iterate, config.restarts)
        try:
            if evaluated := progress.iteration % config.evaluation.every == 0:
                row |= self._evaluate()
        finally:
            progress.seconds += time.perf_counter() - began
            row["seconds"] = round(progress.seconds, 3)
            logbook.write(row, episodes)
        began = time.perf_counter()
        if evaluated or began - self._saved_at >= config.checkpoint_s:
            self._save()
        progress.seconds += time.perf_counter() - began
        return row

    def _heed_remote(self) -> None:
        self._remote.obey(self._save)
        self._heed_stop()

    def _heed_stop(self) -> None:
        if self._remote.stopped:
            raise _StopRequestedError

    def _iterate(self) -> tuple[Row, list[dict[str, Any]]]:
        progress, began = self.progress, time.perf_counter()
        lesson = self._method.lesson(progress.iteration + 1)
        losses = self._learner.update(lesson.parts, progress.steps)
        own = lesson.own
        rollouts = [*filter(None, [own]), *lesson.others]
        progress.iteration += 1
        progress.steps += sum(each.rewards.size for each in rollouts)

        episodes = own.episodes if own else []
        returns = progress.recent_returns + [episode["return"] for episode in episodes]
        progress.recent_returns = returns[-max(_RECENT_EPISODES, len(episodes)) :]
        row: Row = {
            "iteration": progress.iteration,
            "steps": progress.steps,
            "mean_return": float(np.mean(progress.recent_returns)) if returns else None,
        }
        if own:
            row["mean_reward"] = float(own.rewards.mean())
            row |= {f"reward/{name}": float(mean) for name, mean in own.reward_terms.items()}
        if progress.iteration == 1:
            row |= self._similarities
        times = {
            "time/simulation": sum(each.simulation_s for each in rollouts),
            "time/inference": sum(each.inference_s for each in rollouts),
        }
        times["time/learning"] = time.perf_counter() - began - sum(times.values())
        rounded = {name: round(seconds, 4) for name, seconds in times.items()}
        metrics = self._learner.metrics() | lesson.metrics | self._method.metrics()
        return row | losses | metrics | rounded, episodes

    def _evaluate(self) -> Row:
        """Evaluate, and keep the policy if it is the best so far."""
        progress, folder, began = self.progress, self._folder, time.perf_counter()
        # The twin finishes in a moment, and a resumed run then has the rows of an unbroken one.
        between_steps = self._heed_stop if self.config.external else lambda: None
        card = self._examiner.examine(self.policy, between_steps)
        summary = card.summary()
        if self._logs:
            self._logs.add_evaluation(self._examiner.traces)
        if card.rank() > progress.best_rank:
            progress.best_rank = card.rank()
            before = self._method.features_before()
            findings = {"features": drawn_features(*before, card.bank.features())} if before else {}
            keep_as_best(folder, self.policy, card, progress.steps, findings)
        scores = {f"eval/{name}": value for name, value in summary.items() if name != "episodes"}
        return scores | {"time/evaluation": round(time.perf_counter() - began, 4)}

    def _save(self) -> None:
        checkpoint = {
            "progress": asdict(self.progress),
            "learner": self._learner.snapshot(),
            "method": self._method.snapshot(),
            **self._collectors.snapshot(),
        }
        if self._logs:
            self._logs.flush()
            checkpoint["deepracer_logs"] = self._logs.snapshot()
        storage.save(
            self._folder.checkpoint, "checkpoint", checkpoint, self._folder.previous_checkpoint
        )
        self.policy.save(self._folder.last_policy)
        self._write_printing()
        self._saved_at = time.perf_counter()

    def _write_printing(self) -> None:
        if printed := self._collectors.printed():
            self._folder.reward_log.write_text(printed, encoding="utf-8", errors="replace")
