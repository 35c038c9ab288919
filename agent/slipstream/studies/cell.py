"""Training one of a study's runs."""

from contextlib import closing
from pathlib import Path

from slipstream.policy.policy import Policy
from slipstream.runs import config_sources
from slipstream.runs.config import Config, EvaluationSettings, RaceConfig
from slipstream.runs.examiner import Examiner
from slipstream.runs.folder import RunFolder
from slipstream.runs.remote import Remote
from slipstream.runs.trainer import train_in
from slipstream.studies.curves import write_curve
from slipstream.studies.grid import Job
from slipstream_sim.arrays import Floats


def train_job(job: Job, run: Path, curves: Path | None, remote: Remote) -> None:
    """Start or resume the run. A finished one costs at most an evaluation."""
    folder = RunFolder(run)
    train_in(folder, job.config, folder.config.exists(), remote)
    if curves and not remote.stopped:
        racing = isinstance(job.config.env, RaceConfig)
        write_curve(folder, curves, job, _driven_line(job.config, folder) if racing else None)


def _driven_line(config: Config, folder: RunFolder) -> Floats:
    one_lap = {"evaluation": EvaluationSettings(episodes=1).model_dump()}
    config = config_sources.with_overrides(config.for_evaluation(), one_lap)
    with closing(Examiner(config, "test")) as examiner:
        card = examiner.examine(Policy.load(folder.last_policy))
    line: Floats = card.recording()["laps"][0]["path"][::2, :2]
    return line
