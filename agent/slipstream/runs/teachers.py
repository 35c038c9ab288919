"""A run's teachers, and how like its own task theirs are."""

from contextlib import closing

from torch import Tensor

from slipstream.errors import InputError
from slipstream.policy.policy import Policy
from slipstream.policy.spec import PolicySpec
from slipstream.runs.config import Config, task_similarity
from slipstream.runs.examiner import Examiner
from slipstream.runs.folder import RunFolder, find_policy
from slipstream.runs.policies import config_of, open_policy, require_own
from slipstream.transfer.scratch import Scratch, numbered
from slipstream.transfer.settings import COPYING


def load_teachers(config: Config, spec: PolicySpec, method: type[Scratch]) -> list[Policy]:
    files = [find_policy(source) for source in config.transfer.teachers]
    for file in files if config.transfer.chosen_method in COPYING else ():
        require_own(file, config.transfer.chosen_method)
    teachers = [open_policy(file) for file in files]
    for source, teacher in zip(config.transfer.teachers, teachers, strict=True):
        action = spec.action if method.needs_same_actions else None
        teacher.require_fit(spec.inputs, action, who=f"teacher {source}")
        if method.needs_features and teacher.visited is None:
            teacher.visited = _visit(teacher, RunFolder(find_policy(source).parent))
    return teachers


def _visit(teacher: Policy, run: RunFolder) -> Tensor:
    """Only a run's best policy is saved with its features."""
    if not run.config.exists():
        raise InputError(f"the teacher in {run.path} has no features; give its run's best policy")
    with closing(Examiner(config_of(run.config, {}).in_twin(), "validation")) as examiner:
        return examiner.examine(teacher).bank.features()


def similarities(config: Config) -> dict[str, float | None]:
    """Metrics, for each teacher that is still in its run folder."""
    runs = [RunFolder(find_policy(source).parent) for source in config.transfer.teachers]
    return {
        numbered("similarity", teacher): task_similarity(config, run.read_config())
        for teacher, run in enumerate(runs)
        if run.metrics.exists() and run.config.exists()
    }
