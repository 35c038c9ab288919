"""An actor and a critic with their preprocessing: teacher, evaluated model and export source."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from slipstream import storage
from slipstream.errors import InputError
from slipstream.policy.encoders import Encoder, initialised
from slipstream.policy.heads import ActionValues, make_head
from slipstream.policy.normalizer import Normalizer
from slipstream.policy.preprocessing import Preprocessor, make_preprocessor
from slipstream.policy.spec import STATE, Action, Input, PolicySpec, flatten
from slipstream.policy.weights import Weighted, at_most, seeded

type Observations = Mapping[str, Tensor]
"""Raw arrays with a batch axis, by their name in the spec."""


class Senses(nn.Module):
    """The preprocessors of a set of inputs."""

    def __init__(self, preprocessors: Mapping[str, Preprocessor]) -> None:
        super().__init__()
        self.by_name = dict(preprocessors)
        self.stages = nn.ModuleList(preprocessors.values())
        self.shapes = [stage.shape for stage in preprocessors.values()]

    def forward(self, observations: Observations) -> list[Tensor]:
        return [stage(observations[name]) for name, stage in self.by_name.items()]

    def compact(self, observations: Observations) -> list[Tensor]:
        return [stage.compact(observations[name]) for name, stage in self.by_name.items()]

    def expand(self, compact: list[Tensor]) -> list[Tensor]:
        stages = zip(self.by_name.values(), compact, strict=True)
        return [stage.expand(each) for stage, each in stages]

    def update(self, observations: Observations) -> None:
        for name, stage in self.by_name.items():
            stage.update(observations[name])


class Policy(Weighted):
    """Under DQN there is no critic."""

    def __init__(self, spec: PolicySpec) -> None:
        super().__init__()
        self.spec = spec
        network = spec.network
        self.senses = Senses(
            {name: make_preprocessor(each, network) for name, each in spec.inputs.items()}
        )
        self.actor = Encoder(self.senses.shapes, network)
        self.head = make_head(self.actor.size, spec)
        self.visited: Tensor | None = None
        """Features of states that it visits, if it was evaluated with these weights."""

        self.state_senses: Senses | None = None
        if spec.state_size:
            state = Input(kind="vector", shape=(spec.state_size,), dtype="float32")
            network = network.model_copy(
                update={"normalize": True, "vector_dense": [], "dense": network.state_dense}
            )
            self.state_senses = Senses({STATE: make_preprocessor(state, network)})
            self.state_head = initialised(nn.Linear(self.actor.size, spec.state_size), gain=0.1)
        self.shares_encoder = network.critic == "shared"
        if spec.algorithm == "ppo":
            if not self.shares_encoder:
                self.critic = Encoder((self.state_senses or self.senses).shapes, network)
            self.value_head = initialised(nn.Linear(self._valuer.size, 1), gain=1.0)
        self.value_scale = Normalizer(1)
        """The critic predicts standardised returns, so that the reward's units do not matter."""

    @property
    def device(self) -> torch.device:
        return self.value_scale.mean.device

    @property
    def _valuer(self) -> Encoder:
        return self.actor if self.shares_encoder else self.critic

    def forward(self, observations: Observations) -> Tensor:
        """The distribution over actions."""
        distribution: Tensor = self.head(self.features(observations))
        return distribution

    def command(self, observations: Observations) -> Tensor:
        """The deterministic actions, in physical units where the actions have them."""
        distribution = self(observations)
        if (controls := self.spec.action.controls) is None:
            return self.head.to_environment(self.head.mode(distribution))
        return self.head.to_controls(
            self.head.mode(distribution), distribution.new_tensor(controls)
        )

    def features(self, observations: Observations) -> Tensor:
        features: Tensor = self.actor(self.senses(observations))
        return features

    def compact_features(self, compact: Observations) -> Tensor:
        """The same, from what `Senses.compact` keeps of each input."""
        inputs = self.senses.expand([compact[name] for name in self.spec.inputs])
        features: Tensor = self.actor(inputs)
        return features

    def action_values(self, features: Tensor) -> Tensor:
        assert isinstance(self.head, ActionValues)
        return self.head.values(features)

    def learn_scales(self, observations: Observations) -> None:
        for senses in filter(None, (self.senses, self.state_senses)):
            senses.update(observations)

    def standardised_value(self, critic_inputs: list[Tensor]) -> Tensor:
        value: Tensor = self.value_head(self._valuer(critic_inputs))[:, 0]
        return value

    @torch.inference_mode()
    def act(self, observation: Any) -> NDArray[Any]:
        """The deterministic action for one observation, or the actions for a batch of them."""
        arrays, tensors, lone = flatten(observation), {}, False
        for name, expected in self.spec.inputs.items():
            if name not in arrays:
                raise InputError(f"the observation has {', '.join(arrays)} but needs {name}")
            array = np.require(arrays[name], expected.dtype, ["C", "W"])
            lone = array.shape == expected.shape
            if not lone and array.shape[1:] != expected.shape:
                raise InputError(f"{name} has shape {array.shape}; the policy takes {expected}")
            tensors[name] = torch.from_numpy(array).to(self.device)
        actions = self.head.to_environment(self.head.mode(self(tensors))).cpu().numpy()
        return actions[0] if lone else actions

    def require_fit(self, inputs: Mapping[str, Input], action: Action | None, who: str) -> None:
        """Refuse an environment that lacks one of our inputs, or whose actions mean otherwise."""
        ours = {name: str(each) for name, each in self.spec.inputs.items()}
        theirs = {name: str(each) for name, each in inputs.items()}
        if not ours.items() <= theirs.items():
            raise InputError(f"{who} observes {ours}, but the environment gives {theirs}")
        if action and self.spec.action != action:
            raise InputError(
                f"{who} has actions {self.spec.action}, but the environment has {action}"
            )

    def become(self, other: "Policy") -> None:
        """Take the weights and statistics of a policy with the same network, for a new reward.

        The last layer stays fresh if the actions differ.
        """
        self._copy(other, but=() if self.spec.action == other.spec.action else ("head.",))
        self.value_scale.count.zero_()  # The first returns then replace the old reward's scale.

    def act_like(self, other: "Policy") -> None:
        """Take all but the critic from a policy with the same network."""
        self._copy(other, but=("critic.", "value_head.", "value_scale."))

    def _copy(self, other: "Policy", but: tuple[str, ...]) -> None:
        weights = other.state_dict()
        self.load_state_dict(
            {name: weights[name] for name in weights if not name.startswith(but)}, strict=False
        )

    def save(self, path: Path, visited: Tensor | None = None) -> None:
        stored = {"spec": self.spec.model_dump(), "weights": self.snapshot()}
        features = {} if visited is None else {"visited": visited.numpy()}
        storage.save(path, "policy", stored | features)

    @classmethod
    def create(cls, spec: PolicySpec, seed: int = 0) -> "Policy":
        with seeded(seed):
            return cls(spec)

    @classmethod
    def load(cls, path: Path) -> "Policy":
        stored = storage.load(path, "policy")
        try:
            spec, weights = PolicySpec.parse(stored["spec"]), stored["weights"]
            # A small file could describe a network that fills the memory.
            with at_most(sum(each.size for each in weights.values())):
                policy = cls.create(spec)
            policy.restore(weights)
            policy.visited = torch.tensor(stored["visited"]) if "visited" in stored else None
        except (ValueError, KeyError, TypeError, AttributeError, RuntimeError) as error:
            raise InputError(f"{path} is damaged: {str(error).splitlines()[0]}") from None
        return policy.requires_grad_(False).eval()
