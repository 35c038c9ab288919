"""A policy as an ONNX file that needs only onnxruntime."""

import json
import logging
import os
import warnings
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from slipstream import storage
from slipstream.errors import TrainingError
from slipstream.exporters.probes import probe_observations
from slipstream.policy.policy import Policy

_OPSET = 18
_PROBES = 1000
_BATCH_SIZES = (1, 7)
_TOLERANCE = 1e-3


class _Driver(nn.Module):
    """Raw observations to deterministic actions, in physical units where the actions have them."""

    controls: Tensor | None

    def __init__(self, policy: Policy) -> None:
        super().__init__()
        self.policy = policy
        controls = policy.spec.action.controls
        self.register_buffer("controls", None if controls is None else torch.tensor(controls))

    def forward(self, inputs: list[Tensor]) -> Tensor:
        distribution = self.policy(dict(zip(self.policy.spec.inputs, inputs, strict=True)))
        return self.express(self.policy.head.mode(distribution))

    def express(self, actions: Tensor) -> Tensor:
        if self.controls is None:
            return self.policy.head.to_environment(actions)
        return self.policy.head.to_controls(actions, self.controls)


def export_onnx(policy: Policy, path: Path) -> None:
    """Write the file only if onnxruntime gets the policy's own actions from it."""
    driver = _Driver(policy).eval()
    probes = probe_observations(policy, _PROBES)
    model = _convert(driver, [part[:2] for part in probes.values()])
    _verify(model, driver, probes)
    with storage.replacing(path) as partial:
        partial.write_bytes(model)


def open_session(model: bytes | str | Path) -> Any:
    """An onnxruntime session on one thread. Left alone, that library reports to its makers."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def _convert(driver: _Driver, example: list[Tensor]) -> bytes:
    batch = torch.export.Dim("batch")
    # The exporter warns of its own internals, and of optional packages that we do not use.
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            driver,
            (example,),
            input_names=list(driver.policy.spec.inputs),
            output_names=["action"],
            dynamic_shapes=([{0: batch}] * len(example),),
            opset_version=_OPSET,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    graph = model.graph
    # These hold stack traces, with the paths of the exporting machine.
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info):
        part.ClearField("metadata_props")
    model.producer_name, model.producer_version = "slipstream", version("slipstream-racing")
    model.metadata_props.add(key="action", value=json.dumps(driver.policy.spec.action.model_dump()))
    serialised: bytes = model.SerializeToString()
    return serialised


@torch.no_grad()
def _verify(model: bytes, driver: _Driver, probes: dict[str, Tensor]) -> None:
    session, policy = open_session(model), driver.policy
    for size in _BATCH_SIZES:
        for start in range(0, _PROBES, size):
            batch = {name: part[start : start + size] for name, part in probes.items()}
            (exported,) = session.run(None, {name: part.numpy() for name, part in batch.items()})
            distribution = policy(batch)
            expected = driver.express(policy.head.mode(distribution)).numpy()
            agrees = np.isclose(exported, expected, _TOLERANCE, _TOLERANCE).reshape(
                len(expected), -1
            )
            wrong = ~agrees.all(axis=1)
            if (policy.spec.action.choices or 0) > 1:
                # Rounding may break a tie between two choices either way.
                best, second = distribution.topk(2).values.unbind(dim=1)
                wrong &= (best - second > _TOLERANCE / 100).numpy()
            if wrong.any():
                raise TrainingError(
                    f"the exported model answers {exported[wrong][0]} where the policy answers "
                    f"{expected[wrong][0]}; nothing was written"
                )
