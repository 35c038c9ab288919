"""A frozen TensorFlow graph, run by torch. TensorBoard's copy of the format reads it."""

import functools
import graphlib
import math
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from google.protobuf.message import DecodeError
from tensorboard.compat.proto.graph_pb2 import GraphDef
from tensorboard.util.tensor_util import make_ndarray
from torch import Tensor, nn

from slipstream.errors import InputError

MAX_NODES = 5000
MAX_VALUES = 2**27
"""In all constants together, and in all results for one observation."""


def input_name(sensor: str, algorithm: str = "clipped_ppo") -> str:
    network = "policy" if algorithm == "sac" else "main"
    return f"main_level/agent/{network}/online/network_0/{sensor}/{sensor}"


def output_name(algorithm: str = "clipped_ppo") -> str:
    if algorithm == "sac":
        return "main_level/agent/policy/online/network_0/sac_policy_head_0/policy"
    return "main_level/agent/main/online/network_1/ppo_head_0/policy"


def _convolve(node: Any, maps: Tensor, kernel: Tensor) -> Tensor:
    form = node.attr["padding"].s, node.attr["data_format"].s or b"NHWC"
    if form != (b"VALID", b"NHWC") or set(node.attr["dilations"].list.i) - {1}:
        raise ValueError("a convolution must be VALID, NHWC and not dilated")
    strides = list(node.attr["strides"].list.i)[1:3]
    weight = kernel.permute(3, 2, 0, 1)
    return torch.conv2d(maps.permute(0, 3, 1, 2), weight, stride=strides).permute(0, 2, 3, 1)


def _multiply(node: Any, *sides: Tensor) -> Tensor:
    a, b = (
        side.T if node.attr[f"transpose_{name}"].b else side
        for name, side in zip("ab", sides, strict=True)
    )
    return a @ b


def _slice(node: Any, values: Any, *bounds: Any) -> Any:
    def marked(mask: str, axis: int) -> bool:
        return bool(node.attr[f"{mask}_mask"].i >> axis & 1)

    if node.attr["ellipsis_mask"].i or node.attr["new_axis_mask"].i:
        raise ValueError("a slice must name each of its axes")
    return values[
        tuple(
            begin
            if marked("shrink_axis", axis)
            else slice(
                None if marked("begin", axis) else begin, None if marked("end", axis) else end, step
            )
            for axis, (begin, end, step) in enumerate(np.transpose(bounds).tolist())
        )
    ]


def _pack(node: Any, *parts: Any) -> Any:
    return (torch.stack if isinstance(parts[0], Tensor) else np.stack)(parts, node.attr["axis"].i)


# Whole numbers, which describe shapes, are numpy arrays. All else is a tensor.
_PLAIN: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("Identity", "StopGradient"), lambda values: values),
    **dict.fromkeys(("Add", "AddV2", "BiasAdd"), torch.add),
    "Sub": torch.sub,
    "Mul": torch.mul,
    "RealDiv": torch.div,
    "Maximum": torch.maximum,
    "Minimum": torch.minimum,
    "Relu": torch.relu,
    "Tanh": torch.tanh,
    "Rsqrt": torch.rsqrt,
    "Softmax": lambda logits: torch.softmax(logits, -1),
    "Shape": lambda values: np.array(values.shape),
    "Reshape": lambda values, shape: values.reshape(shape.tolist()),
    "ConcatV2": lambda *parts: torch.cat(parts[:-1], operator.index(parts[-1])),
}
_WITH_ATTRIBUTES: dict[str, Callable[..., Any]] = {
    "Conv2D": _convolve,
    "MatMul": _multiply,
    "StridedSlice": _slice,
    "Pack": _pack,
}


