"""Transfer to a new look: the student starts as its teacher, and keeps its features like its."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor

from slipstream.algorithms.learner import in_chunks
from slipstream.algorithms.losses import Forward, Objective, Part
from slipstream.errors import InputError
from slipstream.transfer.baselines import Naive
from slipstream.transfer.discrepancies import DISCREPANCIES
from slipstream.transfer.scratch import Lesson


class Alignment(Naive):
    """`adversarial` and `coral`. Either adds its loss to each of the learner's gradient steps."""

    needs_features = True

    def prepare(self) -> None:
        super().prepare()
        (teacher,), student = self.teachers, self.learner.policy
        if self.settings.frozen_head and teacher.spec.action != student.spec.action:
            raise InputError(
                f"transfer.frozen_head needs the teacher's actions, {teacher.spec.action}, "
                f"but the environment has {student.spec.action}"
            )
        assert teacher.visited is not None
        self._source = teacher.visited.float().to(student.device)
        seed = int(torch.randint(2**31, (), generator=self.learner.generator))
        kind = DISCREPANCIES[self.settings.chosen_method]
        self._discrepancy = kind(student.actor.size, student.device, seed)
        self.memory = {"steps": 0}

    def lesson(self, iteration: int) -> Lesson:
        settings, rollout = self.settings, self.student_drives()
        left = max(1 - self.memory["steps"] / settings.alignment_steps, 0)
        self.memory["steps"] += rollout.rewards.size
        if "before" not in self.memory:
            (teacher,) = self.teachers
            features = in_chunks(lambda seen: [teacher.features(seen)], rollout.observations)
            self.memory["before"] = features[0].cpu().half().numpy()

        batch, objective, _ = self.own_part(rollout)
        weight = 1.0 if settings.frozen_head else settings.alignment_weight * left
        ours: Objective = {"alignment_loss": (weight, self._loss)} if weight else {}
        # A loss that never reaches the head leaves it as it is.
        part = Part(batch, ours if settings.frozen_head else objective | ours, pure=not ours)
        return Lesson([part], rollout, metrics={"alignment_weight": weight})

    def metrics(self) -> dict[str, float]:
        return self._discrepancy.metrics()

    def features_before(self) -> tuple[Tensor, Tensor] | None:
        before = self.memory.get("before")
        return None if before is None else (self._source, torch.tensor(before))

    def snapshot(self) -> dict[str, Any]:
        return {"memory": self.memory, "discrepancy": self._discrepancy.snapshot()}

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self.memory = snapshot["memory"]
        self._discrepancy.restore(snapshot["discrepancy"])

    def _loss(self, forward: Forward) -> Tensor:
        target, generator = forward.features, self.learner.generator
        rows = torch.randint(len(self._source), (len(target),), generator=generator)
        loss: Tensor = self._discrepancy(self._source[rows.to(target.device)], target)
        return loss
