"""A racing policy as the archive that a DeepRacer's console accepts."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from slipstream.deepracer import metadata
from slipstream.deepracer.archive import Model, write_archive
from slipstream.deepracer.frozen_graph import input_name, output_name
from slipstream.deepracer.graph_policy import GraphPolicy
from slipstream.deepracer.metadata import LOCK_DEG, Metadata
from slipstream.errors import InputError
from slipstream.exporters.graph_writer import GraphWriter
from slipstream.exporters.probes import require_agreement
from slipstream.policy.policy import Policy
from slipstream_sim.racing.settings import ContinuousActions
from slipstream_sim.racing.vehicle import VEHICLE

_NEVER = -1e4
"""A logit that never wins, and that the car's half precision can hold."""


def export_deepracer(policy: Policy, path: Path, provenance: Mapping[str, Any]) -> None:
    """Write the archive only if its graph and metadata give the policy's own steering and speed."""
    controls, inputs = policy.spec.action.controls, policy.spec.inputs
    if controls is None:
        raise InputError("only a racing policy can drive a DeepRacer; use --format onnx")
    sensors = [*inputs, *["stereo"] * (inputs["camera"].shape[2] == 2)]
    trained, widened = _actions(controls, discrete=bool(policy.spec.action.choices))
    described = metadata.describe(widened, sensors)

    writer = GraphWriter()
    features = writer.features(
        policy, dict(zip(inputs, map(input_name, described["sensor"]), strict=True))
    )
    (last, *_) = (each for each in policy.head.children() if isinstance(each, nn.Linear))
    if isinstance(trained, ContinuousActions):
        low, high = (each / LOCK_DEG for each in trained.steering_deg)
        means = writer.clip(writer.dense(features, last.weight, last.bias), 1.0)
        scaled = writer.add("Mul", means, torch.tensor([(high - low) / 2, 1]))
        writer.add("Add", scaled, torch.tensor([(high + low) / 2, 0]), name=output_name())
    else:
        spare = len(described["action_space"]) - len(trained)
        weight = nn.functional.pad(last.weight, (0, 0, 0, spare))
        bias = nn.functional.pad(last.bias, (0, spare), value=_NEVER)
        writer.add("Softmax", writer.dense(features, weight, bias), name=output_name())
    graph = writer.graph.SerializeToString()

    on_the_car = GraphPolicy(Model(graph, Metadata.parse(described)))
    require_agreement(policy, lambda batch: on_the_car.command(batch).numpy())
    ours = {
        "actions": trained.model_dump() if isinstance(trained, ContinuousActions) else trained,
        "throttle_percent": throttle_percent([speed for _, speed in controls]),
    }
    write_archive(path, graph, described | {"slipstream": {**provenance, **ours}})


def throttle_percent(speeds_mps: list[float]) -> int:
    """The console's setting at which no action is faster than it was in training.

    The car gives 2.2u − 1.2u² of that setting, where u is a speed's share of the largest. We
    take full throttle to be our vehicle's top speed.
    """
    top = max(speeds_mps)
    shares = np.array([speed / top for speed in speeds_mps if speed] or [1.0])
    setting = min(top / VEHICLE.max_speed_mps / np.minimum(2.2 - 1.2 * shares, 1 / shares))
    return min(math.floor(100 * setting + 1e-9), 100)


def _actions(controls: list[list[float]], discrete: bool) -> tuple[Any, Any]:
    """As trained, and reaching full lock: the car turns the largest angle into full lock."""
    if not discrete:
        trained = ContinuousActions.parse(
            dict(zip(("steering_deg", "speed_mps"), zip(*controls, strict=True), strict=True))
        )
        return trained, trained.model_copy(update={"steering_deg": (-LOCK_DEG, LOCK_DEG)})
    table = [(steering, speed) for steering, speed in controls]
    narrow = max(abs(steering) for steering, _ in table) < LOCK_DEG
    return table, table + [(LOCK_DEG, min(speed for _, speed in table))] * narrow
