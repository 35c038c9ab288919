"""The numba options that all compiled kernels share."""

import functools
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numba

_OPTIONS = {"cache": True, "nogil": True, "fastmath": True, "error_model": "numpy"}
_SOURCES = ("noise.py", "racing/**/*.py", "twin/*.py", "gazebo/car.py", "atari/*.py")


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use, and keep the result on disk."""
    return _compile(function, parallel=False)


def parallel_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Like `kernel`, with its `numba.prange` loops spread over the cores."""
    return _compile(function, parallel=True)


def _compile[Function: Callable[..., Any]](function: Function, parallel: bool) -> Function:
    # numba files its cache by name, and notices changes to the kernel's own file only. A kernel
    # would otherwise keep the old value of a constant, or the old code of a kernel, from elsewhere.
    function.__qualname__ += f"_{_sources_checksum():08x}"
    return cast(Function, numba.njit(parallel=parallel, **_OPTIONS)(function))


@functools.cache
def _sources_checksum() -> int:
    package = Path(__file__).parent
    files = sorted(file for pattern in _SOURCES for file in package.glob(pattern))
    return zlib.crc32(b"".join(file.read_bytes() for file in files))
