"""The learners' settings."""

from typing import Literal

from pydantic import Field

from slipstream_sim.settings import Settings, Share


class LearnerSettings(Settings):
    rollout_steps: int = Field(2048, ge=2)
    """Steps per iteration over all environments, rounded up to a multiple of `env.count`."""
    rollout_episodes: int | None = Field(None, ge=1)
    """End a rollout sooner, once this many episodes have ended in it."""
    minibatch: int = Field(64, ge=1)
    """Samples per gradient step, at most."""
    learning_rate: float = Field(3e-4, gt=0)
    """Of Adam."""
    anneal_steps: int | None = Field(None, ge=1)
    """The rate falls linearly to a tenth over this many steps, then stays. `null` holds it. It is
    apart from `steps` so that a run can be extended exactly.
    """
    discount: float = Field(0.99, ge=0, le=1)
    """γ."""
    state_weight: float = Field(0.0, ge=0)
    """Of the actor's error in estimating the critic's state, which teaches its encoder sooner than
    rewards do. Needs `network.critic: state`.
    """
    max_grad_norm: float = Field(0.5, gt=0)
    """Longer gradients are scaled down to this."""
    compile_after: int | None = Field(20_000, ge=0)
    """Gradient steps of one kind after which torch compiles it, for vector observations on a CPU
    with `g++` and Python's headers. That takes about 20 s once, and a few seconds in later runs.
    `null` never compiles.
    """

    @property
    def passes(self) -> int:
        """Over an iteration's samples."""
        return 1


class PPOSettings(LearnerSettings):
    """The defaults are the REPAINT paper's for MuJoCo."""

    objective: Literal["clip", "a2c", "kl"] = "clip"
    """REPAINT's equation 3.5, A.2 or A.3. `a2c` makes one pass, whatever `epochs` says."""
    kl_weight: float = Field(3.0, ge=0)
    """Of the divergence from the policy that drove, in `kl`."""
    epochs: int = Field(10, ge=1)
    """Passes over each rollout."""
    gae_lambda: float = Field(0.95, ge=0, le=1)
    """λ."""
    clip: float = Field(0.2, gt=0)
    """ε."""
    entropy_weight: float = Field(1e-4, ge=0)
    """Of the bonus for uncertain actions."""
    advice_weight: float = Field(0.0, ge=0)
    """Of imitating `info["advice"]`: a choice's number, or values with ±1 as the bounds."""
    value_weight: float = Field(0.5, ge=0)
    """Of the critic's squared error, in standardised returns."""

    @property
    def passes(self) -> int:
        """A2C has no ratio to correct for samples that have grown old."""
        return 1 if self.objective == "a2c" else self.epochs


class DQNSettings(LearnerSettings):
    rollout_steps: int = Field(1024, ge=2)
    max_grad_norm: float = Field(10.0, gt=0)
    replay_steps: int = Field(100_000, ge=1)
    """Remembered, rounded up to whole rollouts."""
    warm_up_steps: int = Field(5000, ge=0)
    """Before the first gradient step."""
    update_steps: float = Field(8.0, gt=0)
    """Environment steps for each gradient step."""
    target_steps: int = Field(1024, ge=1)
    """Between copies to the target network, which are made between iterations."""
    n_steps: int = Field(5, ge=1, le=1000)
    """Rewards in a target before the target network takes over."""
    epsilon: tuple[Share, Share] = (1.0, 0.01)
    """The first and the last chance of a random action."""
    epsilon_steps: int = Field(50_000, ge=1)
    """Over which that chance falls."""
