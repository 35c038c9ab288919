"""A racing policy's actor as a frozen TensorFlow graph, in the operations of AWS's own."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import torch
from tensorboard.compat.proto import types_pb2
from tensorboard.compat.proto.graph_pb2 import GraphDef
from tensorboard.util.tensor_util import make_tensor_proto
from torch import Tensor, nn

from slipstream.policy import preprocessing
from slipstream.policy.encoders import kernel_of
from slipstream.policy.policy import Policy
from slipstream.policy.preprocessing import ImagePreprocessor, VectorPreprocessor

_TENSORFLOW_1_11 = 27


class GraphWriter:
    """Each method adds operations, and returns the name of the last."""

    def __init__(self) -> None:
        self.graph = GraphDef()
        self.graph.versions.producer = _TENSORFLOW_1_11

    def add(self, op: str, *inputs: Any, name: str = "", **attributes: Any) -> str:
        """An input that is not a name becomes a constant."""
        sources = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        node = self.graph.node.add(
            op=op, input=sources, name=name or f"{op}_{len(self.graph.node)}"
        )
        for key, value in {
            "dtype" if op == "Placeholder" else "T": np.float32,
            **attributes,
        }.items():
            _set(node.attr[key], value)
        return str(node.name)

    def features(self, policy: Policy, placeholders: Mapping[str, str]) -> str:
        """`placeholders` names the graph's input for each of the policy's."""
        parts = []
        for (key, stage), branch in zip(
            policy.senses.by_name.items(), policy.actor.branches, strict=True
        ):
            raw = self.add(
                "Placeholder", name=placeholders[key], shape=(-1, *policy.spec.inputs[key].shape)
            )
            if isinstance(stage, ImagePreprocessor):
                values = self._image(raw, stage, policy)
            else:
                assert isinstance(stage, VectorPreprocessor)
                values = self._vector(raw, stage, policy.spec.network.normalize)
            size = branch(torch.zeros(1, *stage.shape)).shape[1]
            parts.append((self._reshape(self._layers(values, branch.children()), -1, size), size))
        return self._joined(parts, list(policy.actor.joined.children()))

    def dense(self, values: str, weight: Tensor, bias: Tensor) -> str:
        return self.add("BiasAdd", self._product(values, weight.T), bias, data_format=b"NHWC")

    def clip(self, values: str, reach: float) -> str:
        above_least = self.add("Relu", self.add("Add", values, reach))
        return self.add("Sub", reach, self.add("Relu", self.add("Sub", 2 * reach, above_least)))

    def _image(self, raw: str, stage: ImagePreprocessor, policy: Policy) -> str:
        network, (channels, height, width) = policy.spec.network, stage.shape
        if network.crop_top:
            bounds = [0, network.crop_top, 0, 0], [0] * 4, [1] * 4
            masks: dict[str, Any] = dict.fromkeys(
                ("ellipsis_mask", "new_axis_mask", "shrink_axis_mask"), 0
            )
            raw = self.add(
                "StridedSlice",
                raw,
                *bounds,
                Index=np.int32,
                begin_mask=0b1101,
                end_mask=0b1111,
                **masks,
            )
        side = network.shrink
        averaging = torch.eye(channels)[:, :, None, None].expand(-1, -1, side, side) / side**2
        shrunk = self._convolve(raw, averaging, side) if side > 1 else raw
        if not network.level_images:
            return self.add("RealDiv", shrunk, 255.0)
        size = channels * height * width
        centred = self._centred(self._reshape(shrunk, -1, size), size)
        # Around a mean of zero, the mean magnitude is twice the mean positive part.
        contrast = self._product(self.add("Relu", centred), torch.full((size, 1), 4 / size))
        level = self.add(
            "RealDiv", centred, self.add("Add", contrast, preprocessing.LEAST_CONTRAST)
        )
        return self._reshape(level, -1, height, width, channels)

    def _vector(self, raw: str, stage: VectorPreprocessor, clipped: bool) -> str:
        normalizer = stage.normalizer
        values = self.add("RealDiv", self.add("Sub", raw, normalizer.mean), normalizer.std)
        return self.clip(values, preprocessing.CLIP) if clipped else values

    def _joined(self, parts: list[tuple[str, int]], layers: list[nn.Module]) -> str:
        """A dense layer on several parts is the sum of its columns' effects on each."""
        sizes = [size for _, size in parts]
        if len(parts) == 1:
            return self._layers(parts[0][0], layers)
        first: Any = layers[0] if layers else None
        weights = (first.weight if first else torch.eye(sum(sizes))).split(sizes, dim=1)
        products = [
            self._product(part, weight.T) for (part, _), weight in zip(parts, weights, strict=True)
        ]
        total = self.add("Add", *products)
        return self._layers(self.add("Add", total, first.bias), layers[1:]) if first else total

    def _layers(self, values: str, layers: Iterable[nn.Module]) -> str:
        for layer in layers:
            match layer:
                case nn.Conv2d():
                    maps = self._convolve(values, kernel_of(layer), layer.stride[0])
                    values = self.add("BiasAdd", maps, layer.bias, data_format=b"NHWC")
                case nn.Linear():
                    values = self.dense(values, layer.weight, layer.bias)
                case nn.LayerNorm():
                    values = self._standardised(values, layer)
                case nn.ReLU():
                    values = self.add("Relu", values)
                case nn.Tanh():
                    values = self.add("Tanh", values)
        return values

    def _standardised(self, values: str, layer: nn.LayerNorm) -> str:
        centred = self._centred(values, size := len(layer.weight))
        variance = self._mean(self.add("Mul", centred, centred), size)
        unit = self.add("Mul", centred, self.add("Rsqrt", self.add("Add", variance, layer.eps)))
        return self.add("Add", self.add("Mul", unit, layer.weight), layer.bias)

    def _centred(self, values: str, size: int) -> str:
        return self.add("Sub", values, self._mean(values, size))

    def _mean(self, values: str, size: int) -> str:
        return self._product(values, torch.full((size, 1), 1 / size))

    def _product(self, values: str, matrix: Tensor) -> str:
        return self.add("MatMul", values, matrix, transpose_a=False, transpose_b=False)

    def _convolve(self, maps: str, weight: Tensor, stride: int) -> str:
        form: dict[str, Any] = {"padding": b"VALID", "data_format": b"NHWC", "dilations": [1] * 4}
        strides = [1, stride, stride, 1]
        return self.add("Conv2D", maps, weight.permute(2, 3, 1, 0), strides=strides, **form)

    def _reshape(self, values: str, *shape: int) -> str:
        return self.add("Reshape", values, list(shape), Tshape=np.int32)

    def _constant(self, values: Tensor | list[int] | float) -> str:
        plain = values.detach().numpy() if isinstance(values, Tensor) else values
        array = np.asarray(plain, np.int32 if isinstance(values, list) else np.float32, order="C")
        node = self.graph.node.add(op="Const", name=f"Const_{len(self.graph.node)}")
        _set(node.attr["dtype"], array.dtype.type)
        node.attr["value"].tensor.CopyFrom(make_tensor_proto(array))
        return str(node.name)


def _set(attribute: Any, value: Any) -> None:
    match value:
        case bool():
            attribute.b = value
        case int():
            attribute.i = value
        case bytes():
            attribute.s = value
        case list():
            attribute.list.i.extend(value)
        case tuple():
            for size in value:
                attribute.shape.dim.add(size=size)
        case _:
            attribute.type = types_pb2.DT_INT32 if value is np.int32 else types_pb2.DT_FLOAT
