"""Adam's state as plain arrays, by the name of each parameter."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import nn


def snapshot_adam(optimizer: torch.optim.Adam, module: nn.Module) -> dict[str, Any]:
    return {
        name: {key: value.cpu().numpy() for key, value in optimizer.state[parameter].items()}
        for name, parameter in module.named_parameters()
        if parameter in optimizer.state
    }


def restore_adam(
    optimizer: torch.optim.Adam, module: nn.Module, snapshot: Mapping[str, Any]
) -> None:
    for name, state in snapshot.items():
        parameter = module.get_parameter(name)
        # Fused Adam reads its moments in the parameter's own memory layout.
        optimizer.state[parameter] = {
            key: torch.tensor(value, device=parameter.device)
            if key == "step"
            else torch.empty_like(parameter).copy_(torch.tensor(value))
            for key, value in state.items()
        }
