"""An adaptation from start to finish, which leaves a run folder."""

import time
from collections.abc import Callable, Mapping
from contextlib import closing
from typing import Any

from torch import Tensor

from slipstream.adaptation.checks import Check, check_source, check_steering, steering_deg
from slipstream.adaptation.fitting import CAMERA, Fitting, beside_source
from slipstream.adaptation.pairs import drive_pairs
from slipstream.adaptation.settings import AdaptSettings
from slipstream.algorithms.learner import in_chunks
from slipstream.algorithms.rollout import tensors
from slipstream.policy.policy import Policy
from slipstream.runs import resources
from slipstream.runs.best import drawn_features, keep_as_best
from slipstream.runs.config import Config
from slipstream.runs.examiner import Examiner
from slipstream.runs.folder import RunFolder, locked
from slipstream.runs.logbook import Logbook
from slipstream_sim.arrays import Pixels


def adapt_into(
    folder: RunFolder,
    config: Config,
    original: Policy,
    frames: Pixels,
    settings: AdaptSettings,
    watch: Callable[[Mapping[str, Any]], None],
) -> list[Check]:
    """The folder gets the adapted policy if every check passes, and otherwise the original."""
    here = config.model_copy(update=settings.model_dump(include={"seed", "device", "threads"}))
    original.to(resources.choose_device(here, original.spec))
    with locked(folder.path), resources.torch_set_up(here, original.spec):
        folder.require_empty()
        began, rows = time.perf_counter(), []
        pairs, camera = drive_pairs(original, here), original.senses.by_name[CAMERA]
        raw = tensors({CAMERA: frames}, original.device)
        (compact,) = in_chunks(lambda seen: [camera.compact(seen[CAMERA])], raw)
        target = beside_source(compact, pairs, original)
        fitting = Fitting(original, pairs, target, settings)
        for iteration, row in enumerate(fitting.run(), start=1):
            rows.append(
                {"iteration": iteration, "seconds": round(time.perf_counter() - began, 3)} | row
            )
            watch(rows[-1])

        policies = original, fitting.policy
        with closing(Examiner(here.in_twin().for_evaluation(), "validation")) as examiner:
            cards = [examiner.examine(policy) for policy in policies]
        before, after = (_features(policy, target) for policy in policies)
        checks = check_source(cards[0].summary(), cards[1].summary())
        checks += check_steering(steering_deg(original, before), steering_deg(original, after))

        kept = int(all(check.passed for check in checks))
        findings = {
            "features": drawn_features(pairs.features, before, after),
            "adaptation": {
                "settings": settings.model_dump(),
                "frames": len(frames),
                "checks": checks,
            },
        }
        keep_as_best(folder, policies[kept], cards[kept], settings.updates * kept, findings)
        policies[kept].save(folder.last_policy)
        with closing(Logbook(folder, 0, 0)) as logbook:
            for row in rows:
                logbook.write(row, [])
        folder.write_config(config)
    return checks


def _features(policy: Policy, compact: list[Tensor]) -> Tensor:
    named = dict(zip(policy.spec.inputs, compact, strict=True))
    return in_chunks(lambda seen: [policy.compact_features(seen)], named)[0]
