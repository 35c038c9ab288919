"""The numba options that all compiled kernels share."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"cache": True, "nogil": True, "fastmath": True, "error_model": "numpy"}


def kernel(function: Function) -> Function:
    """Compile on first use, and keep the result on disk."""
    return cast(Function, numba.njit(**_OPTIONS)(function))


def parallel_kernel(function: Function) -> Function:
    """Like `kernel`, with its `numba.prange` loops spread over the cores."""
    return cast(Function, numba.njit(parallel=True, **_OPTIONS)(function))
