"""Rollouts from Ray actors, each of which has some of the environments and a copy of the policy."""

import contextlib
import copy
import itertools
import logging
import math
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import ray
import torch

from slipstream.algorithms.rollout import Experience, Rollout, side_by_side
from slipstream.cluster.connection import ONE_THREAD
from slipstream.cluster.parcel import Parcel
from slipstream.deepracer.logs import TrainingLogs
from slipstream.errors import InputError, SimulatorError, TrainingError
from slipstream.policy.policy import Policy
from slipstream.policy.spec import PolicySpec
from slipstream.runs import config_sources
from slipstream.runs.collectors import Collectors
from slipstream.runs.config import Config
from slipstream.transfer.scratch import Size

RETRIES = 3
"""Of one worker's share of one rollout."""
_VACANCY_S = 60.0
"""How long a worker may wait for a core, before the run is saved and ends."""


class _Worker:
    def __init__(self, parcel: Parcel, spec: PolicySpec) -> None:
        torch.set_num_threads(1)
        self._folder = tempfile.TemporaryDirectory(prefix="slipstream-worker-")
        self._collectors = Collectors(parcel.unpack(Path(self._folder.name)), spec)

    def prepare(self) -> None:
        self._collectors.prepare()

    def collect(self, name: str, size: Size, rewind: bool, *arguments: Any) -> Rollout:
        collector = self._collectors.open(name, size)
        if rewind:
            collector.rewind()
        return collector.collect(*arguments)

    def close(self) -> None:
        self._collectors.close()
        self._folder.cleanup()


class _Share:
    """One name's environments, over all the workers."""

    def __init__(self, gather: Callable[..., list[Rollout]]) -> None:
        self._gather, self._rewind = gather, False

    def rewind(self) -> None:
        self._rewind = True

    def collect(
        self,
        actor: Policy,
        enough_episodes: int | None = None,
        guide: Policy | None = None,
        guided_steps: int = 0,
    ) -> Rollout:
        """The workers cannot count episodes together, so each takes all its steps."""
        sent = [each and ray.put(copy.deepcopy(each).cpu()) for each in (actor, guide)]
        rollouts = self._gather(self._rewind, sent[0], None, sent[1], guided_steps)
        self._rewind = False
        return side_by_side(rollouts, actor.device)


class RayCollectors(Collectors):
    """A lost worker is replaced, and its episodes start anew. So do all of them on resuming."""

    def __init__(
        self,
        config: Config,
        spec: PolicySpec,
        between_steps: Callable[[], None],
        logs: TrainingLogs | None,
    ) -> None:
        if logs:
            raise InputError("deepracer_logs are not gathered from Ray's workers; leave one out")
        super().__init__(config, spec)
        workers = min(config.env_count, max(int(ray.cluster_resources().get("CPU", 0)), 1))
        self._counts = [len(each) for each in np.array_split(range(config.env_count), workers)]
        self._workers: list[Any] = []
        self._shares: dict[str, _Share] = {}
        self._hired = itertools.count()

    def prepare(self) -> None:
        """Workers wait for `restore`, which decides their seeds."""

    def open(self, name: str, size: Size | None = None) -> Experience:
        if name not in self._shares:
            most, steps = size or (self.config.env_count, self.config.learning.rollout_steps)
            counts = np.diff(np.cumsum([0, *self._counts]).clip(max=most)).tolist()
            length = math.ceil(steps / sum(counts))
            sizes = [(count, count * length) for count in counts if count]
            self._shares[name] = _Share(lambda *arguments: self._gather(name, sizes, arguments))
        return self._shares[name]

    def for_evaluation(self) -> Config:
        """It runs beside the learner, which cannot hold every worker's simulator."""
        config = self.config.for_evaluation()
        return (
            config_sources.with_overrides(config, {"env.count": None})
            if config.external
            else config
        )

    def restore(self, checkpoint: Mapping[str, Any]) -> None:
        self._hired = itertools.count(checkpoint["progress"]["steps"])

    def close(self) -> None:
        closing = [worker.close.remote() for worker in self._workers]
        with contextlib.suppress(ray.exceptions.RayError):
            ray.wait(closing, num_returns=len(closing), timeout=10)
        for worker in self._workers:
            ray.kill(worker)

    def _hire(self, count: int) -> Any:
        seed = self.config.seed_for(f"worker {next(self._hired)}")
        own = config_sources.with_overrides(
            self.config, {"seed": seed, "env.count": count, "threads": 1}
        )
        kind = ray.remote(num_cpus=1, runtime_env=ONE_THREAD, scheduling_strategy="SPREAD")(_Worker)
        return kind.remote(Parcel.pack(own, teachers=False), self.spec)

    def _gather(self, name: str, sizes: list[Size], arguments: tuple[Any, ...]) -> list[Rollout]:
        self._workers = self._workers or [self._hire(count) for count in self._counts]

        def ask(index: int) -> tuple[Any, Any]:
            worker = self._workers[index]
            return worker.prepare.remote(), worker.collect.remote(name, sizes[index], *arguments)

        asked, rollouts = [ask(index) for index in range(len(sizes))], []
        for index, (ready, answer) in enumerate(asked):
            for retry in itertools.count(1):
                try:
                    rollouts.append(_receive(ready, answer))
                    break
                except _LostError as error:
                    if retry > RETRIES:
                        raise SimulatorError(f"rollout worker {index}: {error}") from None
                    logging.getLogger("slipstream").warning("Replacing worker %d: %s", index, error)
                    ray.kill(self._workers[index])
                    self._workers[index] = self._hire(self._counts[index])
                    ready, answer = ask(index)
        return rollouts


class _LostError(Exception):
    """A worker or its simulator is gone, and another may do better."""


def _receive(ready: Any, answer: Any) -> Rollout:
    try:
        ray.get(ready, timeout=_VACANCY_S)
        rollout: Rollout = ray.get(answer)
    except ray.exceptions.GetTimeoutError:
        raise SimulatorError("the Ray cluster has no core free for a rollout worker") from None
    except ray.exceptions.RayTaskError as error:
        if isinstance(error.cause, InputError | TrainingError):
            raise error.cause from None
        if not isinstance(error.cause, SimulatorError):
            raise
        raise _LostError(error.cause) from None
    except ray.exceptions.RayError as error:
        raise _LostError(str(error).splitlines()[0]) from None
    return rollout
