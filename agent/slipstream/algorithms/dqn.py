"""The DQN learner.

An iteration draws all its samples from replay at once, so the target network scores them in bulk.
"""

import copy
import math
from collections.abc import Mapping
from functools import partial
from typing import Any

import torch
from torch import Tensor

from slipstream.algorithms import losses
from slipstream.algorithms.learner import Learner, in_chunks
from slipstream.algorithms.losses import Batch
from slipstream.algorithms.replay import Page, Replay
from slipstream.algorithms.rollout import Rollout
from slipstream.algorithms.settings import DQNSettings
from slipstream.policy.heads import ActionValues
from slipstream.policy.policy import Observations, Policy
from slipstream.policy.spec import STATE


class DQN(Learner):
    settings: DQNSettings

    def __init__(self, policy: Policy, settings: DQNSettings, seed: int) -> None:
        super().__init__(policy, settings, seed, {"td_loss": (1.0, losses.value_difference)})
        self.replay = Replay(settings.replay_steps, settings.discount, settings.n_steps)
        self._target = copy.deepcopy(policy).requires_grad_(False)
        self._steps = 0
        self._explore()

    @torch.no_grad()
    def digest_own(self, rollout: Rollout) -> Batch:
        """Remember the rollout, and draw the samples that it has earned."""
        settings, before = self.settings, self._steps
        self.policy.learn_scales(rollout.observations)
        self._remember(rollout)
        self._steps += rollout.rewards.size
        self._explore()
        if not before or self._steps // settings.target_steps > before // settings.target_steps:
            self._target.load_state_dict(self.policy.state_dict())
        updates = math.ceil(rollout.rewards.size / settings.update_steps)
        return self._draw(updates * settings.minibatch * (self._steps >= settings.warm_up_steps))

    def metrics(self) -> dict[str, float]:
        return {"epsilon": self._head.epsilon}

    def prepare(self, batch: Batch) -> Batch:
        return batch._replace(inputs=self.policy.senses.expand(batch.inputs))

    def snapshot(self) -> dict[str, Any]:
        ours = {"steps": self._steps, "target": self._target.snapshot()}
        return super().snapshot() | ours | {"replay": list(self.replay.pages)}

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        super().restore(snapshot)
        self._steps = snapshot["steps"]
        self._target.restore(snapshot["target"])
        self.replay.pages.extend(Page(*page) for page in snapshot["replay"])
        self._explore()

    @property
    def _head(self) -> ActionValues:
        assert isinstance(self.policy.head, ActionValues)
        return self.policy.head

    def _explore(self) -> None:
        settings = self.settings
        (first, last), done = settings.epsilon, min(self._steps / settings.epsilon_steps, 1)
        self._head.epsilon = first + done * (last - first)

    def _remember(self, rollout: Rollout) -> None:
        inputs, sides = self.policy.spec.inputs, (rollout.observations, rollout.after_cuts)
        halves = [in_chunks(self.policy.senses.compact, side) for side in sides]
        kept = dict(zip(inputs, map(torch.cat, zip(*halves, strict=True)), strict=True))
        if self.settings.state_weight:
            kept[STATE] = torch.cat([side[STATE] for side in sides])
        images = [name for name, each in inputs.items() if each.kind == "image"]
        self.replay.add(rollout, {name: each.cpu().numpy() for name, each in kept.items()}, images)

    def _draw(self, count: int) -> Batch:
        policy, tensor = self.policy, partial(torch.as_tensor, device=self.policy.device)
        numbers = torch.randint(len(self.replay), (count,), generator=self.generator)
        drawn = self.replay.take(numbers.sort().values.numpy())
        seen, later = (
            {name: tensor(values) for name, values in each.items()}
            for each in (drawn.observations, drawn.later)
        )
        # The adversarial paper's equation 4.
        returns = tensor(drawn.rewards)
        if count:
            returns += tensor(drawn.discounts) * in_chunks(self._best_values, later)[0]
        unused = torch.zeros_like(returns)
        return Batch(
            inputs=[seen[name] for name in policy.spec.inputs],
            states=policy.state_senses(seen) if policy.state_senses and STATE in seen else [],
            targets=[],
            actions=tensor(drawn.actions),
            distributions=unused,
            log_probs=unused,
            advantages=unused,
            returns=returns,
            advice=unused,
        )

    def _best_values(self, compact: Observations) -> list[Tensor]:
        target = self._target
        return [target.action_values(target.compact_features(compact)).amax(dim=1)]
