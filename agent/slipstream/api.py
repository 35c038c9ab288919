"""What the commands do, as functions.

torch takes seconds to import, so each function first checks all that it can without it.
"""

import os
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, closing, nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from slipstream.cluster.connection import connected
from slipstream.errors import InputError, SimulatorError, TrainingError
from slipstream.runs import config_sources, reward_files
from slipstream.runs.config import Config, RaceConfig
from slipstream.runs.config_sources import Source
from slipstream.runs.folder import RunFolder, find_policy, locked
from slipstream.runs.policies import config_of, open_policy, require_own
from slipstream.runs.remote import Remote
from slipstream_sim.settings import unknown

if TYPE_CHECKING:
    from slipstream.policy.policy import Policy
    from slipstream.studies.schedule import Outcome

_EXPORTS = {"onnx": ("policy", ".onnx"), "deepracer": ("model", ".tar.gz")}

type Location = str | os.PathLike[str]
type Watcher = Callable[[Config, Mapping[str, Any]], bool | None]


def train(
    config: Source,
    overrides: Mapping[str, Any] | None = None,
    *,
    out: Location | None = None,
    resume: bool = False,
    previous: bool = False,
    watch: Watcher | None = None,
    remote: Remote | None = None,
    ray: str | None = None,
    **settings: Any,
) -> Path:
    """Train a policy, write the report, and return the run folder.

    `config` is a preset, a YAML file, a gymnasium id or a mapping. `overrides` takes dotted keys
    such as `"env.track"`, and top-level keys such as `seed` also work as keyword arguments.
    `watch` is called with the config and each iteration's metrics; returning `False` saves and
    stops the run. So does Ctrl-C, which then raises `KeyboardInterrupt`. `remote` lets another
    thread pause, save or stop it. `ray` is the address of a cluster to drive the rollouts.
    `previous` resumes from the checkpoint before the last.
    """
    overrides = {**(overrides or {}), **settings}
    if resume := resume or previous:
        if out is None and (isinstance(config, Mapping) or not Path(config).is_dir()):
            raise InputError("say which run to resume: slipstream train RUN --resume")
        folder = RunFolder(out or str(config))
        resolved = config_sources.resumed_config(folder.read_config(), config, overrides)
    else:
        resolved = config_sources.build_config(config, overrides)
        folder = RunFolder(out) if out else RunFolder.unused(resolved.name)
        folder.require_empty()

    from slipstream.runs.preflight import check_inputs

    check_inputs(resolved)

    with _cluster(ray):
        from slipstream.runs.collectors import Collectors
        from slipstream.runs.trainer import train_in

        if ray:
            from slipstream.cluster.workers import RayCollectors

        progress = train_in(
            folder,
            resolved,
            resume,
            remote or Remote(),
            lambda row: watch(resolved, row) if watch else None,
            RayCollectors if ray else Collectors,
            previous,
        )
    if progress.iteration:
        report(folder.path)
    return folder.path


def study(
    source: Source,
    overrides: Mapping[str, Any] | None = None,
    *,
    out: Location | None = None,
    ray: str | None = None,
    watch: Callable[["Outcome"], None] = lambda outcome: None,
    **settings: Any,
) -> Path:
    """Train a grid of teachers, methods and seeds, write its report, and return its folder.

    Whatever `out` already holds is resumed. If a cell fails, the others still run, and
    `TrainingError` is raised once the report is written. `watch` hears of each run's end.
    `ray` is the address of a cluster to train on.
    """
    from slipstream.runs.preflight import check_tracks
    from slipstream.studies.folder import StudyFolder
    from slipstream.studies.grid import cells_in_order, lay_out
    from slipstream.studies.schedule import run_jobs
    from slipstream.studies.settings import read_study
    from slipstream.studies.worker import LocalPool

    plan = read_study(source, {**(overrides or {}), **settings})
    in_place = not isinstance(source, Mapping) and StudyFolder(source).study.exists()
    folder = StudyFolder(out or (str(source) if in_place else Path("runs", f"{plan.name}-study")))
    folder.require_usable()
    rows = lay_out(plan, folder.path)
    for row in rows:
        check_tracks(next(iter(row.cells.values()))[0].config)

    with _cluster(ray), locked(folder.path):
        folder.write_study(plan)
        finished = folder.finished(plan)
        cells = [job for job in cells_in_order(rows) if job.digest not in finished]
        if ray:
            from slipstream.cluster.cells import RayPool

        with closing(RayPool(plan.workers) if ray else LocalPool(plan.workers)) as pool:
            failures = run_jobs(cells, folder, pool, watch)

        from slipstream.studies.report import report_study

        report_study(folder, folder.report, failures)
    if failures:
        label, problem = next(iter(failures.items()))
        raise TrainingError(
            f"{len(failures)} run(s) failed, first {label}: {problem}. Report: {folder.report}"
        )
    return folder.path


