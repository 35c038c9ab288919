"""The settings of transfer. The defaults are the REPAINT paper's for Reacher."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from slipstream.transfer.methods import METHODS
from slipstream_sim.settings import Settings, Share, as_list, unknown

COPYING = ("warm_start", "naive", "adversarial", "coral")
"""These start from the weights of one teacher, and work under DQN too."""
Weight = Annotated[float, Field(ge=0)]
Count = Annotated[int, Field(ge=1)]


class TransferSettings(Settings):
    method: str | None = None
    """Ours by name, or `module:Class`. `null` is `auto` with a teacher, and otherwise `scratch`."""
    teachers: Annotated[list[str], BeforeValidator(as_list)] = []
    """Run folders, policy files or DeepRacer models. Several add their cross-entropies, and drive
    in turn.
    """
    iterations: int = Field(15, ge=0)
    """How long teachers are used. Plain learning follows."""
    ratio: tuple[Count, Count] = (1, 1)
    """Iterations that the student drives, then iterations that a teacher drives, as in `2:1`."""
    beta: Annotated[list[Weight], BeforeValidator(as_list), Field(min_length=1)] = [0.2]
    """β₀, the first weight of the cross-entropy: one for all teachers, or one for each."""
    beta_decay: Annotated[list[Share], BeforeValidator(as_list), Field(min_length=1)] = [0.95]
    """β is multiplied by this in each iteration. Also one, or one for each teacher."""
    representation_weight: Weight = 1.0
    """α₁, of the policy's losses on the student's rollouts."""
    instance_weight: Weight = 1.0
    """α₂, of the loss on a teacher's rollouts. With 0 there are none."""
    teacher_episodes: Count | None = None
    """Like `ppo.rollout_episodes`, for a teacher's rollouts."""
    selection: Literal["threshold", "absolute", "top", "prioritised"] = "threshold"
    """Of a teacher's steps: those whose advantage is at least ζ, or whose advantage's size is; the
    best; or prioritised replay.
    """
    threshold: float = 0.8
    """ζ."""
    threshold_units: Literal["std", "reward"] = "std"
    """`std` compares ζ with advantages standardised over the teacher's rollout."""
    top_share: Share = 0.2
    """What `top` keeps."""
    priority_exponent: Share = 0.6
    """α of prioritised replay."""
    correction_exponent: Share = 0.4
    """β of prioritised replay."""
    guide_steps: Count = 40
    """Of each episode, that the teacher drives when `jump_start` begins."""
    alignment_weight: Weight = 0.01
    """The first weight of the `adversarial` or `coral` loss, beside the learner's own."""
    alignment_steps: Count = 50_000
    """Over which that weight falls to 0."""
    frozen_head: bool = False
    """Learn from that loss alone, with no rewards, and keep the teacher's last layer."""

    @field_validator("method")
    @classmethod
    def _known_method(cls, name: str | None) -> str | None:
        if name is None or name in METHODS or re.fullmatch(r"(?!.*__main__)[\w.]+:\w+", name):
            return name
        raise ValueError(unknown("method", name, [*METHODS, "module:Class"]))

    @field_validator("ratio", mode="before")
    @classmethod
    def _with_a_colon(cls, value: Any) -> Any:
        return value.split(":") if isinstance(value, str) else value

    @model_validator(mode="after")
    def _teachers_fit(self) -> Self:
        count = len(self.teachers)
        if self.chosen_method != "scratch" and not count:
            raise ValueError(f"{self.method} needs a teacher; add transfer.teachers=RUN")
        if self.method in COPYING and count > 1:
            raise ValueError(f"{self.method} takes one teacher, not {count}")
        if self.frozen_head and self.method not in ("adversarial", "coral"):
            raise ValueError("frozen_head needs transfer.method=adversarial or coral")
        for name, values in {"beta": self.beta, "beta_decay": self.beta_decay}.items():
            if count and len(values) not in (1, count):
                raise ValueError(f"{name} has {len(values)} values for {count} teacher(s)")
        return self

    @property
    def chosen_method(self) -> str:
        return self.method or ("auto" if self.teachers else "scratch")

    def betas(self, iteration: int, teachers: int) -> list[float]:
        """Each teacher's β in an iteration, counted from 1."""
        schedules = zip(self.beta * teachers, self.beta_decay * teachers, strict=False)
        return [first * decay ** (iteration - 1) for first, decay in schedules][:teachers]
