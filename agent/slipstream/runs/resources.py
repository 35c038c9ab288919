"""The device, threads and memory that a run takes."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

from slipstream.errors import InputError
from slipstream.policy.spec import PolicySpec
from slipstream.runs.config import Config

_MOST_THREADS = 8


def choose_device(config: Config, spec: PolicySpec) -> torch.device:
    if config.device == "cuda" and not torch.cuda.is_available():
        raise InputError("device=cuda, but torch finds no CUDA GPU; use device=cpu or auto")
    # A small dense network spends longer travelling to a GPU than it does computing.
    worthwhile = config.device == "auto" and spec.sees_images and torch.cuda.is_available()
    return torch.device("cuda" if config.device == "cuda" or worthwhile else "cpu")


@contextmanager
def torch_set_up(config: Config, spec: PolicySpec) -> Iterator[None]:
    """Its threads, and GPU convolutions that give the same result for the same seed."""
    cudnn = torch.backends.cudnn
    before, deterministic = torch.get_num_threads(), cudnn.deterministic
    torch.set_num_threads(config.threads or (min(before, _MOST_THREADS) if spec.sees_images else 1))
    cudnn.deterministic = True
    try:
        yield
    finally:
        torch.set_num_threads(before)
        cudnn.deterministic = deterministic


def require_memory(config: Config, spec: PolicySpec) -> None:
    """Refuse a rollout that cannot fit: raw observations, and two float copies of their inputs."""
    per_step = 0.0
    for each in spec.inputs.values():
        shrink = spec.network.shrink if each.kind == "image" else 1
        per_step += math.prod(each.shape) * (np.dtype(each.dtype).itemsize + 8 / shrink**2)
    needed = per_step * config.ppo.rollout_steps
    installed = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    if needed > installed:
        raise InputError(
            f"ppo.rollout_steps={config.ppo.rollout_steps} needs {needed / 1e9:.0f} GB of memory, "
            f"and this machine has {installed / 1e9:.0f} GB"
        )
