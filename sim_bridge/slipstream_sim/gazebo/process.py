"""The parent's end of one Gazebo server process."""

import contextlib
import os
import re
import signal
import subprocess
import uuid
import weakref
from multiprocessing import Pipe
from pathlib import Path
from typing import Any

from slipstream_sim.errors import SimulatorError
from slipstream_sim.gazebo.installation import Installation

SCRIPT = Path(__file__).with_name("server.py")
_LOG_LINES, _LOG_BYTES = 6, 4096


class ServerProcess:
    """Ends with `close`, or with this object, or with this process, however that ends."""

    def __init__(self, gazebo: Installation, plan: dict[str, Any], log: Path) -> None:
        self._log = log
        self._connection, theirs = Pipe()
        private = {
            "GZ_PARTITION": f"slipstream-{uuid.uuid4().hex}",
            "GZ_IP": "127.0.0.1",
            "GZ_RELAY": "",
            # Gazebo writes a new log under its home at every start. Mesa's shader cache may stay.
            "HOME": str(log.parent),
            "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache")),
        }
        with theirs, log.open("wb") as output:
            self._process = subprocess.Popen(
                [*gazebo.python, SCRIPT, str(theirs.fileno())],
                env=gazebo.environment | private,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=[theirs.fileno()],
                # Ctrl-C is for the trainer, which needs its simulator until it has saved.
                start_new_session=True,
            )
        self.close = weakref.finalize(self, _end, self._process, self._connection, os.getpid())
        self.send(plan | {"parent": os.getpid()})

    def send(self, request: Any) -> None:
        with contextlib.suppress(ConnectionError):  # `receive` reports a dead server.
            self._connection.send(request)

    def receive(self, timeout_s: float) -> Any:
        problem = f"gave no answer in {timeout_s:g} s"
        try:
            if self._connection.poll(timeout_s):
                return self._connection.recv()
        except (EOFError, ConnectionError):
            problem = "died"
        self.close()
        raise SimulatorError(f"Gazebo {problem}; {self._log_tail()}")

    def _log_tail(self) -> str:
        with self._log.open("rb") as file:
            file.seek(max(self._log.stat().st_size - _LOG_BYTES, 0))
            text = re.sub(r"\x1b\[[\d;]*m", "", file.read().decode(errors="replace"))
        lines = [line.strip() for line in text.splitlines() if line.strip()][-_LOG_LINES:]
        return f"its log ends: {' | '.join(lines)}" if lines else "its log is empty"


def _end(process: subprocess.Popen[bytes], connection: Any, owner: int) -> None:
    if os.getpid() == owner:  # A forked child must leave its parent's servers alone.
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
    connection.close()