def evaluate(
    run: Location,
    overrides: Mapping[str, Any] | None = None,
    *,
    episodes: int | None = None,
    race: bool = False,
    video: Location | None = None,
    frames: Location | None = None,
    logs: Location | None = None,
    **settings: Any,
) -> dict[str, Any]:
    """Score a run's best policy, a policy file or a DeepRacer model, on unseen episodes.

    Randomisation is off unless `env.randomize` is among the overrides. `race` drives by race
    rules. `frames` is a new folder for the camera's pictures, and `logs` one for DeepRacer's logs.
    """
    from slipstream.runs.preflight import check_output, check_tracks

    policy_file = find_policy(run)
    asked = {"evaluation.episodes": episodes, "evaluation.rules": "race" if race else None}
    given = {**(overrides or {}), **settings, "deepracer_logs": logs is not None}
    config = config_of(policy_file, given | {k: v for k, v in asked.items() if v is not None})
    check_tracks(config)
    video_file = check_output(video, (".mp4", ".webm", ".gif")) if video else None
    onlookers = []
    if frames:
        if not isinstance(config.env, RaceConfig):
            raise InputError("frames are a race's camera pictures; film other runs with --video")
        from slipstream.adaptation.frames import FrameWriter

        onlookers.append(FrameWriter(Path(frames).expanduser()))

    from slipstream.runs import resources
    from slipstream.runs.examiner import Examiner

    policy = load_policy(policy_file)
    # A run that was trained on a GPU should evaluate on a machine without one.
    if "device" in given:
        policy.to(resources.choose_device(config, policy.spec))
    with (
        resources.torch_set_up(config, policy.spec),
        closing(Examiner(config, "test", film=video is not None)) as examiner,
    ):
        card = examiner.examine(policy, lambda: None, *onlookers)
    if logs is not None:
        from slipstream.deepracer.logs import write_evaluation
        from slipstream.runs.importing import describe_for_deepracer

        if not (folder := Path(logs).expanduser()).joinpath("model").exists():
            describe_for_deepracer(folder, config)
        write_evaluation(folder, examiner.traces)
    if video_file:
        from slipstream.reports.video import write_video

        write_video(card.recording(), video_file)
    return card.summary()


def robustness(
    run: Location,
    overrides: Mapping[str, Any] | None = None,
    *,
    episodes: int | None = None,
    race: bool = False,
    watch: Callable[[Mapping[str, Any]], None] = lambda row: None,
    **settings: Any,
) -> list[dict[str, Any]]:
    """`evaluate` a racing policy under each of many changed conditions, a row for each.

    A row has `condition` and the scores, or else the `problem` that kept Gazebo from starting.
    """
    from slipstream.runs.robustness import TRIALS

    given, rows = {**(overrides or {}), **settings}, []
    if not isinstance((config := config_of(find_policy(run), given)).env, RaceConfig):
        raise InputError(f"robustness is for racing policies, and this one is for {config.env.id}")
    # The rows hold no returns, so that no reward file has to run.
    twin = {"env.simulator": "twin", "env.look": "plain", "env.reward": "centre_line"}
    for condition, changes in TRIALS.items():
        try:
            scores = evaluate(run, given | twin | changes, episodes=episodes, race=race)
            del scores["mean_return"]
        except (InputError, SimulatorError) as error:
            if "env.simulator" not in changes:
                raise
            scores = {"problem": str(error)}
        rows.append({"condition": condition} | scores)
        watch(rows[-1])
    return rows


