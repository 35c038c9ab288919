"""Holding back Ctrl-C until the work has reached a point where it can be saved."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_SIGNALS = (signal.SIGINT, signal.SIGTERM)


@contextmanager
def deferred_interrupts(ask_to_stop: Callable[[], None], message: str) -> Iterator[None]:
    """Ask to stop at the first SIGINT or SIGTERM, and raise `KeyboardInterrupt` after the block.

    A second signal acts at once, as it would have without this.
    """
    interrupted = threading.Event()
    # Python gives signals to its main thread only.
    in_main_thread = threading.current_thread() is threading.main_thread()
    handlers = {number: signal.getsignal(number) for number in _SIGNALS if in_main_thread}

    def restore() -> None:
        for number, handler in handlers.items():
            signal.signal(number, handler)

    def note(*_: object) -> None:
        interrupted.set()
        ask_to_stop()
        restore()

    for number in handlers:
        signal.signal(number, note)
    try:
        yield
    finally:
        restore()
    if interrupted.is_set():
        raise KeyboardInterrupt(message)
