"""A study's finished cells, as rows of figures."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from slipstream.runs.config import Config, task_similarity
from slipstream.studies.curves import read_curve, read_lap
from slipstream.studies.grid import Job, Row
from slipstream.studies.settings import Study
from slipstream.studies.statistics import Seeds
from slipstream.studies.transfer_scores import transfer_scores
from slipstream_sim.arrays import Floats

COLUMNS = (
    *("task", "teacher", "similarity", "method", "seeds"),
    *("best_score", "final_score", "final_low", "final_high", "target"),
    *(
        f"{prefix}{name}{suffix}"
        for prefix in ("", "to_best_")
        for name in ("iterations", "steps", "seconds")
        for suffix in ("", "_saved")
    ),
    *("steps_saved_low", "steps_saved_high", "horizon", "random_score", "transfer_score"),
    *("unclipped", "unclipped_low", "unclipped_high", "ceiling"),
)
"""Of `results.csv`, in every study."""


class RowResult(NamedTuple):
    task: str
    teacher: str
    similarity: float | None
    methods: dict[str, Seeds | None]
    """`None` until a seed has finished. The first is the baseline."""
    laps: dict[str, list[Floats]]
    configs: dict[str, Config]
    transfer_scores: dict[str, Mapping[str, float]]

    @property
    def config(self) -> Config:
        """The baseline's."""
        return next(iter(self.configs.values()))

    @property
    def title(self) -> str:
        return f"{self.task}, taught by {self.teacher}" if self.teacher else self.task

    @property
    def baseline(self) -> Seeds | None:
        return next(iter(self.methods.values()))

    @property
    def at_chance(self) -> bool:
        """Whether the baseline is known to be no better than random play."""
        return any(math.isnan(each["unclipped"]) for each in self.transfer_scores.values())

    @property
    def pacer(self) -> Seeds | None:
        """The baseline, if it sets a target worth reaching."""
        return None if self.at_chance else self.baseline

    def records(self) -> list[dict[str, Any]]:
        """The lines of `results.csv`."""
        return [
            {"task": self.task, "teacher": self.teacher, "similarity": self.similarity}
            | {"method": method, "seeds": seeds.count if seeds else 0}
            | (_scores(seeds) if seeds else {})
            | (_comparison(seeds, self.pacer) if seeds and self.pacer else {})
            | dict(self.transfer_scores.get(method, {}))
            for method, seeds in self.methods.items()
        ]


def gather(study: Study, rows: Sequence[Row], finished: Mapping[str, Path]) -> list[RowResult]:
    results = []
    for row in rows:
        files = {
            method: [finished[job.digest] for job in jobs if job.digest in finished]
            for method, jobs in row.cells.items()
        }
        configs = {method: jobs[0].config for method, jobs in row.cells.items()}
        config = next(iter(configs.values()))
        methods = {
            method: Seeds([read_curve(file) for file in each]) if each else None
            for method, each in files.items()
        }
        laps = {
            method: found
            for method, each in files.items()
            if (found := [lap for lap in map(read_lap, each) if lap is not None])
        }
        similarity = task_similarity(config, row.teacher_config) if row.teacher_config else None
        scores = _transfer_scores(study, row, methods, finished)
        results.append(RowResult(row.task, row.teacher, similarity, methods, laps, configs, scores))
    return results


def _transfer_scores(
    study: Study, row: Row, methods: Mapping[str, Seeds | None], finished: Mapping[str, Path]
) -> dict[str, Mapping[str, float]]:
    def best(job: Job | None) -> float | None:
        done = job and finished.get(job.digest)
        return float(read_curve(done).score.max()) if done else None

    baseline, floor = next(iter(methods.values())), best(row.chance)
    if not study.transfer_score or not baseline or floor is None:
        return {}
    scores = {}
    for method, seeds in methods.items():
        job = row.cells[method][0]
        source = best(job.teacher) if job.teacher and _same_game(job, job.teacher) else None
        if seeds:
            until = study.transfer_score.until
            scores[method] = transfer_scores(seeds, baseline, floor, until, source)
    return scores


def _same_game(*jobs: Job) -> bool:
    """Only then does a teacher's score mean anything in its student's task."""
    return len({getattr(job.config.env, "game", job.config.env.id) for job in jobs}) == 1


def _scores(seeds: Seeds) -> dict[str, float]:
    final = seeds.final()
    return {
        "best_score": float(seeds.average().max()),
        "final_score": final.value,
        "final_low": final.low,
        "final_high": final.high,
    }


def _comparison(seeds: Seeds, baseline: Seeds) -> dict[str, float]:
    """Against 95% of the baseline's rise, and against its best score, which the paper uses."""
    figures = {"target": baseline.target()}
    for prefix, score in {"": baseline.target(), "to_best_": baseline.average().max()}.items():
        ours, theirs = seeds.arrival(score), baseline.arrival(score)
        for name, value, base in zip(("iterations", "steps", "seconds"), ours, theirs, strict=True):
            figures[f"{prefix}{name}"] = value
            figures[f"{prefix}{name}_saved"] = 1 - value / base if base else 0.0
    _, figures["steps_saved_low"], figures["steps_saved_high"] = seeds.saving(baseline)
    return figures
