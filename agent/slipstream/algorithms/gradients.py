"""The clipped gradient of a lesson's losses, compiled once that has come to pay."""

import os
import shutil
import sysconfig
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from slipstream.algorithms.losses import Batch, Forward, Part
from slipstream.policy.policy import Policy

type Result = Sequence[Any]
"""The losses followed by the gradient's norm; then each parameter's gradient, or `None`."""


class Gradient(nn.Module):
    """Called with the rows to take from each part."""

    def __init__(
        self,
        policy: Policy,
        parts: Sequence[Part],
        max_norm: float,
        prepare: Callable[[Batch], Batch],
    ) -> None:
        super().__init__()
        self.policy, self._parts, self._max_norm = policy, parts, max_norm
        self._prepare = prepare
        weights = [weight for part in parts for weight, _ in part.objective.values()]
        self._data = [
            torch.tensor(weights, dtype=torch.float32, device=policy.device),
            *(column for part in parts for column in part.batch.columns()),
        ]

    @property
    def kind(self) -> str:
        """Gradients of one kind differ only in their numbers."""
        return str([(*part.objective, len(part.batch.actions)) for part in self._parts])

    def forward(self, rows: Sequence[Tensor], data: Sequence[Tensor] = ()) -> Result:
        policy, source, losses = self.policy, iter(data or self._data), []
        weights = next(source)
        for (form, objective, _), chosen in zip(self._parts, rows, strict=True):
            forward = Forward(policy, self._prepare(form.refill(source).take(chosen)))
            losses += [loss(forward) for _, loss in objective.values()]
        terms, parameters = torch.stack(losses), list(policy.parameters())
        found = torch.autograd.grad((terms * weights).sum(), parameters, allow_unused=True)
        norm = torch.stack([each.norm() for each in found if each is not None]).norm()
        scale = (self._max_norm / (norm + 1e-6)).clamp(max=1)
        clipped = [
            None if each is None else _laid_out_as(parameter, each).mul_(scale)
            for each, parameter in zip(found, parameters, strict=True)
        ]
        return torch.cat([terms.detach(), norm[None]]), *clipped

    def compile_kind(self, rows: Sequence[Tensor]) -> Callable[..., Result]:
        """Forward and backward pass as one native function, for `bind`."""
        from torch.fx.experimental.proxy_tensor import make_fx

        names = [name for name, _ in self.named_parameters()]

        def pure(*tensors: Tensor) -> Result:
            chosen, rest = tensors[: len(rows)], tensors[len(rows) :]
            leaves = {
                name: each.detach().requires_grad_()
                for name, each in zip(names, rest, strict=False)
            }
            result: Result = torch.func.functional_call(self, leaves, (chosen, rest[len(names) :]))
            return result

        example = [*rows, *self._constants()]
        with warnings.catch_warnings(action="ignore"):  # torch warns of its own internals.
            graph = make_fx(pure)(*example)
            compiled: Callable[..., Result] = torch.compile(
                graph, dynamic=False, options={"cpp_wrapper": True}
            )
            compiled(*example)
        return compiled

    def bind(self, compiled: Callable[..., Result]) -> Callable[[Sequence[Tensor]], Result]:
        constants = self._constants()
        return lambda rows: compiled(*rows, *constants)

    def _constants(self) -> list[Tensor]:
        return [*(parameter.detach() for parameter in self.parameters()), *self._data]


def _laid_out_as(parameter: Tensor, gradient: Tensor) -> Tensor:
    """Fused Adam reads it in that layout. A small one is copied anyway, as it may be shared."""
    if gradient.dim() > 1 and gradient.stride() == parameter.stride():
        return gradient
    return torch.empty_like(parameter).copy_(gradient)


def can_compile(policy: Policy) -> bool:
    """Convolutions spend their time on arithmetic, which compiling does not shorten."""
    return (
        policy.device.type == "cpu"
        and not policy.spec.sees_images
        and shutil.which(os.environ.get("CXX", "g++")) is not None
        and Path(sysconfig.get_path("include"), "Python.h").exists()
    )
