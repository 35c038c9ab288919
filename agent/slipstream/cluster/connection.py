"""Joining a Ray cluster that the user has started."""

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from slipstream.errors import InputError

ONE_THREAD = {"env_vars": {"NUMBA_NUM_THREADS": "1"}}
"""The environment of work that has asked Ray for one core."""


@contextmanager
def connected(address: str) -> Iterator[None]:
    """A program that has called `ray.init` itself keeps its own connection."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import ray
    except ImportError:
        raise InputError(
            "--ray needs Ray: run pip install '.[ray]' in Slipstream's folder"
        ) from None
    if ray.is_initialized():
        yield
        return
    try:
        # Ray itself would keep trying for minutes.
        if address != "auto":
            parts = urlsplit(f"//{address}")
            socket.create_connection((parts.hostname, parts.port or 0), timeout=10).close()
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Ray cluster answers at {address} ({error}); give its head's HOST:PORT"
        ) from None
    try:
        yield
    finally:
        ray.shutdown()