class FrozenGraph(nn.Module):
    """What one output needs of a graph. A softmax at the end is left off, to give its logits."""

    def __init__(self, content: bytes, inputs: Mapping[str, tuple[int, ...]], output: str) -> None:
        """`inputs` has the shape of one observation, by the name of its placeholder."""
        super().__init__()
        try:
            nodes = {node.name: node for node in GraphDef.FromString(content).node}
        except DecodeError:
            raise InputError("it is not a frozen TensorFlow graph") from None
        if output not in nodes:
            raise InputError(f"it has no output {output}, which its metadata calls for")
        self._inputs, self._numbers = list(inputs), dict[str, Any]()
        self._weights: dict[str, str] = {}
        self._steps: list[tuple[str, Callable[..., Any], list[str]]] = []
        try:
            self._output = _sources(nodes[output])[0] if nodes[output].op == "Softmax" else output
            self._plan([nodes[name] for name in _needed(nodes, self._output)])
            self.size = self._rehearse(list(inputs.values()))
        except InputError:
            raise
        except Exception as error:  # A damaged graph can fail in any way that torch or numpy can.
            raise InputError(f"it cannot be run: {error!r:.200}") from None

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        weights = {name: self.get_buffer(key) for name, key in self._weights.items()}
        output: Tensor = self._run(weights, inputs)[self._output]
        return output

    def _plan(self, nodes: Sequence[Any]) -> None:
        stored = [
            each.attr["value"].tensor.tensor_shape.dim for each in nodes if each.op == "Const"
        ]
        if sum(abs(math.prod(axis.size for axis in shape)) for shape in stored) > MAX_VALUES:
            raise InputError(f"it holds more than the limit of {MAX_VALUES:,} weights")
        for node in nodes:
            if node.op == "Const":
                self._keep(node.name, make_ndarray(node.attr["value"].tensor))
            elif node.op in _PLAIN:
                self._steps.append((node.name, _PLAIN[node.op], _sources(node)))
            elif node.op in _WITH_ATTRIBUTES:
                step = functools.partial(_WITH_ATTRIBUTES[node.op], node)
                self._steps.append((node.name, step, _sources(node)))
            elif node.op == "Placeholder" and node.name not in self._inputs:
                raise InputError(f"it takes {node.name}, which its metadata does not call for")
            elif node.op != "Placeholder":
                raise InputError(f"it has the operation {node.op}, which no DeepRacer model uses")

    def _keep(self, name: str, values: Any) -> None:
        if values.dtype.kind == "i" and values.size <= 8:
            self._numbers[name] = values
        else:
            self._weights[name] = key = f"weight_{len(self._weights)}"
            self.register_buffer(key, torch.tensor(values, dtype=torch.float32))
            if not np.isfinite(values).all():
                raise InputError(f"its {name} is NaN or infinite")

    def _rehearse(self, shapes: Sequence[tuple[int, ...]]) -> int:
        """Follow the shapes through, with no memory behind them. Return the output's size."""
        weights = {name: self.get_buffer(key).to("meta") for name, key in self._weights.items()}
        values = self._run(weights, [torch.empty(2, *shape, device="meta") for shape in shapes])
        if sum(math.prod(values[name].shape) for name, _, _ in self._steps) > 2 * MAX_VALUES:
            raise InputError(f"it computes more than the limit of {MAX_VALUES:,} values")
        batch, size = values[self._output].shape
        if batch != 2:
            raise InputError("it does not give one answer for each observation")
        return int(size)

    def _run(self, weights: Mapping[str, Tensor], inputs: Sequence[Tensor]) -> dict[str, Any]:
        values = {**self._numbers, **weights, **dict(zip(self._inputs, inputs, strict=True))}
        for name, step, sources in self._steps:
            values[name] = step(*(values[source] for source in sources))
        return values


def _sources(node: Any) -> list[str]:
    return [name.removesuffix(":0") for name in node.input if not name.startswith("^")]


def _needed(nodes: Mapping[str, Any], output: str) -> list[str]:
    """The names that lead to the output, each after its sources."""
    found, waiting = dict[str, list[str]](), [output]
    while waiting:
        if (name := waiting.pop()) not in found:
            found[name] = _sources(nodes[name])
            waiting += found[name]
        if len(found) > MAX_NODES:
            raise InputError(f"it has more than the limit of {MAX_NODES:,} operations")
    return list(graphlib.TopologicalSorter(found).static_order())
