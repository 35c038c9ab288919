"""The device, threads and memory that a run takes."""

import ctypes
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

from slipstream.errors import InputError
from slipstream.policy.spec import PolicySpec
from slipstream.runs.config import AtariConfig, Config
from slipstream_sim.atari.settings import STACK

_MOST_THREADS = 8
_REPLAY_ROW_BYTES = 40
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def choose_device(config: Config, spec: PolicySpec) -> torch.device:
    if config.device == "cuda" and not torch.cuda.is_available():
        raise InputError("device=cuda, but torch finds no CUDA GPU; use device=cpu or auto")
    # A small dense network spends longer travelling to a GPU than it does computing.
    worthwhile = config.device == "auto" and spec.sees_images and torch.cuda.is_available()
    return torch.device("cuda" if config.device == "cuda" or worthwhile else "cpu")


@contextmanager
def torch_set_up(config: Config, spec: PolicySpec) -> Iterator[None]:
    """Its threads, and GPU convolutions that give the same result for the same seed."""
    if spec.sees_images:
        _keep_freed_memory()
    cudnn = torch.backends.cudnn
    before, deterministic = torch.get_num_threads(), cudnn.deterministic
    torch.set_num_threads(config.threads or (min(before, _MOST_THREADS) if spec.sees_images else 1))
    cudnn.deterministic = True
    try:
        yield
    finally:
        torch.set_num_threads(before)
        cudnn.deterministic = deterministic


def _keep_freed_memory() -> None:
    """glibc would give each step's large tensors back to the system, and fault them in again."""
    libc = ctypes.CDLL(None)
    libc.mallopt(_M_MMAP_THRESHOLD, 2**25)
    libc.mallopt(_M_TRIM_THRESHOLD, 2**28)


def require_memory(config: Config, spec: PolicySpec) -> None:
    """Refuse a rollout or a replay that cannot fit."""
    raw = inputs = remembered = 0.0
    # A stack shares all but its newest frame with the one before, unless either was altered.
    shared = STACK if isinstance(config.env, AtariConfig) else 1
    if config.augmentation.kind != "none":
        shared = 1
    for each in spec.inputs.values():
        size, itemsize = math.prod(each.shape), np.dtype(each.dtype).itemsize
        shrunk = size / (spec.network.shrink if each.kind == "image" else 1) ** 2
        raw, inputs = raw + size * itemsize, inputs + shrunk
        remembered += shrunk * itemsize / shared

    steps, dqn = config.learning.rollout_steps, config.dqn
    needs = {f"{config.algorithm}.rollout_steps={steps}": steps * (raw + 8 * inputs)}
    if config.algorithm == "dqn":
        samples = steps / dqn.update_steps * dqn.minibatch
        needs[f"dqn.update_steps={dqn.update_steps:g}"] = 3 * samples * remembered * shared
        needs[f"dqn.replay_steps={dqn.replay_steps}"] = dqn.replay_steps * (
            remembered + _REPLAY_ROW_BYTES
        )
    needed, installed = (
        sum(needs.values()),
        os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"),
    )
    if needed > installed:
        raise InputError(
            f"{max(needs, key=needs.__getitem__)} needs {needed / 1e9:.0f} GB of memory, "
            f"and this machine has {installed / 1e9:.0f} GB"
        )
