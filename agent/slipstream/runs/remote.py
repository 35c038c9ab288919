"""Steering a run from another thread, or from a signal handler."""

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future

_POLL_S = 0.05


class Remote:
    """Pass one to `slipstream.train`. The run obeys at the next point where it can be saved."""

    def __init__(self) -> None:
        # Plain attributes, because a signal handler must not take a lock.
        self.paused = self.stopped = False
        self._saves: deque[Future[None]] = deque()

    def pause(self, paused: bool = True) -> None:
        self.paused = paused

    def stop(self) -> None:
        """Save, write the report and return from `train`."""
        self.stopped = True

    def save(self) -> Future[None]:
        """Ask for a checkpoint. The future is done once it is on disk."""
        self._saves.append(saved := Future[None]())
        return saved

    def obey(self, save: Callable[[], None]) -> None:
        """For the trainer: make the checkpoints that were asked for, and wait out a pause."""
        while True:
            while self._saves:
                save()
                self._saves.popleft().set_result(None)
            if self.stopped or not self.paused:
                return
            time.sleep(_POLL_S)
