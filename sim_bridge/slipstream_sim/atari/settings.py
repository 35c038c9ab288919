"""The settings of `Atari-v0`."""

import re
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from slipstream_sim.settings import Settings

LEVELS_GAME = "breakout_levels"
SIDE, STACK = 84, 4


class AtariSettings(Settings):
    game: str = "pong"
    """Any one-player ALE game, such as `space_invaders`, or `breakout_levels`."""
    variant: Literal["plain", "noise", "grid", "scale", "invert"] = "plain"
    """How each frame is altered: noise of σ 50, white lines every 20 pixels, shrunk to 75% on
    black, or inverted.
    """
    level: int = Field(1, ge=1, le=4)
    """Of `breakout_levels`."""
    full_actions: bool = False
    """All 18 actions, which mean the same in every ALE game."""
    sticky_actions: float = Field(0.0, ge=0, le=1)
    """The chance that an ALE game repeats the last action for a frame."""

    @field_validator("game")
    @classmethod
    def _snake_case(cls, name: str) -> str:
        return re.sub(r"(?<=[a-z])(?=[A-Z])|[ -]", "_", name).lower()

    @model_validator(mode="after")
    def _fits_the_game(self) -> Self:
        if self.game != LEVELS_GAME and self.level != 1:
            raise ValueError(f"level is for game={LEVELS_GAME}")
        if self.game == LEVELS_GAME and (self.full_actions or self.sticky_actions):
            raise ValueError("full_actions and sticky_actions are for ALE's games")
        return self
