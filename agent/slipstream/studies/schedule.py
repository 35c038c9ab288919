"""Running a study's jobs side by side, each cell after its teacher."""

import itertools
import os
from collections.abc import Callable, Sequence
from multiprocessing.connection import wait
from typing import NamedTuple

from slipstream.studies.folder import StudyFolder
from slipstream.studies.grid import Job
from slipstream.studies.worker import Worker


class Outcome(NamedTuple):
    label: str
    problem: str | None
    """Why the job failed, if it did."""
    done: int
    total: int


def run_jobs(
    cells: Sequence[Job], folder: StudyFolder, workers: int | None, watch: Callable[[Outcome], None]
) -> dict[str, str]:
    """Train the cells and the teachers that they need. Return the failures, by label."""
    teachers = {job.teacher.digest: job.teacher for job in cells if job.teacher}
    waiting, total = [*teachers.values(), *cells], len(teachers) + len(cells)
    done = itertools.count(1)
    trained: dict[str, bool] = {}
    failures: dict[str, str] = {}
    busy: dict[Worker, Job] = {}
    idle: list[Worker] = []

    def is_teacher(job: Job) -> bool:
        return teachers.get(job.digest) is job

    def end(job: Job, problem: str | None) -> None:
        label = f"teacher {job.label}" if is_teacher(job) else job.label
        if is_teacher(job):
            trained[job.digest] = problem is None
        if problem:
            failures[label] = problem
        watch(Outcome(label, problem, next(done), total))

    try:
        while waiting or busy:
            ready = [job for job in waiting if not job.teacher or job.teacher.digest in trained]
            if ready and len(busy) < (workers or len(os.sched_getaffinity(0))):
                waiting.remove(job := ready[0])
                if job.teacher and not trained[job.teacher.digest]:
                    end(job, "its teacher failed")
                    continue
                busy[worker := idle.pop() if idle else Worker()] = job
                if is_teacher(job):
                    worker.start(
                        job, folder.teachers / job.name, folder.curves if job.scored else None
                    )
                else:
                    worker.start(job, folder.cells / job.name, folder.curves)
                continue
            answered = wait([each.connection for each in busy])
            for worker in [each for each in busy if each.connection in answered]:
                problem, job = worker.outcome(), busy.pop(worker)
                if worker.alive:
                    idle.append(worker)
                else:
                    worker.dismiss()
                end(job, problem)
    finally:
        for worker in [*busy, *idle]:
            worker.dismiss()
        for worker in [*busy, *idle]:
            worker.wait()
    return failures
