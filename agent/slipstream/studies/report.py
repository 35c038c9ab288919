"""A study's report and its table."""

import csv
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from slipstream import storage
from slipstream.reports import page
from slipstream.reports.curves import WIDTH_IN, over_steps
from slipstream.reports.maps import draw_road
from slipstream.runs import yaml_files
from slipstream.runs.config import RaceConfig
from slipstream.studies.folder import StudyFolder
from slipstream.studies.grid import lay_out
from slipstream.studies.psnr import draw_psnr
from slipstream.studies.results import COLUMNS, RowResult, gather
from slipstream.studies.settings import Study, read_study
from slipstream_sim.racing.tracks.track import Track

_TABLE_1 = np.array([100, 200, 300, 400, 600, 800, 1000]) / 1100
"""The paper's columns, as shares of a run."""


def report_study(folder: StudyFolder, path: Path, failures: dict[str, str]) -> None:
    """Of the cells that have finished so far."""
    study = read_study(folder.study, {})
    results = gather(study, lay_out(study, folder.path), folder.finished(study))
    _write_table(results, folder.table)
    _write_page(study, results, failures, path)


def _write_table(results: Sequence[RowResult], path: Path) -> None:
    """A target that was not reached, like a cell that has not run, leaves its columns empty."""
    records = [record for result in results for record in result.records()]
    with (
        storage.replacing(path) as partial,
        partial.open("w", newline="", encoding="utf-8") as file,
    ):
        writer = csv.DictWriter(file, COLUMNS, lineterminator="\n")
        writer.writeheader()
        writer.writerows({key: _cell(value) for key, value in each.items()} for each in records)


def _write_page(
    study: Study, results: Sequence[RowResult], failures: dict[str, str], path: Path
) -> None:
    with matplotlib.rc_context(page.STYLE):
        sections = [
            {
                "row": result,
                "records": result.records(),
                "curves": page.png(_curves(result)) if any(result.methods.values()) else None,
                "lines": page.png(_driven_lines(result)) if result.laps else None,
                "psnr": _psnr(result),
                "stages": _stages(result),
            }
            for result in results
        ]
    yaml = yaml_files.dump(study.model_dump(mode="json"))
    page.write_page(
        "study.html.jinja",
        path,
        study=study,
        sections=sections,
        matrix=_matrix(results),
        failures=failures,
        yaml=yaml,
    )


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.7g}"
    return value


def _matrix(results: Sequence[RowResult]) -> dict[tuple[str, str], dict[str, Any]]:
    """Transfer scores by method and teacher, and then by task."""
    matrix: dict[tuple[str, str], dict[str, Any]] = {}
    for method in dict.fromkeys(name for result in results for name in list(result.methods)[1:]):
        for result in results:
            if scores := result.transfer_scores.get(method):
                matrix.setdefault((method, result.teacher), {})[result.task] = scores
    return matrix


def _psnr(result: RowResult) -> str | None:
    points = {
        method: (result.configs[method], seeds.final())
        for method, seeds in result.methods.items()
        if seeds
    }
    augmented = any(config.augmentation.kind != "none" for config, _ in points.values())
    return page.png(draw_psnr(points)) if augmented else None


def _stages(result: RowResult) -> dict[int, list[float]]:
    """Each method's mean score around some iterations."""
    last = result.baseline.iteration[-1] if result.baseline else 0
    stages = {
        int(at): [
            each.around(at, last / 22) if each else np.nan for each in result.methods.values()
        ]
        for at in (_TABLE_1 * last).round()
    }
    return {at: scores for at, scores in stages.items() if not np.isnan(scores).all()}


def _curves(result: RowResult) -> Figure:
    """The whole of the curves and, with a target, their top quarter, where the methods part."""
    figure = Figure((WIDTH_IN, 3.6), layout="constrained")
    baseline = result.pacer
    titles = ["Evaluation return", "Near the target"] if baseline else ["Evaluation return"]
    panels = figure.subplots(1, len(titles), squeeze=False)[0]
    last = max(seeds.steps[-1] for seeds in result.methods.values() if seeds)
    for index, (method, seeds) in enumerate(result.methods.items()):
        if seeds:
            middle, low, high = seeds.band()
            for axes in panels:
                axes.plot(seeds.steps, middle, color=f"C{index}", label=method, linewidth=1.3)
                axes.fill_between(seeds.steps, low, high, color=f"C{index}", alpha=0.15, lw=0)
    for axes, title in zip(panels, titles, strict=True):
        over_steps(axes, title, last)
        if baseline:
            axes.axhline(baseline.target(), color="black", dashes=(4, 3), linewidth=0.8)
    if baseline:
        rise = np.ptp(baseline.average()) or 1.0
        best = max(seeds.band().max() for seeds in result.methods.values() if seeds)
        panels[-1].set_ylim(baseline.target() - rise / 4, best + rise / 50)
    legend = panels[0].get_legend_handles_labels()
    figure.legend(*legend, loc="outside upper center", ncols=6, frameon=False)
    return figure


def _driven_lines(result: RowResult) -> Figure:
    """The paper's Figure 7: a lap of each seed's last policy."""
    assert isinstance(result.config.env, RaceConfig)
    track, down = Track.load(result.config.env.track[0]), math.ceil(len(result.laps) / 3)
    figure = Figure((WIDTH_IN, 2.3 * down), layout="constrained")
    for position, (method, laps) in enumerate(result.laps.items(), start=1):
        draw_road(axes := figure.add_subplot(down, 3, position), track, method)
        for lap in laps:
            axes.plot(*lap.T, color=f"C{list(result.methods).index(method)}", linewidth=0.9)
    return figure
