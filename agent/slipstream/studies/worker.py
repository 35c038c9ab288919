"""A process that trains one job after another, so that a crash costs only the one in hand."""

import contextlib
import os
import subprocess
import sys
import threading
import traceback
from multiprocessing import Pipe
from multiprocessing.connection import Connection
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


def _serve(connection: Connection) -> None:
    from slipstream.studies.cell import train_job

    remote = Remote()

    def stop_with_the_study() -> None:
        os.read(sys.stdin.fileno(), 1)
        remote.stop()

    threading.Thread(target=stop_with_the_study, daemon=True).start()
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            job, run, curves = connection.recv()
            try:
                train_job(job, run, curves, remote)
            except (InputError, SimulatorError, TrainingError, OSError) as error:
                connection.send(str(error))
            except Exception as error:  # A user's environment can raise anything.
                traceback.print_exc()
                connection.send(repr(error))
            else:
                connection.send(None)


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
