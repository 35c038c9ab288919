"""Experience from a vector environment."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
import torch
from gymnasium.vector import AutoresetMode, VectorEnv
from torch import Tensor

from slipstream.errors import InputError, TrainingError
from slipstream.policy.policy import Observations, Policy
from slipstream.policy.spec import ADVICE, STATE, PolicySpec, flatten
from slipstream_sim.arrays import Arrays, Flags, Floats, Ints

type Episode = dict[str, Any]
"""`return`, `length`, and the values of `info` that were asked for."""


@dataclass(frozen=True)
class Rollout:
    """Arrays are steps × environments. Tensors have those two axes flattened into one."""

    observations: Observations
    actions: Tensor
    distributions: Tensor
    """That the actions were drawn from."""
    ages: Ints
    """How many steps of its episode came before each."""
    rewards: Floats
    """`info["training_reward"]`, where there is one."""
    terminated: Flags
    """`info["life_lost"]` counts too, though the episode goes on."""
    ended: Flags
    cut: Flags
    """Steps whose next observation matters but is not the next row: truncations and the last."""
    after_cuts: Observations
    episodes: list[Episode]
    reward_terms: dict[str, float]
    """The mean per step of each of `info["reward_terms"]`."""
    simulation_s: float
    inference_s: float


class Experience(Protocol):
    """What a transfer method asks of a `Collector`."""

    def rewind(self) -> None: ...

    def collect(
        self,
        actor: Policy,
        enough_episodes: int | None = None,
        guide: Policy | None = None,
        guided_steps: int = 0,
    ) -> Rollout: ...


class Collector:
    """Steps an environment, and resets it itself so that no transition crosses a reset."""

    def __init__(
        self,
        env: VectorEnv[Any, Any, Any],
        spec: PolicySpec,
        steps: int,
        seed: int,
        episode_fields: Sequence[str] = (),
        between_steps: Callable[[], None] | None = None,
        augment: Callable[[Arrays, np.random.Generator], Arrays] | None = None,
        advised: bool = False,
    ) -> None:
        """With `between_steps`, every rollout starts new episodes. That function may then raise,
        the environment may fail, and others may use its simulator, with no harm to the next one.
        """
        self._between_steps, self._augment = between_steps, augment
        if (mode := env.metadata.get("autoreset_mode")) != AutoresetMode.DISABLED:
            raise InputError(f"rollouts need AutoresetMode.DISABLED, not {mode}")
        self.env = env
        self._shape = (math.ceil(steps / env.num_envs), env.num_envs)
        self._dtypes: dict[str, str] = {name: each.dtype for name, each in spec.inputs.items()}
        self._from_info = {STATE: "float32"} if spec.state_size else {}
        if advised:
            self._from_info[ADVICE] = "int64" if spec.action.choices else "float32"
        self._dtypes |= self._from_info
        self._episode_fields = episode_fields
        self._seed = seed
        self.rewind()
        self._buffers = {
            name: np.empty((self._shape[0], *array.shape), array.dtype)
            for name, array in self._latest.items()
        }

    def rewind(self) -> None:
        """Go back to the first states and random numbers."""
        count = self.env.num_envs
        self._generator = torch.Generator().manual_seed(self._seed)
        self._latest = self._read(*self.env.reset(seed=self._seed))
        self._returns, self._lengths = np.zeros(count), np.zeros(count, np.int64)

    @torch.no_grad()
    def collect(
        self,
        actor: Policy,
        enough_episodes: int | None = None,
        guide: Policy | None = None,
        guided_steps: int = 0,
    ) -> Rollout:
        """Sample from `actor`, or in each episode's first steps from `guide`.

        The rollout's observations last until the next call.
        """
        began, inference_s = time.perf_counter(), 0.0
        rewards, ages = np.empty(self._shape), np.empty(self._shape, np.int64)
        terminated, ended, cut = (np.zeros(self._shape, np.bool_) for _ in range(3))
        distributions, actions, after_cuts = [], [], []
        episodes: list[Episode] = []
        term_totals: dict[str, Any] = defaultdict(float)
        if self._between_steps:
            self._latest = self._read(*self.env.reset())
            self._returns[:], self._lengths[:] = 0, 0

        for step in range(self._shape[0]):
            if self._between_steps:
                self._between_steps()
            for name, array in self._latest.items():
                self._buffers[name][step] = array
            thinking_began = time.perf_counter()
            seen, ages[step] = tensors(self._latest, actor.device), self._lengths
            distributions.append(actor(seen))
            if guide:
                guided = torch.from_numpy(ages[step, :, None] < guided_steps).to(actor.device)
                distributions[-1] = torch.where(guided, guide(seen), distributions[-1])
            actions.append(actor.head.sample(distributions[-1], self._generator))
            chosen = actor.head.to_environment(actions[-1]).cpu().numpy()
            inference_s += time.perf_counter() - thinking_began

            observation, earned, over, truncated, info = self.env.step(chosen)
            _require_finite("the reward", earned)
            rewards[step] = info.get("training_reward", earned)
            terminated[step], finished = over | info.get("life_lost", False), over | truncated
            self._latest = self._read(observation, info)
            self._returns += earned
            self._lengths += 1
            for name, term in info.get("reward_terms", {}).items():
                if not name.startswith("_"):
                    term_totals[name] += term

            ended[step] = terminated[step] | truncated
            enough = len(episodes) + finished.sum() >= (enough_episodes or math.inf)
            cut[step] = (truncated | (enough or step == self._shape[0] - 1)) & ~terminated[step]
            if cut[step].any():
                after_cuts.append({name: array[cut[step]] for name, array in self._latest.items()})
            if finished.any():
                episodes += self._restart(finished, info)
            if enough:
                break

        taken = slice(len(actions))
        flat = {
            name: array[taken].reshape(-1, *array.shape[2:])
            for name, array in self._buffers.items()
        }
        after = {
            name: np.concatenate([array[:0], *(each[name] for each in after_cuts)])
            for name, array in flat.items()
        }
        return Rollout(
            observations=tensors(flat, actor.device),
            actions=torch.cat(actions),
            distributions=torch.cat(distributions),
            ages=ages[taken],
            rewards=rewards[taken],
            terminated=terminated[taken],
            ended=ended[taken],
            cut=cut[taken],
            after_cuts=tensors(after, actor.device),
            episodes=episodes,
            reward_terms={name: total.mean() / len(actions) for name, total in term_totals.items()},
            simulation_s=time.perf_counter() - began - inference_s,
            inference_s=inference_s,
        )

    def snapshot(self) -> dict[str, Any]:
        return {
            "env": self.env.snapshot(),  # type: ignore[attr-defined]
            "latest": self._latest,
            "returns": self._returns,
            "lengths": self._lengths,
            "generator": self._generator.get_state().numpy(),
        }

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self.env.restore(snapshot["env"])  # type: ignore[attr-defined]
        self._latest = snapshot["latest"]
        self._returns[:], self._lengths[:] = snapshot["returns"], snapshot["lengths"]
        self._generator.set_state(torch.tensor(snapshot["generator"]))

    def _read(self, observation: Any, info: Mapping[str, Any]) -> Arrays:
        given = flatten(observation) | {name: info[name] for name in self._from_info}
        arrays = {name: np.asarray(given[name], dtype) for name, dtype in self._dtypes.items()}
        for name, array in arrays.items():
            if array.dtype.kind == "f":
                _require_finite(f"the environment's {name!r}", array)
        if self._augment:
            seed = torch.randint(2**62, (), generator=self._generator).item()
            return self._augment(arrays, np.random.default_rng(int(seed)))
        return arrays

    def _restart(self, ended: Flags, info: Mapping[str, Any]) -> list[Episode]:
        episodes = [
            {"return": self._returns.item(i), "length": self._lengths.item(i)}
            | {name: info[name].item(i) for name in self._episode_fields}
            for i in np.flatnonzero(ended)
        ]
        self._returns[ended], self._lengths[ended] = 0, 0
        observation, fresh = self.env.reset(options={"reset_mask": ended.copy()})
        # After a partial reset, `info` need only cover the environments that were reset.
        fresh = {
            name: np.where(ended, fresh[name].T, self._latest[name].T).T.copy()
            for name in self._from_info
        }
        self._latest = self._read(observation, fresh)
        return episodes


def side_by_side(rollouts: Sequence[Rollout], device: torch.device) -> Rollout:
    """Rollouts of equal length as one, as if their environments had been stepped together."""
    first, widths = rollouts[0], [each.rewards.shape[1] for each in rollouts]

    def by_step(parts: Iterable[Tensor]) -> Tensor:
        steps = [torch.unflatten(part, 0, (len(first.rewards), -1)) for part in parts]
        return torch.cat(steps, dim=1).flatten(0, 1).to(device)

    cut_steps = np.concatenate([each.cut.nonzero()[0] for each in rollouts])
    order = torch.from_numpy(cut_steps.argsort(kind="stable"))
    flags = ("ages", "rewards", "terminated", "ended", "cut")
    slowest = max(rollouts, key=lambda each: each.simulation_s + each.inference_s)
    return replace(
        slowest,
        observations={
            name: by_step(each.observations[name] for each in rollouts)
            for name in first.observations
        },
        actions=by_step(each.actions for each in rollouts),
        distributions=by_step(each.distributions for each in rollouts),
        after_cuts={
            name: torch.cat([each.after_cuts[name] for each in rollouts])[order].to(device)
            for name in first.after_cuts
        },
        episodes=[episode for each in rollouts for episode in each.episodes],
        reward_terms={
            name: float(np.average([each.reward_terms[name] for each in rollouts], weights=widths))
            for name in first.reward_terms
        },
        **{name: np.hstack([getattr(each, name) for each in rollouts]) for name in flags},  # type: ignore[arg-type]
    )


def tensors(arrays: Arrays, device: torch.device) -> dict[str, Tensor]:
    return {name: torch.from_numpy(array).to(device) for name, array in arrays.items()}


def _require_finite(what: str, values: np.ndarray[Any, Any]) -> None:
    if not np.isfinite(values).all():
        raise TrainingError(f"{what} is NaN or infinite; stopped before learning from it")
