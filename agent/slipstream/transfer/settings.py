"""The settings of transfer."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from slipstream_sim.settings import Settings, as_list


class TransferSettings(Settings):
    method: Literal["scratch", "repaint"] | None = None
    """`null` means `repaint` if there is a teacher, and otherwise `scratch`."""
    teachers: Annotated[list[str], BeforeValidator(as_list)] = []
    """Run folders or policy files."""
    iterations: int = Field(15, ge=0)
    """How long teachers are used. Plain PPO follows."""
    beta: float = Field(0.2, ge=0)
    """β₀, the first weight of the cross-entropy to each teacher."""
    beta_decay: float = Field(0.95, ge=0, le=1)
    """β is multiplied by this in each iteration."""
    instance_weight: float = Field(1.0, ge=0)
    """Of the loss on a teacher's rollouts. With 0 there are no such iterations."""
    threshold: float = 0.8
    """ζ. A teacher's transitions with a lower advantage are dropped."""
    threshold_units: Literal["std", "reward"] = "std"
    """`std` compares ζ with advantages standardised over the teacher's rollout."""

    @model_validator(mode="after")
    def _teacher_given(self) -> Self:
        if self.method == "repaint" and not self.teachers:
            raise ValueError("repaint needs a teacher; add transfer.teachers=RUN")
        return self

    @property
    def chosen_method(self) -> str:
        return self.method or ("repaint" if self.teachers else "scratch")
