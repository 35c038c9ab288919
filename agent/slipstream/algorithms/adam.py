"""Adam, by torch's fused kernel.

`torch.optim` would import torch's compiler, which takes seconds, and its wrappers cost a small
network more than the step itself.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import torch
from torch import Tensor, nn

_MOMENTS = ("exp_avg", "exp_avg_sq")


class Adam:
    def __init__(self, module: nn.Module, beta_1: float, epsilon: float) -> None:
        named = dict(module.named_parameters())
        self._beta_1, self._epsilon = beta_1, epsilon
        self._states = {
            name: {key: torch.zeros_like(each) for key in _MOMENTS} | {"step": each.new_zeros(())}
            for name, each in named.items()
        }
        self._rows = [(each.detach(), *self._states[name].values()) for name, each in named.items()]

    def step(self, gradients: Iterable[Tensor | None], rate: float) -> None:
        """Each must be in its parameter's memory layout. A parameter with none is left alone."""
        rows = zip(gradients, self._rows, strict=True)
        given = [(gradient, *row) for gradient, row in rows if gradient is not None]
        found, parameters, means, squares, steps = zip(*given, strict=True)
        torch._foreach_add_(steps, 1)
        torch._fused_adam_(
            *(parameters, found, means, squares, (), steps),
            lr=rate,
            beta1=self._beta_1,
            beta2=0.999,
            weight_decay=0.0,
            eps=self._epsilon,
            amsgrad=False,
            maximize=False,
        )

    def snapshot(self) -> dict[str, Any]:
        return {
            name: {key: value.cpu().numpy() for key, value in state.items()}
            for name, state in self._states.items()
        }

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        for name, state in snapshot.items():
            for key, value in state.items():
                self._states[name][key].copy_(torch.tensor(value))
