"""The settings of `slipstream adapt`."""

from typing import Literal

from pydantic import Field

from slipstream_sim.settings import Settings


class AdaptSettings(Settings):
    method: Literal["adversarial", "coral"] = "adversarial"
    """How the frames' features are drawn towards the source's."""
    alignment_weight: float | None = Field(None, ge=0)
    """Of that loss, beside imitation's 1. `null` is 0.03 for `adversarial` and 0.3 for `coral`."""
    updates: int = Field(3000, ge=1)
    """Gradient steps."""
    learning_rate: float = Field(2e-3, gt=0, le=1)
    """Of Adam. It falls to 0 over the second half."""
    seed: int = Field(0, ge=0)
    """As in training."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """As in training."""
    threads: int | None = Field(None, ge=1, le=1024)
    """As in training."""

    @property
    def weight(self) -> float:
        usual = {"adversarial": 0.03, "coral": 0.3}[self.method]
        return usual if self.alignment_weight is None else self.alignment_weight
