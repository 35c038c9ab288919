"""Kills training and a study at random moments, and compares what they end with to unbroken ones.

Every iteration is saved, and half the kills wait for a file that is half written.
"""

import contextlib
import multiprocessing
import os
import random
import signal
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import psutil

import slipstream
from slipstream import api, storage
from slipstream.runs import trainer  # noqa: F401  Before the forks, which then start sooner.
from slipstream.runs.table import read_rows

TRAINING_KILLS, STUDY_KILLS = 75, 25
BRIEF = {"threads": 1, "checkpoint_s": 0, "ppo.rollout_steps": 128, "env.count": 8}
BRIEF |= {"evaluation": {"every": 5, "episodes": 2, "max_steps": 30}}
STUDY = {
    "config": "CartPole-v1",
    "settings": BRIEF | {"steps": 128 * 40, "ppo.epochs": 2},
    "teachers": {"first": {}},
    "methods": ["scratch", "repaint", "auto"],
    "seeds": 1,
    "workers": 1,
}


def training(out: Path) -> None:
    resume = (out / "config.yaml").exists()
    slipstream.train("time_trial", BRIEF, steps=128 * 60, out=out, resume=resume)


def study(out: Path) -> None:
    slipstream.study(STUDY, out=out)


def outcome(folder: Path) -> dict[str, Any]:
    """Each run's weights, optimiser and log rows, but for times."""
    return {
        str(run.relative_to(folder)): (
            storage.load(run / "checkpoint.safetensors", "checkpoint")["learner"],
            read_rows(run / "episodes.csv"),
            [
                {name: cell for name, cell in row.items() if not name.startswith(("sec", "time"))}
                for row in read_rows(run / "metrics.csv")
            ],
        )
        for run in (file.parent for file in folder.rglob("metrics.csv"))
    }


def finish(job: Callable[[Path], None], out: Path) -> None:
    (child := multiprocessing.Process(target=job, args=(out,))).start()
    child.join()
    assert child.exitcode == 0, f"{out} did not finish"


def interrupted(job: Callable[[Path], None], out: Path, rng: random.Random) -> bool | None:
    """Whether the kill left a file half written. `None` if the job ended first."""

    def writing() -> bool:
        return any(file.lstat().st_mtime > began for file in out.rglob(".*.partial.*"))

    def wait_for(condition: Callable[[], bool]) -> None:
        while child.is_alive():
            with contextlib.suppress(FileNotFoundError):
                if condition():
                    return
            time.sleep(0.0005)

    began, child = time.time(), multiprocessing.Process(target=job, args=(out,))
    child.start()
    wait_for(lambda: any(file.stat().st_mtime > began for file in out.rglob("config.yaml")))
    child.join(rng.uniform(0, 1))
    if rng.random() < 0.5:
        wait_for(writing)
    if child.exitcode is not None:
        assert child.exitcode == 0, f"{out} did not resume"
        return None
    family = psutil.Process(child.pid).children(recursive=True)
    for process in (*family, child):
        os.kill(process.pid, signal.SIGKILL)
    child.join()
    return writing()


def trial(job: Callable[[Path], None], wanted: int, folder: Path) -> None:
    rng, kills, finished = random.Random(0), [], 0
    finish(job, folder / "unbroken")
    while len(kills) < wanted:
        out = folder / str(finished)
        while len(kills) < wanted and (found := interrupted(job, out, rng)) is not None:
            kills.append(found)
        finish(job, out)
        np.testing.assert_equal(outcome(out), outcome(folder / "unbroken"))
        finished += 1
    print(f"| {job.__name__} | {len(kills)} | {sum(kills)} | {finished} |", flush=True)


if __name__ == "__main__":
    multiprocessing.set_start_method("fork")
    api.report = lambda *runs: None
    print("| Job | Kills | Mid-save | Ended equal to an unbroken one |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        trial(training, TRAINING_KILLS, Path(name, "training"))
        trial(study, STUDY_KILLS, Path(name, "study"))
