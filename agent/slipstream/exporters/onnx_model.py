"""A policy as an ONNX file that needs only onnxruntime."""

import json
import logging
import os
import warnings
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from slipstream import storage
from slipstream.exporters.probes import probe_observations, require_agreement
from slipstream.policy.policy import Policy

_OPSET = 18


class _Driver(nn.Module):
    def __init__(self, policy: Policy) -> None:
        super().__init__()
        self.policy = policy

    def forward(self, inputs: list[Tensor]) -> Tensor:
        return self.policy.command(dict(zip(self.policy.spec.inputs, inputs, strict=True)))


def export_onnx(policy: Policy, path: Path, provenance: Mapping[str, Any]) -> None:
    """Write the file only if onnxruntime gets the policy's own actions from it."""
    example = list(probe_observations(policy, 2).values())
    model = _convert(_Driver(policy).eval(), example, provenance)
    session = open_session(model)
    require_agreement(
        policy,
        lambda batch: session.run(None, {name: part.numpy() for name, part in batch.items()})[0],
    )
    with storage.replacing(path) as partial:
        partial.write_bytes(model)


def open_session(model: bytes | str | Path) -> Any:
    """An onnxruntime session on one thread. Left alone, that library reports to its makers."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def _convert(driver: _Driver, example: list[Tensor], provenance: Mapping[str, Any]) -> bytes:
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
    model.metadata_props.add(key="provenance", value=json.dumps(provenance))
    serialised: bytes = model.SerializeToString()
    return serialised
