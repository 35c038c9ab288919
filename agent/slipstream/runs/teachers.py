"""A run's teachers, and how like its own task theirs are."""

from slipstream.policy.policy import Policy
from slipstream.policy.spec import PolicySpec
from slipstream.runs.config import Config, task_similarity
from slipstream.runs.folder import RunFolder, find_policy
from slipstream.transfer.scratch import numbered


def load_teachers(config: Config, spec: PolicySpec) -> list[Policy]:
    teachers = [Policy.load(find_policy(source)) for source in config.transfer.teachers]
    for source, teacher in zip(config.transfer.teachers, teachers, strict=True):
        teacher.require_fit(spec.inputs, spec.action, who=f"teacher {source}")
    return teachers


def similarities(config: Config) -> dict[str, float | None]:
    """Metrics, for each teacher that is still in its run folder."""
    runs = [RunFolder(find_policy(source).parent) for source in config.transfer.teachers]
    return {
        numbered("similarity", teacher): task_similarity(config, run.read_config())
        for teacher, run in enumerate(runs)
        if run.checkpoint.exists() and run.config.exists()
    }
