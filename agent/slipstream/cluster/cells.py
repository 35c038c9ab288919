"""A study's runs as Ray tasks."""

import dataclasses
import tempfile
from pathlib import Path
from typing import Any

import ray

from slipstream.cluster.connection import ONE_THREAD
from slipstream.cluster.parcel import Files, Parcel, read_files, write_files
from slipstream.errors import InputError
from slipstream.runs.folder import RunFolder
from slipstream.runs.remote import Remote
from slipstream.studies.grid import Job
from slipstream.studies.worker import attempt

RETRIES = 3


def _train(job: Job, parcel: Parcel, begun: Files, scored: bool) -> tuple[str | None, Files, Files]:
    """Why the job failed, if it did; its run folder; and its curve."""
    with tempfile.TemporaryDirectory(prefix="slipstream-cell-") as place:
        inputs, run, curves = (Path(place, name) for name in ("inputs", "run", "curves"))
        curves.mkdir()
        write_files(run, begun)
        here = dataclasses.replace(job, config=parcel.unpack(inputs))
        problem = attempt(here, run, curves if scored else None, Remote())
        # Sorted, a curve comes before its lap, and it must be the last to be written.
        found = sorted(curves.iterdir(), reverse=True)
        return problem, read_files(run, run.rglob("[!.]*")), read_files(curves, found)


class RayPool:
    """Ray starts a task again when its process or its machine is lost."""

    def __init__(self, workers: int | None) -> None:
        self._workers = workers
        self._task = ray.remote(max_retries=RETRIES, runtime_env=ONE_THREAD)(_train)
        self._busy: dict[Any, tuple[Job, Path, Path | None]] = {}

    def has_room(self) -> bool:
        # Twice the cores, so that none waits for a result to be written.
        return len(self._busy) < (
            self._workers or 2 * max(ray.cluster_resources().get("CPU", 0), 1)
        )

    def start(self, job: Job, run: Path, curves: Path | None) -> None:
        gpus = int(job.config.device == "cuda")
        if gpus > ray.cluster_resources().get("GPU", 0):
            raise InputError("device=cuda, but the Ray cluster has no GPU")
        begun = read_files(run, run.rglob("[!.]*"))
        task = self._task.options(num_cpus=1, num_gpus=gpus)
        self._busy[task.remote(job, Parcel.pack(job.config), begun, bool(curves))] = (
            job,
            run,
            curves,
        )

    def next_outcome(self) -> tuple[Job, str | None]:
        ((answer,), _) = ray.wait(list(self._busy))
        job, run, curves = self._busy.pop(answer)
        try:
            problem, files, curve = ray.get(answer)
        except ray.exceptions.RayError as error:
            return job, f"{type(error).__name__}: {str(error).strip().splitlines()[-1]}"
        if files:
            # The config names this machine's files, and marks the folder as a run, so it is last.
            write_files(run, {name: each for name, each in files.items() if name != "config.yaml"})
            RunFolder(run).write_config(job.config)
        if curves:
            write_files(curves, curve)
        return job, problem

    def close(self) -> None:
        for answer in self._busy:
            ray.cancel(answer, force=True)