def import_deepracer(
    folder: Location, overrides: Mapping[str, Any] | None = None, *, out: Location
) -> list[str]:
    """Write a config from a folder of DeepRacer files, and list what it could not carry over."""
    from slipstream.runs.importing import Import
    from slipstream.runs.preflight import check_output, check_tracks

    found = Import(Path(folder).expanduser())
    settings = found.settings | dict(overrides or {})
    check_tracks(config := config_sources.build_config("time_trial", settings))
    if (path := check_output(out, (".yaml", ".yml"))).exists():
        raise InputError(f"{path} already exists; choose another --out")
    left_out = [
        note for note in found.left_out if not any(f"{key}=" in note for key in overrides or ())
    ]
    config_sources.write_changes(path, config, "time_trial", left_out)
    return left_out


def adapt(
    run: Location,
    overrides: Mapping[str, Any] | None = None,
    *,
    frames: Location,
    out: Location | None = None,
    topic: str | None = None,
    watch: Callable[[int, Mapping[str, Any]], None] = lambda updates, row: None,
    **settings: Any,
) -> Path:
    """Adapt a racing policy to a folder of pictures, a video or a ROS 2 bag; return the new run.

    If a check finds the result worse, the new run holds the original policy, and `TrainingError`
    is raised once its report is written. `watch` is given the updates in all, and each row.
    """
    from slipstream.adaptation.frames import read_frames
    from slipstream.adaptation.settings import AdaptSettings
    from slipstream.runs.preflight import check_tracks

    chosen = AdaptSettings.parse({**(overrides or {}), **settings})
    require_own(policy_file := find_policy(run), "adapt")
    config = reward_files.without_strangers_code(RunFolder(policy_file.parent).read_config())
    if not isinstance(config.env, RaceConfig):
        raise InputError(
            "adapt is for racing policies; train with transfer.frozen_head=true instead"
        )
    check_tracks(config)
    folder = RunFolder(out) if out else RunFolder.unused(f"{config.name}-adapted")
    folder.require_empty()
    pictures = read_frames(Path(frames).expanduser(), 1 + ("stereo" in config.env.sensors), topic)

    from slipstream.adaptation.job import adapt_into

    show = partial(watch, chosen.updates)
    checks = adapt_into(folder, config, load_policy(policy_file), pictures, chosen, show)
    report(folder.path)
    if failed := [check.finding for check in checks if not check.passed]:
        raise TrainingError(
            f"adapting made the policy worse: {'; '.join(failed)}. {folder.path} has the original"
        )
    return folder.path


def load_policy(run: Location) -> "Policy":
    """A run's best policy, a policy file or a DeepRacer model, on the CPU. Call its `act`."""
    return open_policy(find_policy(run))


def export(run: Location, *, format: str | None = None, out: Location | None = None) -> Path:
    """Write a run's best policy for use without Slipstream, by default into the run folder.

    `format` is `onnx` or `deepracer`. It is `onnx` unless `out` ends in `.tar.gz`.
    """
    from slipstream.runs.preflight import check_output

    format = format or ("deepracer" if str(out).lower().endswith(".tar.gz") else "onnx")
    if format not in _EXPORTS:
        raise InputError(unknown("format", format, _EXPORTS))
    require_own(policy_file := find_policy(run), "export")
    name, suffix = _EXPORTS[format]
    path = check_output(out or policy_file.with_name(name + suffix), (suffix,))

    from slipstream.exporters.provenance import provenance

    if format == "onnx":
        from slipstream.exporters.onnx_model import export_onnx as write
    else:
        from slipstream.exporters.deepracer_model import export_deepracer as write

    write(load_policy(policy_file), path, provenance(policy_file))
    return path


def report(*runs: Location, out: Location | None = None) -> Path:
    """Write one self-contained HTML page on a study or a run, or comparing several runs."""
    from slipstream.reports.page import write_report
    from slipstream.reports.stored_run import StoredRun
    from slipstream.runs.preflight import check_output
    from slipstream.studies.folder import StudyFolder
    from slipstream.studies.report import report_study

    if not runs:
        raise InputError("name at least one run")
    if len(runs) == 1 and (folder := StudyFolder(runs[0])).study.exists():
        report_study(folder, path := check_output(out or folder.report, (".html", ".htm")), {})
        return path
    stored = StoredRun.open_all([RunFolder(run) for run in runs])
    default = (
        stored[0].folder.report if len(runs) == 1 else stored[0].folder.path / "comparison.html"
    )
    path = check_output(out or default, (".html", ".htm"))
    write_report(stored, path)
    return path


def _cluster(address: str | None) -> AbstractContextManager[None]:
    return connected(address) if address else nullcontext()
