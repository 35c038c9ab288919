"""Running a study's jobs side by side, each cell after its teacher."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from slipstream.studies.folder import StudyFolder
from slipstream.studies.grid import Job


class Outcome(NamedTuple):
    label: str
    problem: str | None
    """Why the job failed, if it did."""
    done: int
    total: int


class Pool(Protocol):
    """Where jobs are trained."""

    def has_room(self) -> bool: ...

    def start(self, job: Job, run: Path, curves: Path | None) -> None:
        """Train in `run`, and write the curve into `curves`."""

    def next_outcome(self) -> tuple[Job, str | None]:
        """Wait for a job to end, and say why it failed, if it did."""

    def close(self) -> None: ...


def run_jobs(
    cells: Sequence[Job], folder: StudyFolder, pool: Pool, watch: Callable[[Outcome], None]
) -> dict[str, str]:
    """Train the cells and the teachers that they need. Return the failures, by label."""
    teachers = {job.teacher.digest: job.teacher for job in cells if job.teacher}
    waiting, total = [*teachers.values(), *cells], len(teachers) + len(cells)
    trained: dict[str, bool] = {}
    failures: dict[str, str] = {}

    def is_teacher(job: Job) -> bool:
        return teachers.get(job.digest) is job

    def next_outcome() -> tuple[Job, str | None]:
        while pool.has_room():
            ready = (job for job in waiting if not job.teacher or job.teacher.digest in trained)
            if (job := next(ready, None)) is None:
                break
            waiting.remove(job)
            if job.teacher and not trained[job.teacher.digest]:
                return job, "its teacher failed"
            if is_teacher(job):
                pool.start(job, folder.teachers / job.name, folder.curves if job.scored else None)
            else:
                pool.start(job, folder.cells / job.name, folder.curves)
        return pool.next_outcome()

    for done in range(1, total + 1):
        job, problem = next_outcome()
        label = f"teacher {job.label}" if is_teacher(job) else job.label
        if is_teacher(job):
            trained[job.digest] = problem is None
        if problem:
            failures[label] = problem
        watch(Outcome(label, problem, done, total))
    return failures
