"""The shape of a policy's networks."""

from typing import Annotated, Literal

from pydantic import Field

from slipstream_sim.settings import Settings

Size = Annotated[int, Field(ge=1, le=16_384)]


class NetworkSettings(Settings):
    crop_top: int = Field(0, ge=0)
    """Rows of each image to ignore."""
    shrink: Size = 1
    """Average each image over squares of this many pixels."""
    level_images: bool = False
    """Give each image the same mean and contrast. Otherwise it is divided by 255."""
    frame_differences: bool = False
    """In a stack, show each older frame as twice its difference from the newest."""
    convolutions: list[tuple[Size, Size, Size]] = [(32, 8, 4), (64, 4, 2), (64, 3, 1)]
    """Filters, kernel and stride of each ReLU layer on an image."""
    vector_dense: list[Size] = []
    """Layers on each vector observation, before it joins the others."""
    dense: list[Size] = [64, 64]
    """Layers between the joined observations and the output."""
    activation: Literal["tanh", "relu"] = "tanh"
    """Of the dense layers."""
    layer_norm: bool = False
    """Standardise each dense layer's outputs, before its activation."""
    duelling: bool = False
    """Under DQN, learn a state's value and its actions' advantages apart."""
    normalize: bool = True
    """Standardise vector observations by running statistics, or else by their bounds."""
    critic: Literal["observation", "state", "shared"] = "observation"
    """What the critic sees, through a network of its own. `state` is `info["critic_state"]`, which
    costs far less than an image. With `shared` it is one layer on the actor's features, as in SB3's
    CNN.
    """
    state_dense: list[Size] = [128, 128]
    """The layers of a critic that sees the state."""
    initial_std: float = Field(1.0, gt=0)
    """Of continuous actions, where ±1 spans their bounds."""
