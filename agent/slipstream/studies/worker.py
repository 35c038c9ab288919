"""Processes that each train one job after another, so that a crash costs only that job."""

import contextlib
import os
import subprocess
import sys
import threading
import traceback
from multiprocessing import Pipe
from multiprocessing.connection import Connection, wait
from pathlib import Path

from slipstream.errors import InputError, SimulatorError, TrainingError
from slipstream.runs.remote import Remote
from slipstream.studies.grid import Job


class Worker:
    """The study's end. The process saves its run and ends when we close, or die."""

    def __init__(self) -> None:
        self.connection, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                # The path lets it import the user's own environments.
                env=os.environ
                | {"PYTHONPATH": os.pathsep.join(sys.path), "NUMBA_NUM_THREADS": "1"},
                stdin=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def start(self, job: Job, run: Path, curves: Path | None) -> None:
        """Train in `run`, and write the curve into `curves`."""
        with contextlib.suppress(ConnectionError):  # `outcome` reports a dead worker.
            self.connection.send((job, run, curves))

    def outcome(self) -> str | None:
        """Why the job failed, if it did."""
        try:
            problem: str | None = self.connection.recv()
        except (EOFError, ConnectionError):
            return f"its process died with status {self._process.wait()}"
        return problem

    def dismiss(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()
        self.connection.close()

    def wait(self) -> None:
        self._process.wait()


class LocalPool:
    """Workers on this machine, by default one for each core."""

    def __init__(self, workers: int | None) -> None:
        self._size = workers or len(os.sched_getaffinity(0))
        self._busy: dict[Worker, Job] = {}
        self._idle: list[Worker] = []

    def has_room(self) -> bool:
        return len(self._busy) < self._size

    def start(self, job: Job, run: Path, curves: Path | None) -> None:
        self._busy[worker := self._idle.pop() if self._idle else Worker()] = job
        worker.start(job, run, curves)

    def next_outcome(self) -> tuple[Job, str | None]:
        answered = wait([each.connection for each in self._busy])
        worker = next(each for each in self._busy if each.connection in answered)
        problem, job = worker.outcome(), self._busy.pop(worker)
        if worker.alive:
            self._idle.append(worker)
        else:
            worker.dismiss()
        return job, problem

    def close(self) -> None:
        for worker in [*self._busy, *self._idle]:
            worker.dismiss()
        for worker in [*self._busy, *self._idle]:
            worker.wait()


def attempt(job: Job, run: Path, curves: Path | None, remote: Remote) -> str | None:
    """Train the job in this process. Return why it failed, if it did."""
    from slipstream.studies.cell import train_job

    try:
        train_job(job, run, curves, remote)
    except (InputError, SimulatorError, TrainingError, OSError) as error:
        return str(error)
    except Exception as error:  # A user's environment can raise anything.
        traceback.print_exc()
        return repr(error)
    return None


def _serve(connection: Connection) -> None:
    remote = Remote()

    def stop_with_the_study() -> None:
        os.read(sys.stdin.fileno(), 1)
        remote.stop()

    threading.Thread(target=stop_with_the_study, daemon=True).start()
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            job, run, curves = connection.recv()
            connection.send(attempt(job, run, curves, remote))


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
