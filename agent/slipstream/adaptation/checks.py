"""What can be told of an adapted policy without driving in the target world."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import torch
from torch import Tensor

from slipstream.policy.policy import Policy

_LAPS_SPARED, _SLOWER, _LEAST_SPREAD = 0.1, 1.15, 1 / 3


class Check(NamedTuple):
    name: str
    passed: bool
    finding: str


def check_source(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[Check]:
    """From two evaluations' summaries."""
    was, now = before["completion_rate"], after["completion_rate"]
    laps = f"{now:.0%} clean laps in the twin, from {was:.0%}"
    checks = [Check("source laps", now >= was - _LAPS_SPARED - 1e-9, laps)]
    if (was := before["lap_time_s"]) and (now := after["lap_time_s"]):
        checks.append(
            Check("source pace", now <= _SLOWER * was, f"{now:.2f} s a lap, from {was:.2f} s")
        )
    return checks


def check_steering(before: Tensor, after: Tensor) -> list[Check]:
    """From two policies' steering on the frames."""
    agreement = torch.stack([before, after]).corrcoef()[0, 1].nan_to_num().item()
    was, now = before.std().item(), after.std().item()
    sides = f"steering on the frames has a correlation of {agreement:.2f} with the original's"
    spread = f"steering on the frames varies by {now:.1f}°, from {was:.1f}°"
    return [
        Check("left and right", agreement >= 0, sides),
        Check("response", now >= _LEAST_SPREAD * was, spread),
    ]


def steering_deg(policy: Policy, features: Tensor) -> Tensor:
    head, controls = policy.head, features.new_tensor(policy.spec.action.controls)
    return head.to_controls(head.mode(head(features)), controls)[:, 0]
